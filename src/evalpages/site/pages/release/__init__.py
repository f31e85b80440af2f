"""A page for each release, and their list."""
