"""Taking traces and corrections in, masked; and finding, reading and deleting them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from casewise.analysis.words import text_of
from casewise.errors import CasewiseError, ConflictError, ForbiddenError, NotFoundError
from casewise.formats.source import Source, read_path
from casewise.formats.traces import read_traces, trace_of
from casewise.formats.traces.corrections import correction_of
from casewise.i18n import _
from casewise.memory import in_bulk
from casewise.model.base import grouped, now, plain
from casewise.model.trace import Story, Trace
from casewise.privacy.amounts import priced_in
from casewise.privacy.finding import guessed_names
from casewise.store import redaction
from casewise.store import traces as stored
from casewise.store.database import Session
from casewise.store.tables import ItemRow, TraceRow
from casewise.wording import listing, unknown
from casewise.workbench import audit, masking
from casewise.workbench.conflicts import find_conflicts, tell_owners
from casewise.workbench.intake import WHOLE_TRACE, Arrival, Intake, take_in
from casewise.workbench.items import subject_of
from casewise.workbench.runs import OpenRun
from casewise.workbench.sharing import hidden_from
from casewise.workbench.workspace import Workspace

READ_AHEAD_BYTES, NAMES_AHEAD = 10 * 1024**2, 1000  # texts


@in_bulk()
def import_traces(
    ws: Workspace,
    files: Path | Sequence[Source],
    all_traffic: bool = False,
    agent: str | None = None,
    columns: dict[str, str] | None = None,
    public: Sequence[str] = (),
) -> Intake:
    """All of it or none, with the values that are `public` from now on. Only all of an agent's traffic gives rates."""
    ws.require("send_traces")
    with ws.database.as_one() if public else nullcontext():
        if public:
            masking.never_mask(ws, public)
        sources = read_path(files) if isinstance(files, Path) else list(files)
        # Copies, so that their text is freed.
        pieces, notices = read_traces(list(map(replace, sources)), columns)
        with ws.writing("send_traces") as db:
            known = stored.stored_ids(db, list({piece.id for file in pieces for piece in file}))
            _check_corrected([piece for file in pieces for piece in file if piece.id not in known])
            arrival = Arrival(ws, db, pieces, all_traffic, agent)
        del pieces
        arrival.mask_ahead(but=known)
        with ws.writing("send_traces") as db:
            if arrival.is_overtaken(db):
                arrival = Arrival(ws, db, read_traces(sources, columns)[0], all_traffic, agent)
            intake = arrival.store(db)
    intake.notices += notices
    if public and intake.traces < len(intake.ids):
        intake.notices.append(
            _("Traces that were stored before stay as they were masked. To redo one, delete it first.")
        )
    return _settled(ws, intake)


def likely_public(
    ws: Workspace, sources: Sequence[Source], columns: dict[str, str]
) -> dict[str, tuple[int, str]]:
    """What an import would mask, though it may be a price or a product: in how many traces, and among what words.

    Large files are not read ahead. A guessed name counts only if it recurs, as a customer's seldom does.
    """
    with ws.reading("lead") as db:
        settings = masking.settings_in(db)
        public = masking.public_amounts(db, settings)
    if sum(len(source.data) for source in sources) > READ_AHEAD_BYTES:
        return {}
    pieces = (*file for file in read_traces(list(sources), columns)[0])
    texts = grouped(
        (text_of(v), p.id) for p in pieces for e in p.outline + p.timeline for v in (e.input, e.output)
    )
    found = [(amount, text) for text in texts for amount in priced_in(text, public)]
    found *= settings.mode("amount") != "keep"
    prices = {amount for amount, _text in found}
    if settings.mode("name") != "keep":
        found += [
            (name, text) for text in islice(texts, NAMES_AHEAD) for _at, name in guessed_names(text[:500])
        ]
    in_traces = {(value, trace_id) for value, text in found for trace_id in texts[text]}
    counts = Counter(value for value, _trace_id in sorted(in_traces))
    likely = {v: n for v, n in counts.most_common(200) if v in prices or (n > 1 and v not in settings.public)}
    first_texts = dict(reversed(found))
    return {value: (count, _around(value, first_texts[value])) for value, count in likely.items()}


