# What the report measures other losses from.
classification: ce
regression: mse
estimator: standard
