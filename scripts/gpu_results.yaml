# All that wants a GPU, in the order in which `make gpu-results` does it.

# Arguments of `python`. A check is skipped once results/gpu/NAME.txt has its passing output.
checks:
  tests: -m pytest -q -m gpu
  benchmark: scripts/bench.py gpu

# Arguments of `simloss`. Each trains only what is missing, so any stopping point is usable.
sweeps:
  # The first 36 cells of the CIFAR-10 leaderboard, a condition at a time
  - >-
    run experiment=leaderboard_cifar condition=human40
    loss=ce,smoothing,focal,gce,sce,nce_rce,elr,mixup,logit_adjusted,ldam_drw,ce_psed,gl_g
  - >-
    run experiment=leaderboard_cifar condition=clean
    loss=ce,smoothing,focal,gce,sce,nce_rce,elr,mixup,logit_adjusted,ldam_drw,ce_psed,gl_g
  - >-
    run experiment=leaderboard_cifar condition=longtail100
    loss=ce,smoothing,focal,gce,sce,nce_rce,elr,mixup,logit_adjusted,ldam_drw,ce_psed,gl_g
  # GL's Table 21
  - reproduce gl --table 21
  # PSED's Table 12, from its smallest data set up
  - run experiment=psed_table12 trainer.precision=bfloat16 dataset=mpeg7
  - run experiment=psed_table12 trainer.precision=bfloat16 dataset=mnist
  - run experiment=psed_table12 trainer.precision=bfloat16 dataset=pendigits
  - run experiment=psed_table12 trainer.precision=bfloat16 dataset=caltech101
  - run experiment=psed_table12 trainer.precision=bfloat16 dataset=imagenet10
  # GL's Tables 18 and 19
  - reproduce gl --table 18,19
  # Ma et al.'s MNIST table, then CIFAR-10 at 40% and 60%, each as printed and tuned
  - reproduce ma2020 --table mnist
  - reproduce ma2020 --table mnist_tuned
  - reproduce ma2020 --table cifar10 condition=noise40,noise60
  - reproduce ma2020 --table cifar10_tuned
  # The rest of the CIFAR-10 leaderboard
  - run experiment=leaderboard_cifar
