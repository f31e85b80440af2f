"""A run completed from the settings, priced and graded."""