def _around(value: str, text: str) -> str:
    found = re.search(rf"(?<![\d,]){re.escape(value)}(?!,?\d)", text)
    return plain(text[max(0, found.start() - 25) : found.end() + 25]) if found else value


def _check_corrected(unknown: list[Trace]) -> None:
    told = {piece.id for piece in unknown if piece.is_recorded or piece.outline}
    if alone := sorted({piece.id for piece in unknown if piece.corrections} - told):
        message = _(
            "There are corrections of traces that are not stored: {ids}. Import those first, or add a question column.",
            ids=listing(alone),
        )
        raise CasewiseError(message)


def add_pieces(ws: Workspace, pieces: list[Trace], all_traffic: bool = False) -> Intake:
    """From an application: a batch of spans, or a correction, which may come before its trace does."""
    with ws.writing("send_traces") as db:
        intake = take_in(ws, db, [pieces], all_traffic)
    return _settled(ws, intake)


def _settled(ws: Workspace, intake: Intake) -> Intake:
    """Once it is stored: drop old copies of what was masked further, and tell owners of their new conflicts."""
    if intake.remasked:
        ws.database.empty_log()
    intake.notices += tell_owners(intake.conflicts)
    return intake


def type_correction(
    ws: Workspace, trace_id: str, new: str, field: str | None = None, comment: str | None = None
) -> Intake:
    if not new.strip():
        raise CasewiseError(_("Give the right value."))
    values = {"trace_id": trace_id, "new": new.strip(), "field": field or None, "comment": comment}
    typed = correction_of(values | {"source": _("typed in"), "time": now()})
    with ws.writing("send_traces") as db:
        _find(ws, db, trace_id)
        intake = take_in(ws, db, [[typed]], all_traffic=False)
    return _settled(ws, intake)


def send_trace(ws: Workspace, trace_id: str) -> int:
    """Put a trace in the queue, though nobody corrected it. Returns its item."""
    with ws.writing("review") as db:
        return _sent(db, _find(ws, db, trace_id))


def send_result(ws: Workspace, run: OpenRun, case_id: str, trial: int) -> int:
    result = next((result for result in run.results([case_id]) if result.trial == trial), None)
    if not result:
        raise NotFoundError(unknown(case_id, (), "case"))
    if result.holdout:
        raise ConflictError(
            _("A holdout stays out of triage, where it would become a case that all can read.")
        )
    with ws.writing("send_traces") as db:
        [trace_id] = take_in(ws, db, [[trace_of(result, run.run.agent)]], all_traffic=False).ids
        return _sent(db, db.get_one(TraceRow, trace_id))


def _sent(db: Session, row: TraceRow) -> int:
    item = next((item for item in stored.items_of(db, [row.id]) if item.correction == WHOLE_TRACE), None)
    if not item:
        group = subject_of(Story(Trace.stored(row.body)), WHOLE_TRACE, now()).group
        item = ItemRow(
            trace_id=row.id, correction=WHOLE_TRACE, origin="sent", agent=row.agent, likeness=group
        )
        db.add(item)
        db.flush()
    return item.id


def _find(ws: Workspace, db: Session, trace_id: str) -> TraceRow:
    row = db.get(TraceRow, trace_id)
    if not row or (row.hidden and not ws.user.may("lead")):
        raise NotFoundError(_("There is no trace “{name}”.", name=trace_id))
    return row


def open_trace(ws: Workspace, trace_id: str) -> tuple[Story, list[ItemRow]]:
    """For reviewers; and for analysts, where it is behind an approved case that they can read."""
    with ws.reading("send_traces") as db:
        ws.require("read")
        row, items = _find(ws, db, trace_id), stored.items_of(db, [trace_id])
        if not ws.user.may("review"):
            mains = [*stored.drafts_of(db, item.id)[:1] for item in items]
            seen = {main.dataset for main in mains if main.dataset} - hidden_from(ws, db, "dataset")
            if not seen or any(main.case.holdout for main in mains):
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
