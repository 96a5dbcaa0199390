# Hui and Belkin (2021), whose k is `emphasis` and whose M is `target`.
_target_: simloss.losses.square.SquareLoss
label: Square
kind: logits
emphasis: 1.0
search: {target: [1.0, 5.0, 15.0]}
