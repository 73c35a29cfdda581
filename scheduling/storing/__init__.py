"""Canonical rows as stored records."""
