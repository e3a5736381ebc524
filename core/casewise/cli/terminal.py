"""Writing to the terminal. Users' text goes out as text: never as markup or escape codes."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any, TextIO

lazy from pydantic_core import to_json
lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress
lazy from rich.table import Table
lazy from rich.text import Text

from casewise.errors import writing_to
from casewise.i18n import _

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CI_COMMANDS = re.compile(r"^(\s*:)(?=:)|(#)(?=#(?:vso)?\[)", re.MULTILINE)  # what a CI runner obeys in a log
Cell = str | tuple[str, str]


@cache
def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    made = Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 160
    )
    made.on_broken_pipe = partial(_stop_writing, stream)  # type: ignore[method-assign]
    return made


def _stop_writing(stream: TextIO) -> None:
    """Its reader has gone, as `head` does. The exit code must still be the verdict's."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _inert(text: str) -> str:
    return _CI_COMMANDS.sub("\\1\\2\u200b", _CONTROLS.sub("\ufffd", text))


def say(text: str = "", style: str | None = None) -> None:
    console().print(_inert(text), style=style, soft_wrap=True)


def warn(text: str, style: str = "yellow") -> None:
    console(stderr=True).print(_inert(text), style=style, soft_wrap=True)


def table(header: Sequence[str] | None, rows: Iterable[Sequence[Cell]]) -> None:
    """A cell is text, or text and its style."""
    grid = Table(box=None, show_header=header is not None, header_style="dim", pad_edge=False)
    lines = [
        [Text(_inert(c)) if isinstance(c, str) else Text(_inert(c[0]), c[1]) for c in row] for row in rows
    ]
    for title in header or [""] * max(map(len, lines), default=0):
        grid.add_column(title, overflow="fold")
    for line in lines:
        grid.add_row(*line)
    if lines:
        console().print(grid)


def while_reading(name: str | Path) -> AbstractContextManager[Any]:
    """A spinner on standard error, where that is a terminal."""
    words = Text(_inert(_("Reading {name}", name=name)))
    return console(stderr=True).status(words) if sys.stderr.isatty() else nullcontext()


@contextmanager
def progress(what: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error where that is a terminal, and otherwise a line now and then.

    What an agent or a grader prints meanwhile goes to standard error too.
    """
    if sys.stderr.isatty():
        columns = [*Progress.get_default_columns()[:2], MofNCompleteColumn()]
        bar = Progress(*columns, console=console(stderr=True), transient=True)
        with bar, redirect_stdout(sys.stderr):
            task = bar.add_task(what, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    told = time.monotonic()

    def tell(done: int, total: int) -> None:
        nonlocal told
        if time.monotonic() > told + 10:
            told = time.monotonic()
            warn(f"{what} {done:,} / {total:,}", "dim")

    with redirect_stdout(sys.stderr):
        yield tell


def report(value: Any, words: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(words)


def report_table(
    value: Any, header: Sequence[str] | None, rows: Iterable[Sequence[Cell]], as_json: bool
) -> None:
    if as_json:
        print_json(value)
    else:
        table(header, rows)


def warn_of(notices: Iterable[str]) -> None:
    for notice in notices:
        warn(notice)


def print_json(value: Any) -> None:
    print_bytes(to_json(value, indent=2, inf_nan_mode="null") + b"\n")


def print_bytes(data: bytes) -> None:
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        _stop_writing(sys.stdout)


def save(path: Path, data: bytes) -> None:
    with writing_to(path):
        path.write_bytes(data)
