"""An item's page."""
