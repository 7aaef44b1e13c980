"""What is done with a saved model: predictions and exports."""
