"""What a team asks of a change before it may be kept."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from casewise.i18n import _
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

    latency_mean: Limit | None = None
    latency_p50: Limit | None = None
    latency_p95: Limit | None = None
    time_to_first_token_ms: Limit | None = None
    tokens: Limit | None = None
    token_input: Limit | None = None
    token_output: Limit | None = None
    estimated_cost: Limit | None = None
    tool_calls: Limit | None = None


class Conditions(Written):
    pass_rate: Share | None = None
    golden_set: Share = 1.0
    no_regression: bool = True
    margin: Share = 0.10
    undecided: Annotated[Literal["alert", "hold", "block"], AnyCase] = "hold"
    judge_kappa: Share = 0.6
    budget: Budget = Field(default_factory=Budget)


class Notifications(Written):
    on_failure: list[str] = Field(default_factory=list)
    on_negative_alert: list[str] = Field(default_factory=list)


class Policy(Written):
    triggers: list[str] = Field(
        default_factory=lambda: ["pull_request", "merge_to_main", "canary_deployment"]
    )
    conditions: Conditions = Field(default_factory=Conditions)
    notifications: Notifications = Field(default_factory=Notifications)
