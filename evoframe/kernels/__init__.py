"""Numba code. Nothing here checks a shape or an index: the fronts in `networks` do."""
