"""What to run: as people write it, and as it is kept for any worker to carry out."""

from typing import Any

from pydantic import Field

from casewise.i18n import N_
from casewise.model.base import Model, Written


class Limits(Written):
    trials: int = Field(1, ge=1, le=100, title=N_("Trials of each case (5 for a baseline)"))
    concurrency: int = Field(8, ge=1, le=512, title=N_("Calls at a time"))
    timeout_seconds: float = Field(60, gt=0, title=N_("Time limit for a case, s"))
    time_limit_seconds: float | None = Field(None, gt=0, title=N_("Time limit for the run, s"))


class Evaluation(Limits):
    """The agent and the evaluator are given in place, or named."""

    name: str | None = None
    proposal: str | None = None
    dataset: str
    agent: Any
    evaluator: Any = "exact"


class Plan(Model):
    """All that a run uses, as it was when the run was made. Credentials are in it by variable name only."""

    agent: dict[str, Any]
    evaluator: dict[str, Any]
    dataset: str  # its shared assertions, and the key of each case
    limits: Limits
    targets: list[str] = []  # of a proposal; they get more trials
