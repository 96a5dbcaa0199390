# @package _global_
defaults: [fair/estimators]
