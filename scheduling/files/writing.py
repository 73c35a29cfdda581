"""Write a table as CSV or xlsx, with its text kept as text."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd
from django.utils.translation import gettext as _

from hospital.errors import UserError
from scheduling.files.escaping import escape

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
MOST_XLSX_ROWS = 1_048_575


def output_path(text: str) -> Path:
    """Checked before any work is done."""
    path = Path(text)
    if path.suffix.lower().removeprefix(".") not in CONTENT_TYPES:
        raise UserError(_("The output file's name must end in .csv or .xlsx."))
    if not path.parent.is_dir():
        raise UserError(_("There is no folder %s.") % path.parent)
    return path


def save(tables: Iterable[pd.DataFrame], path: Path) -> None:
    """A failure leaves whatever was at `path` before."""
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            write(tables, file, path.suffix.lower().removeprefix("."))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(tables: Iterable[pd.DataFrame], file: IO[bytes], ending: str) -> None:
    """`tables` are one table's consecutive pieces."""
    if ending == "xlsx":
        _write_xlsx(tables, file)
        return
    for number, table in enumerate(tables):
        _escaped(table, formulas_run=True).to_csv(
            file, header=not number, index=False, lineterminator="\r\n", float_format="%.10g"
        )


def _escaped(table: pd.DataFrame, formulas_run: bool) -> pd.DataFrame:
    return table.assign(
        **{str(name): escape(column, formulas_run) for name, column in table.items() if column.dtype == "str"}
    )


def _write_xlsx(tables: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        value = ILLEGAL_CHARACTERS_RE.sub("", value)
        if not value.startswith(("=", "#")):  # which openpyxl would store as a formula or an error
            return value or None
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    workbook, rows = Workbook(write_only=True), 0
    sheet = workbook.create_sheet("NoShow")
    for number, table in enumerate(tables):
        if (rows := rows + len(table)) > MOST_XLSX_ROWS:
            raise UserError(_("That is more rows than an xlsx sheet holds. Write CSV instead."))
        if not number:
            sheet.freeze_panes = "A2"
            for at, (name, column) in enumerate(table.head(100).items(), 1):
                longest = max([len(str(name)), *(len(str(value)) for value in column)])
                sheet.column_dimensions[get_column_letter(at)].width = min(longest + 3, 70)
            sheet.append([cell(name) for name in table.columns])
        for row in _escaped(table, formulas_run=False).astype(object).itertuples(index=False):
            sheet.append([cell(value) for value in row])
    workbook.save(file)
