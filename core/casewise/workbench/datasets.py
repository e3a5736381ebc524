"""Importing, editing and exporting datasets, and each case's past."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casewise.analysis import loosening
from casewise.analysis.comparison import Trials
from casewise.analysis.outcome import passes
from casewise.errors import CasewiseError, ConflictError, ForbiddenError, NotFoundError
from casewise.formats import datasets as files
from casewise.formats.identity import CONTENT_ID, content_id
from casewise.formats.source import Source
from casewise.formats.written import validate
from casewise.grading.assertions import check_schemas
from casewise.grading.suggesting import suggest_assertions
from casewise.i18n import _
from casewise.memory import in_bulk
from casewise.model.base import fingerprint
from casewise.model.case import Assertions, Case, Dataset
from casewise.model.result import MARKS
from casewise.store import runs as stored
from casewise.store import traces, versions
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.wording import n_listed, unknown
from casewise.workbench import library, masking
from casewise.workbench.assembling import take_apart, whole_dataset
from casewise.workbench.library import Version
from casewise.workbench.naming import checked_name
from casewise.workbench.reimporting import completed, left_out
from casewise.workbench.runs import open_run, started_at, tally_of
from casewise.workbench.sharing import may_see, sees_run
from casewise.workbench.workspace import Workspace

KIND = "dataset"
RUNS_IN_HISTORY = 30


def dataset_to_use(
    ws: Workspace,
    reference: str,
    folder: Path = Path(),
    tell: Callable[[list[str]], None] = lambda _notices: None,
) -> Version[Dataset]:
    """A stored `NAME[@VERSION]` or, on this machine's own command line, a file."""
    if source := ws.own_file(folder / reference):
        dataset, notices, _fields = files.read_dataset(source)
        tell(notices + _told_of_blanks(dataset))
        return Version(dataset.name or source.stem, None, _checked(dataset))
    with ws.reading("analyse") as db:
        return whole_dataset(ws, db, reference)


def _told_of_blanks(dataset: Dataset) -> list[str]:
    blank = [c for c in dataset.cases if not (c.reference_answer or c.holdout or dataset.assertions_for(c))]
    message = n_listed(
        "{n} case has no reference answer, which an evaluator may need: {ids}",
        "{n} cases have no reference answer, which an evaluator may need: {ids}",
        [case.question if CONTENT_ID.fullmatch(case.id) else case.id for case in blank],
    )
    return [message] if 0 < len(blank) < len(dataset.cases) else []


def open_dataset(ws: Workspace, reference: str) -> Version[Dataset]:
    """As this user may see it."""
    with ws.reading() as db:
        found = whole_dataset(ws, db, reference)
        if ws.user.may("review"):
            return found
        held_now = {case.id for case in whole_dataset(ws, db, found.name).value.cases if case.holdout}
    cases = [_hidden(case) if case.holdout or case.id in held_now else case for case in found.value.cases]
    return Version(found.name, found.number, found.value.model_copy(update={"cases": cases}))


def _hidden(case: Case) -> Case:
    marks = case.model_dump(include={"id", *MARKS}) | {"holdout": True}
    return Case(question=_("(holdout: only reviewers and leads see its text)"), **marks)


def _checked(dataset: Dataset) -> Dataset:
    layers = {
        "assertions": dataset.assertions,
        **dataset.tag_assertions,
        **{c.id: c.assertions for c in dataset.cases},
    }
    for place, assertions in layers.items():
        try:
            check_schemas(assertions)
        except ValueError as error:
            raise CasewiseError(f"{place}: {error}") from error
    return dataset


@in_bulk()
def store_dataset(
    ws: Workspace, db: Session, name: str, dataset: Dataset, reason: str = "", based_on: int | None = None
) -> int:
    entry, before, looser = versions.entry(db, KIND, name), Dataset(), []
    if entry and may_see(ws, entry):
        before = whole_dataset(ws, db, name).value
        if not ws.user.may("review"):  # what a person cannot see, they cannot change or drop
            dataset = dataset.with_cases(*(case for case in before.cases if case.holdout))
        looser = loosening.of_dataset(before, dataset, _failing(db, name, before, dataset))
    _mark_holdouts(db, name, before, dataset)
    return library.save(ws, db, KIND, name, take_apart(db, _checked(dataset)), reason, looser, based_on)


