# @package _global_
# All 70,000 images, in place of the PSED paper's tenth.
dataset:
  share: 1
