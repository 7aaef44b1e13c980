"""From a file or a data frame to a table whose columns have kinds and roles.

A table passes through these folders in order, and `builder` leads it through the first four:

    files/      bytes to a sheet: compression, encodings, and pandas' types
    layout/     where the table is in the sheet: titles, the header, the columns' names, stray rows
    cells/      how one cell is spelled: gaps, numbers, dates, durations, labels
    columns/    what a whole column is: its kind, its decimal mark, its order of day and month, its categories
    roles/      which columns are targets, weights and inputs, and which are left out

`cells` knows only text, so any stage may ask it what a cell looks like. Otherwise no stage imports a later one.

The results are a `table` and, with roles, a `dataset`. `options` is what the user may set. A model keeps the
`remembered_options` and each column's `notation`, to read new rows alike. `findings` gathers notices and bad rows, and
`size_check` refuses what is too large.
"""
