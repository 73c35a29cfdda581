"""Files of any format as sheets of text, and tables as files."""
