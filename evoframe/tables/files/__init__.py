"""From a file to a sheet of cells."""
