"""Blind re-checks of a judge, and how well it agrees with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from casewise.analysis.agreement import agreement_of
from casewise.errors import ConflictError
from casewise.formats.labels import read_labels, read_pairs
from casewise.formats.source import Source
from casewise.i18n import _
from casewise.model.base import digest, fingerprint, grouped, now
from casewise.model.case import Grade
from casewise.model.label import Agreement, Graded, Label
from casewise.model.result import Result
from casewise.model.run import GradedBy, Run
from casewise.store import labels as stored
from casewise.store import runs
from casewise.store.database import Session
from casewise.store.tables import LabelRow, RunRow
from casewise.workbench import audit
from casewise.workbench.runs import list_runs
from casewise.workbench.sharing import find_run, visible_runs
from casewise.workbench.workspace import Workspace

DEFAULT_SAMPLE = 0.1
RUNS_SAMPLED = 20
GRADES = ("score", "passed", "scores", "judge_reasoning", "violations", "metadata")


@dataclass(frozen=True)
class Disagreement:
    run: str
    case_id: str
    trial: int
    judge_passed: bool
    labels: list[Label]


@dataclass(frozen=True)
class Report:
    evaluator: GradedBy
    runs: list[str]
    agreement: Agreement
    disagreements: list[Disagreement]
    conflicts: int  # results on which people split evenly; they count for neither side

    @property
    def title(self) -> str:
        e = self.evaluator
        rubric = f"#{digest(e.identity or '')[:6]}" if e.settings and not e.version else None
        return " ".join(filter(None, [e.label, rubric, e.model and f"({e.model})"]))


def _labels(db: Session) -> dict[str, list[Label]]:
    return grouped((row.subject, row.label) for row in stored.all_labels(db))


def _report(db: Session, rows: Sequence[RunRow], labels: dict[str, list[Label]]) -> Report:
    names = {row.id: row.name for row in rows}
    items = {item.subject: item for item in stored.graded(db, names, only_labelled=True) if not item.broken}
    pairs, disagreements, conflicts = [], [], 0
    for subject, item in ((subject, item) for subject, item in items.items() if subject in labels):
        votes = Counter(label.label == "correct" for label in labels[subject])
        if votes[True] == votes[False]:
            conflicts += 1
            continue
        right = votes[True] > votes[False]
        pairs.append(("pass" if right else "fail", "pass" if item.passed else "fail"))
        if right != bool(item.passed):
            disagreements.append(
                Disagreement(names[item.run_id], item.case_id, item.trial, not right, labels[subject])
            )
    return Report(rows[0].run.evaluator, list(names.values()), agreement_of(pairs), disagreements, conflicts)


def agreement_for(db: Session, run: Run) -> Agreement | None:
    """Over every stored run that was graded alike."""
    labels = _labels(db) if (wanted := _grading_of(run)) else {}
    rows = [row for row in runs.all_runs(db) if _grading_of(row.run) == wanted] if labels else []
    return _report(db, rows, labels).agreement if rows else None


def reports(ws: Workspace, run_name: str | None = None) -> list[Report]:
    """One for each evaluator version and judge model that is a judge or has labels; or that of one run."""
    rows = list_runs(ws)
    if not run_name:
        return reports_on(ws, rows)
    with ws.reading() as db:
        wanted = _graded_alike(find_run(ws, db, run_name))
        return [_report(db, [row for row in rows if _graded_alike(row) == wanted], _labels(db))]


def reports_on(ws: Workspace, rows: Sequence[RunRow]) -> list[Report]:
    groups = grouped((_graded_alike(row), row) for row in rows)
    with ws.reading() as db:
        labels = _labels(db)
        found = [
            _report(db, rows, labels) for rows in groups.values() if labels or rows[0].run.evaluator.is_judge
        ]
    return [report for report in found if report.evaluator.is_judge or report.agreement.labels]


def _graded_alike(row: RunRow) -> str:
    return _grading_of(row.run) or row.key


def _grading_of(run: Run) -> str | None:
    """How well a plain rule such as `contains` grades depends on the references, so it is measured by dataset."""
    return f"{run.evaluator.identity} {run.dataset}" if run.evaluator.is_rule else run.evaluator.identity


def agreement_in_file(ws: Workspace, source: Source, columns: dict[str, str]) -> Agreement:
    ws.require("read")
    return agreement_of(read_pairs(source, columns))


def queue(ws: Workspace) -> tuple[list[Graded], int]:
    """The sampled results that nobody has labelled, and the size of the whole sample.

    A result is drawn by its own hash, so grading it again draws the same ones, and their labels count.
    """
    with ws.reading("review") as db:
        rows = [row for row in visible_runs(ws, db) if row.run.evaluator.is_judge][:RUNS_SAMPLED]
        shares = {
            row.id: DEFAULT_SAMPLE if (share := row.run.evaluator.sample) is None else share for row in rows
        }
        items = (item for item in stored.graded(db, shares) if not item.broken)
        sample = {
            item.subject: item for item in items if fingerprint(item.subject) < shares[item.run_id] * 2**48
        }
        labelled = _labels(db)
    return [item for subject, item in sample.items() if subject not in labelled], len(sample)


def blind_result(ws: Workspace, item: Graded) -> Result:
    """Without anything that would give the judge's grade away."""
    with ws.reading("review") as db:
        result = next(r for r in runs.results_of(db, item.run_id, [item.case_id]) if r.trial == item.trial)
    return result.model_copy(update=dict.fromkeys(GRADES))


