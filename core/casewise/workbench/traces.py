"""Taking traces and corrections in, masked; and finding, reading and deleting them."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from casewise.analysis.triage import text_of
from casewise.errors import CasewiseError, ForbiddenError, NotFoundError
from casewise.formats.source import Source, read_path
from casewise.formats.traces import read_traces, trace_of
from casewise.formats.traces.corrections import correction_of
from casewise.i18n import _, n_
from casewise.memory import in_bulk
from casewise.model.base import now, plain
from casewise.model.trace import Story, Trace
from casewise.privacy.masker import Masker
from casewise.privacy.things import mask_trace
from casewise.store import redaction
from casewise.store import traces as stored
from casewise.store.database import Session
from casewise.store.tables import ItemRow, TraceRow
from casewise.wording import clip, listing
from casewise.workbench import audit, masking
from casewise.workbench.conflicts import Conflict, find_conflicts
from casewise.workbench.items import subject_of
from casewise.workbench.notifying import link_to, notify, variable_of
from casewise.workbench.runs import OpenRun
from casewise.workbench.workspace import Workspace

WHOLE_TRACE = -1


@dataclass
class Intake:
    """What was new. `conflicts` are those that now await their owners."""

    traces: int = 0
    events: int = 0
    corrections: int = 0
    masked: Counter[str] = field(default_factory=Counter)
    ids: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


@in_bulk()
def import_traces(
    ws: Workspace,
    files: Path | Sequence[Source],
    all_traffic: bool = False,
    agent: str | None = None,
    columns: dict[str, str] | None = None,
) -> Intake:
    """All of it or none. Only traces that are all of their agent's traffic give rates."""
    ws.require("send_traces")
    pieces, notices = read_traces(read_path(files) if isinstance(files, Path) else list(files), columns)
    with ws.writing("send_traces") as db:
        every = [piece for file in pieces for piece in file]
        alone = {p.id for p in every if p.corrections} - {
            p.id for p in every if p.spans or len(p.events) > len(p.corrections)
        }
        if unknown := sorted(alone - stored.traces_by_id(db, list(alone)).keys()):
            raise CasewiseError(
                _(
                    "There are corrections of traces that are not stored: {ids}. Import those first.",
                    ids=listing(unknown),
                )
            )
        intake = take_in(ws, db, pieces, all_traffic, agent)
    intake.notices += notices
    return _owners_told(intake)


def add_pieces(ws: Workspace, pieces: list[Trace], all_traffic: bool = False) -> Intake:
    """From an application: a batch of spans, or a correction, which may come before its trace does."""
    with ws.writing("send_traces") as db:
        intake = take_in(ws, db, [pieces], all_traffic)
    return _owners_told(intake)


def _owners_told(intake: Intake) -> Intake:
    """Of new conflicts, where an address is set for them."""
    for owner, count in Counter(conflict.owner or "lead" for conflict in intake.conflicts).items():
        if variable_of(owner) in os.environ:
            title = n_(
                "{n} conflict of corrections awaits your ruling",
                "{n} conflicts of corrections await your ruling",
                count,
            )
            intake.notices += notify([owner], f"casewise: {title}", link_to("triage", tab="conflicts"))
    return intake


def type_correction(
    ws: Workspace, trace_id: str, new: str, field: str | None = None, comment: str | None = None
) -> Intake:
    if not new.strip():
        raise CasewiseError(_("Give the right value."))
    values = {
        "trace_id": trace_id,
        "new": new.strip(),
        "field": field or None,
        "comment": comment,
        "source": _("typed in"),
        "time": now(),
    }
    with ws.writing("send_traces") as db:
        _find(ws, db, trace_id)
        intake = take_in(ws, db, [[correction_of(values)]], all_traffic=False)
    return _owners_told(intake)


