"""`evalpages add`: result files stored as run files."""
