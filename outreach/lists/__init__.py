"""Who is on each day's list."""