def take_in(
    ws: Workspace, db: Session, files: list[list[Trace]], all_traffic: bool, agent: str | None = None
) -> Intake:
    by_id: dict[str, list[list[Trace]]] = {}
    for file in files:
        own: dict[str, list[Trace]] = {}
        for piece in file:
            own.setdefault(piece.id, []).append(piece)
        for trace_id, pieces in own.items():
            by_id.setdefault(trace_id, []).append(pieces)
    rows, new_masker, intake = (
        stored.traces_by_id(db, list(by_id)),
        masking.maskers(ws, db),
        Intake(ids=list(by_id)),
    )
    known_items: dict[str, dict[int, ItemRow]] = {}
    for item in stored.items_of(db, list(rows)):
        known_items.setdefault(item.trace_id, {})[item.correction] = item
    new_traces, new_items, asked = list[dict[str, Any]](), list[dict[str, Any]](), set[str]()
    for trace_id, batches in by_id.items():
        row = rows.get(trace_id)
        joined = _Joined(trace_id, row, new_masker)
        if not joined.add(batches, agent) and not (row and all_traffic > row.all_traffic):
            continue
        values = joined.masked(intake, all_traffic)
        if row:
            row.sqlmodel_update(values)
        else:
            new_traces.append(values)
        new_items += _items(db, joined.story, values, known_items.get(trace_id, {}))
        asked |= {values["asked"]} if values["asked"] and joined.trace.corrections else set()
    stored.add_traces(db, new_traces, new_items)
    intake.traces, intake.masked = len(new_traces), +intake.masked
    intake.conflicts = find_conflicts(db, list(asked)) if asked else []
    return intake


class _Joined:
    """A stored trace with what has come for it since. Each piece counts once, however often it comes."""

    def __init__(self, trace_id: str, row: TraceRow | None, new_masker: Any) -> None:
        memory = json.loads(row.memory) if row else {"vault": {}, "seen": []}
        self.row, self.seen = row, set(memory["seen"])
        self.masker: Masker = new_masker(memory["vault"])
        self.trace = Trace.stored(row.body) if row else Trace(id=trace_id)
        self.before = (len(self.trace.timeline), len(self.trace.corrections)) if row else (0, 0)

    def add(self, batches: list[list[Trace]], agent: str | None) -> bool:
        trace, spans, known = (
            self.trace,
            {span.id: span for span in self.trace.spans},
            (len(self.seen), self.trace.agent),
        )
        for pieces in batches:
            repeats: Counter[str] = Counter()
            for piece in pieces:
                trace.agent = agent or trace.agent or piece.agent
                trace.tags += [tag for tag in piece.tags if tag not in trace.tags]
                trace.history, trace.versions = (
                    trace.history or piece.history,
                    piece.versions | trace.versions,
                )
                trace.hints += piece.hints
                spans |= {
                    s.id: s
                    for s in piece.spans
                    if self._is_new(s.model_dump_json()) and (s.end or s.id not in spans)
                }
                for event in piece.events:
                    text = event.model_dump_json(exclude_none=True)
                    # With no time, the same event may truly have happened twice.
                    repeats[text] += not event.time
                    trace.events += [event] * self._is_new(f"{text}{repeats[text]}")
        trace.spans = list(spans.values())
        return (len(self.seen), trace.agent) != known

    def _is_new(self, text: str) -> bool:
        size = len(self.seen)
        self.seen.add(self.masker.hashed(text))
        return len(self.seen) > size

    def masked(self, intake: Intake, all_traffic: bool) -> dict[str, Any]:
        raw, row = Story(self.trace), self.row
        question = plain(text_of(raw.question)).casefold().rstrip("?!. ")
        asked = self.masker.hashed(f"{raw.agent} {raw.history} {question}") if question else None
        if row and row.question == clip(text_of(raw.question), 300):  # it is the stored one, masked already
            asked = row.asked
        mask_trace(self.trace, self.masker)
        story = self.story = Story(self.trace)
        intake.masked += self.masker.found
        intake.events += max(0, len(story.events) - self.before[0])
        intake.corrections += len(self.trace.corrections) - self.before[1]
        return {
            "id": self.trace.id,
            "agent": story.agent or "",
            "time": story.time or (row.time if row else now()),
            "all_traffic": all_traffic or bool(row and row.all_traffic),
            "failed": bool(story.error),
            "hidden": bool(row and row.hidden),
            "tags": json.dumps(self.trace.tags, ensure_ascii=False),
            "asked": asked,
            "question": clip(text_of(story.question), 300),
            "body": self.trace.model_dump_json(exclude_defaults=True),
            "memory": json.dumps({"vault": self.masker.vault, "seen": list(self.seen)}),
        }


