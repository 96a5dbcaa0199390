# @package _global_
defaults: [gl_paper/estimators]
