# Wei et al. (2022), who use 0.01 to 0.04 for ten classes.
_target_: simloss.losses.logit_norm.LogitNormLoss
label: LogitNorm
kind: logits
search: {temperature: [0.01, 0.04, 0.16]}
