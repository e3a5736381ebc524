"""Which column holds which field, and a table's rows as models."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import takewhile

from pydantic import ValidationError

from casewise.errors import FAULTS_SHOWN, CasewiseError, FileError
from casewise.formats import cells
from casewise.formats.source import Record, Source
from casewise.formats.table import Table, read_tables
from casewise.i18n import _
from casewise.model.base import LONGEST_TEXT, faults_of, key_of, too_long
from casewise.wording import listing, unknown

ROW_NUMBER = "#"


@dataclass(frozen=True)
class Column:
    """How a field's values are read, and the headings that it goes by, the likeliest first."""

    convert: cells.Converter
    spellings: str = ""
    numeric: bool = False
    like: str = ""  # patterns for the `key_of` other headings; the first that just one heading fits counts
    if_most: Callable[[str], object] | None = None  # what most values under such a heading must pass


Fields = Mapping[str, Column]


def unmapped(table: Table, needed: str) -> FileError:
    message = _(
        "No column holds {needed}. The columns are: {columns}. "
        "Rename the one that does, or import with --map FIELD=COLUMN.",
        needed=needed,
        columns=listing(table.columns, 20),
    )
    return table.fault(message)


def headings_of(fields: Fields, chosen: Mapping[str, str]) -> set[str]:
    spellings = [word for name, column in fields.items() for word in (name, *column.spellings.split())]
    return {key_of(word) for word in (*spellings, *chosen.values())} - {""}


def match_columns(table: Table, fields: Fields, chosen: Mapping[str, str]) -> dict[str, str]:
    """The column of each field: the one chosen, else by its heading. An empty choice leaves a field out."""
    by_key: dict[str, str] = {}
    for column in table.columns:
        by_key.setdefault(key_of(column), column)
    mapping = {}
    for name, column in chosen.items():
        if name not in fields:
            raise CasewiseError(unknown(name, fields, "field"))
        if not column:
            continue
        found = column if column in (*table.columns, ROW_NUMBER) else by_key.get(key_of(column))
        if not found:
            raise table.fault(unknown(column, table.columns, "column"))
        mapping[name] = found
    for name, field in fields.items():
        headings = (by_key.get(key_of(word)) for word in (name, *field.spellings.split()))
        free = next((column for column in headings if column and column not in mapping.values()), None)
        if free and name not in chosen:
            mapping[name] = free
    for name, field in fields.items():
        if name not in mapping and name not in chosen and (alike := _alike(table, field, mapping)):
            mapping[name] = alike
    return {name: mapping[name] for name in fields if name in mapping}


def _alike(table: Table, field: Column, mapping: Mapping[str, str]) -> str | None:
    for like in field.like.split():
        fitting = [c for c in table.unread(mapping) if re.fullmatch(like, key_of(c[:200].replace("#", "no")))]
        if field.if_most:
            fitting = [column for column in fitting if _mostly(field.if_most, filled(table, column))]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _mostly(test: Callable[[str], object], texts: list[str]) -> bool:
    return not texts or 2 * sum(bool(test(text)) for text in texts) > len(texts)


def filled(table: Table, column: str) -> list[str]:
    return [str(value) for row in table.rows.values() if not cells.is_blank(value := row.get(column))]


def tables_with(
    source: Source, fields: Fields, chosen: Mapping[str, str], *needed: str
) -> Iterator[tuple[Table, dict[str, str]]]:
    """Each table in the file, with the column of each field."""
    for table in read_tables(source, headings_of(fields, chosen)):
        mapping = match_columns(table, fields, chosen)
        if lacking := [name for name in needed if name not in mapping]:
            raise unmapped(table, lacking[0])
        yield table, mapping


def read_rows[T](
    table: Table,
    fields: Fields,
    mapping: Mapping[str, str],
    build: Callable[[Record, Record], T],
    required: Iterable[str] = (),
    zone: tzinfo | None = UTC,
) -> Iterator[T]:
    """Each row, built from its fields' values and its other columns. All faults are raised together, last.

    Programs drop a line's empty last cells, so a short line is a fault only where it lacks a `required` field.
    """
    if "question" in mapping and not table.typed:
        _drop_section_titles(table, mapping)
    habits = _habits_of(table, fields, mapping, zone)
    plan = [(name, column, fields[name].convert) for name, column in mapping.items()]
    others = table.unread(mapping)
    needed = [] if table.typed else [mapping[name] for name in required if name in mapping]
    faults: list[str] = []
    for count, (number, row) in enumerate(table.rows.items(), 1):
        values = {}
        try:
            for name, column, convert in plan:
                value = count if column == ROW_NUMBER else row.get(column)
                if type(value) is str and len(value) > LONGEST_TEXT:
                    raise ValueError(too_long())
                if value is not None and (value := convert(value, habits)) is not None:
                    values[name] = value
            column = next((column for column in needed if column not in row and column != ROW_NUMBER), "")
            if column:
                raise ValueError(_("The line ends before this column."))
            yield build(values, {key: row[key] for key in others if row.get(key) not in (None, "")})
        except ValidationError as error:
            faults += [table.at(number, fault) for fault in faults_of(error)]
        except ValueError as error:
            faults.append(table.at(number, f"{column}: {error}" if column else str(error)))
        if len(faults) > 50 * FAULTS_SHOWN:
            break
    if faults:
        raise FileError(table.file, faults)
    table.notices += habits.notices


def _drop_section_titles(table: Table, mapping: Mapping[str, str]) -> None:
    """Rows with just one cell, left of the questions. Among ids it must be unlike them, as `Refunds` is unlike `TC-1`."""
    question, case_id = mapping["question"], mapping.get("case_id", "")
    asked = [number for number, row in table.rows.items() if row.get(question)]
    if len(asked) in (0, len(table.rows)):
        return
    left = takewhile(lambda column: column != question, table.columns)
    places = {c for c in left if c not in mapping.values() or c in (case_id, mapping.get("tags"))}
    usual = {_shape(table.rows[number].get(case_id)) for number in asked[:1000]}
    for number in sorted(table.rows.keys() - set(asked)):
        (column, title), *others = [cell for cell in table.rows[number].items() if str(cell[1]).strip()]
        is_an_id = column == case_id and _shape(title) in usual
        is_title_or_note = number < asked[-1] or " " in str(title).strip()
        if is_title_or_note and column in places and not others and not is_an_id:
            del table.rows[number]
            table.notices.append(table.at(number, _("This title or note was left out.")))


def _shape(text: object) -> tuple[bool, bool]:
    return any(map(str.isdigit, str(text))), " " in str(text).strip()


def _habits_of(table: Table, fields: Fields, mapping: Mapping[str, str], zone: tzinfo | None) -> cells.Habits:
    numbers = [column for name, column in mapping.items() if fields[name].numeric]
    times = [column for name, column in mapping.items() if fields[name].convert is cells.as_time]
    return cells.Habits(
        (row.get(column) for row in table.rows.values() for column in numbers),
        (row.get(column) for row in table.rows.values() for column in times),
        zone,
    )
