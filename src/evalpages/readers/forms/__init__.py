"""Results that people typed as lines of `Label: value`."""
