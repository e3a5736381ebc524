"""From a correction to its case, proposal, runs and decisions, and back; and the cases that are ready for promotion."""

from dataclasses import dataclass
from typing import Any

from casewise.errors import ConflictError
from casewise.i18n import _
from casewise.model.base import fingerprint
from casewise.model.case import Dataset
from casewise.model.decision import Decision
from casewise.model.triage import Proposal
from casewise.store import decisions, loop, traces
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import ItemRow
from casewise.wording import listing
from casewise.workbench import datasets, proposals
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.library import Version
from casewise.workbench.runs import tally_of
from casewise.workbench.sharing import hidden_from, sees_run, visible_runs
from casewise.workbench.workspace import Workspace

RUNS_SEARCHED = 200


@dataclass(frozen=True)
class Trail:
    item: ItemRow | None
    dataset: str | None
    case_id: str
    reproduced_by: str | None  # a failure counts as converted once a run has reproduced it
    proposals: dict[str, list[tuple[str, Decision | None]]]  # each with its runs
    came_back: Any  # the latest correction of this kind since a fix was kept, with its `time` and `trace_id`


def trail_of(ws: Workspace, case_id: str, dataset: str | None) -> Trail | None:
    """None for a case that came from no trace and is in no proposal."""
    with ws.reading() as db:
        draft = next(iter(traces.approved(db, case_id, dataset)), None)
        dataset = draft.dataset if draft else dataset
        tags = draft.case.tags if draft else ()
        names = [
            n
            for n, p in proposals.proposals_in(ws, db).items()
            if p.dataset in (None, dataset) and (case_id in p.targets or p.slice in tags)
        ]
        if not draft and not names:
            return None
        visible = filter(sees_run(ws, db), stored.runs_with_cases(db, [case_id], RUNS_SEARCHED))
        rows = [row for row in visible if row.run.dataset in (None, dataset)]
        decided = decisions.latest(db)
        failed = stored.failed_in(db, [case_id]).get(case_id, [])
        item = db.get(ItemRow, draft.item_id) if draft else None
        tried = {
            name: [(row.name, decided.get(row.key)) for row in reversed(rows) if row.run.proposal == name]
            for name in names
        }
        keeps = decisions.first_keeps(decisions.decisions(db))
        kept = [keeps[row.key].decision.at for row in rows if row.run.proposal in names and row.key in keeps]
        alike = loop.item_facts(db, item.likeness) if item and kept else []
        since = [other for other in alike if other.time >= min(kept) and other.kind in loop.MAY_BE_FAILURES]
        return Trail(
            item=item if ws.user.may("send_traces") else None,
            dataset=dataset,
            case_id=case_id,
            reproduced_by=next((row.name for row in reversed(rows) if row.id in failed), None),
            proposals=tried,
            came_back=max(since, key=lambda other: other.time, default=None),
        )


def trails_of_trace(ws: Workspace, items: list[ItemRow]) -> list[Trail]:
    """Of the cases that came from it, and from earlier failures of the same kind."""
    with ws.reading() as db:
        own = [draft for item in items for draft in traces.drafts_of(db, item.id)[:1] if draft.dataset]
        alike = [pin for pin in loop.pinned(db) if pin.likeness in {item.likeness for item in items}]
        hidden = hidden_from(ws, db, datasets.KIND)
    found = own or [pin for pin in alike if pin.dataset not in hidden][:1]
    return [trail for draft in found if (trail := trail_of(ws, draft.case_id, draft.dataset))]


def came_back(ws: Workspace, proposal: Proposal | None) -> list[Trail]:
    """The targets whose failure was seen again after a fix was kept."""
    found = (trail_of(ws, case_id, proposal.dataset) for case_id in proposal.targets[:10]) if proposal else ()
    return [trail for trail in found if trail and trail.came_back]


def proposals_for(ws: Workspace, dataset: str) -> list[tuple[Proposal, list[tuple[str, Decision | None]]]]:
    """Each with its runs, and what was decided of them."""
    with ws.reading() as db:
        found = [p for p in proposals.proposals_in(ws, db).values() if p.dataset in (None, dataset)]
        rows, decided = visible_runs(ws, db) if found else [], decisions.latest(db)
    return [
        (p, [(row.name, decided.get(row.key)) for row in rows if row.run.proposal == p.name]) for p in found
    ]


def promotions(ws: Workspace, name: str) -> dict[str, str]:
    """The capability cases that passed every trial, at least five, in a kept run; each with that run."""
    with ws.reading() as db:
        return _promotions(ws, db, name, whole_dataset(ws, db, name).value)


def _promotions(ws: Workspace, db: Session, name: str, dataset: Dataset) -> dict[str, str]:
    seen = datasets.readable(ws, dataset).cases
    goals = {case.id: fingerprint(case.question) for case in seen if case.suite == "capability"}
    decided = decisions.latest(db) if goals else {}
    kept = [row for row in stored.all_runs(db) if row.key in decided and decided[row.key].choice == "keep"]
    ready: dict[str, str] = {}
    for row in (row for row in reversed(kept) if row.run.dataset in (None, name)):
        tally = tally_of(db, row, list(goals))
        asked, fails, steady = tally.stated("question_hash"), tally.fails, tally.steady
        for i, case_id in enumerate(tally.ids):
            if fails[i]:  # a later kept run outweighs an earlier one
                ready.pop(case_id, None)
            elif steady[i] and asked[i] == goals[case_id]:
                ready[case_id] = row.name
    return ready


def promote(ws: Workspace, seen: Version[Dataset], *case_ids: str) -> None:
    """Into the regression suite, where they are known failures no more."""
    with ws.writing("analyse") as db:
        dataset = whole_dataset(ws, db, seen.name)
        ready = _promotions(ws, db, seen.name, dataset.value)
        if unready := [case_id for case_id in case_ids if case_id not in ready]:
            raise ConflictError(_("“{name}” has not passed all of 5 trials in a kept run.", name=unready[0]))
        promoted = [
            case.model_copy(
                update={"suite": "regression", "tier": None if case.tier == "negative" else case.tier}
            )
            for case in dataset.value.cases
            if case.id in case_ids
        ]
        runs = ", ".join(dict.fromkeys(ready[case_id] for case_id in case_ids))
        reason = _("Promoted {case}, which passed every trial in {run}", case=listing(case_ids, 5), run=runs)
        datasets.store_dataset(ws, db, seen.name, dataset.value.with_cases(*promoted), reason)
