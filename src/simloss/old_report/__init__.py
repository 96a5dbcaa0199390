"""Tables, figures and verdicts from stored results."""
