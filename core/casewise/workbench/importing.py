"""From files to stored runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from casewise.analysis.evidence import Evidence, Side
from casewise.analysis.outcomes import Outcomes
from casewise.analysis.trends import case_figures
from casewise.errors import CasewiseError, ConflictError
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.i18n import _, n_
from casewise.memory import in_bulk
from casewise.model.run import ACTIVE
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.wording import listing, n_listed
from casewise.workbench import jobs
from casewise.workbench.naming import free_name
from casewise.workbench.reading import ReadRun, read_files
from casewise.workbench.sharing import find_run, sees_run
from casewise.workbench.workspace import Workspace


@dataclass(frozen=True)
class Imported:
    row: RunRow
    notices: list[str]


def import_runs(ws: Workspace, found: Sequence[ReadRun]) -> list[Imported]:
    """Store them all, or none."""
    with ws.writing("analyse") as db:
        return [store_run(ws, db, read) for read in found]


@in_bulk()
def store_run(ws: Workspace, db: Session, read: ReadRun) -> Imported:
    wanted = read.run.name
    for row in filter(sees_run(ws, db), stored.runs_with_content(db, read.content)):
        if row.name == wanted or (not read.named and read.stated_name in (None, row.stated_name)):
            return Imported(row, [_("This is already stored, as “{name}”.", name=row.name)])
    free = free_name(db, wanted, insist=read.named)
    row = read.row(free, ws.user.name)
    db.add(row)
    db.flush()
    if read.staged:
        with read.staged.reading() as staged:
            stored.copy_results(staged, db, row.id)
    else:
        stored.add_results(db, row.id, read.results, read.outcomes, read.rests)
    stored.keep_case_figures(db, row.id, case_figures(read.side.outcomes, read.run.evaluator).tobytes())
    renamed = _("“{taken}” is taken, so this run is named “{name}”.", taken=wanted, name=free)
    return Imported(row, [renamed] * (free != wanted))


def import_files(
    ws: Workspace, files: Path | Sequence[Source], reading: Reading, into: str | None = None
) -> list[Imported]:
    """Read and store in one step, with every notice."""
    ws.require("analyse")
    if into:
        return [import_into(ws, into, files, reading)]
    found = read_files(ws, files, reading)
    imported = zip(found, import_runs(ws, found), strict=True)
    return [Imported(one.row, read.notices + one.notices) for read, one in imported]


def import_into(
    ws: Workspace, name: str, files: Path | Sequence[Source], reading: Reading | None = None
) -> Imported:
    """Add trials to a run: a round if the file covers every case, and follow-up trials if not."""
    with ws.reading("analyse") as db:
        scale = find_run(ws, db, name).run.evaluator
    found = read_files(ws, files, (reading or Reading()).on_the_scale_of(scale))
    if len(found) > 1:
        raise CasewiseError(
            _("This holds {count} runs, and only one can be added to a run.", count=len(found))
        )
    with ws.writing("analyse") as db:
        row = find_run(ws, db, name)
        notices = _add_trials(db, row, found[0])
    return Imported(row, found[0].notices + notices)


def _add_trials(db: Session, row: RunRow, read: ReadRun) -> list[str]:
    if row.run.status in ACTIVE:
        raise ConflictError(_("“{name}” is still running.", name=row.name))
    before = Outcomes.of(*stored.known_outcomes(db, row.id))
    both = Evidence(Side(row.run, before, row.summary), read.side)
    pairs = both.pairs
    differences = (
        both.evaluator_changes + [change.short for change in both.settings] + pairs.named(pairs.edited)
    )
    if differences:
        message = _(
            "These are not trials of “{name}”. They differ in: {what}.",
            name=row.name,
            what=listing(differences),
        )
        raise ConflictError(message)
    results, is_round = list(read.all_results()), not pairs.removed.any()
    is_repeat = _marks(read.side.outcomes) <= _marks(before)
    timings = {result.latency_seconds for result in results if (result.latency_seconds or 0) % 1}
    if is_repeat and len(timings) > max(2, len(results) / 10):
        raise ConflictError(
            _("“{name}” has these very results already, down to their latencies.", name=row.name)
        )
    new_round = int(before["round"].max(initial=0)) + 1 if is_round else 0
    for result in results:  # a trial for a case with no usable one was not chosen by its outcome
        result.round = new_round
        result.follow_up = not is_round and bool(pairs.old.trials[pairs.index[result.case_id]])
    jobs.add_trials(db, row, results)
    if (pairs.new.present & (pairs.old.trials == 0)).any():  # what the first file stated is now out of date
        row.run = row.run.model_copy(update={"completed_cases": None, "totals": {}})
        if pairs.added.any() and row.summary.cases == row.run.total_cases:
            row.run.status, row.run.error = "success", None
    count, follow_ups = len(results), sum(result.follow_up for result in results)
    if is_round:
        told = [n_("{n} result was added as a new round.", "{n} results were added as a new round.", count)]
    else:
        told = [
            n_(
                "{n} result was added. Follow-up trials, which settle their cases and move no rate: {follow_ups:,}.",
                "{n} results were added. Follow-up trials, which settle their cases and move no rate: {follow_ups:,}.",
                count,
                follow_ups=follow_ups,
            )
        ]
    if is_round and is_repeat:
        told.append(
            _(
                "Each is the same as an earlier trial. They count as new evidence, so they must be from a new run."
            )
        )
    if ids := pairs.named(pairs.added):
        told.append(
            n_listed("{n} case is new to the run: {ids}.", "{n} cases are new to the run: {ids}.", ids)
        )
    return told


def _marks(outcomes: Outcomes) -> set[tuple[Any, ...]]:
    """Of each result, what would differ if it were run again."""
    figures = (
        np.nan_to_num(outcomes[name], nan=-1).tolist()
        for name in ("score", "response_hash", "latency_seconds")
    )
    return set(zip(outcomes["case_id"].tolist(), *figures, strict=True))
