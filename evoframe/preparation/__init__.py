"""The fitted steps between a table's columns and a network's inputs and outputs."""
