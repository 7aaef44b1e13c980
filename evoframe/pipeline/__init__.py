"""Read, split, prepare, design, fit, score, compare, save."""
