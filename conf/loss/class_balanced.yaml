# Cui et al. (2019). On a thousand rows, their 0.9999 would add little to 0.999.
_target_: simloss.losses.class_balanced.ClassBalancedLoss
label: Class-balanced
kind: logits
search: {beta: [0.9, 0.99, 0.999]}
