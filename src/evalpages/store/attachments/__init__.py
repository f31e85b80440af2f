"""Attached files: found in a run, checked, masked, and kept once by their content."""