def _mark_holdouts(db: Session, name: str, before: Dataset, after: Dataset) -> None:
    """A holdout's earlier results are hidden too, and so is the correction that it came from."""
    was_held = {case.id for case in before.cases if case.holdout}
    runs: dict[str | None, int] = {}
    for row in reversed(stored.all_runs(db)):
        if row.run.dataset == name or row.run.graded_from in runs:
            runs[row.name] = row.id
    # For good: a later version may give the id to another question.
    stored.mark_holdout(db, list(runs.values()), [case.id for case in after.cases if case.holdout])
    for case in (case for case in after.cases if case.holdout != (case.id in was_held)):
        for draft in traces.approved(db, case.id, name):
            draft.case = draft.case.model_copy(update={"holdout": case.holdout})


def _failing(db: Session, name: str, before: Dataset, after: Dataset) -> Collection[str]:
    """Among the cases that are removed or made goals, those that failed when they were last run."""
    suites = {case.id: case.suite for case in after.cases}
    eased = [c for c in before.cases if c.suite == "regression" != suites.get(c.id) or c.id not in suites]
    lasts = {case_id: past[0][1] for case_id, past in _histories(db, name, eased).items()}
    return [case_id for case_id, last in lasts.items() if last.passes < last.usable]


def import_dataset(
    ws: Workspace,
    source: Source | str,
    name: str,
    reason: str = "",
    columns: dict[str, str] | None = None,
    personal: masking.Choice | None = None,
) -> tuple[Version[Dataset], list[str]]:
    """From an upload, a stored run's name or, on the command line, a path. Also gives notices of how it was read."""
    ws.require("analyse")
    source = (ws.own_file(Path(source)) or source) if isinstance(source, str) else source
    name = checked_name(name)
    if isinstance(source, str):
        dataset, notices, stated = files.dataset_of(open_run(ws, source).whole_results(), source)
    else:
        dataset, notices, stated = files.read_dataset(source, columns)
    with ws.writing("analyse") as db:
        dataset, masked = masking.scanned(ws, db, dataset, personal)
        if name in library.names(ws, KIND):
            earlier = readable(ws, whole_dataset(ws, db, name).value)
            if stated:
                dataset = completed(dataset, earlier, stated)
            if gone := left_out(dataset, earlier):
                notices.append(
                    n_listed(
                        "{n} case of the last version is not in this one: {ids}.",
                        "{n} cases of the last version are not in this one: {ids}.",
                        gone,
                    )
                )
        number = store_dataset(ws, db, name, dataset, reason)
    return open_dataset(ws, f"{name}@{number}"), notices + _told_of_blanks(dataset) + masked


def readable(ws: Workspace, dataset: Dataset) -> Dataset:
    """Without the holdout cases, for someone who may not read them."""
    return dataset.model_copy(
        update={"cases": [c for c in dataset.cases if ws.user.may("review") or not c.holdout]}
    )


def new_dataset(ws: Workspace, name: str) -> Version[Dataset]:
    with ws.writing("analyse") as db:
        store_dataset(ws, db, checked_name(name), Dataset(), based_on=0)
    return open_dataset(ws, name)


def save_case(
    ws: Workspace, seen: Version[Dataset], fields: dict[str, Any], reason: str = "", is_new: bool = False
) -> Case:
    case: Case = validate(Case, fields, _("The case"))
    case.id = case.id.strip() or content_id(case.question, case.reference_answer)
    others = {other.id: other for other in seen.value.cases}
    if is_new and case.id in others:
        raise ConflictError(_("Another case has the id “{name}”.", name=case.id))
    if not is_new:
        _editable(ws, seen, case.id)
    for other in (case.control, case.variant_of):
        if isinstance(other, str):
            case_of(seen, other)
    _edit(ws, seen, reason, lambda dataset: {"cases": dataset.with_cases(case).cases})
    return case


def remove_case(ws: Workspace, seen: Version[Dataset], case_id: str, reason: str = "") -> None:
    _editable(ws, seen, case_id)
    if leaning := [case.id for case in seen.value.cases if case_id in (case.control, case.variant_of)]:
        raise ConflictError(
            _("“{other}” is a control or a variant of this case. Change that first.", other=leaning[0])
        )
    _edit(ws, seen, reason, lambda dataset: {"cases": [case for case in dataset.cases if case.id != case_id]})


def save_assertions(
    ws: Workspace, seen: Version[Dataset], tag: str | None, fields: dict[str, Any], reason: str = ""
) -> None:
    """For every case, or for those with this tag."""
    assertions: Assertions = validate(Assertions, fields, _("The assertions"))
    if tag:
        by_tag = seen.value.tag_assertions | {tag: assertions}
        change: dict[str, Any] = {"tag_assertions": {key: a for key, a in by_tag.items() if a.stated}}
    else:
        change = {"assertions": assertions if assertions.stated else None}
    _edit(ws, seen, reason, lambda _dataset: change)


