# @package _global_
# Known losses on CIFAR-10 with a ResNet-9 at half width, which wants a GPU. Add loss=my_loss to train
# only that loss and CE. All of it was fixed before any score was seen. See docs/leaderboard.md.
# experiment_loss/leaderboard_cifar fixes each loss's own settings, so only the rate is searched.
defaults:
  - override /protocol: official

grids:
  - model: resnet9
    dataset: cifar10
    condition: [clean, noise40, human40, asym40, longtail100]
    loss: [
      ce, smoothing, focal, poly1, square, squentropy, mae, gce, sce, nce_rce, hinge, logit_norm,
      confidence_penalty, class_balanced, logit_adjusted, ldam, arcface, supcon, center, triplet,
      ce_sed, ce_inform, ce_psed, gl_g, nce_agce, anl_ce, eps_softmax, elr, mixup, ldam_drw, vs,
    ]
baseline: ce
summariser: simloss.leaderboard.summary.summarise

model:
  width: 32
protocol:
  search_repeats: 1  # one seed chooses the rate, which then gets the other two
trainer:
  lr: [0.003, 0.01, 0.03, 0.1, 0.3]  # wide, since the best rate follows the scale of the loss
  weight_decay: 5.0e-4
knobs:  # the middle values of `fair`
  weight: 1.0
  gamma_s: 10.0
