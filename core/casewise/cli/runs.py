"""Commands on one run."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli import remote
from casewise.cli.options import AsJson, RunName, Stated, reads_files, workspace
from casewise.cli.remote import Server, is_path
from casewise.cli.terminal import print_bytes, print_json, save, warn, warn_of, while_reading
lazy from casewise.cli.views import show_reading, show_run, show_runs
lazy from casewise.formats.run_part import Reading
lazy from casewise.model.run import Run, Summary
lazy from casewise.reports.as_json import run_json
lazy from casewise.workbench.importing import import_into, import_runs
lazy from casewise.workbench.reading import ReadRun, read_files
lazy from casewise.workbench.running import progress
lazy from casewise.workbench.runs import OpenRun, delete_run, export_run, list_runs, open_one, open_runs

app = Typer()


def report_runs(runs: list[tuple[Run, Summary]], as_json: bool) -> None:
    if as_json:
        print_json([run_json(*run) for run in runs] if runs[1:] else run_json(*runs[0]))
    else:
        for run in runs:
            show_run(*run)


def opened(reference: str, reading: Reading | None = None) -> OpenRun:
    """The run with this name or at this path, saying how a file was read."""
    with while_reading(reference):
        run = open_one(workspace(even_with_a_server=is_path(reference)), reference, reading)
    if isinstance(run.source, ReadRun):
        show_reading(run.source)
    return run


@app.command("import")
@reads_files
def import_(
    path: Annotated[Path, Argument(help="A file, folder or archive.")],
    reading: Stated,
    name: Annotated[str | None, Option(help="The run's name; by default the file's.")] = None,
    into: Annotated[
        str | None, Option(metavar="RUN", help="Add the results to this run as further trials.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store a file, folder or archive as a run."""
    if server := Server.named():
        remote.report_runs(server.import_path(path, replace(reading, name=name), into), as_json)
        return
    with while_reading(path):
        if into:
            found, imported = [], [import_into(workspace(), into, path, reading)]
        else:
            found = read_files(workspace(), path, replace(reading, name=name))
            imported = import_runs(workspace(), found)
    for read in found:
        show_reading(read)
    warn_of(*run.notices for run in imported)
    report_runs([(run.row.run, run.row.summary) for run in imported], as_json)


@app.command()
def runs(as_json: AsJson = False) -> None:
    """List the stored runs."""
    if server := Server.named():
        remote.report_runs(server.runs(), as_json, always_a_list=True)
        return
    rows = list_runs(workspace())
    if as_json:
        print_json([run_json(row.run, row.summary) for row in rows])
    else:
        show_runs(rows)


@app.command()
@reads_files
def show(run: RunName, reading: Stated, as_json: AsJson = False) -> None:
    """Summarise a run."""
    if (server := Server.named()) and not is_path(run):
        remote.report_runs([server.send("GET", server.run_path(run)).json()], as_json)
        return
    with while_reading(run):
        found = open_runs(workspace(even_with_a_server=True), run, reading)
    for read in (one.source for one in found if isinstance(one.source, ReadRun)):
        show_reading(read)
    report_runs([(one.run, one.side.summary) for one in found], as_json)
    is_waiting = found[0].run.status == "pending" and not isinstance(found[0].source, ReadRun)
    if is_waiting and (state := progress(workspace(), run)[1]) and state.waiting_for:
        warn(state.waiting_for)


@app.command()
@reads_files
def export(
    run: RunName,
    reading: Stated,
    output: Annotated[
        Path | None, Option("--output", "-o", help=".json, .jsonl, .csv, .tsv or .xlsx, or any with .gz.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Export a run: as JSON on standard output, or by the file's extension."""
    file_name = output.name if output else "run.json"
    if (server := Server.named()) and not is_path(run):
        data = server.send("GET", f"{server.run_path(run)}/export", format=file_name).content
    else:
        data = export_run(opened(run, reading), file_name)
    if not output:
        print_bytes(data)
        return
    save(output, data)
    if as_json:
        print_json({"file": str(output)})


@app.command()
def delete(name: Annotated[str, Argument(metavar="RUN")], as_json: AsJson = False) -> None:
    """Delete a stored run. Decisions about it stay on record."""
    delete_run(workspace(), name)
    if as_json:
        print_json({"deleted": name})
