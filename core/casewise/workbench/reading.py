"""From files to runs that are read and counted, and not yet stored."""

import re
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product
from pathlib import Path

from casewise.analysis.evidence import Side
from casewise.analysis.outcome import outcome_of
from casewise.analysis.outcomes import Outcomes
from casewise.errors import FAULTS_SHOWN, CasewiseError, FileError, NotFoundError
from casewise.formats import run_table
from casewise.formats.columns import ROW_NUMBER
from casewise.formats.pieces import pieces_of, size_of
from casewise.formats.run_part import Reading
from casewise.formats.runs import RunFile, format_of, read_runs
from casewise.formats.several import run_labels
from casewise.formats.source import Source, read_path, unpack
from casewise.formats.written import validate
from casewise.grading.assertions import violations_of
from casewise.grading.evaluators import Evaluator, grade_all, graded_by
from casewise.grading.grader import Grader
from casewise.i18n import _, n_
from casewise.memory import in_bulk
from casewise.model.base import digest, plain
from casewise.model.case import Dataset
from casewise.model.result import MARKS, Outcome, Result, with_cases
from casewise.model.run import Run
from casewise.privacy.things import without_secrets
from casewise.store import runs as stored
from casewise.store.database import Database, Session, scratch_database
from casewise.store.tables import RunRow, run_key, run_row
from casewise.wording import listing
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.library import Version
from casewise.workbench.naming import NAME_LENGTH, checked_name
from casewise.workbench.workspace import Workspace

READ_WHOLE_UP_TO = 256 * 1024**2
STAGED_ID = 1  # of the one run in a scratch database
# How late a word in its name puts a run.
_LATENESS = dict.fromkeys("before old previous base 전 이전 기존".split(), -2)
_LATENESS |= dict.fromkeys("current prod production main master 현재".split(), -1)
_LATENESS |= dict.fromkeys("after new cand proposed feat feature 후 이후 신규".split(), 1)
_LATENESS |= {"baseline": -99, "candidate": 99}
_TELLS_ALONE = {"baseline", "candidate", "prod", "production"}


@dataclass
class ReadRun:
    """A run that has been read and counted, and not stored. It always has a name."""

    run: Run
    results: list[Result]
    stated_name: str | None = None  # by its file
    named: bool = False  # by the user, so no other name will do
    notices: list[str] = field(default_factory=list)
    file: RunFile | None = None
    staged: Database | None = None  # has all of a very large file, whose first piece is in `results`

    def __post_init__(self) -> None:
        self.outcomes: list[Outcome] = [outcome_of(result, self.run.evaluator) for result in self.results]
        self.side = Side.of(self.run, Outcomes.of(self.outcomes))
        self.rests = list(map(stored.rest_of, self.results))
        texts = (text or "" for result in self.results for text in (result.question, result.agent_answer))
        self.content = digest(self.run.model_dump_json(exclude={"name"}), *self.rests, *texts)

    @property
    def key(self) -> str:
        return run_key(self.run.name, self.content)

    def all_results(self, case_ids: Collection[str] | None = None) -> Iterator[Result]:
        if not self.staged:
            yield from (result for result in self.results if case_ids is None or result.case_id in case_ids)
            return
        with self.staged.reading() as db:
            yield from stored.results_of(db, STAGED_ID, case_ids)

    def row(self, name: str, owner: str) -> RunRow:
        row = run_row(self.run.model_copy(update={"name": name}), self.side.summary, self.content, owner)
        return row.sqlmodel_update({"stated_name": self.stated_name})


def read_files(
    ws: Workspace, files: Path | Sequence[Source], reading: Reading | None = None
) -> list[ReadRun]:
    """The runs in a path or an upload. Nothing is stored."""
    ws.require("read")
    reading = reading or Reading()
    label = files.resolve().name if isinstance(files, Path) else files[0].name
    given = [files] if isinstance(files, Path) else unpack(map(replace, files))
    if len(given) == 1 and reading.map.get("case_id") != ROW_NUMBER and (pieces := pieces_of(given[0])):
        try:
            read = ((p.lines_before + 1, one) for p in pieces for one in _read_whole(ws, label, [p], reading))
            return [_staged(read)]
        except FileError:  # what one piece leaves unclear, the whole file may settle
            if size_of(given[0]) > READ_WHOLE_UP_TO:
                raise
    sources = [s for f in given for s in (read_path(f) if isinstance(f, Path) else [f])]
    return _read_whole(ws, label, sources, reading)


