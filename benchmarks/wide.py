"""Time each screen, command and route on awkward data. Usage: python benchmarks/wide.py [DATABASE_URL]

The data: long Korean text, 200-step trajectories, 20 trials, 500 tags, 10,000 cases, and 100,000 traces.
"""

import json
import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx
from common import PORT, browsing, scratch, seconds, words, write_run

rng = random.Random(5)


def steps(count: int) -> list[dict]:
    calls = ((f"tool_{rng.randrange(30)}", {"n": rng.randrange(3)}) for _step in range(count))
    return [
        event
        for name, given in calls
        for event in (
            {"type": "tool_requested", "name": name, "input": given},
            {"type": "tool_returned", "name": name, "output": words(rng, 200)},
        )
    ]


SHAPES = {
    "korean": (
        300,
        1,
        lambda _case: {
            "agent_answer": " ".join(rng.choices(["환불은", "배송이", "주문을", "확인했습니다"], k=12_000))
        },
    ),
    "steps": (300, 1, lambda _case: {"events": steps(200)}),
    "trials": (1000, 20, lambda _case: {"agent_answer": words(rng, 200)}),
    "tags": (10_000, 1, lambda case: {"tags": [f"tag-{(case * k) % 500}" for k in (1, 7, 31)]}),
}


def write_lines(path: Path, rows) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def trace(number: int) -> list[dict]:
    events = [
        {"type": "run_started", "name": "support", "input": f"{words(rng, 60)} 010-0000-{number % 9999:04d}"},
        *steps(1),
    ]
    events += [
        {"type": "run_finished", "output": "7 days"},
        *[{"type": "user_corrected", "output": f"{number % 90} days"}] * (number % 10 == 0),
    ]
    return [{"trace_id": f"t{number}"} | event for event in events]


def timed(title: str, work, repeats: int = 1) -> None:
    print(f"{seconds(work, repeats):7.2f} s  {title}", flush=True)


def command(folder: Path, line: str) -> None:
    ran = partial(
        subprocess.run, [sys.executable, "-m", "casewise", *line.split()], cwd=folder, capture_output=True
    )
    timed(f"casewise {line}", lambda: ran().returncode != 2 or sys.exit(f"failed: {line}"))


def commands(folder: Path) -> None:
    for shape, (cases, trials, more) in SHAPES.items():
        for side in "ab":
            rows = (
                {"case_id": f"c{case}", "question": f"q{case}", "score": int(rng.random() < 0.8)} | more(case)
                for case in range(cases)
                for _trial in range(trials)
            )
            write_lines(folder / f"{shape}-{side}.jsonl", rows)
            command(folder, f"import {shape}-{side}.jsonl")
        command(folder, f"gate {shape}-a {shape}-b --junit j --markdown m --html h")
    for name in ("x", "y"):
        write_run(folder / f"{name}.jsonl", 100)
    write_lines(folder / "traces.jsonl", (event for number in range(100_000) for event in trace(number)))
    for line in (
        "--help",
        "gate x.jsonl y.jsonl",
        "dataset import tags-a --name d",
        "export tags-a -o a.xlsx",
        "traces import traces.jsonl --all-traffic",
        "traces redact parcel-x",
        "backup b.db",
    ):
        command(folder, line)


def screens(database: str) -> None:
    links = {
        f"?baseline={s}-a&candidate={s}-b{tab}": drawn
        for s in SHAPES
        for tab, drawn in {"": "tr[data-link]", "&tab=charts": ".js-plotly-plot"}.items()
    }
    links |= dict.fromkeys(
        ["runs", "datasets", "triage?tab=traces", "triage?tab=traces&search=t99999", "dashboard"],
        "tr[data-link]",
    )
    with browsing(database) as show:
        for link, drawn in (links | {"triage": ".picks", "dashboard?tab=loop": "td button"}).items():
            timed(f"/{link}", partial(show, link, drawn), 3)
        for route in (
            "runs",
            "runs/trials-a/results?offset=19000",
            "runs/steps-a/export",
            "comparisons?baseline=tags-a&candidate=tags-b",
        ):
            timed(f"/api/{route}", partial(httpx.get, f"http://127.0.0.1:{PORT}/api/{route}", timeout=99), 3)


if __name__ == "__main__":
    with scratch() as folder:
        os.environ["CASEWISE_DB"] = sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/a.db"
        commands(folder)
        screens(os.environ["CASEWISE_DB"])
