"""Listing, opening, exporting and deleting runs."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from casewise.analysis.counting import Tally
from casewise.analysis.evidence import Side
from casewise.analysis.outcome import passes
from casewise.analysis.outcomes import Outcomes
from casewise.analysis.trends import CASE, Cases
from casewise.errors import CasewiseError, ConflictError, NotFoundError
from casewise.formats.run_export import write_run
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.i18n import _
from casewise.memory import in_bulk, remembered
from casewise.model.decision import Decision
from casewise.model.result import Result
from casewise.model.run import ACTIVE, Run
from casewise.store import decisions
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import JobRow, RunRow
from casewise.wording import listing, unknown
from casewise.workbench import audit
from casewise.workbench.jobs import end_stalled
from casewise.workbench.reading import ReadRun, read_files
from casewise.workbench.sharing import find_run, visible_runs
from casewise.workbench.workspace import Workspace


@dataclass(frozen=True)
class OpenRun:
    """A stored run, or one read from a file and held in memory."""

    ws: Workspace
    side: Side
    source: RunRow | ReadRun

    @property
    def run(self) -> Run:
        return self.side.run

    @property
    def key(self) -> str:
        return self.source.key

    def results(self, case_ids: Collection[str] | None = None) -> Iterator[Result]:
        """As this user may see them."""
        return _as_seen(self.ws, self.whole_results(case_ids))

    def whole_results(self, case_ids: Collection[str] | None = None) -> Iterator[Result]:
        """With a holdout's text: for grading, never for showing."""
        if isinstance(self.source, ReadRun):
            yield from self.source.all_results(case_ids)
            return
        with self.ws.reading() as db:
            yield from stored.results_of(db, self.source.id, case_ids)

    def questions(self, case_ids: Collection[str], holdout: bool = True) -> dict[str, str]:
        """The start of each of these cases' questions; a holdout's only if it is asked for, and this user may read it."""
        holdout &= self.ws.user.may("review")
        if isinstance(self.source, ReadRun):
            found = self.whole_results(set(case_ids))
            shown = (r for r in found if holdout or not r.holdout)
            return {r.case_id: r.question[: stored.QUESTION_START] for r in shown if r.question}
        with self.ws.reading() as db:
            return stored.question_starts(db, self.source.id, case_ids, holdout)

    def again(self) -> OpenRun:
        return self if isinstance(self.source, ReadRun) else open_run(self.ws, self.run.name)

    def as_file(self, name: str) -> bytes:
        return write_run(self.run, self.results(), name, partial(passes, graded_by=self.run.evaluator))

    def search(self, words: str) -> list[str]:
        with self.ws.reading() as db:
            return stored.search(
                db, find_run(self.ws, db, self.run.name).id, words, self.ws.user.may("review")
            )


def _as_seen(ws: Workspace, results: Iterator[Result]) -> Iterator[Result]:
    hide = not ws.user.may("review")
    return (result.without_text() if result.holdout and hide else result for result in results)


def page_of_results(ws: Workspace, name: str, rows: slice) -> tuple[list[Result], int]:
    """And how many the run has."""
    with ws.reading() as db:
        row = find_run(ws, db, name)
        return list(_as_seen(ws, stored.results_of(db, row.id, rows=rows))), stored.count_results(db, row.id)


def list_runs(ws: Workspace) -> list[RunRow]:
    """The latest added first."""
    end_stalled(ws.database)
    with ws.reading() as db:
        return visible_runs(ws, db)


def run_names(ws: Workspace) -> list[str]:
    with ws.reading() as db:
        return stored.run_names(db) if ws.user.may("lead") else [row.name for row in visible_runs(ws, db)]


def matching(rows: list[RunRow], words: str) -> list[RunRow]:
    texts = (" ".join(filter(None, [r.name, r.run.agent, r.run.model, r.run.dataset])) for r in rows)
    return [row for row, text in zip(rows, texts, strict=True) if words.lower() in text.lower()]


