"""Sheets, nested JSON and folders of items, each made into a `Table`. Start at `row_finding`."""
