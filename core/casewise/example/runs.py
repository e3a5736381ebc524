"""The example's story: an upgrade that cuts corners, the fix, and runs that cannot be trusted as they are."""

import random
from datetime import timedelta

from casewise.example import daily_report
from casewise.grading.evaluators import Combined, grade_all, graded_by
from casewise.grading.grader import Grader
from casewise.grading.matching import Contains
from casewise.grading.own import Python
from casewise.model.base import now
from casewise.model.case import Dataset
from casewise.model.result import Result
from casewise.model.run import Run

SEED = 10
DATASET, EVALUATOR = "example-reports", "example-right-figure"
DATASETS = {
    "The first 40 cases": daily_report.dataset(),
    "Check the steps too": daily_report.dataset(checked=True),
}
EVALUATORS: dict[str, Grader] = {
    "The answer holds the figure": Contains(),
    "It must give the date too": Combined(
        graders=[Contains(name="figure"), Contains(name="date", text=("as of",))]
    ),
}
JUDGED = "model-upgrade-judged"


def runs() -> list[tuple[Run, list[Result]]]:
    """The upgrade comes last, so that Compare opens on it."""
    return [
        _run("baseline+assertions", "m-1", "v1", days_ago=10, dataset_version=2),
        _run("model-upgrade+assertions", "m-2", "v1", days_ago=5, dataset_version=2),
        _judged(*_run(JUDGED, "m-2", "v1", days_ago=4)),
        _timed_out(*_run("timed-out", "m-2", "v2", days_ago=2)),
        _run("stricter-evaluator", "m-2", "v2", days_ago=1, evaluator_version=2),
        _run("baseline", "m-1", "v1", days_ago=9),
        _run("prompt-fix", "m-2", "v2", days_ago=3),
        _run("model-upgrade", "m-2", "v1", days_ago=5),
    ]


def _run(
    name: str, model: str, prompt: str, days_ago: int, dataset_version: int = 1, evaluator_version: int = 1
) -> tuple[Run, list[Result]]:
    dataset: Dataset = list(DATASETS.values())[dataset_version - 1]
    evaluator = list(EVALUATORS.values())[evaluator_version - 1]
    config = {"prompt": daily_report.PROMPTS[prompt]}
    results = []
    for case in dataset.cases:
        rng = random.Random(f"{SEED} {model} {prompt} {case.id}")
        reply = daily_report.agent({"case_id": case.id, "config": config | {"model": model}}, rng)
        results.append(
            Result(**vars(Result.of_case(case, dataset)) | reply | {"agent_answer": reply["answer"]})
        )
    grade_all(results, evaluator)
    run = Run(
        name=name,
        agent=daily_report.AGENT,
        model=model,
        config=config,
        dataset=DATASET,
        dataset_version=dataset_version,
        evaluator=graded_by(evaluator, EVALUATOR, evaluator_version),
        total_cases=len(results),
        completed_cases=len(results),
        created_at=now() - timedelta(days=days_ago),
        simulated=True,
    )
    return run, results


def _timed_out(run: Run, results: list[Result]) -> tuple[Run, list[Result]]:
    for result in results[21:23]:
        result.agent_answer = result.score = result.events = None
        result.error = "There was no answer within 60 s."
    run.status, run.error, run.completed_cases = "timeout", "The run passed its 10 minutes.", 23
    return run, results[:23]


def _judged(run: Run, results: list[Result]) -> tuple[Run, list[Result]]:
    judge = Python(function=f"{daily_report.__name__}:judge", pass_at=0.8)
    grade_all(results, judge)
    run.evaluator = graded_by(judge, "example-judge").model_copy(
        update={"model": "simulated judge", "sample": 1}
    )
    return run, results
