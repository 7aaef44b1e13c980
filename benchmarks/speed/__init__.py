"""The speed suite, its gate, and the races against other tools."""