@in_bulk()
def _read_whole(ws: Workspace, label: str, sources: list[Source], reading: Reading) -> list[ReadRun]:
    found = read_runs(label, sources, reading)
    for file in found:
        if file.run.dataset and not file.run.stored_dataset and ws.database.exists:
            with suppress(NotFoundError), ws.reading() as db:
                _mark(file, whole_dataset(ws, db, file.run.dataset))
    return [_counted(file, Source(label, b"").stem, reading, several=len(found) > 1) for file in found]


def _mark(file: RunFile, dataset: Version[Dataset]) -> None:
    """A run from elsewhere that names a stored dataset gets its cases' tiers and other marks, where it has none."""
    known = [(r, case) for r, case in with_cases(file.results, dataset.value) if case and r.answers(case)]
    for (result, case), name in product(known, MARKS):
        if (mark := getattr(case, name)) and not getattr(result, name):
            setattr(result, name, mark)
    if known:
        file.notices.append(
            _("Its cases got their tiers and tags from the dataset {name}.", name=dataset.label)
        )


def baseline_first(runs: Sequence[ReadRun]) -> list[ReadRun]:
    """Of two: by what both names say, then by their dates or version numbers, and otherwise as they were given."""
    first, second = (
        set(re.findall(r"[a-z]+|(?:개선|변경|수정|적용|배포|패치)(?=[전후])|[가-힣]+", one.run.name.lower()))
        & _LATENESS.keys()
        for one in runs
    )
    if (first - second and second - first) or (first ^ second) & _TELLS_ALONE:
        early, late = (sum(_LATENESS[word] for word in words) for words in (first, second))
        return list(runs[:: -1 if early > late else 1])
    old, new = (one.run.created_at for one in runs)
    stems, versions = zip(*(_version_in(one.run.name) for one in runs), strict=True)
    swapped = old > new if old and new else stems[0] == stems[1] and versions[0] > versions[1]
    return list(runs[:: -1 if swapped else 1])


def _version_in(name: str) -> tuple[list[str], list[int]]:
    """The name around its version numbers and dates, and those."""
    parts = re.split(
        r"((?<![a-z])(?:v|(?:build|run|rc|빌드)[ _-]?)\d+|\d+차|20\d\d-?[01]\d-?[0-3]\d)", name.lower()
    )
    return parts[::2], [int(re.sub(r"\D", "", part)) for part in parts[1::2]]


def columns_of(files: Sequence[Source], reading: Reading) -> tuple[list[str], dict[str, str]]:
    """The columns of a table that could not be read as a run, and the fields matched to them so far."""
    try:
        source = unpack(files)[0]
        return run_table.columns_of(source, reading) if format_of(source) == "table" else ([], {})
    except CasewiseError, IndexError:
        return [], {}


def _counted(file: RunFile, default_name: str, reading: Reading, several: bool) -> ReadRun:
    run, stated_name = file.run, file.run.name or None
    run.config, run.metadata = without_secrets([run.config, run.metadata])
    if reading.grade:
        grader: Grader = validate(Evaluator, reading.grade, "--grade")
        grade_all(file.results, grader)
        run.evaluator, run.totals = graded_by(grader, reading.evaluator), {}
        if empty := sum(not r.error and not (r.agent_answer or "").strip() for r in file.results):
            message = n_(
                "{n} answer is empty, and was graded like any other.",
                "{n} answers are empty, and were graded like any other.",
                empty,
            )
            file.notices.append(message)
    elif all(result.score is None for result in file.results):
        unused = listing(file.unread, 10)
        message = _(
            "No result has a score. Name its column with --map score=COLUMN, or grade with --grade exact."
        )
        if metrics := file.unread_metrics:
            message = _(
                "No score decides yet. Choose one with --map score=METRIC, and its mark with --pass-at."
            )
            unused = listing(metrics, 10)
        file.notices.append(f"{message} " + _("Not read: {columns}.", columns=unused) if unused else message)
    elif run.evaluator.pass_at is None and all(result.passed is None for result in file.results):
        file.notices += _told_of_the_mark(file)
    # A benchmark's expected calls explain its failures, and undo none of its passes.
    for result in file.results:
        if result.assertions and not result.violations and result.score == run.evaluator.score_min:
            result.violations = violations_of(result.assertions, result.events, result.agent_answer) or None
    run.name = plain(stated_name or (several and file.default_name) or default_name)[:NAME_LENGTH] or "run"
    if reading.name is not None:
        run.name = checked_name(f"{reading.name}-{run.name}" if several else reading.name)
    return ReadRun(run, file.results, stated_name, reading.name is not None, file.notices, file)


