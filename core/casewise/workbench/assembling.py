"""A stored dataset is its shared assertions, and the keys of its cases."""

import json

from casewise.memory import in_bulk, remembered
from casewise.model.base import digest
from casewise.model.case import Case, Dataset
from casewise.store import versions
from casewise.store.database import Session
from casewise.workbench import library
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace


def whole_dataset(ws: Workspace, db: Session, reference: str) -> Version[Dataset]:
    """With its holdout's text: for running and grading, never for showing. Never change what this returns."""
    row = library.find(ws, db, "dataset", reference)
    return Version(row.name, row.number, assemble(db, row.body))


@in_bulk()
def take_apart(db: Session, dataset: Dataset) -> str:
    """Store the cases, each once. Returns the rest of the dataset, with their keys."""
    bodies = [case.model_dump_json(exclude_defaults=True) for case in dataset.cases]
    keys = [digest(body) for body in bodies]
    versions.add_cases(db, dict(zip(keys, bodies, strict=True)))
    return json.dumps(dataset.shared | {"cases": keys})


@in_bulk()
def assemble(db: Session, body: str) -> Dataset:
    redactions = versions.version_of(db, "masking", "")

    def read() -> Dataset:
        head = json.loads(body)
        keys = head.pop("cases")
        bodies = versions.cases_by_key(db, keys)
        return Dataset(**head).model_copy(
            update={"cases": [Case.model_validate_json(bodies[key]) for key in keys]}
        )

    return remembered((redactions and redactions.at, body), read)
