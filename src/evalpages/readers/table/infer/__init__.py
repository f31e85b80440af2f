"""Guesses how to read a table. Start at `steps`; each other module answers one question."""
