"""Does the answer's query give the same rows as the reference's? It cannot write, or run for ever."""

import re
import sqlite3
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from random import getrandbits
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from casewise.errors import CallError, CasewiseError, ForbiddenError
from casewise.functions import in_thread
from casewise.grading.grader import Grader, Mark, unfenced
from casewise.i18n import N_, _
from casewise.model.base import LocalPath
from casewise.model.case import CaseLabel
from casewise.model.result import Result

MOST_ROWS, MOST_BYTES, LONGEST_VALUE = 100_000, 64 * 1024**2, 1024**2
_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_SETS_UP = {sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_PRAGMA}
_TOKEN = re.compile(
    r"""(?is)'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/|[();]|\border\s+by\b|\blimit\b|\Z"""
)
Rows = list[tuple[Any, ...]]


class Sql(Grader):
    title = N_("Same rows from SQL")
    type: Literal["sql"] = "sql"
    database: LocalPath | None = None
    setup: str | None = Field(
        None, title=N_("SQL that creates and fills the tables"), json_schema_extra={"long": True}
    )
    timeout_seconds: float = Field(5, gt=0, le=600, title=N_("Time limit, in seconds"))

    @model_validator(mode="after")
    def _has_one_fixture(self) -> Self:
        if bool(self.database) == bool(self.setup):
            raise ValueError(_("Give either database, a SQLite file, or setup, the SQL that builds one."))
        return self

    def check_remote(self) -> None:
        if self.database:
            raise ForbiddenError(
                _("A file on the server cannot be named here. Use setup, or the command line.")
            )

    def prepare(self) -> None:
        try:
            self.rows("SELECT count(*) FROM sqlite_master")
        except sqlite3.Error as error:
            raise CasewiseError(_("The SQL fixture cannot be opened: {cause}", cause=error)) from error

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        mark: Mark = await in_thread(
            self._compare, unfenced(self.answer(result)), unfenced(self.reference(result))
        )
        return mark

    def _compare(self, answer: str, reference: str) -> Mark:
        try:
            wanted = self.rows(reference)
        except sqlite3.Error as error:
            raise CallError(_("The reference query fails: {cause}", cause=error)) from error
        try:
            found = self.rows(answer)
        except sqlite3.Error as error:
            return Mark(0, _("The query fails: {cause}", cause=error))
        if Counter(found) != Counter(wanted):
            counts = {"found": len(found), "wanted": len(wanted)}
            return Mark(0, _("Its rows differ: {found:,} of them, against {wanted:,}.", **counts))
        if found != wanted and not self._in_order(found, reference):
            return Mark(0, _("Its rows come in another order."))
        return Mark(1)

    def _in_order(self, found: Rows, reference: str) -> bool:
        """Rows that tie may come either way. A tie ends where breaking it up or down has given the same rows."""
        if not (end := _end_of_order(reference)):
            return True
        columns = range(1, len(found[0]) + 1)
        tie_breaks = ("".join(f", {column} {way}" for column in columns) for way in ("ASC", "DESC"))
        orders = [self.rows(f"{reference[:end]}\n{keys} {reference[end:]}") for keys in tie_breaks]
        # With a random mark for each row, a sum stands for the rows so far, in any order.
        marks = defaultdict[tuple[Any, ...], int](lambda: getrandbits(64))
        so_far = zip(*(accumulate(marks[row] for row in rows) for rows in (*orders, found)), strict=False)
        agreed = [given == up for up, down, given in so_far if up == down]
        is_cut_by_an_offset = not agreed and re.search(r"(?i)offset|,", reference[end:])
        return all(agreed) and not is_cut_by_an_offset

    def rows(self, query: str) -> Rows:
        target = f"{Path(self.database).as_uri()}?mode=ro" if self.database else ":memory:"
        deadline = time.monotonic() + self.timeout_seconds
        with closing(sqlite3.connect(target, uri=True)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 100)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
            db.set_authorizer(
                lambda action, *_names: sqlite3.SQLITE_IGNORE if action in _SETS_UP else sqlite3.SQLITE_OK
            )
            db.executescript(self.setup or "")
            db.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")  # their first use counts as a write
            db.set_authorizer(
                lambda action, *_names: sqlite3.SQLITE_OK if action in _READS else sqlite3.SQLITE_DENY
            )
            cursor = db.execute(query.replace("\0", " "))
            if cursor.description is None:
                raise sqlite3.Error(_("it is not a query"))
            rows, size = [], 0
            for row in cursor:
                rows.append(
                    tuple(float(f"{value:.12g}") if isinstance(value, float) else value for value in row)
                )
                size += sum(len(value) if isinstance(value, str | bytes) else 8 for value in row)
                if len(rows) > MOST_ROWS or size > MOST_BYTES:
                    raise sqlite3.Error(_("it gives too many rows"))
            return rows


def _end_of_order(query: str) -> int | None:
    """Where the outermost query's ORDER BY ends, if it has one."""
    depth, is_ordered = 0, False
    for token in _TOKEN.finditer(query):
        word = token[0].lower()
        depth += (word == "(") - (word == ")")
        is_ordered |= depth == 0 and word.startswith("order")
        if is_ordered and depth == 0 and word in ("limit", ";", ""):
            return token.start()
    return None
