# @package _global_
# Known losses under six conditions on the 20 tables, compared fairly. Add loss=my_loss to train only
# that loss and CE, and to place it among the shipped scores. See docs/leaderboard.md.
grids:
  - model: mlp3
    condition: [clean, noise20, noise40, pair30, longtail, few]
    dataset: ${suites.psed_tables}
    loss: [
      ce, smoothing, focal, poly1, square, squentropy, mae, gce, sce, nce_rce, hinge, logit_norm,
      confidence_penalty, class_balanced, logit_adjusted, ldam, arcface, supcon, center, triplet,
      ce_sed, ce_inform, ce_psed, gl_g, nce_agce, anl_ce, eps_softmax, elr, mixup, ldam_drw, vs,
    ]
baseline: ce
summariser: simloss.leaderboard.summary.summarise

device: cpu  # a GPU draws other dropout masks than the shipped runs had

metric: balanced_accuracy  # plain accuracy rewards predicting the largest class

# Small enough for two cores, and fixed before any score was seen.
protocol:
  max_rows: 5000
  max_train_rows: 1000
trainer:
  epochs: 30
  batch_size: 64
  lr: 3.0e-3
