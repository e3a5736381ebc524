"""Killed, out of disk or cut off from its database, casewise keeps all that it acknowledged, and nothing by half.

CASEWISE_TEST_KILLS sets how often each kind of work is killed.
"""

import os
import random
import resource
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import pytest

from casewise.errors import CasewiseError
from casewise.model.triage import Triage
from casewise.store import database, decisions, traces
from casewise.workbench import audit, deciding, running, runs, triage
from casewise.workbench.dashboard.scope import Board, Scope
from casewise.workbench.workspace import local_workspace
from tests.helpers import acting, corrected, evaluation, passing, store, stored_pair, take_in, until

KILLS = int(os.environ.get("CASEWISE_TEST_KILLS", "3"))


def killed(ws, work, rng, within=0.4):
    """`work` yields each thing that it has been told is stored. Returns those."""

    def child():
        database.database_at.cache_clear()
        with Path("acknowledged").open("a", buffering=1) as file:
            for done in work(local_workspace()):
                print(done, file=file)

    ws.database.engine.dispose()
    Path("acknowledged").write_text("")
    (process := get_context("fork").Process(target=child)).start()
    time.sleep(rng.uniform(0, within))
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return Path("acknowledged").read_text().split()


def check_whole(ws, size):
    board = Board.of(ws, Scope())
    for row, cases in zip(board.every_run, board.cases(board.every_run), strict=True):
        run = runs.open_run(ws, row.name)
        assert len(run.side.outcomes) == len(list(run.results())) == len(cases) == size


def test_killed_in_an_import(any_ws):
    rng = random.Random(1)
    for turn in range(KILLS):
        stored = killed(
            any_ws, lambda ws, turn=turn: (store(ws, f"r{turn}-{i}", passing(500)).name for i in count()), rng
        )
        names = runs.run_names(any_ws)
        assert set(stored) <= set(names)
        check_whole(any_ws, 500)
        for name in names:
            runs.delete_run(any_ws, name)


def test_killed_in_a_run(any_ws, cli):
    Path("mine.py").write_text("import time\ndef agent(request):\n    time.sleep(0.005)\n    return 'ok'")
    file, rng = (
        Path(evaluation({"kind": "python", "function": "mine:agent"}, 300, concurrency=2)),
        random.Random(2),
    )

    def work(ws):
        name = running.start(ws, running.evaluation_in(file)).name
        yield 0
        with ThreadPoolExecutor(1) as pool:
            following = pool.submit(running.follow, ws, name)
            while not following.done():
                yield running.progress(ws, name)[1].done
                time.sleep(0.05)

    for _turn in range(KILLS):
        done = killed(any_ws, work, rng, within=1.2)
        names = runs.run_names(any_ws)
        assert len(names) >= bool(done)
        for name in names:
            assert len(runs.open_run(any_ws, name).side.outcomes) >= max(map(int, done), default=0)
            cli("resume", name)
            check_whole(any_ws, 300)
            runs.delete_run(any_ws, name)


def test_killed_in_a_triage_save(any_ws):
    rng = random.Random(3)
    ids = take_in(any_ws, [e for i in range(80 * KILLS) for e in corrected(f"t{i}", f"q{i}", "7", "14")]).ids

    def work(ws):
        while waiting := triage.next_items(ws):
            triage.save_triage(ws, waiting[:1], Triage(kind="failure"))
            yield waiting[0]

    for _turn in range(KILLS):
        saved = killed(any_ws, work, rng)
        with any_ws.reading() as db:
            done = {item.id for item in traces.items_of(db, ids) if item.state == "done"}
            assert set(map(int, saved)) <= done == set(traces.items_with_drafts(db))
        assert audit.entries(any_ws, slice(0, 1), "triaged")[1] == len(done)


def test_killed_in_a_decision(any_ws):
    rng = random.Random(4)
    store(any_ws, "old", passing(5)), store(any_ws, "new", passing(6))
    for turn in range(KILLS):
        said = killed(
            any_ws,
            lambda ws, turn=turn: (
                deciding.decide(ws, stored_pair(ws), "revert", f"{turn}-{i}").reason for i in count()
            ),
            rng,
        )
        with any_ws.reading() as db:
            reasons = [row.decision.reason for row in decisions.decisions(db)]
        assert set(said) <= set(reasons) and audit.entries(any_ws, slice(0, 1), "decided")[1] == len(reasons)


