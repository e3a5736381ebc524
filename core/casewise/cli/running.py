"""Commands that call agents."""

import signal
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from casewise.cli import remote
from casewise.cli.compare import Asked
from casewise.cli.options import (
    BAD_INPUT,
    AsJson,
    Base,
    Cand,
    PolicyFile,
    ProposalName,
    SharedCases,
    workspace,
)
from casewise.cli.remote import Server
from casewise.cli.runs import report_runs
from casewise.cli.terminal import print_json, progress, report, save, warn, warn_of
from casewise.errors import EXIT_CODES, CasewiseError
from casewise.i18n import _, n_
lazy from casewise.cli.views import show_comparison
lazy from casewise.example.starter import files
lazy from casewise.formats.run_part import Reading
lazy from casewise.reports.as_json import comparison_json
lazy from casewise.workbench import confirming, running, runs
lazy from casewise.workbench.worker import keep_working

app = Typer()
Name = Annotated[str, Argument(metavar="RUN")]


def drained_on(*signals: signal.Signals) -> threading.Event:
    draining = threading.Event()
    for number in signals:
        signal.signal(number, lambda _number, _frame: draining.set())
    return draining


def follow(name: str, as_json: bool) -> None:
    """Exits 2 unless the run ends in success."""
    ws = workspace(even_with_a_server=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with progress(_("Running")) as advance:
        row = running.follow(ws, name, advance, drained_on(signal.SIGTERM))
    if error := runs.first_error(runs.open_run(ws, name)):
        warn(
            _(
                "The first error: {error}\nTo run the errors again with the same settings: casewise resume {name}\n"
                "After changing the settings, start a new run.",
                error=error,
                name=name,
            )
        )
    if (server := Server.named()) and row.summary.results:
        chosen = name if name != (row.run.agent or "run") else None  # then no other name will do
        remote.report_runs([server.store(runs.open_run(ws, name), chosen)], as_json)
    else:
        report_runs([(row.run, row.summary)], as_json)
    raise Exit(0 if row.run.status == "success" else BAD_INPUT)


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write them.")] = Path(), as_json: AsJson = False
) -> None:
    """Write a starter dataset, evaluation and policy."""
    texts = {folder / name: text for name, text in files().items()}
    if there := [str(path) for path in texts if path.exists()]:
        raise CasewiseError(_("Nothing was written, since these exist: {names}.", names=", ".join(there)))
    for path, text in texts.items():
        save(path, text.encode())
    steps = [
        "run eval.yaml --name before",
        "run candidate.yaml --name after",
        "gate before after --policy policy.yaml",
    ]
    told = _("Wrote {names}. Next:", names=", ".join(map(str, texts))) + "".join(
        f"\n  casewise {step}" for step in steps
    )
    report({"files": list(texts)}, told, as_json)


@app.command()
def run(
    file: Annotated[Path, Argument(metavar="EVAL.yaml")],
    name: Annotated[str | None, Option(help="The run's name; by default the agent's.")] = None,
    trials: Annotated[int | None, Option(help="How often to run each case.")] = None,
    proposal: ProposalName = None,
    key: Annotated[str | None, Option(help="An idempotency key: the same one gives the same run.")] = None,
    detach: Annotated[bool, Option("--detach", help="Leave it to the workers, and return at once.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run an agent over a dataset. Ctrl-C cancels; SIGTERM drains."""
    with redirect_stdout(sys.stderr):
        evaluation = running.evaluation_in(file, name=name, trials=trials, proposal=proposal)
        ws = workspace(even_with_a_server=not detach)
        row = running.start(ws, evaluation, key, file.resolve().parent, detach, tell=warn_of)
    if detach:
        report_runs([(row.run, row.summary)], as_json)
    else:
        follow(row.name, as_json)


@app.command()
def resume(
    name: Name,
    errors_only: Annotated[
        bool, Option("--errors-only", help="Leave the trials that were never run.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a run's missing trials, and its errors again."""
    follow(running.resume(workspace(), name, errors_only).name, as_json)


@app.command()
def cancel(name: Name, as_json: AsJson = False) -> None:
    """Cancel an active run. Its results so far are kept."""
    row = running.cancel(workspace(), name)
    report_runs([(row.run, row.summary)], as_json)


@app.command()
def confirm(
    base: Base,
    cand: Cand,
    max_calls: Annotated[
        int | None, Option(min=0, help="By default, what 8 trials of everything would take.")
    ] = None,
    shared_cases: SharedCases = False,
    policy: PolicyFile = None,
    proposal: ProposalName = None,
    as_json: AsJson = False,
) -> None:
    """Run again only what is undecided, then exit by the verdict."""
    compared = Asked(base, cand, Reading(), shared_cases, policy, proposal).here()
    with progress(_("Confirming")) as advance:
        compared, calls, notes = confirming.confirm(workspace(), compared, max_calls, advance)
    if as_json:
        print_json(comparison_json(compared) | {"calls": calls, "notes": notes})
    else:
        show_comparison(compared)
    warn_of((n_("{n} call was made.", "{n} calls were made.", calls), *notes))
    raise Exit(EXIT_CODES[compared.comparison.verdict])


@app.command()
def worker() -> None:
    """Carry out runs that wait. SIGTERM or Ctrl-C drains."""
    draining = drained_on(signal.SIGTERM, signal.SIGINT)
    warn(_("Waiting for runs."), "dim")
    keep_working(workspace().database, draining)
