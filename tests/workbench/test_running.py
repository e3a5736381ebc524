"""A run's whole life, with real processes, on both databases."""

import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from casewise.errors import CasewiseError, ForbiddenError, LimitError
from casewise.model.people import User
from casewise.workbench import jobs, running, runs
from casewise.workbench.workspace import local_workspace
from tests.helpers import evaluation, until
from tests.loopback import Reply


class Gated:
    """Answers so many calls, and keeps the later ones waiting until it is opened."""

    def __init__(self, endpoint, free, failing=()):
        self.open, self.failing = threading.Event(), set(failing)
        self.server = endpoint(self.answer)
        self.free, self.url, self.requests = threading.Semaphore(free), self.server.url, self.server.requests

    def answer(self, request):
        if not self.free.acquire(blocking=False):
            self.open.wait(60)
        return Reply("boom", 400) if request["case_id"] in self.failing else {"answer": "ok"}


def state(ws, name="r"):
    return name in runs.run_names(ws) and running.progress(ws, name)[1]


def stored(ws, count):
    until(lambda: (found := state(ws)) and found.done == count)


def ended(ws, status):
    until(lambda: state(ws).status == status)
    return list(runs.open_run(ws, "r").results())


def alive(ws, count):
    def workers():
        with ws.reading() as db:
            return len(jobs.live_workers(db))

    until(lambda: workers() == count)


def test_ctrl_c_cancels_and_keeps_the_results(any_ws, endpoint, spawn):
    process = spawn("run", evaluation(Gated(endpoint, 3).url, 10, concurrency=1), "--name", "r")
    stored(any_ws, 3)
    process.send_signal(signal.SIGINT)
    assert (process.wait(20), len(ended(any_ws, "cancelled"))) == (2, 3)


def test_late_replies_never_undo_a_cancel(any_ws, endpoint, spawn, cli):
    agent = Gated(endpoint, 1)
    process = spawn("run", evaluation(agent.url, 3, concurrency=2), "--name", "r")
    stored(any_ws, 1)
    until(lambda: len(agent.requests) == 3)
    assert "active" in cli("export", "r").err
    with pytest.raises(ForbiddenError, match="Only mina"):
        running.cancel(replace(any_ws, user=User(name="jun", roles=("lead",))), "r")
    assert cli("cancel", "r").code == 0
    agent.open.set()
    assert (process.wait(20), len(ended(any_ws, "cancelled")), cli("cancel", "r").code) == (2, 1, 2)


def test_two_resumes_at_once_call_only_for_what_is_missing(any_ws, endpoint, spawn, cli):
    agent = Gated(endpoint, 3, failing=["c2"])
    process = spawn("run", evaluation(agent.url, 5, concurrency=1), "--name", "r")
    stored(any_ws, 3)
    until(lambda: len(agent.requests) == 4)
    process.kill()
    process.wait()
    assert "Stalled" in cli("show", "r").out
    agent.failing.clear(), agent.requests.clear(), agent.open.set()
    assert sorted(process.wait(30) for process in [spawn("resume", "r"), spawn("resume", "r")]) == [0, 2]
    results = ended(any_ws, "success")
    assert (len(agent.requests), len(results), sum(result.score for result in results)) == (3, 5, 5)
    assert ["boom" in error for result in results for error in result.earlier_errors or []] == [True]


def test_sigterm_drains_the_calls_in_flight(any_ws, endpoint, spawn, cli):
    agent = Gated(endpoint, 2)
    process = spawn("run", evaluation(agent.url, 10, concurrency=2), "--name", "r")
    until(lambda: len(agent.requests) == 4)
    process.terminate()
    time.sleep(0.5)
    agent.open.set()
    assert (process.wait(20), len(ended(any_ws, "drained"))) == (2, 4)
    assert (cli("resume", "r", "--json").json["passed"], len(agent.requests)) == (10, 10)


def test_a_worker_takes_over_from_a_killed_process(any_ws, endpoint, spawn):
    agent = Gated(endpoint, 2)
    process = spawn("run", evaluation(agent.url, 5, concurrency=1), "--name", "r")
    stored(any_ws, 2)
    spawn("worker")
    alive(any_ws, 1)
    process.kill()
    process.wait()
    agent.open.set()
    assert [result.case_id for result in ended(any_ws, "success")] == [f"c{i}" for i in range(5)]


