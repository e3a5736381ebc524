"""Draft cases: reading, mending and adding to them, and approving them into a dataset."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from casewise.analysis import pinning
from casewise.analysis.triage import Subject
from casewise.analysis.words import text_of
from casewise.errors import CasewiseError, ConflictError
from casewise.formats.written import validate
from casewise.grading.sql import Sql
from casewise.grading.suggesting import suggest_assertions
from casewise.i18n import _
from casewise.model.base import now
from casewise.model.case import Case, Dataset, Environment
from casewise.model.event import calls_of
from casewise.store import loop, traces, versions
from casewise.store.database import Session
from casewise.store.tables import DraftRow, ItemRow
from casewise.wording import listing
from casewise.workbench import audit, datasets, grading, library
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.items import find_item, subjects_of
from casewise.workbench.masking import typed_case
from casewise.workbench.naming import checked_name
from casewise.workbench.runs import list_runs
from casewise.workbench.traces import open_trace, send_trace
from casewise.workbench.triage import add_drafts
from casewise.workbench.workspace import Workspace

Companion = Literal["control", "variant", "holdout"]
COMPANIONS: tuple[Companion, ...] = ("control", "variant", "holdout")
VARIANTS = (
    "Reword the question in three ways, in its own language, as real users might ask it. "
    "Keep its meaning, and keep every placeholder and number exactly."
)


class Typed(NamedTuple):
    """A companion as a reviewer entered it."""

    kind: Companion
    question: str
    answer: str
    forbidden: tuple[str, ...]


@dataclass(frozen=True)
class Pending:
    """An item's drafts, the main case first."""

    item: ItemRow
    subject: Subject
    drafts: list[DraftRow]
    warnings: dict[int, list[str]]
    similar: int  # the other failures of its group

    @property
    def corrected(self) -> Case | None:
        return pinning.mended(self.drafts[0].case, self.subject)

    @property
    def lacks(self) -> list[Companion]:
        cases = [draft.case for draft in self.drafts]
        has: dict[Companion, bool] = {
            "control": any(case.control for case in cases),
            "variant": any(case.variant_of and not case.holdout for case in cases),
            "holdout": any(case.holdout for case in cases),
        }
        return [] if cases[0].tier == "golden" else [kind for kind, present in has.items() if not present]


def waiting(ws: Workspace) -> dict[int, str]:
    """Each item, with the start of its question."""
    with ws.reading("review") as db:
        return traces.items_with_drafts(db)


def likely_dataset(ws: Workspace, agent: str) -> str:
    """The stored dataset that this agent was last run on, or else a new one named for it."""
    seen = library.names(ws, datasets.KIND)
    used = (row.run.dataset for row in list_runs(ws) if row.run.agent == agent and row.run.dataset in seen)
    return next(used, None) or agent.replace("@", " ") or "corrections"


def pending(ws: Workspace, item_id: int) -> Pending:
    with ws.reading("review") as db:
        item = find_item(ws, db, item_id)
        [subject], drafts = subjects_of(db, [item]), traces.drafts_of(db, item_id)
        alike = traces.cases_alike(db, item)
        failures = sum(other.kind in loop.FAILURES for other in loop.item_facts(db, item.likeness))
    warnings = {
        d.id: [*pinning.warnings_for(d.case, subject if d is drafts[0] else None), *_no_rows(ws, d.case)]
        for d in drafts
    }
    if drafts:
        warnings[drafts[0].id] += pinning.twin_warnings([draft.case for draft in drafts])
    if drafts and alike:
        warnings[drafts[0].id].append(
            _(
                "A similar correction is a case already: {ids}. Discard this if it adds nothing.",
                ids=listing(alike),
            )
        )
    return Pending(item, subject, drafts, warnings, failures - 1 if item.kind in loop.FAILURES else 0)


def _no_rows(ws: Workspace, case: Case) -> Iterator[str]:
    for name, grader in grading.stored_graders(ws, Sql) if pinning.is_query(case.reference_answer) else ():
        with suppress(sqlite3.Error):
            if not grader.rows(case.reference_answer or ""):
                yield _(
                    "The reference query returns no rows under {name}, so any empty result would pass.",
                    name=name,
                )


@contextmanager
def _changing(ws: Workspace, item_id: int) -> Iterator[tuple[Session, ItemRow, list[DraftRow]]]:
    with ws.writing("review") as db:
        item, drafts = find_item(ws, db, item_id), traces.drafts_of(db, item_id)
        if item.state != "done" or item.kind == "mistaken" or not drafts:
            raise ConflictError(_("This has no draft now, or waits for a ruling or a security review."))
        yield db, item, drafts


def edit_draft(ws: Workspace, item_id: int, draft_id: int, fields: dict[str, Any], mask: bool = True) -> bool:
    """Returns whether any of what was typed has been masked."""
    with _changing(ws, item_id) as (db, item, drafts):
        for draft in (draft for draft in drafts if draft.id == draft_id and not draft.dataset):
            case: Case = validate(Case, fields | {"id": draft.case_id}, _("The case"))
            draft.case = typed_case(ws, db, item.trace_id, case) if mask else case
            return draft.case != case
    return False


def correct_replies(ws: Workspace, item_id: int) -> None:
    with _changing(ws, item_id) as (db, item, drafts):
        [subject], main = subjects_of(db, [item]), drafts[0]
        if not main.dataset:
            main.case = pinning.mended(main.case, subject) or main.case


