"""The queue of corrections, and what a reviewer says of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from casewise.analysis import pinning
from casewise.analysis.suggestions import suggest
from casewise.analysis.triage import Subject
from casewise.errors import ConflictError
from casewise.i18n import _
from casewise.model.case import Case
from casewise.model.triage import Triage
from casewise.store import traces
from casewise.store.database import Session
from casewise.store.loop import FAILURES
from casewise.store.tables import DraftRow, ItemRow, TraceRow, TriageRow
from casewise.workbench import audit, conflicts, masking
from casewise.workbench.items import find_item, subjects_of
from casewise.workbench.workspace import Workspace

LONGEST_LOOK_SECONDS = 600  # past it, the reviewer was away


@dataclass(frozen=True)
class Opened:
    item: ItemRow
    subject: Subject
    suggested: Triage
    evidence: str
    triages: list[TriageRow]
    alike: dict[int, str]  # the other open items of its group, each with its question
    pinned: list[str]  # the cases that its group has become already
    known: dict[str, tuple[str, str]]  # the groups that have, which this may be one of in other words


def counts(ws: Workspace) -> Counter[str]:
    """By state, and `drafts`."""
    with ws.reading() as db:
        return Counter(traces.count_items(db) | {"drafts": len(traces.items_with_drafts(db))})


def next_items(ws: Workspace, skipped: int = 0) -> list[int]:
    """The first item of each of the next groups, the most frequent first."""
    with ws.reading("review") as db:
        return traces.open_groups(db, skipped + 1)


def open_item(ws: Workspace, item_id: int) -> Opened:
    with ws.reading("review") as db:
        return _opened(db, [find_item(ws, db, item_id)])[0]


def views_of(ws: Workspace, items: Sequence[ItemRow]) -> dict[int, list[TriageRow]]:
    with ws.reading("review") as db:
        return {item.id: traces.triages_of(db, item.id) for item in items}


def items_in(ws: Workspace, state: str) -> list[Opened]:
    with ws.reading("lead" if state == "security" else "review") as db:
        return _opened(db, traces.items_in(db, state, most=50))


def _opened(db: Session, items: Sequence[ItemRow]) -> list[Opened]:
    known = {agent: traces.known_failures(db, agent, FAILURES) for agent in {item.agent for item in items}}
    opened = []
    for item, subject in zip(items, subjects_of(db, items), strict=True):
        group = traces.open_alike(db, item), traces.cases_alike(db, item)
        views = traces.triages_of(db, item.id)
        question = subject.question[:300]
        nearest = sorted(known[item.agent].items(), key=lambda one: -fuzz.ratio(one[1][1], question))
        opened.append(Opened(item, subject, *suggest(subject), views, *group, dict(nearest)))
    return opened


def save_triage(ws: Workspace, item_ids: Sequence[int], triage: Triage, repeats: str = "") -> None:
    """One view of an item, or of a group; of a group, the first becomes the draft, and the time is shared out.

    A later view replaces the same person's earlier one. Where someone else has said otherwise, both are kept, and
    this person is told. A failure that `repeats` a known group joins it, and needs no draft.
    """
    with ws.writing("review") as db:
        items = [find_item(ws, db, item_id) for item_id in item_ids]
        if any(item.state == "conflict" for item in items):
            raise ConflictError(
                _("Another correction contradicts this one. It waits for the policy's owner.")
            )
        seconds = min(triage.seconds, LONGEST_LOOK_SECONDS) / len(items)
        view = triage if triage.kind == "failure" else Triage(kind=triage.kind)
        view = view.model_copy(
            update={"seconds": seconds, "reason": masking.typed_text(ws, db, triage.reason)}
        )
        known = traces.known_failures(db, items[0].agent, FAILURES) if view.kind == "failure" else {}
        differing = [*_add_view(ws, db, item, view, drafted=item is items[0]) for item in items]
        for item in (item for item in items if repeats in known or item.likeness in known):
            _tie(ws, db, item, view, repeats * (repeats in known), drafted=item is items[0])
    if differing:
        raise ConflictError(
            _("{who} labelled this differently meanwhile. Both labels are kept.", who=differing[0])
        )


def _tie(ws: Workspace, db: Session, item: ItemRow, view: Triage, group: str, drafted: bool) -> None:
    """To a known failure, so that it needs no draft; or to none."""
    drafts = traces.drafts_of(db, item.id)
    if (item.state, item.kind) == ("done", "failure") and not any(draft.dataset for draft in drafts):
        item.likeness = group or subjects_of(db, [item])[0].group
        if group or not drafts:
            _apply(db, item, view, ws.user.name, drafted and not group)


def _add_view(ws: Workspace, db: Session, item: ItemRow, view: Triage, drafted: bool) -> list[str]:
    """Returns who has said otherwise."""
    earlier = traces.triages_of(db, item.id) if item.kind else []
    own = next((row for row in reversed(earlier) if row.by == ws.user.name), None)
    if own and own.triage.model_copy(update={"seconds": view.seconds}) == view:
        return []
    if own and view.kind != "security":
        _check_unsettled(db, item, views=len(earlier))
        db.delete(own)
    db.add(TriageRow(item_id=item.id, by=ws.user.name, triage=view))
    audit.record(ws, db, "triaged", f"item {item.id}", view.kind)
    others = [row for row in earlier if row is not own]
    differing = [row.by for row in others if (row.triage.kind, row.triage.label) != (view.kind, view.label)]
    if differing and view.kind != "security":
        item.state = "disputed"
    elif own and not differing and item.kind == view.kind:  # its drafts may have been worked on
        item.root_cause, item.state = view.root_cause, "done" if item.state == "disputed" else item.state
    elif own or not others or view.kind == "security":
        _apply(db, item, view, ws.user.name, drafted)
    return differing


def _check_unsettled(db: Session, item: ItemRow, views: int) -> None:
    if any(draft.dataset for draft in traces.drafts_of(db, item.id)):
        raise ConflictError(_("A case has been approved from this, so it cannot be undone."))
    if conflicts.is_ruled_out(item) or (views > 1 and item.state != "disputed"):
        raise ConflictError(_("This has been settled with others, so your view of it cannot be changed."))


def _apply(db: Session, item: ItemRow, triage: Triage | None, by: str, drafted: bool = True) -> None:
    """Make the item's state and drafts follow from this view, or from none."""
    item.kind, item.root_cause = (triage.kind, triage.root_cause) if triage else (None, None)
    item.state = "open" if not triage else "security" if triage.kind == "security" else "done"
    drafts = traces.drafts_of(db, item.id)
    for draft in (draft for draft in drafts if not draft.dataset):
        db.delete(draft)
    if triage and drafted and triage.kind in FAILURES and not any(draft.dataset for draft in drafts):
        [subject], case_id = subjects_of(db, [item]), f"fix-{item.id}"
        if triage.kind == "failure":
            add_drafts(db, item, [pinning.failure_case(subject, case_id, triage, by)])
        else:
            add_drafts(db, item, pinning.twin_cases(subject, case_id))
    siblings = traces.items_of(db, [item.trace_id])
    hidden = db.get_one(TraceRow, item.trace_id).hidden = any(i.kind == "security" for i in siblings)
    for other in (other for other in siblings if other.kind != "security"):
        if hidden or other.state == "security":
            other.state = "security" if hidden else "done" if other.kind else "open"
    if item.asked:
        conflicts.find_conflicts(db, [item.asked])


