# Zhang and Sabuncu (2018).
_target_: simloss.losses.generalised_cross_entropy.GeneralisedCrossEntropyLoss
label: GCE
kind: logits
search: {q: [0.05, 0.7, 0.95]}
