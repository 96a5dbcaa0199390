# "Normalized Loss Functions for Deep Learning with Noisy Labels". published.csv has the outputs of
# the authors' plot_results.ipynb (github.com/HanxunH/Active-Passive-Losses at fdd52a2).
name: Ma et al.
title: Normalised losses for noisy labels (Ma et al., ICML 2020)
year: 2020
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
  - &others
    - {loss: focal, label: FL, variant: {loss.gamma: 0.5, loss.detach: true}}
    - {loss: mae, variant: {loss.scale: 1.0}}
    - nce
  - &gce {loss: gce, variant: {loss.q: 0.7}}
  # loss.total is alpha + beta, and RCE is -log_zero (1 - p_y).
  - &mnist_robust
    - *gce
    - {loss: sce, variant: {loss.alpha: 0.01, loss.beta: 1.0, loss.log_zero: -9.21}}
    - {loss: nce_mae, variant: {loss.alpha: 1.0, loss.total: 11.0}}
    - {loss: nce_rce, variant: {loss.alpha: 1.0, loss.total: 11.0, loss.log_zero: -9.21}}
  - &cifar_robust
    - *gce
    - {loss: sce, variant: {loss.alpha: 0.1, loss.beta: 1.0, loss.log_zero: -9.21}}
    - {loss: nce_mae, variant: {loss.alpha: 1.0, loss.total: 2.0}}
    - {loss: nce_rce, variant: {loss.alpha: 1.0, loss.total: 2.0, loss.log_zero: -9.21}}
  - &printed
    conditions: *conditions
    metrics: [accuracy]
    views: [by_condition, published, gains, curves]
    notes:
      - The published numbers are the outputs of the authors' notebook, not the paper's printed table.
      - We flip a share of all rows, and the authors a share of each class. We apply a class map to
        the true labels at once, where their CIFAR-10 code applies it to labels that it has changed.
  - &tuned
    protocol: official
    conditions: *judged
    metrics: [accuracy]
    views: [by_condition, gains, curves]
    notes: [The validation labels are as noisy as the training labels.]
  - &search {trainer.lr: [0.003, 0.01, 0.03, 0.1], protocol.search_repeats: 1}
tables:
  mnist:
    <<: *printed
    name: ma2020_mnist
    title: MNIST with noisy labels
    model: cnn4
    datasets: [mnist]
    losses: [ce, *others, *mnist_robust]
    fair: mnist_tuned
  cifar10:
    <<: *printed
    name: ma2020_cifar10
    title: CIFAR-10 with noisy labels
    model: cnn8
    datasets: [cifar10]
    losses: [ce, *others, *cifar_robust]
    fair: cifar10_tuned
  mnist_tuned:
    <<: *tuned
    name: ma2020_mnist_tuned
    title: MNIST, with the rate and the epoch chosen on validation data
    model: cnn4
    datasets: [mnist]
    losses: [ce, *mnist_robust]
    variant: {<<: *search, trainer.weight_decay: 0.01}
  cifar10_tuned:
    <<: *tuned
    name: ma2020_cifar10_tuned
    title: CIFAR-10, with the rate and the epoch chosen on validation data
    model: cnn8
    datasets: [cifar10]
    losses: [ce, *cifar_robust]
    variant: {<<: *search, trainer.weight_decay: 0.0001}
claims:
  - text: Robust losses beat CE under 40% and 60% noise
    table: [mnist, cifar10]
    loss: [gce, sce, nce_mae, nce_rce]
    beats: ce
    metric: accuracy
    conditions: [noise40, noise60]
    over: cells
    rule: The gain of GCE, SCE, NCE+MAE and NCE+RCE over CE in each cell that was run, with
      Bonferroni's correction. It holds if every interval lies above 0, and does not hold if one
      ends below 1 point. As printed, the last epoch is scored. In the fair judgement, noisy
      validation data chooses the rate and the epoch.
readings:
  table: mnist
  rows: all
  conditions: [noise60]
  columns: [CE, GCE, NCE+RCE]
  tie: 0.002
  points:
    optimizer:
      passage: The authors' configs at 04bce53 have a weight decay of 0.01 and Nesterov momentum.
        The script that was committed with their results has 0.001 and plain momentum.
      options: {configs: {}, script: {trainer.weight_decay: 0.001, trainer.nesterov: false}}
    weights:
      passage: For NCE+MAE and NCE+RCE, the configs have (α, β) = (1, 10), and the script (1, 1).
      losses: [nce_mae, nce_rce]
      options: {configs: {}, script: {loss.total: 2.0}}
