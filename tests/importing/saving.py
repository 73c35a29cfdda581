"""Save a grid of cells as people and hospital systems do."""

import csv
import html
import io
from datetime import date, datetime, time

import openpyxl
import xlwt
from odf import opendocument, table, text


def delimited(grid, delimiter=",", encoding="utf-8", ending="\r\n"):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, lineterminator=ending).writerows(grid)
    return content.getvalue().encode(encoding)


def xlsx(grid, merges=(), other_sheets=None, epoch=None):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    workbook.epoch = epoch or workbook.epoch
    for name, rows in ((other_sheets or {}) | {"Data": grid}).items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merges:
        sheet.merge_cells(cells)
    workbook.save(content)
    return content.getvalue()


def xls(grid):
    workbook, content = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Data")
    formats = {date: "DD/MM/YYYY", time: "hh:mm", datetime: "DD/MM/YYYY hh:mm"}
    styles = {kind: xlwt.easyxf(num_format_str=pattern) for kind, pattern in formats.items()}
    for number, row in enumerate(grid):
        for column, value in enumerate(row):
            sheet.write(number, column, value, styles.get(type(value), xlwt.Style.default_style))
    workbook.save(content)
    return content.getvalue()


def ods(grid, spans=None):
    document, sheet, content = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data"), io.BytesIO()
    for number, row in enumerate(grid):
        sheet.addElement(line := table.TableRow())
        for column, value in enumerate(row):
            if isinstance(value, date):
                cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
            elif isinstance(value, time):
                cell = table.TableCell(valuetype="time", timevalue=f"PT{value:%HH%MM%S}S")
            elif isinstance(value, int | float):
                cell = table.TableCell(valuetype="float", value=value)
            else:
                cell = table.TableCell(valuetype="string", numberrowsspanned=(spans or {}).get((number, column), 1))
                cell.addElement(text.P(text=value))
            line.addElement(cell)
    document.spreadsheet.addElement(sheet)
    document.write(content)
    return content.getvalue()


def web_page(grid):
    rows = ("<tr>" + "".join(f"<td>{html.escape(str(cell))}</td>" for cell in row) + "</tr>" for row in grid)
    return f"<html><head><style>td {{}}</style></head><body><table>{''.join(rows)}</table></body></html>".encode()


def xml_2003(grid):
    rows = (
        "<Row>"
        + "".join(
            f'<Cell ss:Index="{at}"><Data>{html.escape(str(cell))}</Data></Cell>'
            for at, cell in enumerate(row, 1)
            if cell != ""
        )
        + "</Row>"
        for row in grid
    )
    return f'<?xml version="1.0"?><Workbook><Worksheet><Table>{"".join(rows)}</Table></Worksheet></Workbook>'.encode()
