"""HTML tables, and the XML spreadsheets of Excel 2003."""

from collections.abc import Iterator
from typing import TextIO

from lxml import etree

from scheduling.files import limits
from scheduling.files.sheet import Sheet, to_cells

ROWS, CELLS, UNSEEN = {"tr", "row"}, {"td", "th", "cell"}, {"script", "style", "title", "xml", "documentproperties"}
BLOCKS = {"p", "div", "br", "caption", "table", "body", "h1", "h2", "h3", "h4", "h5", "h6"}


def read(text: TextIO) -> Sheet:
    return Sheet("", to_cells(_rows(text)))


def _rows(text: TextIO) -> Iterator[list[str]]:
    grid = _Grid()
    parser = etree.HTMLParser(target=grid, no_network=True)
    while chunk := text.read(65_536):
        parser.feed(chunk)
        yield from grid.take_rows()
    parser.close()
    yield from grid.take_rows()


class _Grid:
    """Takes the parser's events. Text outside any cell, such as a heading, becomes a row of its own."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.row: list[str] = []
        self.text: list[str] = []
        self.spans: tuple[int, int] | None = None  # the open cell's further columns and rows
        self.merged_down: dict[int, tuple[str, int]] = {}
        self.unseen = False

    def take_rows(self) -> list[list[str]]:
        rows, self.rows = self.rows, []
        return rows

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def number(name: str, default: int) -> int:
            value = attributes.get(name, "")
            return int(value) if value.isdecimal() and len(value) < 8 else default

        self.unseen = self.unseen or tag in UNSEEN
        if tag in CELLS:
            self._pad_to(min(number("ss:index", 0) - 1, limits.MOST_COLUMNS))
            across, down = (
                number("ss:mergeacross", number("colspan", 1) - 1),
                number("ss:mergedown", number("rowspan", 1) - 1),
            )
            self.text, self.spans = [], (min(across, limits.MOST_COLUMNS), down)
        elif tag in BLOCKS:
            self._break()

    def data(self, text: str) -> None:
        if not self.unseen:
            self.text.append(text)

    def end(self, tag: str) -> None:
        if tag in UNSEEN:
            self.unseen = False
        elif tag in CELLS and self.spans:
            (across, down), text, self.spans = self.spans, self._take_text(), None
            if down > 0:
                self.merged_down[len(self.row)] = text, down
            self.row += [text, *[""] * across]
        elif tag in ROWS:
            self._pad_to(max(self.merged_down, default=-1) + 1)
            self.rows.append(self.row)
            self.row = []
        elif tag in BLOCKS:
            self._break()

    def close(self) -> None:
        self._break()

    def _pad_to(self, length: int) -> None:
        """Also steps over cells that are merged down from above."""
        while len(self.row) < length or len(self.row) in self.merged_down:
            text, left = self.merged_down.pop(len(self.row), ("", 0))
            if left > 1:
                self.merged_down[len(self.row)] = text, left - 1
            self.row.append(text)

    def _break(self) -> None:
        if self.spans:
            self.text.append(" ")
        elif text := self._take_text():
            self.rows.append([text])

    def _take_text(self) -> str:
        text, self.text = " ".join("".join(self.text).split()), []
        return text
