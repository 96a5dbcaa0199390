"""Splits and the choice of settings."""
