"""Whatever the input, a reader gives a result or a casewise error. CASEWISE_TEST_FUZZ sets the tries for each sample."""

import gzip
import io
import json
import os
import random
import subprocess
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import xlsxwriter
import yaml

from casewise.errors import CasewiseError
from casewise.formats.source import Source
from casewise.formats.written import read_policy
from casewise.reports.as_json import comparison_json
from casewise.reports.html import html_report
from casewise.workbench import comparing, datasets, runs, traces, triage
from casewise.workbench.importing import import_runs
from casewise.workbench.reading import read_files
from tests.helpers import CASEWISE, SHARED
from tests.test_docs import blocks

TRIES = int(os.environ.get("CASEWISE_TEST_FUZZ", "25"))
ODD = [
    None,
    True,
    -1,
    0.5,
    10**30,
    1e308,
    float("nan"),
    "",
    "x",
    "\0",
    "\ud800",
    "9" * 30,
    "0001-01-01T00:00:00+09:00",
    "{",
    [],
    {},
    [None],
    [[]],
    [{}],
    {"": 1},
]


ODD.append(json.loads("[" * 198 + "]" * 198))


def places(node):
    for key, value in (
        enumerate(node) if isinstance(node, list) else node.items() if isinstance(node, dict) else ()
    ):
        yield node, key
        yield from places(value)


def spoiled(data, rng):
    """One to three values replaced or dropped; or, where it is no JSON, bytes."""
    if rng.random() < 0.85:
        with suppress(ValueError):
            lined = data.count(b"\n{") > 1
            documents = [json.loads(line) for line in (data.splitlines() if lined else [data]) if line]
            spots = list(places(documents))
            keys = sorted({str(key) for _holder, key in spots})
            for wanted in rng.choices(keys, k=rng.randint(1, 3)):
                holder, key = rng.choice([spot for spot in spots if str(spot[1]) == wanted])
                holder[key] = rng.choice(ODD)
                if isinstance(holder, dict) and rng.random() < 0.2:
                    del holder[key]
            return "\n".join(map(json.dumps, documents)).encode()
    at = rng.randrange(len(data))
    return (
        data[:at]
        + rng.choice([b"", b'"', b"\n", b",", b"\xff", b"-1e999", rng.randbytes(3)])
        + data[at + rng.choice([0, 1, 9, 10**9]) :]
    )


def as_run(ws, source):
    for stored in import_runs(ws, read_files(ws, [source])):
        run = runs.open_run(ws, stored.row.name)
        compared = comparing.compare(ws, run, run)
        assert comparison_json(compared) and html_report(compared) and runs.export_run(run, "a.xlsx")


def as_traces(ws, source):
    for trace_id in traces.import_traces(ws, [source]).ids[:3]:
        triage.open_item(ws, traces.send_trace(ws, trace_id))
    with ws.writing("lead") as db:
        db.connection().exec_driver_sql("DELETE FROM trace")


def as_dataset(ws, source):
    datasets.export_dataset(
        ws, datasets.import_dataset(ws, source, "d", "why", personal="mask")[0].name, "d.yaml"
    )


def as_json(text):
    return json.dumps(yaml.safe_load(text), default=str).encode()


TABLE = b'id,question,answer,score,latency,created_at,tags\n1,"a, b",c,1,"1,5 s",2027-01-02,x\n2,d,e,0,2,13/01/2027,y\n'
OWN = {
    "run": (as_run, blocks("formats.md", "json")[0].encode()),
    "table": (as_run, TABLE),
    "packed": (as_run, gzip.compress(TABLE, mtime=0)),
    "events": (as_traces, blocks("triage.md", "json")[0].encode()),
    "cases": (as_dataset, as_json(blocks("datasets.md", "yaml")[0])),
    "cases as YAML": (as_dataset, blocks("datasets.md", "yaml")[0].encode()),
    "policy": (lambda _ws, source: read_policy(source), as_json(blocks("verdict.md", "yaml")[0])),
}
TRACES = ("mlflow", "open", "otel", "langfuse", "langsmith-runs")
PUBLIC = {
    f"{file.parent.name}/{file.name}": (
        as_traces if file.parent.name.startswith(TRACES) else as_run,
        file.read_bytes(),
    )
    for file in sorted((SHARED / "formats").glob("*/*"))
}


@pytest.mark.parametrize("name", OWN | PUBLIC)
def test_a_spoiled_file_is_read_or_refused(ws, name):
    read, data = (OWN | PUBLIC)[name]
    rng = random.Random(name)
    read(ws, Source("sample", data))
    for _try in range(TRIES * (4 if name in OWN else 1)):
        with suppress(CasewiseError):
            read(ws, Source("sample", spoiled(data, rng)))


def far_corner():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "score"])
        sheet.write(1_000_000, 16_000, "x")
    return file.getvalue()


def zip_of(name, chunks):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for i, size in enumerate(chunks):
            with archive.open(name.format(i), "w", force_zip64=True) as member:
                for _part in range(size):
                    member.write(bytes(2**24))
    return file.getvalue()


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
PAST_A_LIMIT = {
    "nested JSON": (["import"], lambda: b'[{"id": 1, "metadata": ' + b"[" * 10**6, "recursion limit"),
    "nested YAML": (["policy", "set"], lambda: b"a: " + b"[" * 10**6, "nesting"),
    "YAML aliases": (["policy", "set"], LAUGHS.encode, "aliases repeat"),
    "a cell far out": (["import"], far_corner, "cells"),
    "a zip that unpacks to too much": (["import"], lambda: zip_of("{}.csv", [130]), "limit of 2,048 MiB"),
    "a workbook that unpacks to too much": (
        ["import"],
        lambda: zip_of("xl/workbook.xml", [130]),
        "limit of 2,048 MiB",
    ),
    "gzip that unpacks to too much": (
        ["import"],
        lambda: gzip.compress(bytes(2**24)) * 130,
        "limit of 2,048 MiB",
    ),
    "one long value": (
        ["import"],
        lambda: b"id,score,output\n1,1," + b"x" * 2**25,
        "line 2: output: A text passes the limit",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit_the_refusal_is_clear_under_a_cap_on_memory_and_time(name):
    command, make, message = PAST_A_LIMIT[name]
    Path("file").write_bytes(make())
    capped = ["bash", "-c", 'ulimit -d 1000000 -t 20; exec "$@"', "-", *CASEWISE, *command, "file"]
    ran = subprocess.run(
        capped, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert ran.returncode == 2 and message in ran.stderr, ran.stderr[-1000:]
