# "ε-Softmax: Approximating One-Hot Vectors for Mitigating Label Noise". published.csv has the
# CIFAR-10 results of its Table 2. The recipe is Ma et al.'s, so the two papers share most runs.
name: Wang et al.
title: ε-softmax for noisy labels (Wang et al., NeurIPS 2024)
year: 2024
protocol: ma_paper
shared:
  - &conditions
    - {name: clean, label: Clean}
    - {name: noise20, label: Symmetric 20%}
    - &judged
      - {name: noise40, label: Symmetric 40%}
      - {name: noise60, label: Symmetric 60%}
    - {name: noise80, label: Symmetric 80%}
    - {name: asym10, label: Asymmetric 10%, variant: {condition: asym40, condition.noise: 0.1}}
    - {name: asym20, label: Asymmetric 20%, variant: {condition: asym40, condition.noise: 0.2}}
    - {name: asym30, label: Asymmetric 30%, variant: {condition: asym40, condition.noise: 0.3}}
    - {name: asym40, label: Asymmetric 40%}
  - &asymmetric {loss.alpha: 0.02, loss.m: 1000.0}
  - &epsilon {loss: eps_softmax, label: CEε+MAE, variant: {loss.alpha: 0.01}}
tables:
  cifar10:
    name: wang2024_cifar10
    title: CIFAR-10 with noisy labels
    model: cnn8
    datasets: [cifar10]
    conditions: *conditions
    losses:
      - ce
      - {loss: focal, label: FL, variant: {loss.gamma: 0.5, loss.detach: true}}
      - {loss: gce, variant: {loss.q: 0.7}}
      - {loss: sce, variant: {loss.alpha: 0.1, loss.beta: 1.0, loss.log_zero: -9.21}}
      # This paper's MAE is 2 (1 - p_y), twice Ma et al.'s.
      - {loss: nce_mae, variant: {loss.alpha: 1.0, loss.total: 2.0, loss.log_zero: -2.0}}
      - {loss: nce_rce, variant: {loss.alpha: 1.0, loss.total: 2.0, loss.log_zero: -9.21}}
      - {loss: nce_agce, variant: {loss.beta: 4.0}}
      - <<: *epsilon
        under: {asym10: *asymmetric, asym20: *asymmetric, asym30: *asymmetric, asym40: *asymmetric}
    metrics: [accuracy]
    views: [by_condition, published, gains, curves]
    fair: cifar10_tuned
  cifar10_tuned:
    name: wang2024_cifar10_tuned
    title: CIFAR-10, with the rate and the epoch chosen on validation data
    protocol: official
    model: cnn8
    datasets: [cifar10]
    conditions: *judged
    losses: [ce, *epsilon]
    variant:
      trainer.lr: [0.003, 0.01, 0.03, 0.1]
      trainer.weight_decay: 0.0001
      protocol.search_repeats: 1
    metrics: [accuracy]
    views: [by_condition, gains, curves]
    notes: [The validation labels are as noisy as the training labels.]
claims:
  - text: ε-softmax beats CE under 40% and 60% noise
    table: cifar10
    loss: eps_softmax
    beats: ce
    metric: accuracy
    conditions: [noise40, noise60]
    over: cells
