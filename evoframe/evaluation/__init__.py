"""Scores, verdicts and statistical tests."""
