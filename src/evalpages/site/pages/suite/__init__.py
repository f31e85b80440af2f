"""A suite's page, and its JSON."""
