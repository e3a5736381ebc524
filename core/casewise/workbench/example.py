"""Adding and removing the simulated example."""

from casewise.example import runs
from casewise.store import decisions
from casewise.store import runs as stored
from casewise.workbench.importing import Draft, store_draft
from casewise.workbench.workspace import Workspace

AUTHOR = "example (simulated)"


def add_example(ws: Workspace, only_if_empty: bool = False) -> None:
    with ws.writing("lead") as db:
        rows = stored.all_runs(db)
        if any(row.owner == AUTHOR or only_if_empty for row in rows):
            return
        for run, results in runs.runs():
            store_draft(ws, db, Draft(run, results)).row.owner = AUTHOR


def remove_example(ws: Workspace) -> None:
    with ws.writing("lead") as db:
        rows = [row for row in stored.all_runs(db) if row.owner == AUTHOR]
        decisions.forget(db, [row.key for row in rows])
        for row in rows:
            stored.delete_run(db, row.id)
