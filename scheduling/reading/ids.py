"""Ids are exact text. A national number is one person however it is punctuated."""

import re

import pandas as pd
from django.utils.translation import gettext as _
from stdnum.cl import rut

from scheduling.reading import vocabulary
from scheduling.reading.cells import Context, Parsed, each_distinct

LONGEST_ID = 100
NUMBER_CELL = r"\d+\.0"
# A spreadsheet keeps 15 digits of a number, and fewer when it writes 1.23457E+14 to CSV.
ROUNDED = r"\d(?:[.,]\d+)?[eE]\+\d\d|\d{16,}\.0"
RUT = re.compile(
    r"(?:0+(?=\d{8}))?(\d{1,2})[., ]?(\d{3})[., ]?(\d{3}) ?[-‐–] ?([\dK])|(\d{1,2})\.(\d{3})\.(\d{3})([\dK])"
)
NHS_NUMBER_OR_CPF = re.compile(r"\d{3}[ -]\d{3}[ -]\d{4}|\d{3}\.?\d{3}\.?\d{3}-\d{2}")


def read_id(cells: pd.Series, context: Context) -> Parsed:
    rounded = cells.str.fullmatch(ROUNDED)
    unfit = (cells.str.len() > LONGEST_ID) | cells.str.contains(r"[\x00-\x1f]")
    words = cells[~cells.str.contains(r"\d") & cells.notna()].unique()
    unfit |= cells.isin([text for text in words if vocabulary.meaning("placeholders", text)])
    from_number = cells.str.fullmatch(NUMBER_CELL)
    values = cells.mask(from_number, cells.str.removesuffix(".0")).str.replace(r"^'(\d)", r"\1", regex=True)
    causes = pd.concat(
        [
            pd.Series(_("a spreadsheet has rounded this id; export the column as text"), cells.index[rounded], "str"),
            pd.Series(_("too long, or only a placeholder for an id"), cells.index[unfit & ~rounded], "str"),
        ]
    )
    return Parsed(values.mask(rounded | unfit), causes, {"from_number_cell": from_number})


def read_record_id(cells: pd.Series, context: Context) -> Parsed:
    parsed = read_id(cells, context)
    return Parsed(parsed.values, parsed.causes)


def patient_keys(codes: pd.Series) -> pd.Series:
    punctuated = codes.str.contains(r"\D")
    return codes.mask(punctuated, each_distinct(codes[punctuated], patient_key).values)


def patient_key(code: str) -> str:
    text = " ".join(code.upper().split())
    if match := RUT.fullmatch(text):
        *body, check = filter(None, match.groups())
        number = "".join(body)
        number = number.removeprefix("0") if len(number) == 8 else number
        # With a wrong check digit it may be no RUT at all, and must not meet the plain number of the same digits.
        return number + check if rut.calc_check_digit(number) == check else f"{number}-{check}"
    if NHS_NUMBER_OR_CPF.fullmatch(text):
        return re.sub(r"\D", "", text)
    return text if re.fullmatch(r"\d{7,8}K", text) else code
