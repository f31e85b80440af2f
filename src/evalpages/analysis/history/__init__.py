"""Runs over time: suites, lines, records, stops and trends. Nothing here imports a rule."""
