"""The layouts that turn a grid of results into a table."""
