"""Sheets of text as rows in the canonical columns."""
