"""Results that people typed as lines of `Label: value`. Start at `results_form`."""
