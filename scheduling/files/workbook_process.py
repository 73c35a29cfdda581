"""Writes a workbook's sheets to standard output as CSV: a row that describes each, its rows, then an empty line."""

import csv
import re
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import python_calamine as calamine

LOCKED, UNREADABLE, TOO_LARGE = 3, 4, 5
MEGABYTE = 2**20
Merges = list[tuple[tuple[int, int], tuple[int, int]]]


def main(path: Path) -> None:
    _limit_resources(path.stat().st_size)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
    writer = csv.writer(sys.stdout)
    workbook = _open(path)
    from_1904, ods_merges = _counts_from_1904(path), _ods_merges(path)
    for about in workbook.sheets_metadata:
        if about.typ == calamine.SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not ods_merges)
            if sheet.start:
                merges = ods_merges[about.name] if ods_merges else sheet.merged_cell_ranges
                writer.writerow([about.name, about.visible != calamine.SheetVisibleEnum.Visible, from_1904])
                writer.writerows(_rows(sheet, merges or []))
                writer.writerow([])


def _open(path: Path) -> calamine.CalamineWorkbook:
    """By content, since endings lie. But calamine reports a password only when an ending tells it the format."""
    try:
        with path.open("rb") as file:
            return calamine.CalamineWorkbook.from_filelike(file)
    except calamine.CalamineError:
        with tempfile.TemporaryDirectory() as folder:
            for ending in ("xlsx", "xls", "ods"):
                (link := Path(folder, f"workbook.{ending}")).symlink_to(path.resolve())
                try:
                    calamine.CalamineWorkbook.from_path(link)
                except calamine.PasswordError:
                    raise
                except Exception:
                    continue
        raise


def _rows(sheet: Any, merges: Merges) -> Iterator[list[Any]]:
    """A cell that is merged downwards holds for each of its rows."""
    starting = defaultdict(list)
    for (top, left), (bottom, _) in merges:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            starting[top].append((left - sheet.start[1], bottom))
    open_merges: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows()):
        if open_merges or number in starting:
            open_merges = [merge for merge in open_merges if merge[1] >= number]
            for column, _, value in open_merges:
                row[column] = value
            open_merges += [(column, bottom, row[column]) for column, bottom in starting[number]]
        yield row


def _counts_from_1904(path: Path) -> bool:
    """Matters for a date cell that lost its format."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        return bool(re.search(rb'date1904="(1|true)"', archive.read("xl/workbook.xml")))
    return False


def _ods_merges(path: Path) -> dict[str, Merges]:
    """Calamine reports none for this format."""
    if not zipfile.is_zipfile(path) or "content.xml" not in (archive := zipfile.ZipFile(path)).namelist():
        return {}
    from lxml import etree

    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    merges: dict[str, Merges] = {}
    tags = [table + "table", table + "table-row"]
    for event, element in etree.iterparse(
        archive.open("content.xml"), ("start", "end"), tag=tags, resolve_entities=False
    ):
        if (event, element.tag) == ("start", tags[0]):
            found, row = merges.setdefault(element.get(table + "name"), []), 0
        elif (event, element.tag) == ("end", tags[1]):
            column = 0
            for cell in element:
                if (down := int(cell.get(table + "number-rows-spanned", 1))) > 1:
                    found.append(((row, column), (row + down - 1, column)))
                column += int(cell.get(table + "number-columns-repeated", 1))
            row += int(element.get(table + "number-rows-repeated", 1))
            element.clear()
    return merges


def _limit_resources(file_size: int) -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limits, and macOS refuses some
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        seconds = 30 + 20 * file_size // MEGABYTE
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        memory = min(1024 * MEGABYTE + 100 * file_size, 8192 * MEGABYTE)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except calamine.PasswordError:
        sys.exit(LOCKED)
    except Exception as error:
        sys.exit(TOO_LARGE if isinstance(error, MemoryError) or "limit exceeded" in str(error) else UNREADABLE)
