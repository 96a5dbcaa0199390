"""Ranks and tests on data frames."""
