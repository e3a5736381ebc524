"""casewise on the peers' workload, timed by their harness, which appends to WORK/results.jsonl.

Usage: PYTHONPATH=PEERS python benchmarks/peers.py WORK store|runner|start|screen [-n CASES]
PEERS is the folder with the peers' scripts: `harness.py`, `workload.py`, `mock_agent.py` and `screens.py`.
"""

import json
import os
import shutil
import sys
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

import harness
import workload
from harness import Bench

from casewise.memory import remembered
from casewise.workbench import comparing, runs
from casewise.workbench.importing import import_runs
from casewise.workbench.reading import read_files
from casewise.workbench.workspace import local_workspace

CASEWISE = str(Path(sys.executable).with_name("casewise"))


def database(state: Path) -> dict[str, str]:
    return {"CASEWISE_DB": f"sqlite:///{state}/casewise.db"}


def empty_database(bench: Bench, name: str) -> Path:
    """With its schema, which no peer is timed for making either."""
    state = bench.state(name, fresh=True)
    runs.list_runs(local_workspace(database(state)["CASEWISE_DB"]))
    return state


def run_files(bench: Bench) -> list[Path]:
    cases, folder = workload.make_cases(bench.n), bench.state("files")
    for name in workload.RUNS:
        rows = (
            {"question": case.question, "reference": case.reference} | asdict(result)
            for case, result in zip(cases, workload.make_run(cases, name), strict=True)
        )
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [folder / f"{name}.jsonl" for name in workload.RUNS]


def store(bench: Bench) -> None:
    files, expected = run_files(bench), workload.changed_cases(bench.n)
    for repeat in range(bench.repeats):
        ws = local_workspace(database(empty_database(bench, f"in-process-{repeat}"))["CASEWISE_DB"])
        with bench.timed("store"):
            for file in files:
                import_runs(ws, read_files(ws, file))
        remembered.clear()
        with bench.timed("compare_whole"):
            comparison = comparing.compare(
                ws, *(runs.open_run(ws, name) for name in workload.RUNS)
            ).comparison
            assert (
                sum(case.change != "same" for case in comparison.cases()) == expected and comparison.sentence
            )
        state = bench.state("store", fresh=True)
        harness.run([CASEWISE, "runs"], state, database(state))  # makes the schema, untimed as the peers' is
        with bench.timed("store_whole_process"):
            for file in files:
                harness.run([CASEWISE, "import", str(file)], state, database(state))


def runner(bench: Bench) -> None:
    cases = [
        {"id": c.id, "question": c.question, "answer": c.reference} for c in workload.make_cases(bench.n)
    ]
    agent = {"kind": "http", "url": bench.agent_url}
    for repeat in range(bench.repeats):
        state = empty_database(bench, f"runner-{repeat}")
        (state / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
        evaluation = {"dataset": "cases.jsonl", "agent": agent, "concurrency": harness.CONCURRENCY}
        (state / "eval.yaml").write_text(json.dumps(evaluation))
        bench.measure_runner([CASEWISE, "run", "eval.yaml"], state, database(state))
        assert runs.list_runs(local_workspace(database(state)["CASEWISE_DB"]))[0].summary.passed == bench.n


def server(bench: Bench, state: Path) -> AbstractContextManager[harness.Running]:
    command = [CASEWISE, "serve", "--port", str(bench.port)]
    return harness.serve(command, bench.port, state, database(state) | {"STREAMLIT_SERVER_HEADLESS": "true"})


def start(bench: Bench) -> None:
    state = bench.state("start", fresh=True)
    for repeat in range(bench.repeats + 1):
        with server(bench, state) as running:
            harness.settle(running)
            bench.record("restart" if repeat else "first_start", running.start_s, **running.memory())


def screen(bench: Bench) -> None:
    """After `store`."""
    from playwright.sync_api import sync_playwright
    from screens import FLAGS, ROW_IS_VISIBLE

    with server(bench, bench.state("store")) as running, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for _repeat in range(bench.repeats):
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            for cache in ("cold", "warm"):
                page.goto("about:blank")
                harness.settle(running)
                with bench.timed(f"first_row_{cache}_cache"):
                    page.goto(f"{bench.url}/?baseline=baseline&candidate=candidate", wait_until="commit")
                    page.wait_for_function(ROW_IS_VISIBLE, polling=25)
            harness.settle(running)
            with bench.timed("choose_a_case"):
                page.locator("tr[data-link]").nth(3).dispatch_event("click")
                page.wait_for_function(
                    "() => document.querySelectorAll('tr[data-link]')[3].ariaSelected == 'true'"
                )
            with bench.timed("change_a_filter"):
                page.locator("""[data-link*='"improved"']""").first.dispatch_event("click")
                page.wait_for_function("() => document.querySelector('tr[data-link] .improved')")
            page.close()
        bench.record("after_compare", 0, **running.memory())


if __name__ == "__main__":
    os.environ["CASEWISE_USER"] = "benchmark"
    steps = {step.__name__: step for step in (store, runner, start, screen)}
    chosen = Bench.from_args("casewise", list(steps), ["default"])
    steps[chosen.step](chosen)
