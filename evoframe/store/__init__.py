"""The run folder: results, models and the journal."""
