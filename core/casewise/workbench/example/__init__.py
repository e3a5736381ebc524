"""Adding and removing the simulated example."""

from dataclasses import replace

from casewise.errors import ConflictError
from casewise.i18n import _
from casewise.model.people import User
from casewise.store import decisions, labels, runs, traces, versions
from casewise.workbench import datasets, proposals
from casewise.workbench.example import refunds, reports
from casewise.workbench.workspace import Workspace

AUTHOR = "example (simulated)"


def add_example(ws: Workspace, only_if_empty: bool = False) -> None:
    """It is made by the same steps that a user would take, in one transaction."""
    ws.require("lead")
    with ws.database.as_one() as db:
        owners = [row.owner for row in runs.all_runs(db)]
        entries = versions.entries(db, datasets.KIND)
        is_used = owners or entries or traces.find_traces(db, "", False, True, slice(0, 1))[1]
        if AUTHOR in owners or (only_if_empty and is_used):
            return
        if kept := [entry.name for entry in entries if entry.owner == AUTHOR]:
            raise ConflictError(_("The example would replace “{name}”, which is in use.", name=kept[0]))
        author = replace(ws, user=User(name=AUTHOR, roles=("lead",)))
        refunds.add(author, db, ws.user.name)
        reports.add(author, db)


def remove_example(ws: Workspace) -> None:
    """With the runs that were made of its datasets. A dataset stays if a person has changed it, or proposed for it."""
    with ws.writing("lead") as db:
        rows = [
            row
            for row in runs.all_runs(db)
            if row.owner == AUTHOR
            or (row.run.simulated and row.run.dataset in (reports.DATASET, refunds.DATASET))
        ]
        decisions.forget(db, [row.key for row in rows])
        for row in rows:
            db.delete(row)
        own_proposals = versions.written_by_others(db, proposals.KIND, AUTHOR)
        in_use = versions.written_by_others(db, datasets.KIND, AUTHOR)
        in_use |= {
            p.dataset or "" for name, p in proposals.proposals_in(ws, db).items() if name in own_proposals
        }
        versions.delete_owned(db, AUTHOR, but={(datasets.KIND, name) for name in in_use})
        labels.delete_labels(db, AUTHOR)
        traces.delete_traces(db, ids=refunds.trace_ids())