def _edit(ws: Workspace, seen: Version[Dataset], reason: str, change: Callable[[Dataset], Any]) -> None:
    with ws.writing("analyse") as db:
        dataset = whole_dataset(ws, db, seen.label).value
        store_dataset(ws, db, seen.name, dataset.model_copy(update=change(dataset)), reason, seen.number)


def case_of(dataset: Version[Dataset], case_id: str) -> Case:
    if found := next((case for case in dataset.value.cases if case.id == case_id), None):
        return found
    raise NotFoundError(unknown(case_id, [case.id for case in dataset.value.cases], "case"))


def _editable(ws: Workspace, seen: Version[Dataset], case_id: str) -> None:
    if case_of(seen, case_id).holdout and not ws.user.may("review"):
        raise ForbiddenError(_("Changing a holdout takes a lead, or an analyst who is a reviewer too."))


def matching_cases(dataset: Dataset, words: str, mark: str | None, tag: str | None) -> list[Case]:
    """`mark` is a tier, a suite, `control`, `variant_of` or `holdout`."""
    return [
        case
        for case in dataset.cases
        if (not tag or tag in case.tags)
        and (not mark or mark in (case.tier, case.suite) or getattr(case, mark, None))
        and (
            not words or words.lower() in f"{case.id}\n{case.question}\n{case.reference_answer or ''}".lower()
        )
    ]


def export_dataset(ws: Workspace, reference: str, file_name: str, split: bool = False) -> list[bytes]:
    """One file, or the parts that fit Deep Agent Builder. A holdout that the user cannot see is left out."""
    dataset = readable(ws, open_dataset(ws, reference).value)
    return files.builder_parts(dataset) if split else [files.write_dataset(dataset, file_name)]


@dataclass(frozen=True)
class CaseEdit:
    """`fields` holds each changed field's values. `affects_result` is false where only marks or spacing changed."""

    case_id: str
    kind: str
    fields: dict[str, tuple[Any, Any]]
    affects_result: bool = True


def differences(before: Dataset, after: Dataset) -> list[CaseEdit]:
    def fields(old: dict[str, Any], new: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
        return {k: (old.get(k), new.get(k)) for k in old | new if old.get(k) != new.get(k) and k != "id"}

    old, new = ({case.id: case for case in dataset.cases} for dataset in (before, after))
    shared = fields(before.shared, after.shared)
    edits = [CaseEdit("", "edited", shared)] if shared else []
    for case_id in old | new:
        was, now = old.get(case_id), new.get(case_id)
        if was != now:
            kind = "added" if not was else "edited" if now else "removed"
            affects = not was or not now or was.fingerprint != now.fingerprint
            changed = fields(was.stated if was else {}, now.stated if now else {})
            edits.append(CaseEdit(case_id, kind, changed, affects))
    return edits


def case_histories(
    ws: Workspace, name: str, cases: Collection[Case]
) -> dict[str, list[tuple[RunRow, Trials]]]:
    with ws.reading() as db:
        found, sees = _histories(db, name, cases), sees_run(ws, db)
    return {case_id: [(row, trials) for row, trials in past if sees(row)] for case_id, past in found.items()}


def _histories(db: Session, name: str, cases: Collection[Case]) -> dict[str, list[tuple[RunRow, Trials]]]:
    """Each case's latest runs, the latest first: runs of this dataset, and others that asked it the same."""
    asked = {case.id: fingerprint(case.question) for case in cases}
    past: dict[str, list[tuple[RunRow, Trials]]] = {}
    for row in sorted(stored.runs_with_cases(db, list(asked), RUNS_IN_HISTORY), key=started_at, reverse=True):
        tally = tally_of(db, row, list(asked))
        questions = tally.stated("question_hash")
        for i, case_id in enumerate(tally.ids):
            if row.run.dataset == name or questions[i] == asked[case_id]:
                trials = Trials(int(tally.passes[i]), int(tally.trials[i]), int(tally.errors[i]))
                past.setdefault(case_id, []).append((row, trials))
    return past


def suggested_assertions(ws: Workspace, name: str, case: Case) -> tuple[Assertions, int]:
    """And from how many passing trajectories they come."""
    past = case_histories(ws, name, [case]).get(case.id, [])
    runs = [open_run(ws, row.name) for row, trials in past if trials.passes]
    results = [(result, run.run.evaluator) for run in runs for result in run.results([case.id])]
    trajectories = [r.events for r, scale in results if r.events is not None and passes(r, scale)]
    return suggest_assertions(trajectories), len(trajectories)
