"""The papers' claims and their verdicts, computed from the results by rules fixed beforehand."""
