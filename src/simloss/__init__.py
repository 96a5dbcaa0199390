"""Does this loss really help? A harness for fair comparisons of losses."""

__version__ = "0.1.0"
