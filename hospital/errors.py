class UserError(Exception):
    """Something that a person can put right. Its text is shown to them, in one line, as it is."""
