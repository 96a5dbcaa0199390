# Menon et al. (2021).
_target_: simloss.losses.logit_adjusted.LogitAdjustedLoss
label: Logit-adjusted
kind: logits
search: {tau: [0.5, 1.0, 2.0]}
