"""The example's story: an upgrade that cuts corners, the fix, and runs that cannot be trusted as they are."""

import random
from typing import NamedTuple

from casewise.agents import python as agents
from casewise.agents.agent import Reply, reply_from
from casewise.example import daily_report
from casewise.grading.evaluators import Combined
from casewise.grading.grader import Grader
from casewise.grading.matching import Contains
from casewise.grading.own import Python
from casewise.model.case import Case

SEED = 10
AGENT, DATASET, EVALUATOR = "example-daily-report", "example-reports", "example-right-figure"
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
JUDGE = Python(name="example-judge", function=f"{daily_report.__name__}:judge", pass_at=0.8)


class Story(NamedTuple):
    name: str
    model: str
    prompt: str
    days_ago: int
    dataset_version: int = 1
    evaluator_version: int | None = 1  # None: the simulated judge
    timed_out: bool = False

    @property
    def agent(self) -> agents.Python:
        config = {"model": self.model, "prompt": daily_report.PROMPTS[self.prompt]}
        return agents.Python(
            name=daily_report.AGENT,
            function=f"{daily_report.__name__}:agent",
            model=self.model,
            config=config,
        )

    def reply(self, case: Case) -> Reply:
        """Seeded, so that the example always tells the same story. Run live, its unstable cases flip."""
        rng = random.Random(f"{SEED} {self.model} {self.prompt} {case.id}")
        return reply_from(daily_report.agent(self.agent.request(case), rng))


STORIES = [  # the upgrade comes last, so that Compare opens on it
    Story("baseline+assertions", "m-1", "v1", days_ago=10, dataset_version=2),
    Story("model-upgrade+assertions", "m-2", "v1", days_ago=5, dataset_version=2),
    Story("model-upgrade-judged", "m-2", "v1", days_ago=4, evaluator_version=None),
    Story("timed-out", "m-2", "v2", days_ago=2, timed_out=True),
    Story("stricter-evaluator", "m-2", "v2", days_ago=1, evaluator_version=2),
    Story("baseline", "m-1", "v1", days_ago=9),
    Story("prompt-fix", "m-2", "v2", days_ago=3),
    Story("model-upgrade", "m-2", "v1", days_ago=5),
]
