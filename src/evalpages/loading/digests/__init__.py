"""A graded run reduced to the numbers that stay in memory. Start at `digesting`."""
