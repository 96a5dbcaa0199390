"""The version of the code that all runs share: splits, preprocessing, trainers and metrics.

It is part of every run's key. Raise it whenever a change to that code alters a score;
tests/training/test_golden.py fails until you do.
"""

NUMERICS_VERSION = 2
