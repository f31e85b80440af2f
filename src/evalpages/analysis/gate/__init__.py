"""Whether to ship: a module for each reason not to, the decision, and releases."""
