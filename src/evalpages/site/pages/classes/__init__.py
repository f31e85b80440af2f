"""The page of a classifier's mix-ups."""
