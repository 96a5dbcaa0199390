"""One folder a paper: its tables, published numbers, claims, figures and studies."""
