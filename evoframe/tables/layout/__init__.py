"""Where the table is among the rows of a sheet, and what its columns are called."""