def add_drafts(db: Session, item: ItemRow, cases: Sequence[Case]) -> None:
    sourced = (case.model_copy(update={"source": f"trace {item.trace_id}"}) for case in cases)
    db.add_all(DraftRow(item_id=item.id, case_id=case.id, case=case) for case in sourced)


def undo_triage(ws: Workspace, item_ids: Sequence[int]) -> None:
    """Take back this person's view, unless a case has come of it."""
    with ws.writing("review") as db:
        for item in filter(None, (db.get(ItemRow, item_id) for item_id in item_ids)):
            rows = traces.triages_of(db, item.id)
            if not (own := [row for row in rows if row.by == ws.user.name]):
                continue
            if any(draft.dataset for draft in traces.drafts_of(db, item.id)):
                raise ConflictError(_("A case has been approved from this, so it cannot be undone."))
            for row in own:
                db.delete(row)
            audit.record(ws, db, "undid", f"item {item.id}")
            item.likeness = subjects_of(db, [item])[0].group
            last = next((row for row in reversed(rows) if row not in own), None)
            _apply(db, item, last.triage if last else None, last.by if last else "")


def settle_dispute(ws: Workspace, item_id: int, triage_id: int) -> None:
    """A lead says which of the reviewers' views stands. All stay on record."""
    with ws.writing("lead") as db:
        item = find_item(ws, db, item_id)
        row = next((row for row in traces.triages_of(db, item_id) if row.id == triage_id), None)
        if not row or item.state != "disputed":
            raise ConflictError(_("This has been ruled on already."))
        _apply(db, item, row.triage, row.by)
        audit.record(ws, db, "ruled", f"item {item.id}", row.triage.kind)


def end_security_review(ws: Workspace, item_id: int, cleared: bool) -> None:
    """Cleared, it goes back to the queue. Otherwise it is closed, and its trace stays hidden."""
    with ws.writing("lead") as db:
        item = find_item(ws, db, item_id)
        if item.state != "security":
            raise ConflictError(_("This has been ruled on already."))
        audit.record(ws, db, "ruled", f"item {item.id}", "cleared" if cleared else "security")
        if cleared:
            for row in traces.triages_of(db, item.id):
                db.delete(row)
            _apply(db, item, None, "")
        else:
            for each in traces.items_of(db, [item.trace_id]):
                each.state, each.kind = "done", "security"
