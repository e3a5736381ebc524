"""What a team asks of a change before it may be kept."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from casewise.i18n import N_, _
from casewise.model.base import AnyCase, Written


def _share(value: Any) -> Any:
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return float(value.strip(" %").replace(",", ".")) / 100
    return value.replace(",", ".") if isinstance(value, str) else value


def _limit(value: Any) -> Any:
    text = str(value).replace(" ", "").removeprefix("$")
    if not re.fullmatch(r"\d+(\.\d+)?(e-?\d+)?|[+-]?\d+(\.\d+)?%", text):
        raise ValueError(_("“{value}” is not a limit. Write a number, or a rise such as +20%.", value=value))
    return text if text.endswith("%") else float(text)


Share = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]
Limit = Annotated[float | str, BeforeValidator(_limit)]


class Budget(Written):
    """A number limits the candidate's own figure; `+20%` limits its rise over the baseline."""

    latency_mean: Limit | None = Field(None, title=N_("Mean latency, s"))
    latency_p50: Limit | None = Field(None, title=N_("Median latency, s"))
    latency_p95: Limit | None = Field(None, title=N_("p95 latency, s"))
    time_to_first_token_ms: Limit | None = Field(None, title=N_("First token, ms"))
    tokens: Limit | None = Field(None, title=N_("Tokens"))
    token_input: Limit | None = Field(None, title=N_("Input tokens"))
    token_output: Limit | None = Field(None, title=N_("Output tokens"))
    estimated_cost: Limit | None = Field(None, title=N_("Cost, $"))
    tool_calls: Limit | None = Field(None, title=N_("Tool calls"))
    awaiting_review: int | None = Field(None, ge=0, title=N_("Corrections awaiting review"))


class Conditions(Written):
    pass_rate: Share | None = Field(None, title=N_("Lowest pass rate, such as 0.9"))
    golden_set: Share = Field(1.0, title=N_("Share of golden cases that must pass"))
    margin: Share = Field(0.10, title=N_("The drop that must be ruled out"))
    undecided: Annotated[Literal["alert", "hold", "block"], AnyCase] = Field(
        "hold", title=N_("When chance could explain a loss")
    )
    judge_kappa: Share = Field(0.6, title=N_("Lowest kappa of a judge"))
    no_regression: bool = Field(True, title=N_("Block regressions"))
    budget: Budget = Field(default_factory=Budget)


class Notifications(Written):
    on_failure: list[str] = Field(default_factory=list, title=N_("Tell on a block or hold"))
    on_negative_alert: list[str] = Field(default_factory=list, title=N_("Tell when a known failure fails"))


class Policy(Written):
    triggers: list[str] = Field(["pull_request", "merge_to_main", "canary_deployment"], title=N_("Triggers"))
    conditions: Conditions = Field(default_factory=Conditions)
    notifications: Notifications = Field(default_factory=Notifications)
