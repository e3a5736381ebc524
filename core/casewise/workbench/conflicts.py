"""Corrections that contradict each other, and their owner's ruling."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

lazy from rapidfuzz import fuzz, process

from casewise.analysis.triage import Subject, closeness, disagree
from casewise.errors import ConflictError, ForbiddenError
from casewise.i18n import _, n_
from casewise.model.base import grouped, now
from casewise.model.triage import Triage
from casewise.store import traces
from casewise.store.database import Session
from casewise.store.loop import FAILURES, MAY_BE_FAILURES
from casewise.store.tables import ItemRow, TraceRow, TriageRow
from casewise.workbench import audit
from casewise.workbench.items import find_item, subjects_of
from casewise.workbench.masking import typed_text
from casewise.workbench.notifying import link_to, notify, variable_of
from casewise.workbench.workspace import Workspace

NO_ANSWER = ("transient", "preference", "security")
LIKELY_CLOSENESS = 0.5


@dataclass(frozen=True)
class Conflict:
    sides: list[tuple[ItemRow, Subject]]

    @property
    def owner(self) -> str | None:
        """None where no policy governs the question, which leaves it to a lead."""
        policy = self.sides[0][1].policy
        return policy.owner if policy else None


class Rival(NamedTuple):
    """A correction that gives another answer to a question in other words, which may or may not be the same one."""

    item_id: int
    subject: Subject
    is_likely: bool


class Ruling(NamedTuple):
    """What it takes to undo one."""

    items: list[int]
    at: datetime
    cases: list[str]  # that came of what was ruled out, and are still in their datasets


def is_ruled_out(item: ItemRow) -> bool:
    return item.ruled and item.kind == "mistaken"


def _in_question(db: Session, asked: Sequence[str] | None) -> list[list[tuple[ItemRow, Subject]]]:
    """Corrections of one field of one question under one policy version. What was ruled out is no longer among them."""
    items = [item for rivals in traces.rivals(db, asked) for item in rivals if item.kind not in NO_ANSWER]
    items = [item for item in items if item.state != "security" and not is_ruled_out(item)]
    sides = zip(items, subjects_of(db, items), strict=True)
    keyed = (
        ((item.asked, s.field, getattr(s.policy_versions[1], "label", None)), (item, s)) for item, s in sides
    )
    return list(grouped(keyed).values())


def find_conflicts(db: Session, asked: Sequence[str] | None = None) -> list[Conflict]:
    """Set aside the items that are in conflict, and give back those that no longer are. Returns the new conflicts."""
    fresh, contested = [], set()
    for sides in _in_question(db, asked):
        _group_repeats(sides)
        if any(disagree(sides[0][1], subject) for _item, subject in sides):
            waiting = [item for item, _subject in sides if item.state in ("open", "done")]
            fresh += [Conflict(sides)] if len(waiting) == len(sides) else []
            contested |= {item.id for item, _subject in sides}
            for item in waiting:
                item.state = "conflict"
    for item in traces.items_in(db, "conflict", most=10**9):
        if item.id not in contested and (asked is None or item.asked in asked):
            item.state = "done" if item.kind else "open"
    return fresh


def _group_repeats(sides: list[tuple[ItemRow, Subject]]) -> None:
    """Those that put the same facts right are one failure, however the agent worded it."""
    firsts: dict[frozenset[str], ItemRow] = {}
    for item, s in sides:
        if (right := frozenset(s.facts(s.new))) != s.facts(s.old) and item.kind in MAY_BE_FAILURES:
            first = firsts.setdefault(right, item)
            item.likeness = item.likeness if item.kind else first.likeness


def tell_owners(fresh: Sequence[Conflict]) -> list[str]:
    """Returns the deliveries that failed."""
    failed = []
    for owner, count in Counter(conflict.owner or "lead" for conflict in fresh).items():
        if variable_of(owner) in os.environ:
            title = n_(
                "{n} conflict of corrections awaits your ruling",
                "{n} conflicts of corrections await your ruling",
                count,
            )
            failed += notify([owner], f"casewise: {title}", link_to("triage", tab="conflicts"))
    return failed


def rivals_of(ws: Workspace, item: ItemRow, subject: Subject) -> list[Rival]:
    """The closest three, out of those with the 30 closest questions. Only a person can tell that they conflict."""
    with ws.reading("review") as db:
        may_conflict = item.asked and item.kind in MAY_BE_FAILURES
        questions = traces.other_questions(db, item, FAILURES) if may_conflict else {}
        near = process.extract(subject.question[:300], questions, scorer=fuzz.partial_ratio, limit=30)
        items = [db.get_one(ItemRow, item_id) for _question, _score, item_id in near]
        others = zip(items, subjects_of(db, items), strict=True)
    close = {other.id: (closeness(subject, s), s) for other, s in others if disagree(subject, s)}
    best = sorted(close, key=lambda item_id: -close[item_id][0])[:3]
    return [Rival(i, close[i][1], close[i][0] >= LIKELY_CLOSENESS) for i in best]


def flag(ws: Workspace, item_ids: Sequence[int]) -> list[str]:
    """A reviewer finds that these answer one question, so they go to its owner. Returns the deliveries that failed."""
    with ws.writing("review") as db:
        items = [find_item(ws, db, item_id) for item_id in item_ids]
        if any(map(is_ruled_out, items)):
            raise ConflictError(_("This has been ruled on already."))
        fresh = _join(db, items)
        if any(item.state != "conflict" for item in items):
            raise ConflictError(_("These no longer give different answers under one version of the policy."))
        audit.record(ws, db, "flagged", ", ".join(f"item {item.id}" for item in items))
    return tell_owners(fresh)


def _join(db: Session, items: Sequence[ItemRow]) -> list[Conflict]:
    """Until there is a ruling, these and the other corrections of their questions count as of one question."""
    keys = [item.asked or _own_question(db, item) or "" for item in items]
    groups = ([item for item, _subject in sides] for sides in _in_question(db, keys))
    alike = [*group for group in groups if any(item in items for item in group)]
    for item in [*items, *alike]:
        item.asked, item.ruled = keys[-1], False
    return find_conflicts(db, keys[-1:])


def _own_question(db: Session, item: ItemRow) -> str | None:
    return db.get_one(TraceRow, item.trace_id).asked


def open_conflicts(ws: Workspace) -> list[Conflict]:
    with ws.reading("review") as db:
        asked = list({item.asked for item in traces.items_in(db, "conflict") if item.asked})
        found = map(Conflict, _in_question(db, asked))
        return [one for one in found if any(item.state == "conflict" for item, _subject in one.sides)]


def rule(
    ws: Workspace, item_id: int, reason: str = "", right: Literal["this", "none", "all"] = "this"
) -> Ruling:
    """Those that are not right are closed as mistaken, and the rest go back to the queue.

    `all` are right where they are about different things, such as two customers' own orders.
    """
    with ws.writing("read") as db:
        winner = find_item(ws, db, item_id)
        groups = _in_question(db, [winner.asked or ""]) if winner.state == "conflict" else []
        sides = next((sides for sides in groups if any(item is winner for item, _subject in sides)), None)
        if not sides:
            raise ConflictError(_("This has been ruled on already."))
        if (owner := Conflict(sides).owner) != ws.user.name and not ws.user.may("lead"):
            raise ForbiddenError(
                _("This is for the policy's owner, {owner}, or a lead to rule on.", owner=owner or "–")
            )
        audit.record(ws, db, "ruled", f"item {winner.id}", right)
        chosen = next(subject for item, subject in sides if item is winner)
        view, at = Triage(kind="mistaken", reason=typed_text(ws, db, reason)), now()
        for item, subject in sides:
            if right == "none" or (right == "this" and disagree(chosen, subject)):
                item.kind, item.root_cause = "mistaken", None
                db.add(TriageRow(item_id=item.id, by=ws.user.name, at=at, triage=view))
            elif right == "this" and item.kind == "mistaken":
                item.kind = None
            item.ruled, item.state = True, "done" if item.kind else "open"
            item.asked = None if right == "all" else _own_question(db, item)
        find_conflicts(db, list({item.asked for item, _subject in sides if item.asked}))
        drafts = (*traces.drafts_of(db, item.id) for item, _subject in sides if is_ruled_out(item))
        return Ruling([item.id for item, _subject in sides], at, [d.case_id for d in drafts if d.dataset])


def undo_ruling(ws: Workspace, ruling: Ruling) -> None:
    """The closed items get back their classes and drafts, unless a case has been approved since."""
    with ws.writing("read") as db:
        items = [find_item(ws, db, item_id) for item_id in ruling.items]
        drafts = (*traces.drafts_of(db, item.id) for item in items)
        if any(draft.approved_at and draft.approved_at > ruling.at for draft in drafts):
            raise ConflictError(_("A case has been approved from this, so it cannot be undone."))
        views = [(item, view) for item in items for view in traces.triages_of(db, item.id)]
        if any(view.at > ruling.at and view.by != ws.user.name for _item, view in views):
            raise ConflictError(_("Someone has labelled this or ruled on it since, so it cannot be undone."))
        for item, view in (pair for pair in views if pair[1].at == ruling.at):
            db.delete(view)
            earlier = [row.triage for row in traces.triages_of(db, item.id)]
            item.kind, item.root_cause = (earlier[0].kind, earlier[0].root_cause) if earlier else (None, None)
            item.state = "done" if item.kind else "open"
        audit.record(ws, db, "undid", ", ".join(f"item {item.id}" for item in items))
        _join(db, items)
