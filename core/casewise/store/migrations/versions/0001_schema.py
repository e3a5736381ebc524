"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TYPES: dict[str, Any] = {"str": sa.String, "text": sa.Text, "json": sa.JSON, "bytes": sa.LargeBinary}
TYPES |= {
    "int": sa.Integer,
    "big": sa.BigInteger,
    "float": sa.Double,
    "bool": sa.Boolean,
    "time": sa.DateTime,
}


def table(name: str, columns: str, key: str = "id", unique: str = "", *indexes: str, **options: bool) -> None:
    """A column is `name:type`, then `?` if it may be NULL, or `>table` if it is deleted with a row of that one."""
    parts: list[Any] = [sa.PrimaryKeyConstraint(*key.split())]
    parts += [sa.UniqueConstraint(*unique.split())] if unique else []
    for column, stated in (word.split(":") for word in columns.split()):
        kind, _arrow, parent = stated.partition(">")
        links = [sa.ForeignKey(f"{parent}.id", ondelete="CASCADE")] if parent else []
        parts.append(sa.Column(column, TYPES[kind.rstrip("?")], *links, nullable=kind.endswith("?")))
    op.create_table(name, *parts, **{f"sqlite_{option}": value for option, value in options.items()})
    for index in indexes:
        op.create_index(None, name, index.split())


def upgrade() -> None:
    columns = (
        "id:int name:str key:str content:str stated_name:str? owner:str added_at:time run:text summary:text"
    )
    table("run", columns, "id", "name", "content", "key", autoincrement=True)
    columns = """run_id:int>run position:int case_id:str trial:int round:int follow_up:bool score:float? passed:bool?
        declined:bool? retried:bool? question_hash:big? reference_hash:big? context_hash:big? assertions_hash:big?
        response_hash:big? tier:str? suite:str? tags:str? holdout:bool? scores:str? broken:str? tools:str? path:str?
        latency_seconds:float? time_to_first_token_ms:float? token_input:int? token_output:int? tokens:big?
        calls:int? estimated_cost:float? judge_cost:float?"""
    table("outcome", columns, "run_id position", "run_id case_id trial", with_rowid=False)
    table("result", "run_id:int>run position:int question:str? agent_answer:str? rest:str", "run_id position")
    table("case_figures", "run_id:int>run data:bytes", "run_id")
    for name in ("remark", "decision"):
        table(
            name,
            f"id:int baseline_key:str candidate_key:str {name}:text",
            "id",
            "",
            "candidate_key baseline_key",
        )
    table("label", "id:int subject:str case_id:str by:str label:text", "id", "subject by")

    table(
        "version",
        "id:int kind:str name:str number:int by:str at:time reason:str body:str",
        "id",
        "kind name number",
    )
    table("entry", "kind:str name:str owner:str shared:bool runners:json", "kind name")
    table("dataset_case", "key:str body:str", "key")
    table("loosening", "id:int kind:str name:str what:str by:str at:time reason:str")

    table("plan", "run_id:int>run plan:text", "run_id")
    columns = """run_id:int>run creator:str idempotency_key:str? active:bool attempt:int holder:str? seen_at:time?
        deadline:time? total:int left:int redo:json errors_only:bool"""
    table("job", columns, "run_id", "idempotency_key", "active")
    table("worker", "name:str seen_at:time", "name")
    columns = """id:int baseline_id:int candidate_id:int>run by:str active:bool holder:str seen_at:time calls:int
        likely_calls:int outcome:str"""
    table("confirmation", columns, "id", "", "candidate_id")

    columns = """id:str agent:str time:time all_traffic:bool failed:bool hidden:bool tags:str asked:str? question:str
        body:str memory:str"""
    table("trace", columns, "id", "", "agent all_traffic time", "time")
    columns = """id:int trace_id:str>trace correction:int origin:str agent:str asked:str? likeness:str state:str
        kind:str? root_cause:str? ruled:bool added_at:time"""
    table("item", columns, "id", "trace_id correction", "asked", "state likeness", autoincrement=True)
    table("triage", "id:int item_id:int>item by:str at:time triage:text", "id", "", "item_id")
    columns = "id:int item_id:int>item case_id:str case:text dataset:str? approved_by:str? approved_at:time?"
    table("draft", columns, "id", "", "case_id", "item_id")

    table("audit", "id:int at:time by:str action:str subject:str detail:str")
    table("person", "name:str roles:json", "name")
    columns = "id:int hash:str label:str owner:str traces_only:bool made_at:time"
    table("token", columns, "id", "hash", autoincrement=True)
