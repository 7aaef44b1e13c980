"""A run, from its tables to its saved results. Start at `run.py`."""
