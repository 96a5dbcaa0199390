"""Fitting candidates on splits."""
