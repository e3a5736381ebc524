"""Rows to CSV, TSV or XLSX, where users' text stays text and numbers stay numbers."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from typing import Any

lazy from xlsxwriter import Workbook

from casewise.errors import CasewiseError
from casewise.formats.cells import as_text
from casewise.formats.table import FORMULA_START
from casewise.i18n import _

XLSX_CELL_LENGTH = 32_767
XLSX_ROWS = 1_048_576


def csv_line(cells: Iterable[Any], delimiter: str = ",") -> bytes:
    line = io.StringIO()
    values = [_guarded(cell) for cell in cells]
    padded = any(isinstance(value, str) and value.startswith(" ") for value in values)
    writer = csv.writer(line, delimiter=delimiter, quoting=csv.QUOTE_ALL if padded else csv.QUOTE_MINIMAL)
    writer.writerow(values)
    return line.getvalue().encode()


def write_sheet(columns: Sequence[str], rows: Iterable[Sequence[Any]], kind: str) -> bytes:
    if kind == "xlsx":
        return _xlsx([columns, *rows])
    delimiter = "\t" if kind == "tsv" else ","
    # Excel reads a CSV as UTF-8 only after a byte-order mark.
    return BOM_UTF8 + b"".join(csv_line(row, delimiter) for row in [columns, *rows])


def _guarded(cell: Any) -> Any:
    if cell is None or type(cell) in (int, float):
        return cell
    text = as_text(cell)
    return f"'{text}" if FORMULA_START.match(text) else text


def _xlsx(rows: Sequence[Sequence[Any]]) -> bytes:
    if len(rows) > XLSX_ROWS:
        raise CasewiseError(_("There are more rows than an XLSX sheet holds. Export as CSV or JSON."))
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if isinstance(cell, bool | float) or (isinstance(cell, int) and abs(cell) < 10**15):
                    sheet.write(y, x, cell)
                elif cell is not None:
                    text = as_text(cell)
                    if len(text) > XLSX_CELL_LENGTH:
                        message = _(
                            "Row {row}, {column} is longer than an XLSX cell holds. Export as CSV or JSON.",
                            row=y + 1,
                            column=rows[0][x],
                        )
                        raise CasewiseError(message)
                    sheet.write_string(y, x, text)
    return file.getvalue()
