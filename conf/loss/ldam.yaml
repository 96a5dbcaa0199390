# Cao et al. (2019). It trains a cosine head.
_target_: simloss.losses.ldam.LDAMLoss
label: LDAM
kind: logits
scale: 30.0
search: {margin: [0.1, 0.3, 0.5]}
