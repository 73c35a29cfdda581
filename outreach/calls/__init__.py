"""Handing out patients and recording what they said."""
