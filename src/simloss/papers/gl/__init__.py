"""Portera, 2026: the generalised loss."""
