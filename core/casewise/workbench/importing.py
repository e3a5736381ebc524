"""From files to stored runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from casewise.analysis.evidence import Evidence, Side
from casewise.analysis.outcome import outcome_of
from casewise.analysis.outcomes import Outcomes
from casewise.analysis.trends import case_figures
from casewise.errors import CasewiseError, ConflictError
from casewise.formats import run_table
from casewise.formats.run_part import Reading
from casewise.formats.runs import RunFile, format_of, read_runs
from casewise.formats.source import Source, read_path, unpack
from casewise.formats.written import validate
from casewise.grading.assertions import violations_of
from casewise.grading.evaluators import Evaluator, grade_all, graded_by
from casewise.grading.grader import Grader
from casewise.i18n import _, n_
from casewise.memory import in_bulk
from casewise.model.base import digest, plain
from casewise.model.result import Outcome, Result
from casewise.model.run import ACTIVE, Run
from casewise.privacy.things import without_secrets
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.wording import listing
from casewise.workbench.jobs import recount
from casewise.workbench.naming import NAME_LENGTH, checked_name, free_name
from casewise.workbench.sharing import find_run, sees_run
from casewise.workbench.workspace import Workspace


@dataclass
class Draft:
    """A run that has been read and counted, and not stored. It always has a name."""

    run: Run
    results: list[Result]
    stated_name: str | None = None  # by its file
    named: bool = False  # by the user, so no other name will do
    notices: list[str] = field(default_factory=list)
    file: RunFile | None = None

    def __post_init__(self) -> None:
        self.outcomes: list[Outcome] = [outcome_of(result, self.run.evaluator) for result in self.results]
        self.side = Side.of(self.run, Outcomes.of(self.outcomes))
        self.rests = list(map(stored.rest_of, self.results))
        texts = (text or "" for result in self.results for text in (result.question, result.agent_answer))
        self.content = digest(self.run.model_dump_json(exclude={"name"}), *self.rests, *texts)


@dataclass(frozen=True)
class Imported:
    row: RunRow
    notices: list[str]


@in_bulk()
def read_drafts(ws: Workspace, files: Path | Sequence[Source], reading: Reading | None = None) -> list[Draft]:
    """The runs in a path or an upload. Nothing is stored."""
    ws.require("read")
    label = files.resolve().name if isinstance(files, Path) else files[0].name
    reading = reading or Reading()
    found = read_runs(
        label, read_path(files) if isinstance(files, Path) else [replace(file) for file in files], reading
    )
    return [_draft(file, Source(label, b"").stem, reading, several=len(found) > 1) for file in found]


def columns_of(files: Sequence[Source], reading: Reading) -> tuple[list[str], dict[str, str]]:
    """The columns of a table that could not be read as a run, and the fields matched to them so far."""
    try:
        source = unpack(files)[0]
        return run_table.columns_of(source, reading) if format_of(source) == "table" else ([], {})
    except (CasewiseError, IndexError):
        return [], {}


def _draft(file: RunFile, default_name: str, reading: Reading, several: bool) -> Draft:
    run, stated_name = file.run, file.run.name or None
    run.config, run.metadata = without_secrets([run.config, run.metadata])
    if reading.grade:
        grader: Grader = validate(Evaluator, reading.grade, "--grade")
        grade_all(file.results, grader)
        run.evaluator, run.totals = graded_by(grader, reading.evaluator), {}
    elif all(result.score is None for result in file.results):
        file.notices.append(
            _("No result has a score. Say which column holds it, or grade with --grade exact.")
        )
    for (
        result
    ) in file.results:  # a benchmark's expected calls explain its failures, and undo none of its passes
        if result.assertions and not result.violations and result.score == run.evaluator.score_min:
            result.violations = violations_of(result.assertions, result.events, result.agent_answer) or None
    run.name = plain(stated_name or (several and file.default_name) or default_name)[:NAME_LENGTH] or "run"
    if reading.name is not None:
        run.name = checked_name(f"{reading.name}-{run.name}" if several else reading.name)
    return Draft(run, file.results, stated_name, reading.name is not None, file.notices, file)


def import_runs(ws: Workspace, drafts: Sequence[Draft]) -> list[Imported]:
    """Store them all, or none."""
    with ws.writing("analyse") as db:
        return [store_draft(ws, db, draft) for draft in drafts]


@in_bulk()
def store_draft(ws: Workspace, db: Session, draft: Draft, staged: Session | None = None) -> Imported:
    """`staged` is a scratch database that holds the results, where they are too many for the draft."""
    wanted = draft.run.name
    for row in filter(sees_run(ws, db), stored.runs_with_content(db, draft.content)):
        if row.name == wanted or (not draft.named and draft.stated_name in (None, row.stated_name)):
            return Imported(row, [_("This is already stored, as “{name}”.", name=row.name)])
    free = free_name(db, wanted, insist=draft.named)
    row = RunRow(
        name=free,
        key=digest(free, draft.content),
        content=draft.content,
        stated_name=draft.stated_name,
        owner=ws.user.name,
        run=draft.run.model_copy(update={"name": free}),
        summary=draft.side.summary,
    )
    db.add(row)
    db.flush()
    if staged:
        stored.copy_results(staged, db, row.id)
    else:
        stored.add_results(db, row.id, draft.results, draft.outcomes, draft.rests)
    stored.keep_case_figures(db, row.id, case_figures(draft.side.outcomes, draft.run.evaluator).tobytes())
    renamed = _("“{taken}” is taken, so this run is named “{name}”.", taken=wanted, name=free)
    return Imported(row, [renamed] * (free != wanted))


def import_files(
    ws: Workspace, files: Path | Sequence[Source], reading: Reading, into: str | None = None
) -> list[Imported]:
    """Read and store in one step, with every notice."""
    ws.require("analyse")
    if into:
        return [import_into(ws, into, files, reading)]
    drafts = read_drafts(ws, files, reading)
    return [
        Imported(one.row, d.notices + one.notices)
        for d, one in zip(drafts, import_runs(ws, drafts), strict=True)
    ]


def import_into(
    ws: Workspace, name: str, files: Path | Sequence[Source], reading: Reading | None = None
) -> Imported:
    """Add trials to a run: a round if the file covers every case, and follow-up trials if not."""
    with ws.reading("analyse") as db:
        scale = find_run(ws, db, name).run.evaluator
    drafts = read_drafts(ws, files, (reading or Reading()).on_the_scale_of(scale))
    if len(drafts) > 1:
        raise CasewiseError(
            _("This holds {count} runs, and only one can be added to a run.", count=len(drafts))
        )
    with ws.writing("analyse") as db:
        row = find_run(ws, db, name)
        notice = _add_trials(db, row, drafts[0])
    return Imported(row, [*drafts[0].notices, notice])


def _add_trials(db: Session, row: RunRow, draft: Draft) -> str:
    if row.run.status in ACTIVE:
        raise ConflictError(_("“{name}” is still running.", name=row.name))
    before = Outcomes.of(stored.outcomes_of(db, row.id))
    both = Evidence(Side(row.run, before, row.summary), draft.side)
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
    is_round = not pairs.removed.any()
    new_round = int(before["round"].max(initial=0)) + 1 if is_round else 0
    for result in draft.results:  # a trial for a case with no usable one was not chosen by its outcome
        result.round = new_round
        result.follow_up = not is_round and bool(pairs.old.trials[pairs.index[result.case_id]])
    stored.number_after(db, row.id, draft.results)
    stored.add_results(db, row.id, draft.results, [outcome_of(r, row.run.evaluator) for r in draft.results])
    recount(db, row)
    if (pairs.new.present & (pairs.old.trials == 0)).any():  # what the first file stated is now out of date
        row.run = row.run.model_copy(update={"completed_cases": None, "totals": {}})
        if pairs.added.any() and row.summary.cases == row.run.total_cases:
            row.run.status, row.run.error = "success", None
    count = len(draft.results)
    if is_round:
        return n_("{n} result was added as a new round.", "{n} results were added as a new round.", count)
    follow_ups = sum(result.follow_up for result in draft.results)
    return n_(
        "{n} result was added. Follow-up trials, which settle their cases and move no rate: {follow_ups:,}.",
        "{n} results were added. Follow-up trials, which settle their cases and move no rate: {follow_ups:,}.",
        count,
        follow_ups=follow_ups,
    )
