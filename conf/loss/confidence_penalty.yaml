# Pereyra et al. (2017).
_target_: simloss.losses.confidence_penalty.ConfidencePenaltyLoss
label: Confidence penalty
kind: logits
search: {beta: [0.1, 0.5, 2.0]}
