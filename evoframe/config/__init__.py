"""From an experiment file to a validated plan."""
