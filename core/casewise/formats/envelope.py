"""What a JSON file says of its run, around the results."""

import re
from contextlib import suppress
from datetime import datetime
from typing import get_args

from casewise.formats import cells
from casewise.formats.columns import Column, match_columns, read_rows
from casewise.formats.source import Record
from casewise.formats.table import Table, table_of
from casewise.i18n import _
from casewise.model.base import key_of, known
from casewise.model.run import Status

FORMAT_VERSION = 1
_A_SETTING = re.compile("(system)?prompt(version|id|name)?|temperature|top[pk]|maxtokens")  # by `key_of`


def _is_a_time(text: str) -> bool:
    with suppress(ValueError):
        return datetime.fromisoformat(text).year > 2000
    return False


RUN_FIELDS = {
    "name": Column(cells.as_id, "run_name experiment_name"),
    "agent": Column(cells.as_id, "agent_name"),
    "model": Column(cells.as_id, "model_name"),
    "config": Column(cells.as_structure, "settings"),
    "dataset": Column(cells.as_id, "dataset_name"),
    "evaluator": Column(
        lambda value, _habits: value if isinstance(value, dict) else {"name": value}, "evaluator_name"
    ),
    "score_min": Column(cells.as_number),
    "score_max": Column(cells.as_number),
    "pass_at": Column(cells.as_number),
    "status": Column(
        cells.one_of(
            *get_args(Status),
            **dict.fromkeys(["completed", "complete", "finished", "succeeded", "done", "ok"], "success"),
            **{"failed": "error", "canceled": "cancelled", "timed_out": "timeout", "queued": "pending"},
        )
    ),
    "dataset_version": Column(lambda value, _habits: value if isinstance(value, int) else None),
    "reported_model": Column(cells.as_id),
    "agent_version": Column(cells.as_id),
    "proposal": Column(cells.as_id),
    "graded_from": Column(cells.as_id),
    "status_assumed": Column(cells.as_flag),
    "error": Column(cells.as_error, "error_message"),
    "total_cases": Column(cells.as_count),
    "completed_cases": Column(cells.as_count),
    "totals": Column(cells.as_structure),
    "created_at": Column(cells.as_time, "started_at", like="timestamp (run)?(date|at)", if_most=_is_a_time),
    "completed_at": Column(cells.as_time, "finished_at"),
    "simulated": Column(cells.as_flag),
    "metadata": Column(cells.as_structure),
}
TOTALS = {
    "passed": "passed passed_cases pass_count",
    "errors": "errors error_cases error_count",
    "pass_rate": "pass_rate",
    "mean_score": "mean_score avg_score average_score",
}


def run_of(table: Table) -> Record:
    """Under `run` or a like key, or beside the results."""
    around = dict(table.envelope)
    version = around.pop("casewise", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise table.fault(_("A newer casewise wrote this file. Upgrade casewise to read it."))
    last_resorts = {"name": "experiment_name", "model": "model_name", "startedat": "started_at"}
    for held in [around[key] for key in ("job", "experiment") if isinstance(around.get(key), dict)]:
        renamed = {last_resorts.get(key_of(key)): value for key, value in held.items()}
        around |= {key: value for key, value in renamed.items() if key and key not in around}
    for key in ("summary", "evaluation", "evaluation_run", "run"):
        if isinstance(around.get(key), dict):
            around.update(around.pop(key))
    for key in ("agent", "dataset", "model"):
        if isinstance(around.get(key), dict) and "name" in around[key]:
            around[key] = around[key]["name"]
    header = table_of(table.file, {1: around}, "run")
    [run] = read_rows(header, RUN_FIELDS, match_columns(header, RUN_FIELDS, {}), _run_values)
    table.notices += [notice for notice in header.notices if notice not in table.notices]
    return run


def _run_values(values: Record, others: Record) -> Record:
    scale = {key: values.pop(key) for key in ("score_min", "score_max", "pass_at") if key in values}
    values["evaluator"] = scale | known(**values.get("evaluator", {}))
    totals = {
        name: others.pop(word)
        for name, words in TOTALS.items()
        for word in words.split()
        if type(others.get(word)) in (int, float)
    }
    config = {key: others.pop(key) for key in list(others) if _A_SETTING.fullmatch(key_of(key))}
    for key, found in {"totals": totals, "config": config, "metadata": others}.items():
        values[key] = found | (values[key] if isinstance(values.get(key), dict) else {})
    return values
