# CIFAR-10N's worst labels, 40.2% of them wrong, from crowd workers (Wei et al. 2022, CC BY-NC 4.0).
label: Human 40%
label_set: worst
