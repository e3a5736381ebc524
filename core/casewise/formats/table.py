"""Rows of named values, out of CSV, a spreadsheet, JSON or JSON Lines as people really save them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from typing import Any

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from casewise.errors import FileError
from casewise.formats.source import MAX_BYTES, Record, Source
from casewise.i18n import N_, _
from casewise.model.base import key_of
from casewise.wording import listing

HEADER_WITHIN_ROWS = 30
FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
_TOTALS = re.compile(
    r"((grand|overall) )?(totals?|average|avg|(pass|success) rate)( (score|correct|pass(ed)?|fail(ed)?))?"
    r"|(전체 ?)?(합계|총계|총점|총 ?(문항|건) ?수|평균( ?점수)?|정답률|(통과|성공)율|(합격|성공)률)",
    re.IGNORECASE,
)
_MAYBE_TOTALS = re.compile(
    r"(sum|mean|overall|accuracy|count|passed|failed)( score)?|전체|정확도|통과|실패", re.IGNORECASE
)
_SUBTOTALS = {"Subtotal", "subtotal", "SUBTOTAL", "Sub-total", "Sub Total", "소계"}
_FIGURE = re.compile(r"[\d\s.,/%$€£₩+-]*")

csv.field_size_limit(MAX_BYTES - 1)

Grid = list[tuple[int, Sequence[Any]]]


@dataclass
class Table:
    file: str
    columns: list[str]
    rows: dict[int, Record]  # by the number that `place` names
    place: str = N_("line {number}")
    sheet: str | None = None
    envelope: Record = field(default_factory=dict)  # what a JSON file says around its rows
    typed: bool = False  # JSON, where a missing key is no fault
    notices: list[str] = field(default_factory=list)

    def at(self, number: int, message: str) -> str:
        return f"{_(self.place, number=number)}: {message}"

    def fault(self, message: str) -> FileError:
        return FileError(self.file, [message])

    def unread(self, mapping: Mapping[str, str]) -> list[str]:
        """The columns that hold no field."""
        return [column for column in self.columns if column not in mapping.values()]


def read_tables(source: Source, headings: Collection[str], main: Collection[str] = ()) -> list[Table]:
    """The file's table, or a workbook's. The `key_of` of the expected headings tells it from what is around.

    A sheet with fewer of them is read too, if it has the same `main` ones as the best, and at least two.
    """
    if source.is_spreadsheet:
        return _sheets(source, headings, main)
    if not source.text.strip():
        raise source.fault(_("The file is empty."))
    return [_json_table(source, headings) if source.is_json else _delimited(source, headings)]


def table_of(file: str, rows: dict[int, Any], place: str = N_("item {number}")) -> Table:
    table = Table(file, [], rows, place, typed=True)
    if others := [number for number, row in rows.items() if not isinstance(row, dict)]:
        raise FileError(file, [table.at(number, _("This is not a JSON object.")) for number in others])
    table.columns = list(dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, rows.values())))))
    return table


def _fit(cells: Iterable[Any], headings: Collection[str]) -> int:
    return len({key_of(cell) for cell in cells if isinstance(cell, str) and len(cell) < 200} & set(headings))


def _header_of(grid: Grid, headings: Collection[str]) -> tuple[int, int, int]:
    """How well the likeliest header fits, how wide it is, and minus its index: the largest is the best."""
    rows = [cells for _number, cells in grid[:HEADER_WITHIN_ROWS]]
    ranks = [(_fit(cells, headings), sum(cell != "" for cell in cells), -i) for i, cells in enumerate(rows)]
    best = max(ranks, default=(0, 0, 0))
    return next((rank for rank in ranks if rank[0] == best[0] >= 2), best)


def _delimited(source: Source, headings: Collection[str]) -> Table:
    def lines(text: str, delimiter: str) -> Iterator[tuple[int, Sequence[Any]]]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        start = 1
        for cells in reader:
            yield start + source.lines_before, cells
            start = reader.line_num + 1

    head = source.text[:100_000]
    delimiter = max(",\t;|", key=lambda d: _header_of(list(islice(lines(head, d), 30)), headings))
    # A quote that never closes would swallow the rest of the file, and this last line with it.
    *grid, (number, last) = lines(source.text + "\n\0", delimiter)
    if last != ["\0"]:
        raise source.fault(_("line {line}: A quote opens here and never closes.", line=number))
    return _under_header(Table(source.name, [], {}), grid, headings)


def _sheets(source: Source, headings: Collection[str], main: Collection[str]) -> list[Table]:
    grids, is_excel = dict[str, Grid](), "content.xml" not in source.zip_names
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        for name in book.sheet_names:
            page = book.get_sheet_by_name(name, load_merged_cells=is_excel)
            rows = [[_whole(cell) for cell in row] for row in page.to_python(skip_empty_area=False)]
            grids[name] = list(enumerate(rows, 1))
            if is_excel:
                _fill_down(rows, page.merged_cell_ranges, -_header_of(grids[name], headings)[2])
    except CalamineError as error:
        raise source.fault(_("The spreadsheet cannot be read: {cause}", cause=error)) from error
    filled = {
        name: grid
        for name, grid in grids.items()
        if sum(not _is_empty(cells) for _n, cells in grid[:100]) > 1
    }
    grids = filled or {name: grid for name, grid in grids.items() if grid}
    if not (headers := {name: _header_of(grid, headings) for name, grid in grids.items()}):
        raise source.fault(_("The file is empty."))
    mains = {
        name: set(map(key_of, grids[name][-at][1])).intersection(main)
        for name, (_fit, _width, at) in headers.items()
    }
    best = max(headers, key=lambda name: headers[name][0])
    alike = [
        name for name in mains if mains[name] == mains[best] and len(mains[name]) > 1 and name not in hidden
    ]
    chosen = [name for name in headers if headers[name][0] == headers[best][0] or name in alike]
    tables = []
    for name in chosen:
        file, sheet = (f"{source.name} [{name}]", name) if chosen[1:] else (source.name, None)
        tables.append(_under_header(Table(file, [], {}, N_("row {number}"), sheet), grids[name], headings))
    if others := [name for name in headers if name not in chosen]:
        tables[0].notices.append(_("These sheets were not read: {names}.", names=listing(others)))
    return tables


def _fill_down(rows: list[list[Any]], merged: list[Any], header: int) -> None:
    """A cell under the header that is merged down several rows speaks for each, but for a row of totals."""
    for (top, x), (bottom, _right) in merged:
        for row in rows[top + 1 : bottom + 1] if top > header else ():
            label = next((str(cell).strip() for cell in row if cell != ""), "")
            if label and x < len(row) and not _TOTALS.fullmatch(label):
                row[x] = rows[top][x]


def _whole(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _is_empty(cells: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def _under_header(table: Table, grid: Grid, headings: Collection[str]) -> Table:
    grid = [row for row in grid if not _is_empty(row[1])]
    if not grid:
        raise table.fault(_("The file is empty."))
    start = -_header_of(grid, headings)[2]
    header, body = grid[start][1], grid[start + 1 :]
    names = [str(cell).strip() or _("column {number}", number=i) for i, cell in enumerate(header, 1)]
    table.columns = [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]
    while body[1:] and _is_totals(body[-1][1], body[:-1]):
        table.notices.append(table.at(body.pop()[0], _("This row of totals was left out.")))
    faults = []
    for number, cells in body:
        if len(cells) > len(header) and not _is_empty(cells[len(header) :]):
            message = _(
                "There are {found} values under {expected} headings. Put quotes around text with separators.",
                found=len(cells),
                expected=len(header),
            )
            faults.append(table.at(number, message))
        elif _is_subtotal(cells):
            table.notices.append(table.at(number, _("This row of totals was left out.")))
        elif cells != header:
            table.rows[number] = dict(zip(table.columns, map(_unguarded, cells), strict=False))
    if faults:
        raise FileError(table.file, faults)
    return table


def _is_subtotal(cells: Sequence[Any]) -> bool:
    """With nothing but figures beside its label."""
    if _SUBTOTALS.isdisjoint(cells[:3]):
        return False
    return all(cell in _SUBTOTALS or _FIGURE.fullmatch(str(cell)) for cell in cells)


def _is_totals(cells: Sequence[Any], above: Grid) -> bool:
    """A label that no row above has, and then only figures. A word that could be an id needs an empty cell too."""
    texts = [str(cell).strip() for cell in cells]
    at = next(i for i, text in enumerate(texts) if text)
    label, rest = re.sub(r" ?(\(%\))?:?$", "", texts[at]), texts[at + 1 :]
    gaps = any(not text and str(cell).strip() for text, cell in zip_longest(texts, above[0][1], fillvalue=""))
    if not (_TOTALS.fullmatch(label) or (gaps and _MAYBE_TOTALS.fullmatch(label))):
        return False
    return all(map(_FIGURE.fullmatch, rest)) and not any(
        row[at : at + 1] == cells[at : at + 1] for _n, row in above
    )


def _unguarded(cell: Any) -> Any:
    """The text without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and FORMULA_START.match(cell) else cell


