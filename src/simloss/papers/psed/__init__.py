"""Wang et al., ICML 2025: the pure square Euclidean distance."""
