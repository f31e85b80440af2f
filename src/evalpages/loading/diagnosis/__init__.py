"""Why an attempt failed, as far as its full text tells. Start at `attribution.explain`."""
