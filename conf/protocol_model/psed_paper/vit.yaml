# @package _global_
defaults: [psed_paper/table12]
