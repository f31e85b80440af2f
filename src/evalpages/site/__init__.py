"""The pages. Only `mount` and `standalone` know about MkDocs."""
