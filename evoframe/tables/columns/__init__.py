"""What a whole column is, and what its cells mean together."""
