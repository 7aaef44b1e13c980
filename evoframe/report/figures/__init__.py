"""The figures. Each function returns a `Drawing`, or None if the experiment has nothing to show in it."""
