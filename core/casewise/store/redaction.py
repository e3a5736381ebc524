"""Taking text out of the database for good."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from sqlalchemy import Text, select, type_coerce, update
from sqlmodel import Session

from casewise.store.bulk import holds
from casewise.store.database import Database
from casewise.store.tables import Row

PLAIN = """trace.question result.question result.agent_answer version.reason loosening.reason audit.subject
    audit.detail""".split()
JSON = """trace.body trace.tags result.rest outcome.tags outcome.broken dataset_case.body draft.case triage.triage
    label.label remark.remark decision.decision version.body plan.plan run.run run.summary""".split()
DATA = ("input", "output", "reply", "arguments", "metadata", "broken")  # where keys are users' text too
# These hold ids, times and keywords. Changing one would leave its row unreadable, or unfindable.
STRUCTURE = set(
    "id case_id trace_id span_id parent type kind time start end at created_at completed_at effective_at as_of status tier "
    "suite label choice verdict evidence symptoms root_cause cases dataset control variant_of targets case_set".split()
)


def rewrite(db: Session, value: str, replace: Callable[[str], str]) -> Counter[str]:
    """Apply `replace` to the text of every row that holds the value. Returns how many changed, by table."""

    def inside(node: Any, depth: int = 0, is_data: bool = False) -> Any:
        if isinstance(node, dict) and is_data:
            return {replace(key): inside(item, depth + 1, True) for key, item in node.items()}
        if isinstance(node, dict):
            kept = STRUCTURE if depth else {*STRUCTURE, "name"}
            return {k: item if k in kept else inside(item, depth + 1, k in DATA) for k, item in node.items()}
        if isinstance(node, list):
            return [inside(item, depth + 1, is_data) for item in node]
        if is_data and type(node) in (int, float) and str(node) == value:
            return 0
        return replace(node) if isinstance(node, str) else node

    changed, connection, escaped = Counter[str](), db.connection(), json.dumps(value)[1:-1]
    spellings = {value, json.dumps(value, ensure_ascii=False)[1:-1], escaped, json.dumps(escaped)[1:-1]}
    for place, spelling in product(PLAIN + JSON, spellings):
        table, name = Row.metadata.tables[place.partition(".")[0]], place.partition(".")[2]
        column, keys = type_coerce(table.c[name], Text), list(table.primary_key)
        for *key, text in connection.execute(select(*keys, column).where(holds(db, spelling, column))).all():
            before = json.loads(text) if place in JSON else text
            if (after := inside(before)) != before:
                stored = (
                    json.dumps(after, ensure_ascii=False, separators=(",", ":")) if place in JSON else after
                )
                row = (part == known for part, known in zip(keys, key, strict=True))
                connection.execute(update(table).where(*row).values({name: type_coerce(stored, Text)}))
                changed[table.name] += 1
    return changed


def erase_leftovers(database: Database, tables: Sequence[str]) -> None:
    """Old copies of changed rows live on in SQLite's log and migration backups, and in PostgreSQL's dead tuples."""
    if database.is_sqlite:
        database.empty_log()
        for backup in database.file.parent.iterdir():
            if backup.name.startswith(f"{database.file.name}.") and backup.suffix == ".bak":
                backup.unlink()
    elif tables:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(
                "VACUUM (FULL, ANALYZE) " + ", ".join(f'"{table}"' for table in tables)
            )
