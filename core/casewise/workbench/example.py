"""Adding and removing the simulated example."""

from dataclasses import replace

from casewise.example import runs
from casewise.model.base import now
from casewise.model.label import Label
from casewise.model.people import User
from casewise.store import decisions, labels, versions
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.workbench import datasets, grading, labelling, library
from casewise.workbench.importing import Draft, store_draft
from casewise.workbench.workspace import Workspace

AUTHOR = "example (simulated)"
UNLABELLED = 8


def add_example(ws: Workspace, only_if_empty: bool = False) -> None:
    author = replace(ws, user=User(name=AUTHOR, roles=("lead",)))
    with ws.writing("lead") as db:
        owners = [row.owner for row in stored.all_runs(db)] + [
            e.owner for e in versions.entries(db, datasets.KIND)
        ]
        if AUTHOR in owners or (only_if_empty and owners):
            return
        for number, (reason, dataset) in enumerate(runs.DATASETS.items()):
            datasets.store_dataset(author, db, runs.DATASET, dataset, reason, based_on=number)
        for number, (reason, evaluator) in enumerate(runs.EVALUATORS.items()):
            body = evaluator.model_dump_json(exclude_none=True)
            library.save(author, db, grading.KIND, runs.EVALUATOR, body, reason, based_on=number)
        rows = [store_draft(author, db, Draft(run, results)).row for run, results in runs.runs()]
        _label(db, rows[-1].id)


def _label(db: Session, run_id: int) -> None:
    """The simulated reviewer knows the right figures, and has some results still to do."""
    for item in map(labelling.Graded._make, labels.graded(db, [run_id])[:-UNLABELLED]):
        labelling.add_label(
            db, item, Label(label="correct" if item.passed else "incorrect", by=AUTHOR, at=now())
        )


def remove_example(ws: Workspace) -> None:
    with ws.writing("lead") as db:
        rows = [row for row in stored.all_runs(db) if row.owner == AUTHOR]
        decisions.forget(db, [row.key for row in rows])
        for row in rows:
            stored.delete_run(db, row.id)
        versions.delete_owned(db, AUTHOR)
        labels.delete_labels(db, AUTHOR)
