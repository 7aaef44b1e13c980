"""A sensor's log, with a row for each sample, read as a table with a row for each window. In reading order:

roles         which columns are channels, recordings and time, and whether a table is a log at all
cutting       where the windows lie
signals       what a chip computes from each sample
statistics    a feature as data: what it keeps of a window's signals
windows       all that a model must know to turn a log into its columns
dataset       the windows of a log with their targets, to learn from
"""
