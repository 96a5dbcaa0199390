_target_: hydra_plugins.simloss_sweeper.ResumingSweeper
params: null
arguments: []
