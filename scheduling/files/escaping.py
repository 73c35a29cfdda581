"""One reversible escape for text that a spreadsheet would run as a formula: a leading apostrophe."""

import pandas as pd

FORMULA = r"'*[=+\-@\t\r]"
PHONE_NUMBER = r"\+\d{7,15}"


def escape(text: pd.Series, formulas_run: bool = True) -> pd.Series:
    """Where formulas cannot run, only text that would be mistaken for escaped text is escaped."""
    needs_it = text.str.match(FORMULA if formulas_run else "'" + FORMULA) & ~text.str.fullmatch(PHONE_NUMBER)
    return text.mask(needs_it, "'" + text)


def unescape(text: pd.Series) -> pd.Series:
    if not text.str.startswith("'").any():
        return text
    return text.mask(text.str.match("'" + FORMULA), text.str.slice(1))
