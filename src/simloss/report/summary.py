from simloss.old_report.summary import summarise

__all__ = ["summarise"]
