# Deng et al. (2019), whose scale of 64 was made for faces. It trains a cosine head.
_target_: simloss.losses.arcface.ArcFaceLoss
label: ArcFace
kind: logits
margin: 0.5  # radians
search: {scale: [4.0, 16.0, 64.0]}
