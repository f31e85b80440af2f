"""The stored comparisons, and the page that compares any two runs."""
