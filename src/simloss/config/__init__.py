"""Hydra in, typed and frozen settings out."""
