_target_: remembered.RememberedBelief
kind: logits
label: Remembered belief
search: {trust: [0.2, 0.5, 0.8]}
