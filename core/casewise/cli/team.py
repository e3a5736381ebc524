"""Commands for whoever runs a team's server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli.options import AsJson, workspace
from casewise.cli.terminal import report, report_table, warn
from casewise.i18n import _
lazy from casewise.workbench import backups
lazy from casewise.workbench.people import make_token, revoke_token, set_roles, tokens

app = Typer()
token = Typer(help="Make, list and revoke tokens for the API.", no_args_is_help=True)


def _counted(counts: dict[str, int], as_json: bool) -> None:
    words = _("Runs: {run:,}. Results: {result:,}. Traces: {trace:,}. Decisions: {decision:,}.", **counts)
    report(counts, words, as_json)


@app.command()
def backup(
    file: Annotated[Path, Argument(help="A new file, such as backup.db.")], as_json: AsJson = False
) -> None:
    """Copy the whole database to a file, and the masking key to FILE.key."""
    _counted(backups.back_up(workspace(), file), as_json)


@app.command()
def restore(
    file: Annotated[Path, Argument(help="A backup, or a SQLite database.")], as_json: AsJson = False
) -> None:
    """Fill an empty database, of either kind, from a file."""
    _counted(backups.restore(workspace(), file), as_json)


@app.command()
def roles(
    person: Annotated[str, Argument(metavar="EMAIL")],
    given: Annotated[
        list[str] | None, Argument(metavar="[ROLE]...", help="viewer, reviewer, analyst or lead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Set a person's roles. With none, they lose access."""
    set_roles(workspace(), person, given or [])
    report({"name": person, "roles": given or []}, _("The roles were saved."), as_json)


@token.command()
def create(
    label: Annotated[str, Argument(help="What it is for.")],
    owner: Annotated[str | None, Option("--for", metavar="EMAIL", help="Whose rights it has.")] = None,
    traces_only: Annotated[
        bool, Option("--traces-only", help="Only for sending traces and corrections.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a token, and print it."""
    made = make_token(workspace(), label, traces_only, owner)
    warn(_("Copy it now. It is not shown again."))
    report({"token": made}, made, as_json)


@token.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the tokens."""
    found = tokens(workspace())
    rows = [[str(row.id), row.label, row.owner, _("Traces only") * row.traces_only] for row in found]
    report_table([row.model_dump(exclude={"hash"}) for row in found], None, rows, as_json)


@token.command()
def revoke(number: Annotated[int, Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Revoke a token at once."""
    revoke_token(workspace(), number)
    report({"revoked": number}, _("The token was revoked."), as_json)
