"""Adding and removing the simulated example."""

from dataclasses import replace
from datetime import timedelta

from casewise.agents.agent import Reply
from casewise.example import runs
from casewise.grading.evaluators import grade_all
from casewise.grading.grader import Grader
from casewise.model.base import now
from casewise.model.label import Label
from casewise.model.people import User
from casewise.model.plan import Limits
from casewise.store import decisions, labels, versions
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.workbench import agents, datasets, grading, labelling, library, running
from casewise.workbench.importing import Draft, store_draft
from casewise.workbench.library import Version
from casewise.workbench.shards import with_reported
from casewise.workbench.trials import Setup, Trial, result_of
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
        agent = runs.STORIES[-2].agent.model_dump_json(exclude_none=True)
        library.save(author, db, agents.KIND, runs.AGENT, agent, "Simulated", based_on=0)
        rows = [_tell(author, db, story) for story in runs.STORIES]
        _label(db, rows[-1].id)


def _tell(author: Workspace, db: Session, story: runs.Story) -> RunRow:
    dataset = datasets.whole_dataset(author, db, f"{runs.DATASET}@{story.dataset_version}")
    evaluator = Version[Grader]("", None, runs.JUDGE)
    if number := story.evaluator_version:
        evaluator = Version(runs.EVALUATOR, number, list(runs.EVALUATORS.values())[number - 1])
    replies = [story.reply(case) for case in dataset.value.cases]
    run = running.new_run(story.agent, evaluator, dataset)
    run.name, run.simulated, run.created_at = story.name, True, now() - timedelta(days=story.days_ago)
    if story.timed_out:
        replies[21:] = [Reply(error="There was no answer within 60 s.")] * 2
        run.status, run.error = "timeout", "The run passed its time limit."
    if not story.evaluator_version:
        run.evaluator.model, run.evaluator.sample = "simulated judge", 1
    results = [
        result_of(Trial(case), dataset.value, reply)
        for case, reply in zip(dataset.value.cases, replies, strict=False)
    ]
    grade_all(results, evaluator.value)
    row = store_draft(author, db, Draft(with_reported(run, results), results)).row
    running.add_plan(db, row, Setup(story.agent, evaluator.value, dataset.value, Limits()))
    return row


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
