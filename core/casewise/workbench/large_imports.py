"""Storing a run of any size, a piece at a time."""

from collections.abc import Iterator
from pathlib import Path

from casewise.analysis.evidence import Side
from casewise.analysis.outcomes import Outcomes
from casewise.errors import FileError
from casewise.formats.columns import ROW_NUMBER
from casewise.formats.pieces import pieces_of
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.i18n import _
from casewise.memory import in_bulk
from casewise.model.base import digest
from casewise.model.result import Outcome
from casewise.store import runs as stored
from casewise.store.database import Session, scratch_database
from casewise.workbench.importing import (
    Draft,
    Imported,
    import_runs,
    read_drafts,
    store_draft,
)
from casewise.workbench.workspace import Workspace

READ_WHOLE_UP_TO = 256 * 1024**2


def import_path(ws: Workspace, path: Path, reading: Reading) -> list[tuple[Draft, Imported]]:
    """Each run, with the draft that shows how it was read: of a very large file, its first piece."""
    if reading.map.get("case_id") != ROW_NUMBER and (pieces := pieces_of(path)):
        try:
            return [_import_pieces(ws, pieces, reading)]
        except FileError:  # what one piece leaves unclear, the whole file may settle
            if path.stat().st_size > READ_WHOLE_UP_TO:
                raise
    drafts = read_drafts(ws, path, reading)
    return list(zip(drafts, import_runs(ws, drafts), strict=True))


def _import_pieces(ws: Workspace, pieces: Iterator[Source], reading: Reading) -> tuple[Draft, Imported]:
    """They are gathered in a scratch database, so that other writers wait only while they are copied over."""
    ws.require("analyse")
    drafts = (read_drafts(ws, [piece], reading)[0] for piece in pieces)
    first = next(drafts)
    with scratch_database() as scratch, scratch.writing() as staged:
        run_id, contents = store_draft(ws, staged, first).row.id, [first.content]
        for draft in drafts:
            _add(staged, run_id, draft)
            contents.append(draft.content)
            first.notices += [notice for notice in draft.notices if notice not in first.notices]
        first.content, first.side = (
            digest(*contents),
            Side.of(first.run, Outcomes.of(stored.outcomes_of(staged, run_id))),
        )
        with ws.writing("analyse") as db:
            return first, store_draft(ws, db, first, staged)


@in_bulk()
def _add(db: Session, run_id: int, draft: Draft) -> None:
    """A case that an earlier piece had gets further trials."""
    earlier: dict[str, list[Outcome]] = {}
    for outcome in map(Outcome._make, stored.outcomes_of(db, run_id, draft.side.outcomes.ids)):
        earlier.setdefault(outcome.case_id, []).append(outcome)
    numbered = bool(draft.file and "trial" in draft.file.mapping)
    for i, result in enumerate(draft.results):
        if trials := earlier.get(result.case_id):
            if _is_another_case(trials[0], draft.outcomes[i]) or (
                numbered and result.trial in (t.trial for t in trials)
            ):
                message = _(
                    "The id “{name}” comes again with the same trial, or for another question. "
                    "In a file this large, it cannot.",
                    name=result.case_id,
                )
                raise FileError(draft.run.name, [message])
            result.trial += 0 if numbered else len(trials)
            draft.outcomes[i] = draft.outcomes[i]._replace(trial=result.trial)
    stored.add_results(db, run_id, draft.results, draft.outcomes, () if earlier else draft.rests)


def _is_another_case(old: Outcome, new: Outcome) -> bool:
    pairs = ({old.question_hash, new.question_hash}, {old.reference_hash, new.reference_hash})
    return any(len(hashes - {None}) > 1 for hashes in pairs)