MIGRATION = """
import time, sqlalchemy as sa
from alembic import op
revision, down_revision = "{new}", "{old}"
def upgrade():
    with op.batch_alter_table("run", recreate="auto" if op.get_bind().dialect.name != "sqlite" else "always") as table:
        table.add_column(sa.Column("added_{new}", sa.Integer()))
    time.sleep(0.1)
    op.execute("UPDATE run SET added_{new} = 1")
"""


def test_killed_in_a_migration(any_ws, monkeypatch):
    rng, revisions = random.Random(5), list(database.REVISIONS)
    store(any_ws, "run", passing(200))
    monkeypatch.setattr(
        database, "MIGRATIONS", shutil.copytree(database.MIGRATIONS, Path("migrations").resolve())
    )
    monkeypatch.setattr(database, "REVISIONS", revisions)
    for _turn in range(KILLS):
        old, new = revisions[-1], f"{int(revisions[-1]) + 1:04d}"
        Path(f"migrations/versions/{new}_test.py").write_text(MIGRATION.format(old=old, new=new))
        revisions.append(new)
        killed(any_ws, runs.run_names, rng, within=0.25)
        database.database_at.cache_clear()
        check_whole(ws := local_workspace(), 200)
        with ws.reading() as db:
            assert db.connection().exec_driver_sql(f"SELECT added_{new} FROM run").scalar_one() == 1
        assert not ws.database.is_sqlite or Path(f"{ws.database.file}.{old}.bak").exists()
        ws.database.engine.dispose()


def test_a_full_disk_is_a_clear_error_and_loses_nothing(ws):
    def work(ws):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))
        with pytest.raises(CasewiseError, match="failed"):
            for i in count():
                yield store(ws, f"r{i}", passing(500, question="x" * 500)).name
        yield "refused"

    class Patient:
        uniform = staticmethod(lambda _low, _high: 3)

    *stored, last = killed(ws, work, Patient)
    assert last == "refused" and stored == runs.run_names(ws)[::-1] != []
    check_whole(ws, 500)
    assert store(ws, "with room again", passing(500)).summary.passed == 500


@pytest.mark.parametrize("workers", [0, 2])
def test_a_run_outlives_a_restart_of_postgresql(postgres, monkeypatch, endpoint, spawn, workers):
    monkeypatch.setenv("CASEWISE_DB", postgres.new_database())
    ws, server = local_workspace(), endpoint(lambda _request: time.sleep(0.03) or {"answer": "ok"})
    runs.list_runs(ws)
    for _worker in range(workers):
        spawn("worker")
    process = spawn(
        "run", evaluation(server.url, 400, concurrency=2), "--name", "r", *["--detach"] * bool(workers)
    )
    until(lambda: len(server.requests) > 50)
    postgres.control("stop", "immediate")
    time.sleep(2)
    postgres.control("start")
    until(lambda: running.progress(ws, "r")[0].run.status not in ("pending", "running"), 120)
    assert (process.wait(), running.progress(ws, "r")[0].summary.passed) == (0, 400)
    check_whole(ws, 400)


def test_twenty_people_two_workers_and_an_import_lose_no_write(any_ws, endpoint, spawn):
    take_in(any_ws, [event for i in range(100) for event in corrected(f"t{i}", f"q{i}", "7", "14")])
    store(any_ws, "old", passing(50)), store(any_ws, "new", passing(51))
    Path("big.csv").write_text("case_id,score\n" + "".join(f"c{i},1\n" for i in range(20_000)))
    spawn("worker"), spawn("worker")
    file = evaluation(endpoint(lambda _request: {"answer": "ok"}).url, 300)
    processes = [spawn("import", "big.csv"), spawn("run", file, "--name", "live", "--detach")]

    def person(number):
        ws = acting(any_ws, f"p{number}", "analyst", "reviewer")
        for turn in range(5):
            triage.save_triage(ws, [number * 5 + turn + 1], Triage(kind="failure"))
            deciding.decide(ws, stored_pair(ws), "revert", f"{number} {turn}")
            time.sleep(0.3)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(person, range(20)))
    assert [process.wait() for process in processes] == [0, 0]
    until(lambda: running.progress(any_ws, "live")[0].summary.passed == 300)
    assert (triage.counts(any_ws)["done"], len(stored_pair(any_ws).decisions)) == (100, 100)
