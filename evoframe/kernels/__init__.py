"""Numba code. Nothing here checks a shape or an index: its callers do. In reading order:

jit                             how kernels are compiled and cached
lanes, lines, blocks            a vector of 64 rows, arithmetic on lines of them, and a table laid out in them
activations, passes, descent    back-propagation; `wiring` lists a network's connections for it
trace, surgery                  which connections to cut and to add
covariance                      the teacher's kernel methods
distances, kohonen              RBF networks and Kohonen maps
"""
