"""What titles and section rows say about the records below them."""

import re

import pandas as pd

from scheduling.reading import vocabulary
from scheduling.reading.date_text import DATE_IN_TEXT

LABEL = re.compile(r"([^\W\d][^:\d]{0,40}):(?!\d)\s*(.*?)(?=\s{2,}|\s[-|–]\s|\t|$)")
UNKNOWN = ""  # ends what an earlier heading said
MOST_WORDS_BESIDE_A_DATE, MOST_WORDS_IN_A_SPECIALTY = 3, 4


class Headings:
    def __init__(self, titles: pd.DataFrame) -> None:
        self._said: dict[int, dict[str, str]] = {}
        self._sections_are_unlabelled = False
        for row, *cells in titles.itertuples():
            self.read_title(row, cells)
        if len({said["date"] for said in self._said.values() if "date" in said}) > 1:
            for said in self._said.values():
                said.pop("date", None)

    def read_title(self, row: int, cells: list[str]) -> None:
        text = _text(cells)
        self._said[row] = self._names(text) | _date(text)

    def read_section(self, row: int, cells: list[str]) -> None:
        text = _text(cells)
        said = self._names(text)
        is_plain = not re.search(r"[\d:]", text) and not vocabulary.has_word("printing", text)
        if is_plain and self._sections_are_unlabelled:
            said.setdefault("specialty", UNKNOWN)  # perhaps one that we have no word for
        if "specialty" in said:
            said.setdefault("provider", UNKNOWN)
        beside_date = vocabulary.words(DATE_IN_TEXT.sub("", text))
        is_note = len(beside_date) > MOST_WORDS_BESIDE_A_DATE or "(" in text
        if ":" in text or not is_note:
            said |= _date(text)
        names_a_day = re.search(r"\d", text) and any(
            vocabulary.meaning("months", word) for word in beside_date if len(word) > 3
        )
        if names_a_day and not vocabulary.has_word("printing", text):
            said.setdefault("date", UNKNOWN)  # it has no year
        self._said[row] = said

    def for_rows(self, rows: pd.Index) -> pd.DataFrame:
        said = pd.DataFrame.from_dict(self._said, "index").reindex(sorted(self._said)).astype("str")
        return said.ffill().reindex(rows, method="ffill")

    def _names(self, text: str) -> dict[str, str]:
        labelled = ((vocabulary.meaning("columns", label), value) for label, value in LABEL.findall(text))
        said = {
            field: UNKNOWN if vocabulary.meaning("placeholders", value) else value
            for field, value in labelled
            if field and field != "date"
        }
        if not said and not re.search(r"[\d:\t]", text) and vocabulary.has_part("specialty", text):
            said["specialty"] = text if len(text.split()) <= MOST_WORDS_IN_A_SPECIALTY else UNKNOWN
            self._sections_are_unlabelled = True
        return said


def _text(cells: list[str]) -> str:
    return "\t".join(dict.fromkeys(filter(None, cells)))[:500]


def _date(text: str) -> dict[str, str]:
    """Not that of printing, which comes with such a word or with a time, and not the end of a range."""
    pieces = [piece for piece in re.split(r"(?<!:)(?:\t|\s{2,})", text) if DATE_IN_TEXT.search(piece)]
    pieces = [piece for piece in pieces if not (vocabulary.has_word("printing", piece) or re.search(r"\d:\d\d", piece))]
    if not pieces:
        return {}
    dates = {found for piece in pieces for found in DATE_IN_TEXT.findall(piece)}
    is_range = any(
        vocabulary.has_whole_word("range", piece) and re.search(r"\d", DATE_IN_TEXT.sub("", piece)) for piece in pieces
    )
    return {"date": dates.pop() if len(dates) == 1 and not is_range else UNKNOWN}
