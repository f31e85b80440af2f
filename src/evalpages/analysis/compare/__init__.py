"""Two runs side by side: how each measure changed, why, and how variants rank."""
