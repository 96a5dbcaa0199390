# Precedence: this file < model < protocol < condition < experiment < budget < command line.
defaults:
  - _self_
  - suites
  - dataset: pima
  - model: mlp3
  - loss: standard
  - protocol: fair
  - optional protocol_model: ${protocol}/${model}  # how a protocol treats one model
  - optional protocol_dataset: ${protocol}/${dataset}
  - condition: clean
  - experiment: null
  - optional experiment_loss@loss: ${experiment}/${loss}  # how an experiment sets one loss
  - budget: full
  - optional budget_model: ${budget}/${model}
  - override hydra/sweeper: resuming
  - override hydra/help: simloss
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0
metric: null  # what settings and epochs are chosen by; null is accuracy, F1 for SVMs, or MSE
metrics: {}  # your own: each file metrics/NAME.yaml of a config folder
keep_model: false  # store the first split's chosen model, for `simloss predict`
study: null  # a function whose measurements of each fit are stored as scores
grids: [{}]  # an experiment's sweep
baseline: null  # a loss that an experiment trains even where the command line names others
summariser: null  # a function with which an experiment ends, in place of the usual tables

# What a model's or a loss's own file need not say. Any other key in it goes to the constructor.
model:
  trainer: loop
  inputs: table
  tasks: [classification, regression]
  image_size: null
  training:
    epochs: 60
    batch_size: 16
    optimizer: adam
    lr: 1.0e-3
    weight_decay: 0.0
    betas: [0.9, 0.999]
    momentum: 0.0
    nesterov: false
    augment: {}
    passes: 1
    precision: float32
    schedule: constant
    warmup_epochs: 0
    final_lr_factor: 0.0
    clip_norm: null
loss:
  # similarity: loss(embeddings, labels), added to cross-entropy. logits: loss(logits, labels), in
  # its place. objective: a simloss.losses.Objective.
  kind: similarity
  tasks: [classification]
  search: {}  # constructor arguments to choose among, each with its values
  args: {}  # constructor arguments that are named like one of these keys
  given: {}  # constructor arguments to fill in, as in {cls_num_list: class_counts}
  takes: null  # for kind: logits; or probabilities, or log_probabilities
  views: 1  # 2 shows each row twice in its batch, augmented apart
  mixup: null  # the a of Beta(a, a), with which inputs and losses are mixed
  l1: null  # a penalty on the network's parameters, in place of weight decay
  knob: ${oc.select:knobs.for_kind.${loss.kind},weight_decay}
  weight: ${simloss.if_searching:null,${loss.search},1.0,${knobs.weight}}
  coupling: ${knobs.coupling}

# A list for lr, weight_decay or a loss's setting is searched, and a number is fixed.
# A range, {low: 0.003, high: 0.3, log: true}, needs protocol.trials.
trainer:
  epochs: ${model.training.epochs}
  batch_size: ${model.training.batch_size}  # null is the whole training part
  optimizer: ${model.training.optimizer}
  lr: ${simloss.rates:${model.training.lr},${protocol.trials},${model.training.lr}}
  weight_decay: ${model.training.weight_decay}
  betas: ${model.training.betas}
  momentum: ${model.training.momentum}
  augment: ${model.training.augment}
  passes: ${model.training.passes}
  nesterov: ${model.training.nesterov}
  precision: ${model.training.precision}  # float32, bfloat16, or auto: bfloat16 on a GPU
  schedule: ${model.training.schedule}  # of the learning rate: constant, cosine or step
  warmup_epochs: ${model.training.warmup_epochs}
  final_lr_factor: ${model.training.final_lr_factor}  # where the cosine ends, as a share of lr
  clip_norm: ${model.training.clip_norm}  # the largest norm of one network's gradient
  compile: false  # pass the encoder through torch.compile

# What a condition's own file need not say.
condition:
  noise: 0.0
  pairs: false
  asymmetric: false
  map: null  # such as {cat: dog, dog: cat}, by the classes' names or numbers
  label_set: null
  imbalance: null
  rows: null
  label: null  # for tables; null describes the settings, as in "Symmetric 40%"

# The values that a protocol offers to whichever loss has such a knob.
knobs:
  for_kind: {similarity: weight}
  coupling: joint
  weight: 1.0
  paper_gamma_s: [1.0e+4, 1.0e+3, 1.0e+2, 10.0, 1.0, 0.1, 0.01, 0.001]
  gamma_s: ${knobs.paper_gamma_s}
  relative: false  # whether gamma_s is in units of 1 / the median squared distance

protocol:
  scheme: holdout  # folds; official: the data set's own parts; predefined: those, else holdout
  splits: 10
  repeats: 1  # trainings with other seeds on each split
  test_fraction: 0.3
  validation_fraction: 0.2
  inner_folds: 0
  shuffle: true  # false cuts folds in file order
  standardise: true
  standardise_targets: true
  select_on: validation  # or test, where a paper does so
  select_per: split  # or run: one choice for all splits
  epoch: best  # or last
  trials: null  # so many random candidates, in place of every combination
  search_repeats: null  # so many repeats choose the candidate, and it alone gets the others
  test_curve: false  # store every epoch's test score, for a figure; it enters no choice
  max_rows: null
  max_train_rows: null  # caps the training part, and the validation part in proportion

budget: {max_splits: null, max_repeats: null, max_epochs: null, max_values: null, small: false}

# Nothing below is part of a run's key. The first four default to their SIMLOSS_ variables.
results_dir: ${oc.env:SIMLOSS_RESULTS,results}
data_dir: null
mirror: null
offline: null
device: auto  # image networks on the GPUs, and the rest on the cores; or cpu, cuda or cuda:N
devices: null  # the GPUs to spread jobs over, such as [0,1]; null is all
jobs_per_device: 1
workers: null  # jobs at a time; null is one for each core
isolation: process  # or thread: one run at a time in the command's own process, as for a debugger
memory_mb: null  # what a stack may plan with; null is half of what is free
checkpoint_seconds: 60
time_limit: null  # seconds after which a run is stopped, and counts as failed
deadline: null  # a date and time at which to save checkpoints and stop, such as 2030-01-31T07:30
force: false  # train finished runs again
fail_fast: false
strict: false  # missing data is an error
dry_run: false
summary: true  # end with the sweep's tables
tag: null  # a name, or a list of names, by which to select these runs later
tensorboard: false  # log live curves under results/tensorboard

hydra:
  mode: MULTIRUN  # a single run is a sweep of one
  sweep:
    dir: ${results_dir}/launches/${now:%Y-%m-%d_%H-%M-%S-%f}
