"""What people say of a comparison. None of it is ever edited."""

from typing import Any, Literal

from casewise.model.base import Model, Time

CheckStatus = Literal["skipped", "ok", "alert", "hold", "block"]
Verdict = Literal["pass", "hold", "block"]
Choice = Literal["keep", "revert"]


class Remark(Model):
    """An accepted case or hold, or another cause noted for a case. It stands while its evidence does."""

    kind: Literal["case", "check", "cause"]
    subject: str
    evidence: str
    reason: str
    by: str
    at: Time


class Decision(Model):
    choice: Choice
    reason: str
    by: str
    at: Time
    baseline: str
    candidate: str
    agent: str | None
    verdict: Verdict
    override: bool
    shared_cases: bool
    ticked: list[str]
    policy: dict[str, Any]
    evidence: tuple[str, str]  # of the baseline and of the candidate, as in their summaries
    figures: dict[str, Any]
