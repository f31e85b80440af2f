"""Addresses that lead to another page."""
