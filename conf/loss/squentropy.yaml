# Hui, Belkin and Wright (2023). It has no setting, so it searches weight decay.
_target_: simloss.losses.squentropy.SquentropyLoss
label: Squentropy
kind: logits
