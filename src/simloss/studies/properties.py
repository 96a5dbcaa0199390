from simloss.papers.psed.properties import arrays, load, locate

__all__ = ["arrays", "load", "locate"]
