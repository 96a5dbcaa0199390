# Cao et al. (2019). It trains a cosine head. Their CIFAR-10 setting has margin 0.5.
_target_: simloss.losses.ldam_drw.DeferredLDAMLoss
label: LDAM-DRW
kind: logits
scale: 30.0
beta: 0.9999
defer: 0.8  # the share of the epochs without class weights
search: {margin: [0.1, 0.5, 1.0]}
