"""The schema. Change it by adding a migration."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_snake
from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    Index,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import declared_attr
from sqlmodel import Field, SQLModel

from casewise.model.base import digest, now
from casewise.model.case import Case
from casewise.model.decision import Decision, Remark
from casewise.model.label import Label
from casewise.model.plan import Plan
from casewise.model.run import Run, Summary
from casewise.model.triage import Triage

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


class Json(TypeDecorator[Any]):
    """A pydantic model, kept as JSON text. Assign a new value to change it."""

    impl = Text
    cache_ok = True

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: BaseModel | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> BaseModel | None:
        return None if value is None else self.model.model_validate_json(value)


class Utc(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def json_column(model: type[BaseModel]) -> Any:
    return Field(sa_type=Json(model))


class Named(SQLModel):
    @declared_attr.directive
    def __tablename__(cls) -> Any:
        return to_snake(cls.__name__.removesuffix("Row"))


class Row(Named):
    id: int = Field(default=None, primary_key=True)


class RunRow(Row, table=True):
    __table_args__ = ({"sqlite_autoincrement": True},)  # an id is never given out twice

    name: str = Field(unique=True)
    key: str = Field(index=True)  # from its name and first content
    content: str = Field(index=True)
    stated_name: str | None = None
    owner: str
    added_at: datetime = Field(default_factory=now, sa_type=Utc)
    run: Run = json_column(Run)
    summary: Summary = json_column(Summary)


def run_key(name: str, content: str) -> str:
    """What remarks and decisions know a run by, stored or not."""
    return digest(name, content)


def run_row(run: Run, summary: Summary, content: str, owner: str) -> RunRow:
    key = run_key(run.name, content)
    return RunRow(name=run.name, key=key, content=content, owner=owner, run=run, summary=summary)


class OutcomeRow(Named, table=True):
    """The narrow half of a result: all that a comparison reads."""

    __table_args__ = (UniqueConstraint("run_id", "case_id", "trial"), {"sqlite_with_rowid": False})

    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    position: int = Field(primary_key=True)
    case_id: str
    trial: int
    round: int
    follow_up: bool
    score: float | None = Field(sa_type=Double)
    passed: bool | None
    declined: bool | None
    retried: bool | None
    question_hash: int | None = Field(sa_type=BigInteger)
    reference_hash: int | None = Field(sa_type=BigInteger)
    context_hash: int | None = Field(sa_type=BigInteger)
    assertions_hash: int | None = Field(sa_type=BigInteger)
    response_hash: int | None = Field(sa_type=BigInteger)
    tier: str | None
    suite: str | None
    tags: str | None
    holdout: bool | None
    scores: str | None
    broken: str | None
    tools: str | None
    path: str | None
    latency_seconds: float | None = Field(sa_type=Double)
    time_to_first_token_ms: float | None = Field(sa_type=Double)
    token_input: int | None
    token_output: int | None
    tokens: int | None = Field(sa_type=BigInteger)
    calls: int | None
    estimated_cost: float | None = Field(sa_type=Double)
    judge_cost: float | None = Field(sa_type=Double)


class ResultRow(Named, table=True):
    """The wide half: text and events, read only for the rows on screen."""

    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    position: int = Field(primary_key=True)
    question: str | None
    agent_answer: str | None
    rest: str


class CaseFiguresRow(Named, table=True):
    """A few numbers for each case of a run, as one array, so that a thousand runs are read in a moment."""

    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    data: bytes


class RemarkRow(Row, table=True):
    __table_args__ = (Index(None, "candidate_key", "baseline_key"),)

    baseline_key: str
    candidate_key: str
    remark: Remark = json_column(Remark)


class DecisionRow(Row, table=True):
    __table_args__ = (Index(None, "candidate_key", "baseline_key"),)

    baseline_key: str
    candidate_key: str
    decision: Decision = json_column(Decision)


class VersionRow(Row, table=True):
    """One version of something that people edit, such as a policy. It never changes."""

    __table_args__ = (UniqueConstraint("kind", "name", "number"),)

    kind: str
    name: str
    number: int
    by: str
    at: datetime = Field(default_factory=now, sa_type=Utc)
    reason: str
    body: str


class EntryRow(Named, table=True):
    """Who owns a versioned thing, and who else may see and run it."""

    kind: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    owner: str
    shared: bool = True
    runners: list[str] = Field(default_factory=list, sa_type=JSON)


class CaseRow(Named, table=True):
    __tablename__ = "dataset_case"

    key: str = Field(primary_key=True)
    body: str


class LooseningRow(Row, table=True):
    kind: str
    name: str
    what: str
    by: str
    at: datetime = Field(default_factory=now, sa_type=Utc)
    reason: str


class LabelRow(Row, table=True):
    __table_args__ = (UniqueConstraint("subject", "by"),)

    subject: str
    case_id: str
    by: str
    label: Label = json_column(Label)


class PlanRow(Named, table=True):
    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    plan: Plan = json_column(Plan)


class JobRow(Named, table=True):
    """How far a run has come, and who is carrying it out."""

    run_id: int = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    creator: str
    idempotency_key: str | None = Field(default=None, unique=True)
    active: bool = Field(default=False, index=True)
    attempt: int = 0
    holder: str | None = None
    seen_at: datetime | None = Field(default=None, sa_type=Utc)
    deadline: datetime | None = Field(default=None, sa_type=Utc)
    total: int
    left: int
    # The case and trial of each error to run again.
    redo: list[list[Any]] = Field(default_factory=list, sa_type=JSON)
    errors_only: bool = False  # and some trials will still be missing afterwards


class WorkerRow(Named, table=True):
    name: str = Field(primary_key=True)
    seen_at: datetime = Field(sa_type=Utc)


class ConfirmationRow(Row, table=True):
    baseline_id: int
    candidate_id: int = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    by: str
    active: bool = True
    holder: str
    seen_at: datetime = Field(default_factory=now, sa_type=Utc)
    calls: int = 0
    likely_calls: int
    outcome: str = ""


class TraceRow(Named, table=True):
    """Masked before it is written. `memory` knows its values and its pieces by keyed hash alone."""

    __table_args__ = (Index(None, "agent", "all_traffic", "time"),)

    id: str = Field(primary_key=True)
    agent: str
    time: datetime = Field(sa_type=Utc, index=True)
    all_traffic: bool
    failed: bool
    hidden: bool
    tags: str
    asked: str | None  # a keyed hash of the question before it was masked
    question: str
    body: str
    memory: str


class ItemRow(Row, table=True):
    """Something to triage: one correction of a trace, or the trace itself."""

    __table_args__ = (
        UniqueConstraint("trace_id", "correction"),
        Index(None, "state", "likeness"),
        {"sqlite_autoincrement": True},
    )

    trace_id: str = Field(foreign_key="trace.id", ondelete="CASCADE")
    correction: int  # its place among the trace's corrections, or -1
    origin: str  # correction, failed or sent
    agent: str
    asked: str | None = Field(default=None, index=True)
    likeness: str
    state: str = "open"
    kind: str | None = None
    root_cause: str | None = None
    ruled: bool = False
    added_at: datetime = Field(default_factory=now, sa_type=Utc)


class TriageRow(Row, table=True):
    item_id: int = Field(foreign_key="item.id", ondelete="CASCADE", index=True)
    by: str
    at: datetime = Field(default_factory=now, sa_type=Utc)
    triage: Triage = json_column(Triage)


class DraftRow(Row, table=True):
    """A case on its way into a dataset. Once approved, it is the link between that case and its correction."""

    item_id: int = Field(foreign_key="item.id", ondelete="CASCADE", index=True)
    case_id: str = Field(index=True)
    case: Case = json_column(Case)
    dataset: str | None = None
    approved_by: str | None = None
    approved_at: datetime | None = Field(default=None, sa_type=Utc)


class AuditRow(Row, table=True):
    at: datetime = Field(default_factory=now, sa_type=Utc)
    by: str
    action: str
    subject: str
    detail: str


class PersonRow(Named, table=True):
    """Someone who has signed in, or whom a lead has given roles. The name is the e-mail address, in lower case."""

    name: str = Field(primary_key=True)
    roles: list[str] = Field(default_factory=list, sa_type=JSON)


class TokenRow(Row, table=True):
    __table_args__ = ({"sqlite_autoincrement": True},)

    hash: str = Field(unique=True)
    label: str
    owner: str
    traces_only: bool
    made_at: datetime = Field(default_factory=now, sa_type=Utc)
