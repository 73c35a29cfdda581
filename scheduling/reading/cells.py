"""What every reader of a column shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from scheduling.files.escaping import unescape
from scheduling.reading.choices import Choices, Question

NOTHING = ["", "-", "--", "NULL", "null", "Null", "None", "nan", "NaN", "NaT", "#N/A", r"\N"]
# As a status these are asked about: "NA" could be "not attended", and an error could hide an outcome.
NOT_AVAILABLE = ["NA", "N/A", "n/a", "S/I", "s/i", "<NA>", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#N/D", "#¡REF!"]


class OddValueError(Exception):
    """A cell that cannot be believed. Its text is the cause, and never quotes the cell."""

    def __init__(self, cause: str, keep: Any = None) -> None:
        super().__init__(cause)
        self.keep = keep


@dataclass
class Context:
    """What is known beyond the cell, and where readers leave their questions."""

    choices: Choices
    today: date
    country: str = ""
    zone: ZoneInfo | None = None
    counts_from_1904: bool = False
    is_workbook: bool = False
    date_orders: dict[str, str] = field(default_factory=dict)  # by header
    statuses_seen: dict[str, str | None] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)


@dataclass
class Parsed:
    values: pd.Series  # NaN where unknown
    causes: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))  # for the odd rows only
    also: dict[str, pd.Series] = field(default_factory=dict)  # what the cells say about other fields


Parser = Callable[[pd.Series, Context], Parsed]  # the cells are named by their header


def tidy(cells: pd.Series, is_status: bool = False) -> pd.Series:
    """NaN for every way of writing nothing, and without a spreadsheet's guards around text."""
    cells = unescape(cells)
    if cells.str.startswith('="').any():
        cells = cells.str.replace(r'^="(.*)"$', r"\1", regex=True)
    return cells.mask(cells.isin(NOTHING if is_status else NOTHING + NOT_AVAILABLE))


def without_point_zero(text: str) -> str:
    """A whole number as it was typed, before a number cell made it `12.0`."""
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def each_distinct(cells: pd.Series, read: Callable[[str], Any], dtype: Any = "str") -> Parsed:
    """Columns repeat themselves, so each different cell is read once."""
    codes, distinct = pd.factorize(cells)
    values, causes = [], {}
    for code, text in enumerate(distinct.tolist()):
        try:
            values.append(read(text))
        except OddValueError as odd:
            values.append(odd.keep)
            causes[code] = str(odd)
    parsed = pd.Series(pd.array([*values, None], dtype=dtype).take(codes), cells.index, dtype)
    odd_rows = np.isin(codes, list(causes))
    return Parsed(parsed, pd.Series(codes[odd_rows], cells.index[odd_rows]).map(causes).astype("str"))
