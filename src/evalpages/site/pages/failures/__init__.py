"""The failure browser, and the page of known issues."""
