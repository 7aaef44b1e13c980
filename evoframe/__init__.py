"""Evolve small neural networks for tables."""
