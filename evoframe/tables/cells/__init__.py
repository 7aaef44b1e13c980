"""How one cell is spelled. Nothing here knows of columns."""
