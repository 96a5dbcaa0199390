app_name: simloss run
header: ""
footer: ""
template: |
  usage: simloss run [-m] [--config-dir DIR] [--cfg job] [key=value ...]

  Trains what is missing, failed or stale, and prints the sweep's tables.

    simloss run dataset=yeast model=mlp3 loss=ce_psed
    simloss run -m dataset=pima,yeast loss=ce,ce_psed protocol.splits=3 trainer.epochs=10
    simloss run experiment=psed_table1 budget=smoke

  Options of each group:

  $APP_CONFIG_GROUPS
  `simloss run --cfg job --resolve` shows every setting, and --hydra-help Hydra's own flags.
