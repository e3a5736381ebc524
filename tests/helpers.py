"""Small builders. Everything that they make is simulated."""

import json
import os
import socket
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

import pytest

from casewise.analysis.comparison import Comparison
from casewise.analysis.evidence import Evidence
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.model.people import User
from casewise.model.policy import Policy
from casewise.model.result import Result
from casewise.model.run import Run
from casewise.store.tables import Row
from casewise.workbench import comparing, runs
from casewise.workbench.importing import import_runs
from casewise.workbench.reading import ReadRun, read_files
from casewise.workbench.traces import import_traces
from casewise.workbench.workspace import local_workspace

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("CASEWISE_TEST_DATA", ROOT.parent / "shared"))
CASEWISE = [sys.executable, "-m", "casewise"]
HOSTILE = ["![x](http://127.0.0.1:9/p)", "<b>bold</b>", "$5 and $6", "@team", "<img src=//127.0.0.1:9/q>"]


def unavailable(reason):
    (pytest.fail if os.environ.get("CASEWISE_REQUIRE_ALL_TESTS") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    with suppress(OSError), urlopen(url, timeout=5):
        return True
    return False


def rows_of(cases):
    """{"a": 1, "b": [1, 0], "c": None, "d": {"score": 1, "tier": "golden"}}: a list is trials, None an error."""
    return [
        {"case_id": case_id, "trial": trial}
        | (spec if isinstance(spec, dict) else {"error": "boom"} if spec is None else {"score": spec})
        for case_id, trials in cases.items()
        for trial, spec in enumerate(trials if isinstance(trials, list) else [trials])
    ]


def passing(count, prefix="ok", **fields):
    return {f"{prefix}{i}": {"score": 1} | fields for i in range(count)}


def failing(count, prefix="ok", **fields):
    return passing(count, prefix, score=0, **fields)


def called(*names, reply="done", **arguments):
    return [
        event
        for name in names
        for event in (
            {"type": "tool_requested", "name": name, "input": arguments},
            {"type": "tool_returned", "name": name, "output": reply},
        )
    ]


def draft(cases, name="run", **run):
    return ReadRun(Run(name=name, **run), [Result(**row) for row in rows_of(cases)], named=True)


def compare(old, new, shared=False, **conditions):
    old, new = (draft(run) if isinstance(run, dict) else run for run in (old, new))
    return Comparison(Evidence(old and old.side, new.side, Policy(conditions=conditions), shared))


def status(comparison, check):
    return comparison.checks[check].status


def changes(comparison):
    return {case.case_id: (case.change, case.cause) for case in comparison.cases()}


def store(ws, name, cases, **run):
    return import_runs(ws, [draft(cases, name, **run)])[0].row


def stored_pair(ws, old="old", new="new", **options):
    return comparing.compare(ws, runs.open_run(ws, old), runs.open_run(ws, new), **options)


def read(content, name="run.csv", **reading):
    data = (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )
    [found] = read_files(local_workspace(), [Source(name, data)], Reading(**reading))
    return found


def write(name, cases, /, **run):
    Path(name).write_text(json.dumps({"run": run, "results": rows_of(cases)}))
    return name


def evaluation(agent, cases, file="eval.yaml", **options):
    """`cases` is a list, or a number of them whose reference answer is `ok`. An agent may be just its URL."""
    if isinstance(cases, int):
        cases = [{"id": f"c{i}", "question": f"q{i}", "reference_answer": "ok"} for i in range(cases)]
    Path("cases.json").write_text(json.dumps({"cases": cases}))
    agent = {"kind": "http", "url": agent, "retries": 0} if isinstance(agent, str) else agent
    Path(file).write_text(json.dumps({"dataset": "cases.json", "agent": agent} | options))
    return file


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def take_in(ws, records, **options):
    return import_traces(
        ws, [Source("traces.jsonl", "\n".join(map(json.dumps, records)).encode())], **options
    )


def corrected(
    trace_id, question, answer, new, time="2027-01-01T00:00:00Z", corrected_at=None, steps=(), **more
):
    """The events of one request, and of its correction if `new` is given."""
    events = [
        {"type": "run_started", "name": "support", "input": question, "time": time},
        *steps,
        {"type": "run_finished", "output": answer},
        *([{"type": "user_corrected", "output": new, "time": corrected_at or time} | more] if new else []),
    ]
    return [{"trace_id": trace_id} | event for event in events]


def acting(ws, name, *roles):
    return replace(ws, user=User(name=name, roles=roles))


def stored_bytes(ws):
    """All that the database holds: its files for SQLite, and every row for PostgreSQL."""
    if ws.database.is_sqlite:
        return b"".join(file.read_bytes() for file in ws.database.file.parent.iterdir())
    with ws.reading() as db:
        return repr(
            [db.connection().exec_driver_sql(f'SELECT * FROM "{name}"').all() for name in Row.metadata.tables]
        ).encode()