def _json_table(source: Source, headings: Collection[str]) -> Table:
    documents = source.documents
    if len(documents) > 1:
        return _with_header(table_of(source.name, documents, N_("line {number}")))
    document = source.document
    if isinstance(document, list):
        return _with_header(table_of(source.name, dict(enumerate(document, 1))))
    if _is_split(document):
        rows = (dict(zip(document["columns"], row, strict=False)) for row in document["data"])
        return table_of(source.name, dict(enumerate(rows, 1)))
    if keyed := _keyed_rows(document, headings):
        return table_of(source.name, dict(enumerate(keyed, 1)))
    found = list(_lists_in(document))
    fits = [_fit_of_rows(rows, headings) for _path, rows, _around in found]
    best = [entry for entry, fit in zip(found, fits, strict=True) if fit == max(fits)]
    named = [entry for entry in found if entry[0].endswith((".results", ".cases"))]
    if not named and _fit(document, headings) > max(fits, default=0):
        return table_of(source.name, documents, N_("line {number}"))
    best = named if len(named) == 1 else best
    if len(best) != 1:
        paths = listing([path.lstrip(".") for path, _rows, _around in best])
        raise source.fault(
            _("Several lists could hold the rows: {paths}. Keep one of them.", paths=paths)
            if best
            else _("There is no list of rows here, only the keys {keys}.", keys=listing(list(document), 12))
        )
    [(_path, found_rows, around)] = best
    return replace(table_of(source.name, dict(enumerate(found_rows, 1))), envelope=around)


