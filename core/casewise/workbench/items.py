"""Reading an item to triage, with all that bears on it."""

import json
from collections.abc import Sequence
from datetime import datetime

from casewise.analysis.triage import Subject
from casewise.analysis.words import text_of
from casewise.errors import NotFoundError
from casewise.i18n import _
from casewise.model.trace import Story, Trace
from casewise.model.triage import BusinessPolicy
from casewise.privacy.masker import amounts_behind
from casewise.store import traces, versions
from casewise.store.database import Session
from casewise.store.tables import ItemRow, TraceRow
from casewise.workbench.workspace import Workspace

POLICY = "business_policy"


def policies_in(db: Session) -> dict[str, BusinessPolicy]:
    bodies = versions.latest_bodies(db, POLICY)
    return {name: BusinessPolicy.model_validate_json(body) for name, body in bodies.items()}


def subject_of(
    story: Story, correction: int, arrived: datetime, policies: Sequence[BusinessPolicy] = ()
) -> Subject:
    """Where several policies govern the question, the one whose words fit it, and then the one changed last."""
    fitting = [p for p in policies if p.governs(story.agent, text_of(story.question)) and p.versions]
    policy = max(fitting, key=lambda p: (bool(p.keywords), p.versions[-1].effective_at), default=None)
    return Subject(story, story.trace.corrections[correction] if correction >= 0 else None, arrived, policy)


def subjects_of(db: Session, items: Sequence[ItemRow]) -> list[Subject]:
    rows = traces.traces_by_id(db, list({item.trace_id for item in items}))
    policies = list(policies_in(db).values())
    stories = {trace_id: Story(Trace.stored(row.body)) for trace_id, row in rows.items()}
    subjects = []
    for item in items:
        subject = subject_of(stories[item.trace_id], item.correction, item.added_at, policies)
        subject.amounts = amounts_behind(vault_of(rows[item.trace_id]))
        subjects.append(subject)
    return subjects


def vault_of(trace: TraceRow) -> dict[str, str]:
    vault: dict[str, str] = json.loads(trace.memory)["vault"]
    return vault


def find_item(ws: Workspace, db: Session, item_id: int) -> ItemRow:
    """What is under a security review does not exist for anyone but a lead."""
    item = db.get(ItemRow, item_id) if item_id < 2**31 else None
    if not item or (db.get_one(TraceRow, item.trace_id).hidden and not ws.user.may("lead")):
        raise NotFoundError(_("There is no item {number}.", number=item_id))
    return item
