"""xlsx, xls, xlsb and ods.

A workbook is opened in a process of its own with a ceiling on memory, because a tiny file can describe
billions of cells. That process sends the cells as CSV, so reading and checking use two cores.
"""

import csv
import io
import subprocess
import sys
import zipfile
from itertools import takewhile
from pathlib import Path

from django.utils.translation import gettext as _

from hospital.errors import UserError
from scheduling.files import workbook_process
from scheduling.files.limits import MEGABYTE
from scheduling.files.sheet import Sheet, to_cells

# Real workbooks unpack to between 5 and 60 times their size.
MOST_EXPANSION, EXPANSION_ALLOWANCE = 150, 100 * MEGABYTE


def read(path: Path) -> list[Sheet]:
    too_large = UserError(_("The workbook expands to far more cells than it can hold data for. Save it as CSV."))
    if _unpacked_size(path) > EXPANSION_ALLOWANCE + MOST_EXPANSION * path.stat().st_size:
        raise too_large
    command = [sys.executable, "-P", workbook_process.__file__, str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            rows, sheets = csv.reader(io.TextIOWrapper(process.stdout, "utf-8", newline="")), []
            for name, hidden, from_1904 in rows:
                cells = to_cells(takewhile(bool, rows))
                sheets.append(
                    Sheet(name, cells, is_workbook=True, hidden=hidden == "True", counts_from_1904=from_1904 == "True")
                )
        except BaseException:
            process.kill()
            raise
    if process.returncode == workbook_process.LOCKED:
        raise UserError(_("The workbook is protected by a password. Save a copy without one."))
    if process.returncode == workbook_process.UNREADABLE:
        raise UserError(_("The file is damaged, or is not a spreadsheet. Export it again."))
    if process.returncode:
        raise too_large
    return sheets


def _unpacked_size(path: Path) -> int:
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        return 0
