"""Writing and reading results."""
