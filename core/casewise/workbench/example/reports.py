"""The example's first story: an upgrade that cuts corners, the fix, and runs that cannot be trusted as they are."""

from typing import Any

from casewise.agents.python import Python
from casewise.example import daily_report
from casewise.grading import own
from casewise.grading.evaluators import Combined, graded_by
from casewise.grading.grader import Grader
from casewise.grading.matching import Contains
from casewise.model.base import now
from casewise.model.label import Label
from casewise.store import labels
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.workbench import agents, datasets, grading, labelling
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.example.telling import decide, tell
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace

SEED, UNLABELLED = 10, 8
AGENT, DATASET, EVALUATOR = daily_report.AGENT, "example-reports", "example-right-figure"


def _agent(model: str, prompt: str) -> Python:
    config = {"model": model, "prompt": daily_report.PROMPTS[prompt]}
    return Python(name=AGENT, function=f"{daily_report.__name__}:agent", model=model, config=config)


def add(ws: Workspace, db: Session) -> None:
    datasets.store_dataset(ws, db, DATASET, daily_report.dataset(), "The first 40 cases", based_on=0)
    datasets.store_dataset(ws, db, DATASET, daily_report.dataset(checked=True), "Check the steps too")
    grading.save_evaluator(ws, EVALUATOR, Contains(), "The answer holds the figure", based_on=0)
    dated = Combined(graders=[Contains(name="figure"), Contains(name="date", text=("as of",))])
    grading.save_evaluator(ws, EVALUATOR, dated, "It must give the date too")
    agents.save_agent(ws, f"example-{AGENT}", _agent("m-2", "v2"), "Simulated", based_on=0)
    usual, stricter = (grading.open_evaluator(ws, f"{EVALUATOR}@{number}") for number in (1, 2))
    judge = Version[Grader](
        "example-judge", None, own.Python(function=f"{daily_report.__name__}:judge", pass_at=0.8)
    )
    judged = graded_by(judge.value, judge.name).model_copy(update={"model": "simulated judge", "sample": 1})

    def run(
        name: str,
        model: str,
        prompt: str,
        days_ago: int,
        by: Version[Grader] = usual,
        version: int = 1,
        **facts: Any,
    ) -> RunRow:
        dataset, seed = whole_dataset(ws, db, f"{DATASET}@{version}"), f"{SEED} {model} {prompt}"
        return tell(
            ws, db, _agent(model, prompt), daily_report.agent, seed, by, dataset, days_ago, name=name, **facts
        )

    run("baseline+assertions", "m-1", "v1", 10, version=2)
    run("model-upgrade+assertions", "m-2", "v1", 5, version=2)
    run("model-upgrade-judged", "m-2", "v1", 4, judge, evaluator=judged)
    run("timed-out", "m-2", "v2", 2, status="timeout", error="The run passed its time limit.")
    run("stricter-evaluator", "m-2", "v2", 1, stricter)
    first, baseline = run("first-model", "m-0", "v1", 27), run("baseline", "m-1", "v1", 9)
    decide(ws, db, first, run("shorter-prompt", "m-0", "v3", 20), "revert", "It is no better in Korean.")
    decide(
        ws, db, first, baseline, "keep", "It gets the Korean questions right.", "One unstable case flipped."
    )
    fixed = run("prompt-fix", "m-2", "v2", 3)
    decide(
        ws, db, baseline, fixed, "keep", "It checks permissions, as model-upgrade did not, and is quicker."
    )
    run("shorter-prompt-again", "m-2", "v3", 1, trials=3)
    upgraded = run("model-upgrade", "m-2", "v1", 5)  # last, so that Compare opens on it
    for item in list(labels.graded(db, [upgraded.id]))[:-UNLABELLED]:
        label = Label(label="correct" if item.passed else "incorrect", by=ws.user.name, at=now())
        labelling.add_label(db, item, label)
