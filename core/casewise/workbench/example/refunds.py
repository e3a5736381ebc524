"""The example's second story: weeks of traffic, one failure taken all the way to a kept fix, and a queue still to do."""

from datetime import datetime, timedelta
from typing import Any

from casewise.agents.python import Python
from casewise.example import refund_support as support
from casewise.example import traffic
from casewise.grading.grader import Grader
from casewise.grading.matching import Contains
from casewise.model.base import grouped, now
from casewise.model.triage import Proposal
from casewise.store import traces as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.workbench import agents, business, datasets, drafts, proposals, triage
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.example.telling import decide, tell
from casewise.workbench.intake import take_in
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace

DATASET, TRIAGED_UNTIL_DAYS_AGO = "example-refunds", 6


def _today() -> datetime:
    return now().replace(hour=0, minute=0, second=0, microsecond=0)


def trace_ids() -> list[str]:
    return [trace.id for trace in traffic.traces(_today())]


def _agent(*more: str) -> Python:
    config = {"prompt": " ".join([support.FIRST_PROMPT, *more])}
    return Python(name=support.AGENT, function=f"{support.__name__}:agent", model="m-2", config=config)


def add(ws: Workspace, db: Session, owner: str) -> None:
    business.save_business_policy(ws, "example-refund-period", traffic.policy(_today(), owner), "Simulated")
    agents.save_agent(
        ws, f"example-{support.AGENT}", _agent(support.FIXES["amount"]), "Simulated", based_on=0
    )
    datasets.store_dataset(ws, db, DATASET, support.dataset(), "Simulated", based_on=0)
    ids = take_in(ws, db, [traffic.traces(_today())], all_traffic=True).ids
    first = _triage_the_old_ones(ws, db, ids)
    drafts.add_companion(ws, first, "control", "배송이 언제 되나요?", "배송 중", ("refund",))
    target = drafts.approve(ws, first, DATASET)[0]

    def run(name: str, days_ago: float, *more: str, proposal: str | None = None) -> RunRow:
        dataset, evaluator = whole_dataset(ws, db, DATASET), Version[Grader]("", None, Contains())
        facts: dict[str, Any] = {"name": name, "proposal": proposal, "targets": [target] * bool(proposal)}
        return tell(ws, db, _agent(*more), support.agent, name, evaluator, dataset, days_ago, **facts)

    def attempt(name: str, days_ago: float, words: str, **stated: Any) -> RunRow:
        proposal = Proposal(
            name=f"example-{name}", component="prompt", dataset=DATASET, targets=(target,), **stated
        )
        proposals.save_proposal(ws, proposal)
        return run(f"refunds-{name}", days_ago, words, proposal=proposal.name)

    before, fix, why = run("refunds-first", 22), support.FIXES["amount"], "Perhaps it lacks context."
    tried = attempt(
        "search-first", 18, support.OVERDONE["always search"], reason=why, minutes=95, found_by="ad_hoc"
    )
    decide(ws, db, before, tried, "revert", "It fixes nothing.")
    why = "The tool takes a number, and gets text with a unit."
    fixed = attempt(
        "amount-as-number", traffic.AMOUNT_FIXED_DAYS_AGO, fix, reason=why, minutes=20, found_by="loop"
    )
    decide(ws, db, before, fixed, "keep", "The target is fixed.")
    sql_fixed = run("refunds-sql-fix", 7, fix, support.FIXES["sql"])
    decide(ws, db, fixed, sql_fixed, "keep", "The reports are correct again.")


def _triage_the_old_ones(ws: Workspace, db: Session, trace_ids: list[str]) -> int:
    """As suggested, group by group. Returns the item that became a draft."""
    every = [triage.open_item(ws, item.id) for item in stored.items_of(db, trace_ids)]
    for opened in every:
        subject = opened.subject
        opened.item.added_at = subject.corrected_at if subject.correction else subject.asked_at
    until = _today() - timedelta(days=TRIAGED_UNTIL_DAYS_AGO)
    groups = grouped((opened.item.likeness, opened) for opened in every if opened.item.added_at < until)
    for group in groups.values():
        triage.save_triage(
            ws, [opened.item.id for opened in group], group[0].suggested.model_copy(update={"seconds": 45})
        )
    return next(group[0].item.id for group in groups.values() if group[0].suggested.kind == "failure")