def started_at(row: RunRow) -> datetime:
    return row.run.created_at or row.added_at


def open_run(ws: Workspace, name: str) -> OpenRun:
    end_stalled(ws.database)
    with ws.reading() as db:
        row = find_run(ws, db, name)

        @in_bulk()
        def read() -> Outcomes:
            return Outcomes.of(*stored.known_outcomes(db, row.id))

        if row.run.status in ACTIVE:  # its stored summary lags behind its results
            return OpenRun(ws, Side.of(row.run, read()), row)
        outcomes = remembered((ws.database.url, row.id, row.summary.evidence), read)
    return OpenRun(ws, Side(row.run, outcomes, row.summary), row)


def tally_of(db: Session, row: RunRow, case_ids: Sequence[str]) -> Tally:
    return Tally(Outcomes.of(stored.outcomes_of(db, row.id, case_ids)), row.run.evaluator)


def case_figures_of(ws: Workspace, rows: Sequence[RunRow]) -> dict[int, Cases]:
    with ws.reading() as db:
        found = stored.case_figures(db, [row.id for row in rows])
    return {row.id: np.frombuffer(found.get(row.id, b""), CASE) for row in rows}


def first_error(run: OpenRun, holdout: bool = True) -> str | None:
    """A holdout's only if it is asked for, since an error may quote the answer."""
    outcomes = run.side.outcomes
    wanted = outcomes.planned & ~outcomes.usable & (holdout | (outcomes["holdout"] != 1))
    cases = outcomes["case_id"][wanted][:1].tolist()
    return next((result.error for result in run.results(cases) if result.error), None)


def open_runs(
    ws: Workspace, reference: str | Path | list[Source], reading: Reading | None = None
) -> list[OpenRun]:
    """A stored run by name, or the runs at a path. A file wins over a name, and a name over a folder."""
    if isinstance(reference, str) and not Path(reference).is_file():
        try:
            if not ws.database.exists:
                raise NotFoundError(unknown(reference, (), "run"))
            return [open_run(ws, reference)]
        except NotFoundError:
            if not os.path.exists(reference):  # noqa: PTH110
                raise
    files = Path(reference) if isinstance(reference, str) else reference
    return [OpenRun(ws, read.side, read) for read in read_files(ws, files, reading)]


def open_one(ws: Workspace, reference: str | Path | list[Source], reading: Reading | None = None) -> OpenRun:
    first, *others = open_runs(ws, reference, reading)
    if others:
        names = listing([run.run.name for run in (first, *others)])
        message = _(
            "{path} holds several runs ({names}). Import it, then name one.", path=reference, names=names
        )
        raise CasewiseError(message)
    return first


def latest_decisions(ws: Workspace) -> dict[str, Decision]:
    """By the key of the candidate."""
    with ws.reading() as db:
        return decisions.latest(db)


def check_exportable(run: OpenRun) -> None:
    if run.run.status in ACTIVE:
        raise ConflictError(
            _("“{name}” is still active, and can be exported once it ends.", name=run.run.name)
        )
    if not run.side.summary.results:
        raise CasewiseError(_("“{name}” has no results to export.", name=run.run.name))


def export_run(run: OpenRun, file_name: str = "run.json") -> bytes:
    check_exportable(run)
    return run.as_file(file_name)


def may_delete(ws: Workspace, row: RunRow | ReadRun) -> bool:
    return isinstance(row, RunRow) and (row.owner == ws.user.name or ws.user.may("lead"))


def delete_run(ws: Workspace, name: str) -> None:
    """Decisions about the run stay on record."""
    with ws.writing("analyse") as db:
        row = find_run(ws, db, name)
        if not may_delete(ws, row):
            ws.require("lead")
        if (job := db.get(JobRow, row.id)) and job.active:
            raise ConflictError(_("“{name}” is still running.", name=row.name))
        db.delete(row)
        audit.record(ws, db, "deleted", f"run {row.name}")
