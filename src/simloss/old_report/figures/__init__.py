"""Figures, drawn without pyplot so that nothing needs a display."""