def _items(
    db: Session, story: Story, trace: dict[str, Any], known: dict[int, ItemRow]
) -> Iterable[dict[str, Any]]:
    """One for each correction; or one for the trace, if it failed and nobody corrected it."""
    places = list(range(len(story.trace.corrections))) or [WHOLE_TRACE] * trace["failed"]
    whole = known.get(WHOLE_TRACE)
    if whole and (whole.origin, whole.state) == ("failed", "open") and WHOLE_TRACE not in places:
        db.delete(whole)
    for place in places:
        subject = subject_of(story, place, now())
        values = {
            "agent": trace["agent"],
            "likeness": subject.group,
            "asked": None if subject.new is None else trace["asked"],
        }
        if place in known:
            known[place].sqlmodel_update(values)
        else:
            origin, state = (
                "failed" if place == WHOLE_TRACE else "correction",
                "security" if trace["hidden"] else "open",
            )
            yield values | {
                "trace_id": trace["id"],
                "correction": place,
                "origin": origin,
                "state": state,
                "ruled": False,
                "added_at": now(),
            }


def send_trace(ws: Workspace, trace_id: str) -> int:
    """Put a trace in the queue, though nobody corrected it. Returns its item."""
    with ws.writing("review") as db:
        return _sent(db, _find(ws, db, trace_id))


def send_result(ws: Workspace, run: OpenRun, case_id: str, trial: int) -> int:
    result = next((result for result in run.results([case_id]) if result.trial == trial), None)
    if not result:
        raise NotFoundError(_("There is no case “{name}”. {hint}", name=case_id, hint=""))
    with ws.writing("send_traces") as db:
        [trace_id] = take_in(ws, db, [[trace_of(result, run.run.agent)]], all_traffic=False).ids
        return _sent(db, db.get_one(TraceRow, trace_id))


def _sent(db: Session, row: TraceRow) -> int:
    item = next((item for item in stored.items_of(db, [row.id]) if item.correction == WHOLE_TRACE), None)
    if not item:
        group = subject_of(Story(Trace.stored(row.body)), WHOLE_TRACE, now()).group
        db.add(
            item := ItemRow(
                trace_id=row.id, correction=WHOLE_TRACE, origin="sent", agent=row.agent, likeness=group
            )
        )
        db.flush()
    return item.id


def _find(ws: Workspace, db: Session, trace_id: str) -> TraceRow:
    row = db.get(TraceRow, trace_id)
    if not row or (row.hidden and not ws.user.may("lead")):
        raise NotFoundError(_("There is no trace “{name}”.", name=trace_id))
    return row


def open_trace(ws: Workspace, trace_id: str) -> tuple[Story, list[ItemRow]]:
    """For reviewers; and for analysts, where it is behind an approved case that is no holdout."""
    with ws.reading("send_traces") as db:
        ws.require("read")
        row, items = _find(ws, db, trace_id), stored.items_of(db, [trace_id])
        if not ws.user.may("review"):
            drafts = [draft for item in items for draft in stored.drafts_of(db, item.id)]
            if not any(draft.dataset and not draft.case.holdout for draft in drafts):
                raise ForbiddenError(_("This takes the reviewer or lead role."))
        return Story(Trace.stored(row.body)), items


def find_traces(ws: Workspace, words: str, failed: bool, rows: slice) -> tuple[list[Any], int]:
    with ws.reading("review") as db:
        return stored.find_traces(db, words, failed, ws.user.may("lead"), rows)


def delete_traces(ws: Workspace, trace_id: str | None = None, before: datetime | None = None) -> int:
    """With their corrections, triage and unapproved drafts. Cases that were approved stay in their datasets."""
    with ws.writing("lead") as db:
        if trace_id is not None:
            _find(ws, db, trace_id)
        count = stored.delete_traces(db, [trace_id or ""], before)
        find_conflicts(db)
        audit.record(
            ws, db, "deleted", f"traces before {before}" if before else f"trace {trace_id}", str(count)
        )
    redaction.erase_leftovers(ws.database, ["trace", "item", "triage", "draft"])
    return count
