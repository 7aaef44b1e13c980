"""Batches of trainings: their seeds, the journal protocol and the pool."""
