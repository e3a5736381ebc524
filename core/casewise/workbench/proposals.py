"""Change proposals, and the cases that each puts to the test. casewise never edits or deploys an agent."""

from collections.abc import Sequence
from pathlib import Path

from casewise.analysis.suggestions import LOOK_FIRST
from casewise.errors import CasewiseError, NotFoundError
from casewise.formats.written import read_document, validate
from casewise.i18n import _
from casewise.model.triage import Proposal
from casewise.store import traces, versions
from casewise.store.database import Session
from casewise.store.tables import ItemRow
from casewise.wording import unknown
from casewise.workbench import datasets, grading, library
from casewise.workbench.naming import checked_name
from casewise.workbench.runs import OpenRun
from casewise.workbench.sharing import hidden_from
from casewise.workbench.workspace import Workspace

KIND = "proposal"
DRAFT = (
    "These test cases record failures of an AI agent. Name the one component to change (such as the prompt, a tool's "
    "schema or the retrieval), and say in two sentences, in the language of the questions, why that would fix them."
)


def proposals_in(ws: Workspace, db: Session) -> dict[str, Proposal]:
    """One is as private as its dataset."""
    bodies, hidden = versions.latest_bodies(db, KIND), hidden_from(ws, db, "dataset")
    found = {name: Proposal.model_validate_json(body) for name, body in bodies.items()}
    return {name: proposal for name, proposal in found.items() if proposal.dataset not in hidden}


def all_proposals(ws: Workspace) -> dict[str, Proposal]:
    with ws.reading() as db:
        return proposals_in(ws, db)


def open_to(run: OpenRun) -> list[str]:
    """Those that a run which names none could be a run of."""
    found = {} if run.run.proposal else all_proposals(run.ws)
    dataset = run.run.stored_dataset
    return [name for name, proposal in found.items() if not dataset or proposal.dataset in (None, dataset)]


def open_proposal(ws: Workspace, reference: str) -> Proposal:
    """A stored name or, on the command line, a file."""
    if source := ws.own_file(Path(reference)):
        proposal: Proposal = validate(Proposal, read_document(source), source.name)
        return proposal.model_copy(update={"name": proposal.name or source.stem})
    if (known := all_proposals(ws)).get(reference):
        return known[reference]
    raise NotFoundError(unknown(reference, known, KIND))


def save_proposal(ws: Workspace, proposal: Proposal, based_on: int | None = None) -> int:
    proposal = proposal.model_copy(update={"name": checked_name(proposal.name or "")})
    if proposal.dataset:
        dataset = datasets.open_dataset(ws, proposal.dataset)
        for target in proposal.targets:
            datasets.case_of(dataset, target)
    with ws.writing("analyse") as db:
        based_on = based_on if proposal.name in proposals_in(ws, db) else 0
        return library.save(
            ws, db, KIND, proposal.name or "", proposal.model_dump_json(), proposal.reason, based_on=based_on
        )


def look_first(ws: Workspace, dataset: str, case_ids: Sequence[str]) -> list[str]:
    """Where to look, by the root causes that reviewers gave these cases and by the assertions that they hold."""
    cases = [case for case in datasets.open_dataset(ws, dataset).value.cases if case.id in case_ids]
    with ws.reading() as db:
        drafts = [*traces.approved(db, case.id, dataset) for case in cases]
        items = [db.get_one(ItemRow, draft.item_id) for draft in drafts]
    kinds = ["state" if item.kind == "stale" else item.root_cause for item in items]
    rules = [case.assertions for case in cases if case.assertions]
    kinds += ["repeats" for a in rules if a.max_repeats]
    kinds += ["permissions" for a in rules if a.forbidden_tools or a.approval]
    return list(dict.fromkeys(_(LOOK_FIRST[kind]) for kind in kinds if kind))


def draft_proposal(ws: Workspace, dataset: str, case_ids: Sequence[str]) -> dict[str, str]:
    """A component and a reason by the judge's model, for a person to change and approve."""
    ws.require("analyse")
    every = datasets.open_dataset(ws, dataset).value.cases
    cases = [case for case in every if case.id in case_ids and not case.holdout]
    if not cases:
        raise CasewiseError(_("Name the target cases, or a slice."))
    material = {
        "failures": [case.stated for case in cases[:20]],
        "where_to_look_first": look_first(ws, dataset, case_ids),
    }
    return grading.ask_model(
        ws, DRAFT, material, {"component": {"type": "string"}, "reason": {"type": "string"}}
    )
