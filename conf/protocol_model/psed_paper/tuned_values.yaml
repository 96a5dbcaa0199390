# @package _global_
# Written by `make tune-psed`, from validation accuracy alone.
tuned:
  abalone: {lr: 0.003, width: 64}
  adult: {lr: 0.001, width: 64}
  blood: {lr: 0.003, width: 64}
  caltech101: {lr: 0.001, tuned_on: stand-in, width: 256}
  cardiotocography: {lr: 0.001, width: 128}
  imagenet10: {lr: 0.001, tuned_on: stand-in, width: 128}
  mnist: {lr: 0.001, width: 256}
  mpeg7: {lr: 0.001, width: 64}
  mushroom: {lr: 0.001, width: 128}
  nursery: {lr: 0.003, width: 64}
  oocytes: {lr: 0.001, width: 64}
  ozone: {lr: 0.003, width: 64}
  page_blocks: {lr: 0.001, width: 64}
  pendigits: {lr: 0.001, width: 256}
  pima: {lr: 0.003, width: 64}
  qsar: {lr: 0.003, width: 256}
  ringnorm: {lr: 0.001, width: 64}
  semeion: {lr: 0.001, width: 256}
  steel: {lr: 0.001, width: 256}
  thyroid_test: {lr: 0.001, width: 64}
  thyroid_train: {lr: 0.001, width: 64}
  tic_tac_toe: {lr: 0.001, width: 256}
  waveform: {lr: 0.001, width: 64}
  wine_quality: {lr: 0.003, width: 64}
  yeast: {lr: 0.001, width: 256}
