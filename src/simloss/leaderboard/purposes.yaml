# What each loss was made for. It does that if it beats CE, averaged over the conditions, in the
# metric that they are ranked by unless `metric` names another.
Label noise:
  conditions: [noise20, noise40, pair30]
  losses: [mae, gce, sce, nce_rce, nce_agce, anl_ce, eps_softmax, elr]
Imbalance:
  conditions: [longtail]
  losses: [class_balanced, logit_adjusted, ldam, focal, ldam_drw, vs]
Calibration:
  conditions: [clean]
  losses: [smoothing, focal, squentropy]
  metric: ece
Accuracy:
  conditions: [clean]
  losses: [smoothing, confidence_penalty, poly1, squentropy, hinge, supcon, ce_sed, ce_inform,
    ce_psed, gl_g, mixup]
Matching CE:
  conditions: [clean]
  losses: [square]
  parity: true  # matching CE is all that was claimed
Unfamiliar inputs:
  conditions: [clean]
  losses: [logit_norm]
  measured: false  # the metric is only the nearest thing that we have
Matching identities:
  conditions: [clean]
  losses: [arcface, center, triplet]
  measured: false
