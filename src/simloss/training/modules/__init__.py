"""Ordinary torch modules, trained side by side."""
