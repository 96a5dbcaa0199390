# @package _global_
defaults: [gl_paper/estimators, _self_]
# The paper prints no SVR result, and our grid is for standardised features.
protocol:
  standardise: true
