"""The example's story: an upgrade that cuts corners, the fix, and two runs that cannot be trusted as they are."""

import random
from datetime import timedelta

from casewise.example import daily_report
from casewise.grading.graders import Contains
from casewise.model.base import now
from casewise.model.result import Result
from casewise.model.run import GradedBy, Run

SEED = 10


def runs() -> list[tuple[Run, list[Result]]]:
    """The upgrade comes last, so that Compare opens on it."""
    slow, results = _run("timed-out", "m-2", "v2", days_ago=2)
    for result in results[21:23]:
        result.agent_answer = result.score = result.events = None
        result.error = "The agent did not answer within 60 s."
    slow = slow.model_copy(
        update={"status": "timeout", "error": "The run passed its 10 minutes.", "completed_cases": 23}
    )
    return [
        _run("baseline", "m-1", "v1", days_ago=9),
        (slow, results[:23]),
        _run("stricter-evaluator", "m-2", "v2", days_ago=1, also=("as of",)),
        _run("prompt-fix", "m-2", "v2", days_ago=3),
        _run("model-upgrade", "m-2", "v1", days_ago=5),
    ]


def _run(
    name: str, model: str, prompt: str, days_ago: int, also: tuple[str, ...] = ()
) -> tuple[Run, list[Result]]:
    config = {"prompt": daily_report.PROMPTS[prompt]}
    results = []
    for case in daily_report.cases():
        rng = random.Random(f"{SEED} {model} {prompt} {case['case_id']}")
        reply = daily_report.agent({"case_id": case["case_id"], "config": config | {"model": model}}, rng)
        results.append(Result(**case, **reply, agent_answer=reply["answer"]))
        Contains(also=also).grade(results[-1])
    run = Run(
        name=name,
        agent=daily_report.AGENT,
        model=model,
        config=config,
        dataset="daily-reports",
        evaluator=GradedBy(name="right-figure", type="contains", version="2" if also else "1"),
        total_cases=len(results),
        completed_cases=len(results),
        created_at=now() - timedelta(days=days_ago),
        simulated=True,
    )
    return run, results
