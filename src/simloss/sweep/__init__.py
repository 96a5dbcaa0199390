"""Running many cells: what is left to do, where it runs and how it ended."""
