# @package _global_
defaults: [cpu/table12]
