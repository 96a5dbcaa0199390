# @package _global_
tuned: {}
