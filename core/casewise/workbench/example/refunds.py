"""The example's second story: weeks of traffic, one failure taken all the way to a kept fix, and a queue still to do."""

from datetime import datetime, timedelta

from casewise.agents.python import Python
from casewise.example import refund_support as support
from casewise.example import traffic
from casewise.grading.grader import Grader
from casewise.grading.matching import Contains
from casewise.model.base import now
from casewise.model.triage import Proposal
from casewise.store import traces as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.workbench import agents, business, datasets, drafts, proposals, triage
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
        dataset, evaluator = datasets.whole_dataset(ws, db, DATASET), Version[Grader]("", None, Contains())
        targets = [target] if proposal else []
        return tell(
            ws,
            db,
            _agent(*more),
            support.agent,
            name,
            evaluator,
            dataset,
            days_ago,
            targets,
            name=name,
            proposal=proposal,
        )

    tries = [
        (
            "example-search-first",
            support.OVERDONE["always search"],
            "Perhaps it lacks context.",
            95,
            "ad_hoc",
        ),
        (
            "example-amount-as-number",
            support.FIXES["amount"],
            "The tool takes a number, and gets text with a unit.",
            20,
            "loop",
        ),
    ]
    before = run("refunds-first", 22)
    for days_ago, (name, words, reason, minutes, way) in zip(
        (18, traffic.AMOUNT_FIXED_DAYS_AGO), tries, strict=True
    ):
        stated = {"name": name, "reason": reason, "minutes": minutes, "found_by": way}
        proposals.save_proposal(
            ws,
            Proposal.model_validate(stated | {"component": "prompt", "dataset": DATASET, "targets": target}),
        )
        after = run(name.replace("example", "refunds"), days_ago, words, proposal=name)
        decide(
            ws,
            db,
            before,
            after,
            "keep" if way == "loop" else "revert",
            "The target is fixed." if way == "loop" else "It fixes nothing.",
        )
    decide(
        ws,
        db,
        after,
        run("refunds-sql-fix", 7, support.FIXES["amount"], support.FIXES["sql"]),
        "keep",
        "Reports are right now.",
    )


def _triage_the_old_ones(ws: Workspace, db: Session, trace_ids: list[str]) -> int:
    """As suggested, group by group. Returns the item that became a draft."""
    groups: dict[str, list[triage.Opened]] = {}
    for item in stored.items_of(db, trace_ids):
        opened = triage.open_item(ws, item.id)
        item.added_at = opened.subject.corrected_at if opened.subject.correction else opened.subject.asked_at
        if item.added_at < _today() - timedelta(days=TRIAGED_UNTIL_DAYS_AGO):
            groups.setdefault(item.likeness, []).append(opened)
    for group in groups.values():
        triage.save_triage(
            ws, [opened.item.id for opened in group], group[0].suggested.model_copy(update={"seconds": 45})
        )
    return next(group[0].item.id for group in groups.values() if group[0].suggested.kind == "failure")
