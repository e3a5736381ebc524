"""Runs. A name may hold slashes, so the routes that end in a word come first."""

from dataclasses import fields, make_dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Response

from casewise.api.requests import FILE, Acting, File, Paging, described, json_body
from casewise.formats.run_part import Reading, column_choices
from casewise.formats.source import Source
from casewise.model.plan import Evaluation
from casewise.reports.as_json import run_json
from casewise.workbench import importing, running, runs
from casewise.workbench.notifying import link_to
from casewise.workbench.workspace import Workspace

router = APIRouter(prefix="/api/runs", tags=["runs"])
Stated: Any = make_dataclass(
    "Stated", [(f.name, f.type, f.default) for f in fields(Reading) if f.name != "map"]
)


def _status(ws: Workspace, name: str) -> dict[str, Any]:
    row, progress = running.progress(ws, name)
    return run_json(row.run, row.summary) | {"progress": progress, "link": link_to("runs", run=row.name)}


@router.get("")
def list_runs(ws: Acting, page: Paging, agent: str | None = None) -> dict[str, Any]:
    """The latest added first."""
    rows = [row for row in runs.list_runs(ws) if agent in (None, row.run.agent)]
    return {"items": [run_json(row.run, row.summary) for row in rows[page.rows]]} | page.place_in(len(rows))


@router.post("", status_code=202, openapi_extra=described(Evaluation))
def start(
    ws: Acting,
    evaluation: Annotated[Evaluation, json_body(Evaluation)],
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> dict[str, Any]:
    """Start a run of a stored agent on a stored dataset. The same Idempotency-Key gives the same run."""
    return _status(ws, running.start(ws, evaluation, idempotency_key).name)


@router.post("/import", openapi_extra=FILE)
def import_run(
    ws: Acting,
    data: File,
    stated: Annotated[Any, Depends(Stated)],
    filename: str = "run",
    into: str | None = None,
    map: Annotated[list[str] | None, Query(description="FIELD=COLUMN")] = None,
) -> Any:
    """The body is the file, in any form that `casewise import` reads. A file with several runs gives a list."""
    imported = importing.import_files(
        ws, [Source(filename, data)], Reading(**vars(stated), map=column_choices(map)), into
    )
    found = [_status(ws, one.row.name) | {"notices": one.notices} for one in imported]
    return found if found[1:] else found[0]


@router.get("/{name:path}/results")
def results(ws: Acting, name: str, page: Paging) -> dict[str, Any]:
    found, total = runs.page_of_results(ws, name, page.rows)
    items = [result.model_dump(mode="json", exclude_none=True) for result in found]
    return {"items": items} | page.place_in(total)


@router.get("/{name:path}/export")
def export(ws: Acting, name: str, format: str = "json") -> Response:
    """As json, jsonl, csv, tsv or xlsx; each may end in .gz."""
    data = runs.export_run(runs.open_run(ws, name), f"run.{format}")
    kind = "application/json" if format == "json" else "application/octet-stream"
    return Response(data, media_type=kind, headers={"Content-Disposition": "attachment"})


@router.post("/{name:path}/cancel")
def cancel(ws: Acting, name: str) -> dict[str, Any]:
    return _status(ws, running.cancel(ws, name).name)


@router.post("/{name:path}/resume", status_code=202)
def resume(ws: Acting, name: str, errors_only: bool = False) -> dict[str, Any]:
    return _status(ws, running.resume(ws, name, errors_only).name)


@router.get("/{name:path}")
def status(ws: Acting, name: str) -> dict[str, Any]:
    return _status(ws, name)


@router.delete("/{name:path}")
def delete(ws: Acting, name: str) -> dict[str, Any]:
    runs.delete_run(ws, name)
    return {"deleted": name}
