"""Find the table in a sheet that was laid out for people: titles above it, sections and totals within it."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.utils.translation import gettext as _

from scheduling.files.sheet import Sheet
from scheduling.reading import vocabulary
from scheduling.reading.cells import without_point_zero
from scheduling.reading.choices import Choices, chosen
from scheduling.reading.date_text import DATE_IN_TEXT
from scheduling.reading.problems import Effect, Problems

HEADER_SEARCH_ROWS = 100
LABEL = re.compile(r"([^\W\d][^:\d]{0,40}):(?!\d)\s*(.*?)(?=\s{2,}|\s[-|–]\s|\t|$)")


@dataclass(frozen=True)
class Header:
    row: int
    names: dict[int, str]  # by column; a name that is repeated is numbered
    recognised: int


def find_header(sheet: Sheet, choices: Choices) -> Header | None:
    """The first row with the most names that mean something or, failing that, with the most words."""
    filled = np.zeros(len(sheet.cells), bool)
    for _at, column in sheet.cells.items():
        filled |= (column != "").to_numpy()
    best, best_rank = None, (0, 0)
    for row, *cells in sheet.cells.iloc[np.flatnonzero(filled)[:HEADER_SEARCH_ROWS]].itertuples():
        names = {
            at: " ".join(without_point_zero(text)[:100].replace("\x00", "").split())
            for at, text in enumerate(cells)
            if text
        }
        recognised = sum(bool(chosen(choices.columns, name) or header_meanings(name)) for name in set(names.values()))
        if any(DATE_IN_TEXT.search(name) for name in names.values()) and recognised < 3:
            continue
        rank = (recognised, 0) if recognised >= min(2, len(sheet.cells.columns)) else (0, len(names))
        if (len(names) > 1 or len(sheet.cells.columns) == 1) and rank > best_rank:
            best, best_rank = Header(row, _numbered(names), recognised), rank
    return best


def header_meanings(name: str) -> list[str]:
    """`Teléfono 2` is a phone too, and `Date (dd/mm/yyyy)` a date."""
    plain = re.sub(r"\s*\(.*\)$", "", name)
    if vocabulary.meanings("yes_means", plain):
        return ["status"]
    is_phone = vocabulary.meaning("columns", plain.rstrip("0123456789")) == "phone"
    return ["phone"] if is_phone else vocabulary.meanings("columns", name) or vocabulary.meanings("columns", plain)


def records_below(
    sheet: Sheet, header: Header, required: list[int], problems: Problems
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that are records, and what titles and section rows say about each.

    `required` are the columns that every record fills.
    """
    body = sheet.cells.loc[header.row + 1 :]
    filled = np.zeros(len(body), int)
    for _at, column in body.items():
        filled += (column != "").to_numpy()
    # Nearly every row is plainly a record, so only the others are looked at one by one.
    plain = filled >= min(len(header.names), 2 if len(required) > 1 else 3)
    for at in required:
        plain &= (body[at].str.contains(r"\d") & ~body[at].str.contains(r"(?i)total|\pL ?:")).to_numpy()
    is_record = pd.Series(filled > 0, body.index)

    said = {row: _heading_says(cells) for row, *cells in sheet.cells.loc[: header.row - 1].itertuples()}
    header_keys = [vocabulary.key(str(text)) for text in sheet.cells.loc[header.row]]
    titles = {tuple(filter(None, cells)) for cells in sheet.cells.loc[: header.row - 1].itertuples(index=False)}
    left_out = {}
    for row, *cells in body[~plain & (filled > 0)].itertuples():
        if tuple(filter(None, cells)) in titles:
            left_out[row] = _("a heading or a note")
            said[row] = _heading_says(cells)
        elif all(vocabulary.key(text) == name for text, name in zip(cells, header_keys, strict=True)):
            left_out[row] = _("the header again")
        elif _is_total(cells):
            left_out[row] = _("a total")
        elif _is_heading(cells, first_column=min(header.names)):
            left_out[row] = _("a heading or a note")
            said[row] = _heading_says(cells)
    is_record[list(left_out)] = False
    problems.add(Effect.LEFT_OUT, list(left_out), "", pd.Series(left_out, dtype="str"))

    rows = body.index[is_record]
    headings = pd.DataFrame.from_dict(said, "index").reindex(sorted(said)).astype("str")
    if "date" in headings and headings["date"].loc[: header.row].nunique() > 1:
        headings.loc[: header.row, "date"] = ""  # titles that disagree say nothing
    return body if is_record.all() else body[is_record], headings.ffill().reindex(rows, method="ffill")


def _numbered(names: dict[int, str]) -> dict[int, str]:
    seen: Counter[str] = Counter()
    numbered = {}
    for at, name in names.items():
        seen[name] += 1
        numbered[at] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return numbered


def _is_total(cells: list[str]) -> bool:
    texts = [text for text in cells if text]
    words = [text for text in texts if not re.fullmatch(r"[\d.,% ]+", text)]
    starts_so = bool(words) and words[0] == texts[0] and vocabulary.has_word("total", " ".join(words[0].split()[:2]))
    return starts_so and (len(texts) == 1 or not any(DATE_IN_TEXT.search(text) for text in texts[1:]))


def _is_heading(cells: list[str], first_column: int) -> bool:
    texts = list(dict.fromkeys(text for text in cells if text))
    if LABEL.match(texts[0]) or vocabulary.has_word("printing", texts[0].split()[0]) or texts[0].startswith("#"):
        return len(texts) <= 2 or texts[0].endswith(":") or all(LABEL.match(text) for text in texts)
    if all(re.fullmatch(r"[-=_*]+", text) for text in texts):
        return True
    # A lone id is a record that lacks its date, and so is a whole record that was pasted into one cell.
    is_words = re.search(r"[^\W\d]{3}", texts[0]) and not re.search(
        r"\w\d{3,}\b.*[,;\t|].*[,;\t|]|^\S*\d\S*$", texts[0]
    )
    return len(texts) == 1 and any(cells[: first_column + 1]) and bool(is_words or DATE_IN_TEXT.fullmatch(texts[0]))


def _heading_says(cells: list[str]) -> dict[str, str]:
    """An empty text ends what an earlier heading said."""
    text = "\t".join(dict.fromkeys(filter(None, cells)))[:500]
    said = {}
    for label, value in LABEL.findall(text):
        if field := vocabulary.meaning("columns", label):
            said[field] = value
    if not said and "\t" not in text and not re.search(r"[\d:]", text) and vocabulary.has_part("specialty", text):
        said["specialty"] = text if len(text.split()) <= 4 else ""
    said.pop("date", None)
    pieces = re.split(r"(?<!:)(?:\t|\s{2,})", text)
    if dates := [
        found for piece in pieces if not vocabulary.has_word("printing", piece) for found in DATE_IN_TEXT.findall(piece)
    ]:
        said["date"] = dates[0] if len(set(dates)) == 1 else ""
    return said