def add_label(db: Session, item: Graded, label: Label) -> None:
    stored.delete_labels(db, label.by, item.subject)
    db.add(LabelRow(subject=item.subject, case_id=item.case_id, by=label.by, label=label))


def label_result(ws: Workspace, item: Graded, grade: Grade, reason: str = "") -> None:
    """One label a person. If someone else has said otherwise meanwhile, both are kept, and this person is told."""
    with ws.writing("review") as db:
        others = [label for label in _labels(db).get(item.subject, []) if label.by != ws.user.name]
        add_label(db, item, Label(label=grade, reason=reason.strip(), by=ws.user.name, at=now()))
        audit.record(ws, db, "labelled", f"case {item.case_id}", grade)
    if other := next((label for label in others if label.label != grade), None):
        raise ConflictError(
            _("{who} labelled this differently meanwhile. Both labels are kept.", who=other.by)
        )


def undo_label(ws: Workspace, item: Graded) -> None:
    with ws.writing("review") as db:
        stored.delete_labels(db, ws.user.name, item.subject)
        audit.record(ws, db, "undid", f"case {item.case_id}")


def import_labels(ws: Workspace, run_name: str, source: Source, columns: dict[str, str] | None = None) -> int:
    """Labels of a run's results, all or none. A row needs its `trial` where the case has several."""
    with ws.writing("review") as db:
        trials = grouped((item.case_id, item) for item in stored.graded(db, [find_run(ws, db, run_name).id]))
        given: dict[tuple[str, str], str] = {}

        def build(row: dict[str, Any]) -> tuple[Graded, Label]:
            case_id, trial = row.pop("case_id", ""), row.pop("trial", None)
            if not (found := [item for item in trials.get(case_id, []) if trial in (None, item.trial)]):
                raise ValueError(_("{run} has no usable result for “{name}”.", run=run_name, name=case_id))
            if len({item.subject for item in found}) > 1:
                raise ValueError(_("The case has several trials. Say which in a trial column."))
            label = Label(**{"by": ws.user.name} | row, at=now())
            if given.setdefault((found[0].subject, label.by), label.label) != label.label:
                raise ValueError(
                    _("An earlier row gives “{name}” another label, by the same person.", name=case_id)
                )
            return found[0], label

        labels = read_labels(source, columns or {}, build)
        for item, label in labels:
            add_label(db, item, label)
        audit.record(ws, db, "labelled", f"run {run_name}", f"{source.name}: {len(labels)}")
    return len(labels)