def test_a_waiting_run_says_why_and_the_last_worker_drains_it(any_ws, endpoint, spawn, cli):
    agent = Gated(endpoint, 1)
    cli("run", evaluation(agent.url, 20, concurrency=1), "--name", "r", "--detach")
    assert "No worker is alive" in cli("show", "r").err
    worker = spawn("worker")
    until(lambda: len(agent.requests) == 2)
    worker.terminate()
    time.sleep(0.5)
    agent.open.set()
    assert (worker.wait(30), len(ended(any_ws, "drained"))) == (0, 2)


def test_two_workers_share_a_run_and_one_is_killed(postgres, monkeypatch, endpoint, spawn):
    monkeypatch.setenv("CASEWISE_DB", postgres.new_database())
    ws, agent = local_workspace(), Gated(endpoint, 6)
    workers = [spawn("worker"), spawn("worker")]
    alive(ws, 2)
    process = spawn("run", evaluation(agent.url, 30, trials=2, concurrency=2), "--name", "r")
    until(lambda: len(agent.requests) == 10)  # both have two calls in flight
    workers[0].kill()
    workers[0].wait()
    agent.open.set()
    assert process.wait(90) == 0
    assert Counter((r.case_id, r.trial) for r in ended(ws, "success")) == {
        (f"c{i}", n): 1 for i in range(30) for n in range(2)
    }


def test_the_time_limit(any_ws, endpoint, cli):
    ran = cli("run", evaluation(Gated(endpoint, 2).url, 5, concurrency=1, time_limit_seconds=1.5), "--json")
    assert (ran.code, ran.json["status"], ran.json["results"]) == (2, "timeout", 2)


def test_a_hopeless_run_stops_early(endpoint, cli):
    server = endpoint(lambda _request: time.sleep(0.02) or Reply("bad key", 401))
    ran = cli("run", evaluation(server.url, 2000, concurrency=2), "--json")
    assert (ran.json["status"], "bad key" in ran.json["error"], len(server.requests) < 200) == (
        "error",
        True,
        True,
    )


@pytest.mark.parametrize("cases", [25, 40])
def test_a_run_of_nothing_but_errors_does_not_succeed(endpoint, cli, cases):
    ran = cli("run", evaluation(endpoint(lambda _request: Reply("no", 401)).url, cases), "--json")
    assert (ran.code, ran.json["status"]) == (2, "error")


def test_only_a_run_that_scored_nothing_gives_up_its_name(endpoint, cli):
    wrong, right = endpoint(lambda _request: Reply("no", 401)), endpoint(lambda _request: {"answer": "ok"})
    for url in (wrong.url, right.url, right.url):
        last = cli("run", evaluation(url, 2), "--name", "r")
    assert "Another run is named" in last.err
    assert {row.name: row.summary.usable for row in runs.list_runs(local_workspace())} == {"r": 2, "r-2": 0}


def test_errors_alone_can_be_run_again(endpoint, cli):
    agent = Gated(endpoint, 2, failing=["c0"])
    cli("run", evaluation(agent.url, 5, concurrency=1, time_limit_seconds=1), "--name", "r")
    agent.failing.clear(), agent.open.set()
    after = cli("resume", "r", "--errors-only", "--json").json
    assert (after["passed"], after["status"], cli("gate", "r").code) == (2, "drained", 3)


def test_the_limit_and_the_key_hold_when_requests_come_together(any_ws, cli):
    file = Path(evaluation("http://127.0.0.1:9", 1))

    def start(key):
        try:
            return running.start(any_ws, running.evaluation_in(file), key, detach=True).name
        except LimitError as error:
            return error

    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(start, ["same"] * 10)) == {"run"}
        refused = [found for found in pool.map(start, "abcdefghij") if isinstance(found, CasewiseError)]
    assert (len(refused), "run, run-2" in str(refused[0])) == (9, True)
    cli("cancel", "run")
    assert "no results" in cli("export", "run").err


def test_the_starter_files_run_at_once_and_are_never_overwritten(cli):
    assert [cli("init").code, cli("init").code] == [0, 2]
    assert cli("run", "eval.yaml", "--name", "before", "--json").json["results"] == 75
    cli("run", "candidate.yaml", "--name", "after")
    assert cli("gate", "before", "after", "--policy", "policy.yaml").code == 1