def _is_split(document: Record) -> bool:
    """As pandas can write a table: its columns, and a list for each row."""
    columns, rows = document.get("columns"), document.get("data")
    are_names = isinstance(columns, list) and all(isinstance(name, str) for name in columns)
    return are_names and isinstance(rows, list) and all(isinstance(row, list) for row in rows)


def _keyed_rows(document: Record, headings: Collection[str]) -> list[Record]:
    """From an object of rows by their ids, or of columns. The row numbers of pandas are no ids."""
    if len(document) < 2 or not all(isinstance(value, dict) for value in document.values()):
        return []
    shared = set.intersection(*map(set, document.values()))
    if _fit(document, headings) > 1 and all(column.keys() == shared for column in document.values()):
        keys = next(iter(document.values()))
        rows = {key: {name: column[key] for name, column in document.items()} for key in keys}
        are_numbers = all(map(str.isdecimal, rows))
    else:
        sample = dict(islice(document.items(), 100))
        inner = {*row for _path, rows, _around in _lists_in(sample) for row in _objects(rows).values()}
        alone_is_graded = shared & {"score", "passed"} and not inner & {"score", "passed"}
        beats_its_lists = alone_is_graded or _fit(shared, headings) >= _fit(inner, headings)
        if (
            _fit(document, headings)
            or not beats_its_lists
            or not all(_fit(row, headings) for row in sample.values())
        ):
            return []
        rows, are_numbers = document, document.keys() == set(map(str, range(len(document))))
    return [row if are_numbers else {"id": key} | row for key, row in rows.items()]


def _fit_of_rows(rows: list[Any], headings: Collection[str]) -> int:
    return _fit(table_of("", _objects(rows)).columns, headings)


def _with_header(table: Table) -> Table:
    """A first row such as `{"run": {…}}` speaks of all the others."""
    number, first = next(iter(table.rows.items()), (0, {}))
    if not isinstance(first.get("run"), dict) or len(first) > 2:
        return table
    others = {n: row for n, row in table.rows.items() if n != number}
    return replace(table_of(table.file, others, table.place), envelope=first)


def _objects(rows: list[Any]) -> dict[int, Any]:
    return {i: row for i, row in enumerate(rows[:100]) if isinstance(row, dict)}


def _lists_in(value: Any, path: str = "") -> Iterator[tuple[str, list[Any], Record]]:
    """Each list of objects, with its path and the values that stand beside it on the way down."""
    if isinstance(value, list) and (path.endswith(".results") or _objects(value[:1])):
        yield path, value, {}
    for key, item in value.items() if isinstance(value, dict) else ():
        for inner_path, rows, around in _lists_in(item, f"{path}.{key}"):
            yield inner_path, rows, {name: other for name, other in value.items() if name != key} | around
