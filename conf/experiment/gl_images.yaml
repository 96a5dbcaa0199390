# @package _global_
# Portera (2026), Tables 18, 19 and 21.
defaults:
  - override /protocol: gl_paper
grids:
  - dataset: masks
    model: cnn_masks
    loss: ${suites.gl_losses}
    trainer.batch_size: [16, 32, 64, 128]
  - dataset: masks
    model: cnn_masks
    loss: [gl_i, gl_g, gl_q, gl_m]
    trainer.batch_size: [16, 32, 64, 128]
    loss.by_class: [true]
  - dataset: cifar10
    model: cnn_cifar
    loss: ${suites.gl_losses}
