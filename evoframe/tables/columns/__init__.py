"""Each column's kind and role."""
