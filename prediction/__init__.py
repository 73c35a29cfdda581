"""Features, algorithms and evaluation. No Django: DataFrames go in and come out."""
