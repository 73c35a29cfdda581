"""CSV, and text separated by semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from django.utils.translation import gettext as _

from hospital.errors import UserError
from scheduling.files.sheet import Sheet, to_cells

DELIMITERS = "\t;,|"
LONGEST_LINE = 1_000_000


def read(text: TextIO) -> Sheet:
    delimiter = _delimiter(text.read(65_536).splitlines())
    text.seek(0)
    return Sheet("", to_cells(_rows(text, delimiter)), delimiter)


def _delimiter(lines: list[str]) -> str:
    """The one that gives most lines the same several cells. Title rows defeat `csv.Sniffer`."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)):
        return declared[1]

    def regular_cells(delimiter: str) -> int:
        widths = Counter(
            len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if len(row) > 1
        )
        return max((rows * rows * width for width, rows in widths.items()), default=0)

    return max(DELIMITERS, key=regular_cells)


def _rows(text: TextIO, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(iter(lambda: text.readline(LONGEST_LINE), ""), delimiter=delimiter, skipinitialspace=True)
    line, number, width = 0, 0, 0
    try:
        for row in reader:
            width = max(width, len(row))
            # A quotation mark that is never closed would hide the rows after it inside one cell.
            if reader.line_num > line + 1 and any(_holds_rows(cell, delimiter, width) for cell in row):
                raise csv.Error
            line, number = reader.line_num, number + 1
            yield row
    except csv.Error:
        cause = _("Row %s: a quotation mark is opened and not closed, or a cell is far too long.")
        raise UserError(cause % (number + 1)) from None


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    return len(cell.splitlines()) > 1 and cell.count(delimiter) >= max(width - 1, 1)
