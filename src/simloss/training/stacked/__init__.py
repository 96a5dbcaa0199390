"""Many small MLPs trained as one: every split, repeat and candidate of a run at once."""
