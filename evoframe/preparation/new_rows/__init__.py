"""Make the rows to predict mean what the training rows meant."""