def _told_of_the_mark(file: RunFile) -> list[str]:
    """Where nothing states the pass mark, and the top of the range may not be what is meant."""
    scale, best = file.run.evaluator, max(r.score for r in file.results if r.score is not None)
    if scale.score_min < best < scale.score_max:
        return [_("No score reaches the top of the range, so nothing passes. Set the mark with --pass-at.")]
    message = _("Only the top score, {top:g}, passes. To lower the mark, use --pass-at.", top=scale.score_max)
    return [message] if scale.score_max > 1 else []


def _staged(pieces: Iterator[tuple[int, ReadRun]]) -> ReadRun:
    """Gathered in a scratch database, which lives as long as the run does. Each piece comes with its first line."""
    start, first = next(pieces)
    contents, notices, read_as = [], dict[str, list[int]](), dict[str, str | None]()
    labels: dict[str, set[str]] = {}
    with ExitStack() as stack:
        first.staged = stack.enter_context(scratch_database())
        with first.staged.writing() as db:
            db.add(first.row(first.run.name, ""))
            db.flush()
            for line, piece in chain([(start, first)], pieces):
                _check_read_alike(piece, read_as)
                _add(db, piece, _varying_column(piece, labels))
                contents.append(piece.content)
                for notice in piece.notices:
                    notices.setdefault(notice, []).append(line)
            first.side = Side.of(first.run, Outcomes.of(*stored.known_outcomes(db, STAGED_ID)))
        first.content = digest(*contents)
        first.notices = [
            notice
            if len(lines) == len(contents)
            else _("In the part from line {line:,}: {notice}", line=lines[0], notice=notice)
            for notice, lines in islice(notices.items(), FAULTS_SHOWN)
        ]
        weakref.finalize(first, stack.pop_all().close)
    return first


def _check_read_alike(piece: ReadRun, read_as: dict[str, str | None]) -> None:
    """`read_as` gathers the field of each column that has been seen."""
    fields = {column: name for name, column in piece.file.mapping.items()} if piece.file else {}
    for column in piece.file.columns if piece.file else ():
        name = fields.get(column)
        if read_as.setdefault(column, name) != name or (name and list(read_as.values()).count(name) > 1):
            message = _(
                "Parts of this file differ in what “{column}” holds. Say which with --map FIELD=COLUMN.",
                column=column,
            )
            raise FileError(piece.run.name, [message])


def _varying_column(piece: ReadRun, labels: dict[str, set[str]]) -> str | None:
    """One that could tell runs apart, and has had several values. `labels` gathers those."""
    for column, own in run_labels(piece.file.columns if piece.file else [], piece.results).items():
        labels.setdefault(column, set()).update(filter(None, own))
    return next((column for column, values in labels.items() if len(values) > 1), None)


@in_bulk()
def _add(db: Session, one: ReadRun, varying: str | None) -> None:
    """A case that an earlier piece had gets further trials."""
    earlier: dict[str, list[Outcome]] = {}
    for outcome in map(Outcome._make, stored.outcomes_of(db, STAGED_ID, one.side.outcomes.ids)):
        earlier.setdefault(outcome.case_id, []).append(outcome)
    numbered = bool(one.file and "trial" in one.file.mapping)
    if earlier and varying and not numbered:
        message = _(
            "In a file this large, “{column}” must have one value. Split the file by it, or rename that column.",
            column=varying,
        )
        raise FileError(one.run.name, [message])
    for i, result in enumerate(one.results):
        if trials := earlier.get(result.case_id):
            if _is_another_case(trials[0], one.outcomes[i]) or (
                numbered and result.trial in (t.trial for t in trials)
            ):
                message = _(
                    "The id “{name}” comes again with the same trial, or for another question. "
                    "In a file this large, it cannot.",
                    name=result.case_id,
                )
                raise FileError(one.run.name, [message])
            result.trial += 0 if numbered else len(trials)
            one.outcomes[i] = one.outcomes[i]._replace(trial=result.trial)
    stored.add_results(db, STAGED_ID, one.results, one.outcomes, () if earlier else one.rests)


def _is_another_case(old: Outcome, new: Outcome) -> bool:
    pairs = ({old.question_hash, new.question_hash}, {old.reference_hash, new.reference_hash})
    return any(len(hashes - {None}) > 1 for hashes in pairs)
