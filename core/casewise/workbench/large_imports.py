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


def import_path(ws: Workspace, path: Path, reading: Reading) -> list[tuple[Draft, Imported]]:
    """Each run, with the draft that shows how it was read: of a very large file, its first piece."""
    if reading.map.get("case_id") != ROW_NUMBER and (pieces := pieces_of(path)):
        return [_import_pieces(ws, pieces, reading)]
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
    """A case that an earlier piece had gets further trials, as it would within one piece."""
    earlier: dict[str, list[Outcome]] = {}
    for outcome in map(Outcome._make, stored.outcomes_of(db, run_id, draft.side.outcomes.ids)):
        earlier.setdefault(outcome.case_id, []).append(outcome)
    results, outcomes, numbered = [], [], bool(draft.file and "trial" in draft.file.mapping)
    for result, outcome in zip(draft.results, draft.outcomes, strict=True):
        if trials := earlier.get(result.case_id):
            _check_same_case(draft.run.name, trials[0], outcome)
            if outcome in trials and numbered:
                continue
            if not numbered or any(other.trial == result.trial for other in trials):
                result.trial = 1 + max(other.trial for other in trials)
            trials.append(outcome := outcome._replace(trial=result.trial))
        results.append(result)
        outcomes.append(outcome)
    stored.add_results(db, run_id, results, outcomes)


def _check_same_case(name: str, old: Outcome, new: Outcome) -> None:
    for hashes in ({old.question_hash, new.question_hash}, {old.reference_hash, new.reference_hash}):
        if len(hashes - {None}) > 1:
            message = _(
                "The id “{name}” stands for different questions or reference answers. "
                "In a file this large, give each its own.",
                name=new.case_id,
            )
            raise FileError(name, [message])
