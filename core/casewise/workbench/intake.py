"""Joining what arrives for a trace to what is stored of it, masking that, and queueing its corrections."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from casewise.analysis.words import gist_of, text_of
from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.base import grouped, now, plain
from casewise.model.trace import Story, Trace
from casewise.privacy.masker import Masker
from casewise.privacy.things import mask_trace
from casewise.store import traces as stored
from casewise.store.database import Session
from casewise.store.tables import ItemRow, TraceRow
from casewise.wording import clip
from casewise.workbench import masking
from casewise.workbench.conflicts import Conflict, find_conflicts
from casewise.workbench.items import subject_of
from casewise.workbench.workspace import Workspace

WHOLE_TRACE = -1

Files = list[list[Trace]]  # the pieces of traces in each


@dataclass
class Intake:
    """What was new. `conflicts` are those that now await their owners."""

    traces: int = 0
    events: int = 0
    corrections: int = 0
    masked: Counter[str] = field(default_factory=Counter)
    remasked: bool = False  # text that was stored before has been masked further
    ids: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


def take_in(ws: Workspace, db: Session, files: Files, all_traffic: bool) -> Intake:
    return Arrival(ws, db, files, all_traffic, agent=None).store(db)


class Arrival:
    """Traces on their way in. Those that are new can be masked ahead, while other writers go on."""

    def __init__(
        self, ws: Workspace, db: Session, files: Files, all_traffic: bool, agent: str | None
    ) -> None:
        self._waiting = grouped(*grouped((p.id, p) for p in file).items() for file in files)
        self._intake, self._all_traffic, self._agent = Intake(ids=list(self._waiting)), all_traffic, agent
        self._new_masker = masking.maskers(ws, db)
        self._traces: list[dict[str, Any]] = []
        self._items: list[dict[str, Any]] = []
        self._asked: set[str] = set()

    def mask_ahead(self, but: Collection[str]) -> None:
        for trace_id in [trace_id for trace_id in self._waiting if trace_id not in but]:
            self._join(trace_id, None, {})

    def is_overtaken(self, db: Session) -> bool:
        """Whether what was masked ahead has since been stored by someone else, or is to be masked otherwise."""
        ids = [trace["id"] for trace in self._traces]
        return masking.settings_in(db) != self._new_masker().settings or bool(stored.stored_ids(db, ids))

    def store(self, db: Session) -> Intake:
        rows, intake = stored.traces_by_id(db, list(self._waiting)), self._intake
        items = grouped((item.trace_id, (item.correction, item)) for item in stored.items_of(db, list(rows)))
        for trace_id in list(self._waiting):
            if outdated := self._join(trace_id, rows.get(trace_id), dict(items.get(trace_id, ()))):
                db.delete(outdated)
        stored.add_traces(db, self._traces, self._items)
        intake.traces, intake.masked = len(self._traces), +intake.masked
        intake.conflicts = find_conflicts(db, list(self._asked)) if self._asked else []
        return intake

    def _join(self, trace_id: str, row: TraceRow | None, items: dict[int, ItemRow]) -> ItemRow | None:
        """Returns the item that the trace had for failing, if it is now corrected or no longer fails."""
        joined = _Joined(trace_id, row, self._new_masker)
        widened = row and self._all_traffic > row.all_traffic
        if not joined.add(self._waiting.pop(trace_id), self._agent) and not widened:
            return None
        values, corrected = joined.masked(self._intake, self._all_traffic), bool(joined.trace.corrections)
        self._items += _items(joined.story, values, items, row.asked if row else None)
        if row:
            row.sqlmodel_update(values)
        else:
            self._traces.append(values)
        if values["asked"] and corrected:
            self._asked.add(values["asked"])
        whole = items.get(WHOLE_TRACE)
        untouched = whole and (whole.origin, whole.state) == ("failed", "open")
        return whole if untouched and (corrected or not values["failed"]) else None


class _Joined:
    """A stored trace with what has come for it since. Each piece counts once, however often it comes."""

    def __init__(self, trace_id: str, row: TraceRow | None, new_masker: Callable[..., Masker]) -> None:
        memory = json.loads(row.memory) if row else {"vault": {}, "seen": []}
        self.row, self.seen = row, set(memory["seen"])
        self.masker = new_masker(memory["vault"])
        self.trace = Trace.stored(row.body) if row else Trace(id=trace_id)
        self.stored_parts = [*self.trace.events, *self.trace.spans, *self.trace.outline]
        self.before = (len(self.trace.timeline), len(self.trace.corrections)) if row else (0, 0)

    def add(self, batches: Files, agent: str | None) -> bool:
        trace = self.trace
        spans = {span.id: span for span in self.trace.spans}
        known, questions = (len(self.seen), self.trace.agent), int(bool(trace.outline))
        for pieces in batches:
            repeats: Counter[str] = Counter()
            for piece in pieces:
                trace.agent = agent or trace.agent or piece.agent
                trace.tags += [tag for tag in piece.tags if tag not in trace.tags]
                trace.history = trace.history or piece.history
                trace.versions = piece.versions | trace.versions
                trace.hints += piece.hints
                if piece.outline and self._is_new(f"asked {plain(piece.outline[0].input)}"):
                    questions, trace.outline = questions + 1, trace.outline or piece.outline
                fresh = (span for span in piece.spans if self._is_new(span.model_dump_json()))
                spans |= {span.id: span for span in fresh if span.end or span.id not in spans}
                for event in piece.events:
                    text = event.model_dump_json(exclude_none=True)
                    # With no time, the same event may truly have happened twice.
                    repeats[text] += not event.time
                    trace.events += [event] * self._is_new(f"{text}{repeats[text]}")
        trace.spans = list(spans.values())
        if questions > 1 and not trace.is_recorded:
            raise CasewiseError(
                _("The id “{name}” comes with different questions. Give each its own.", name=trace.id)
            )
        return (len(self.seen), trace.agent) != known

    def _is_new(self, text: str) -> bool:
        size = len(self.seen)
        self.seen.add(self.masker.hashed(text))
        return len(self.seen) > size

    def masked(self, intake: Intake, all_traffic: bool) -> dict[str, Any]:
        raw, row = Story(self.trace), self.row
        question, context = text_of(raw.question), f"{raw.agent} {raw.history}"
        as_stored = [part.model_dump_json() for part in self.stored_parts]
        mask_trace(self.trace, self.masker)
        intake.remasked |= as_stored != [part.model_dump_json() for part in self.stored_parts]
        story = self.story = Story(self.trace)
        gist = gist_of(question, text_of(story.question)) or question
        asked = self.masker.hashed(f"{context} {gist.replace(' ', '')}") if gist else None
        if row and row.question == clip(question, 300):  # it is the stored one, masked already
            asked = row.asked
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
    story: Story, trace: dict[str, Any], known: dict[int, ItemRow], asked_before: str | None
) -> Iterable[dict[str, Any]]:
    """One for each correction; or one for the trace, if it failed and nobody corrected it."""
    places = list(range(len(story.trace.corrections))) or [WHOLE_TRACE] * trace["failed"]
    for place in places:
        subject = subject_of(story, place, now())
        asked = None if subject.new is None else trace["asked"]
        if place in known and known[place].asked != asked_before:  # a person has said what it answers
            asked = known[place].asked
        values = {"agent": trace["agent"], "likeness": subject.group, "asked": asked}
        if place in known:  # once it is classed, its group may be a person's choice
            known[place].sqlmodel_update(
                values | ({"likeness": known[place].likeness} if known[place].kind else {})
            )
            continue
        values["origin"] = "failed" if place == WHOLE_TRACE else "correction"
        values["state"] = "security" if trace["hidden"] else "open"
        yield values | {"trace_id": trace["id"], "correction": place, "ruled": False, "added_at": now()}
