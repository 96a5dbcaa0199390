# simloss run ... hydra/launcher=slurm hydra.launcher.partition=gpu hydra.launcher.gres=gpu:1
defaults:
  - submitit_slurm

name: simloss
cpus_per_task: 1  # a job uses one thread
timeout_min: 240
max_num_timeout: 10  # a job that runs out of time is queued again, and goes on from its checkpoint
