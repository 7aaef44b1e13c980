"""A model in integers, from the table's columns to the decision. In reading order:

- `coding`: how a column becomes a 16-bit number.
- `network`: the integer network as data, its exact evaluation, and the proof that no sum overflows.
- `program`: its units as the words that the exported C reads.
- `circuit`, with `functions` and `numbers`: a preparation and its networks as one list of nodes, in real numbers.
- `rounding`: from a circuit to an integer network.
- `flash`: the bytes of the export; `meter` counts them for a topology.
"""
