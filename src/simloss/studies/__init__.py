"""Measurements behind the papers' theory, stored as runs so that the report only reads."""
