"""A model in integers, from the table's columns to the decision. In reading order:

input_codes       how a column becomes a 16-bit number
units             a unit as data, and the shapes that it can give its sum
program           the units as the words that the exported C reads
flash_estimate    the bytes of the export
stream            the features of a log as the words that the exported C reads, and their prices
network           the integer network as data, its exact evaluation, and the proof that no sum overflows
circuit           a preparation and its networks as one list of nodes, in real numbers
    number_inputs     what the inputs of a column of numbers need
    unit_functions    what a node applies to its sum
quantization      from a circuit to an integer network
topology_meter    the bytes of a topology's export, quickly enough for a search
"""
