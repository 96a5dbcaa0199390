_target_: pytorch_metric_learning.losses.SupConLoss
temperature: 0.1