def discard(ws: Workspace, item_id: int, draft_id: int) -> None:
    """Discarding the main case discards its companions too."""
    with _changing(ws, item_id) as (db, _item, drafts):
        for draft in drafts:
            if draft_id in (draft.id, drafts[0].id) and not draft.dataset:
                db.delete(draft)


def add_companion(
    ws: Workspace,
    item_id: int,
    kind: Companion,
    question: str,
    answer: str = "",
    forbidden: tuple[str, ...] = (),
    drafted: bool = False,
) -> None:
    """A control, where the new behaviour must not happen; or a rewording, which as a holdout analysts never see."""
    with _changing(ws, item_id) as (db, item, drafts):
        main, ids = drafts[0].case, {draft.case_id for draft in drafts}
        case_id = next(name for n in range(1, len(ids) + 2) if (name := f"{main.id}-{kind}-{n}") not in ids)
        fields = main.stated | {"id": case_id, "question": question.strip(), "model_drafted": drafted}
        fields |= {"tier": None, "labels": (), "reference_answer": answer.strip() or None}
        if kind == "control":
            fields |= {"control": main.id, "suite": "regression", "expected_tools": ()}
            fields["assertions"] = {"forbidden_tools": forbidden} if forbidden else None
        else:
            fields |= {"variant_of": main.id, "holdout": kind == "holdout"}
            fields["reference_answer"] = fields["reference_answer"] or main.reference_answer
        add_drafts(db, item, [typed_case(ws, db, item.trace_id, validate(Case, fields, _("The case")))])


def draft_variants(ws: Workspace, item_id: int) -> int:
    """Have the judge's model reword the question. A person still approves each."""
    schema = {"variants": {"type": "array", "items": {"type": "string"}}}
    main = pending(ws, item_id).drafts[0].case
    reply = grading.ask_model(ws, VARIANTS, {"question": main.question}, schema)
    questions = [question for question in reply["variants"][:5] if question.strip()]
    for question in questions:
        add_companion(ws, item_id, "variant", question, drafted=True)
    return len(questions)


def borrow(ws: Workspace, item_id: int, trace_id: str) -> None:
    """Give the main case the replies and the steps of a trace in which it went well."""
    good, _items = open_trace(ws, trace_id.strip())
    with _changing(ws, item_id) as (_db, _item, drafts):
        case = drafts[0].case.model_copy(deep=True)
        environment, borrowed = case.environment or Environment(), pinning.replies_of(good.events)
        others = [r for r in environment.tool_replies if r.name not in {b.name for b in borrowed}]
        environment.tool_replies = others + borrowed
        tools = [*pinning.tools_of(good.events), *environment.tools]
        environment.tools = list({tool.get("name"): tool for tool in tools}.values())
        case.environment, case.assertions = environment, suggest_assertions([good.events]) | case.assertions
        drafts[0].case = case


def draft_golden(ws: Workspace, trace_id: str) -> int:
    """A trace that went well, as a case that must always go so. Returns its item."""
    item_id = send_trace(ws, trace_id)
    with ws.writing("review") as db:
        item = find_item(ws, db, item_id)
        if item.state != "open":
            raise ConflictError(_("This has been ruled on already."))
        [s], item.state, item.kind = subjects_of(db, [item]), "done", "golden"
        case = pinning.pinned(s, f"good-{item.id}", s.asked_at, s.policy_versions[0])
        case.tier, case.reference_answer = "golden", text_of(s.story.answer) or None
        case.assertions = suggest_assertions([s.story.events] if calls_of(s.story.events) else [])
        add_drafts(db, item, [case])
    return item_id


def finish(ws: Workspace, item_id: int, companions: Sequence[Typed], dataset_name: str | None) -> list[str]:
    """Add these and, with a dataset, approve: all of it or none."""
    with ws.database.as_one():
        for companion in companions:
            add_companion(ws, item_id, *companion)
        return [] if dataset_name is None else approve(ws, item_id, dataset_name)


def approve(ws: Workspace, item_id: int, dataset_name: str) -> list[str]:
    """The person has read the masked text. All of the item's drafts enter the dataset, as one new version."""
    name = checked_name(dataset_name)
    with _changing(ws, item_id) as (db, item, drafts):
        fresh = [draft for draft in drafts if not draft.dataset]
        if lacking := [draft.case_id for draft in fresh if not pinning.has_conditions(draft.case)]:
            raise CasewiseError(
                f"{lacking[0]}: "
                + _("Nothing says what is right yet. Add a reference answer or an assertion.")
            )
        entry = versions.entry(db, datasets.KIND, name)
        dataset = whole_dataset(ws, db, name).value if entry else Dataset()
        if taken := {case.id for case in dataset.cases} & {draft.case_id for draft in fresh}:
            raise ConflictError(_("Another case has the id “{name}”.", name=min(taken)))
        reason = _("From the trace {trace}", trace=item.trace_id)
        datasets.store_dataset(ws, db, name, dataset.with_cases(*(draft.case for draft in fresh)), reason)
        for draft in fresh:
            draft.dataset, draft.approved_by, draft.approved_at = name, ws.user.name, now()
        ids = [draft.case_id for draft in fresh]
        audit.record(ws, db, "approved", f"item {item.id}", f"{name}: {listing(ids)}")
    return ids
