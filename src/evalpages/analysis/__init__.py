"""Statistics and decision rules. Nothing here reads or writes a file."""
