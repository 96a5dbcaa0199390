"""The names by which configs, and so stored variants, know the papers' studies."""
