from simloss.papers.psed.bound import measure

__all__ = ["measure"]
