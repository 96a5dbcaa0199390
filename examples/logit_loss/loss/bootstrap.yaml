_target_: soft_bootstrap.SoftBootstrap
kind: logits
label: Soft bootstrap
search: {trust: [0.6, 0.8, 0.95]}
