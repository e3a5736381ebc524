"""Commands on production traces."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli.options import AsJson, Map, workspace
from casewise.cli.terminal import print_json, report, say, table, warn_of, while_reading
from casewise.errors import CasewiseError
from casewise.i18n import _, n_, zone
lazy from casewise.formats.run_part import column_choices
lazy from casewise.reports.as_json import intake_json, trace_json
lazy from casewise.reports.html import readable
lazy from casewise.reports.lines import intake_lines, trace_facts
lazy from casewise.wording import clip
lazy from casewise.workbench import masking
lazy from casewise.workbench.intake import Intake
lazy from casewise.workbench.keys import adopt_key
lazy from casewise.workbench.traces import delete_traces, import_traces, open_trace, type_correction

app = Typer(help="Import, read and delete production traces and their corrections.", no_args_is_help=True)
TraceId = Annotated[str, Argument(metavar="ID")]


def _report(intake: Intake, as_json: bool) -> None:
    warn_of(intake.notices)
    report(intake_json(intake), "\n".join(intake_lines(intake)), as_json)


@app.command("import")
def import_(
    path: Annotated[Path, Argument(help="Traces, or a table of corrections: a file, folder or archive.")],
    all_traffic: Annotated[
        bool, Option("--all-traffic", help="These are all the requests, not a selection.")
    ] = False,
    agent: Annotated[str | None, Option(help="The agent's name, where the file has none or another.")] = None,
    columns: Map = None,
    utc: Annotated[bool, Option("--utc", help="Times that name no zone are in UTC, not local.")] = False,
    as_json: AsJson = False,
) -> None:
    """Mask and store traces, and the corrections in them."""
    with while_reading(path), zone.set(UTC if utc else None):
        intake = import_traces(workspace(), path, all_traffic, agent, column_choices(columns))
    _report(intake, as_json)


@app.command()
def show(trace_id: TraceId, as_json: AsJson = False) -> None:
    """One trace, as it is stored: masked."""
    story, _items = open_trace(workspace(), trace_id)
    if as_json:
        print_json(trace_json(story))
        return
    table(None, [[(label, "dim"), value] for label, value in trace_facts(story).items()])
    say()
    table(
        [_("Event"), _("Name"), _("in"), _("out")],
        [
            [
                e.type,
                e.name or e.field or "",
                clip(readable(e.input), 200),
                clip(e.error or readable(e.output), 200),
            ]
            for e in story.events
        ],
    )


@app.command()
def correct(
    trace_id: TraceId,
    new: Annotated[str, Option(help="The right value.")],
    field: Annotated[
        str | None, Option(help="What was wrong, such as refund.amount; by default the answer.")
    ] = None,
    comment: Annotated[str | None, Option()] = None,
    as_json: AsJson = False,
) -> None:
    """Add one correction to a stored trace."""
    _report(type_correction(workspace(), trace_id, new, field, comment), as_json)


@app.command()
def redact(value: Annotated[str, Argument(help="What masking missed.")], as_json: AsJson = False) -> None:
    """Mask a value everywhere it is stored, and from now on."""
    count = masking.redact(workspace(), value)
    report({"rows": count}, n_("It was masked in {n} place.", "It was masked in {n} places.", count), as_json)


@app.command()
def delete(
    trace_id: Annotated[str | None, Argument(metavar="[ID]")] = None,
    before: Annotated[datetime | None, Option(help="All traces older than this, in local time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Delete a trace, or all that are older than a date, for good."""
    if (trace_id is None) == (before is None):
        raise CasewiseError(_("Give either a trace's id or --before."))
    count = delete_traces(workspace(), trace_id, before and before.astimezone())
    report({"deleted": count}, n_("{n} trace was deleted.", "{n} traces were deleted.", count), as_json)


@app.command("new-key")
def new_key(as_json: AsJson = False) -> None:
    """Go on without a lost masking key. Values that were redacted by hand must be redacted again."""
    adopt_key(workspace())
    report({"adopted": True}, _("Saved."), as_json)
