"""Comparisons, gates and decisions."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field
from pydantic_core import to_json

from casewise.api.requests import Acting, Paging, described, json_body
from casewise.formats.written import validate
from casewise.model.base import Written
from casewise.model.decision import Choice
from casewise.model.policy import Policy
from casewise.model.triage import Proposal
from casewise.reports import files
from casewise.reports.as_json import comparison_json
from casewise.workbench import baselines, deciding, gating, runs
from casewise.workbench.comparing import Compared, compare
from casewise.workbench.proposals import open_proposal
from casewise.workbench.workspace import Workspace

router = APIRouter(prefix="/api", tags=["comparisons"])


class Pair(Written):
    baseline: str | None = Field(None, description="A run's name, or @kept for the agent's last kept run.")
    candidate: str
    shared_cases: bool = False
    policy: dict[str, Any] | None = Field(None, description="What a policy file holds under `evaluation`.")
    proposal: str | dict[str, Any] | None = Field(
        None, description="A stored name, or what a proposal's file holds."
    )


class Question(Pair):
    gate: bool = Field(False, description="Put it on record, and notify.")
    trigger: str | None = None
    reports: list[Literal["junit", "markdown", "html"]] = []


class Ruling(Pair):
    choice: Choice
    reason: str
    ticked: list[str] | None = Field(None, description="Checklist items. By default, all that need a tick.")


def _compared(ws: Workspace, pair: Pair) -> Compared:
    candidate = runs.open_run(ws, pair.candidate)
    baseline = (
        runs.open_run(ws, baselines.baseline_named(candidate, pair.baseline)) if pair.baseline else None
    )
    policy = None if pair.policy is None else validate(Policy, pair.policy, "policy")
    proposal = None
    if pair.proposal and isinstance(pair.proposal, str):
        proposal = open_proposal(ws, pair.proposal)
    elif pair.proposal:
        proposal = validate(Proposal, pair.proposal, "proposal")
    return compare(ws, baseline, candidate, shared_cases=pair.shared_cases, policy=policy, proposal=proposal)


def _json(value: Any) -> Response:
    """Many times quicker than FastAPI's own encoder, on thousands of cases."""
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")


@router.get("/comparisons")
def comparison(
    ws: Acting, page: Paging, candidate: str, baseline: str | None = None, shared_cases: bool = False
) -> Response:
    """As `casewise compare --json`, with one page of `cases`, the worst first."""
    compared = _compared(ws, Pair(baseline=baseline, candidate=candidate, shared_cases=shared_cases))
    paged = page.place_in(sum(compared.comparison.counts.values()))
    return _json(comparison_json(compared, page.rows) | paged | {"link": gating.link_of(compared)})


@router.post("/comparisons", openapi_extra=described(Question))
def gate(ws: Acting, question: Annotated[Question, json_body(Question)]) -> Response:
    """With every case, and any reports as text. Whatever the verdict, the status is 200."""
    compared = replace(_compared(ws, question), trigger=question.trigger)
    notices = gating.gate(compared) if question.gate or question.trigger else []
    reports = {kind: getattr(files, kind)(compared) for kind in question.reports}
    return _json(
        comparison_json(compared) | {"link": gating.link_of(compared), "notices": notices, "reports": reports}
    )


@router.post("/decisions", status_code=201, openapi_extra=described(Ruling))
def decide(ws: Acting, ruling: Annotated[Ruling, json_body(Ruling)]) -> dict[str, Any]:
    compared = _compared(ws, ruling)
    ticked = [item.id for item in compared.comparison.items] if ruling.ticked is None else ruling.ticked
    return deciding.decide(ws, compared, ruling.choice, ruling.reason, ticked).model_dump(mode="json")
