"""The `casewise` command. Its modules import lazily, so that `--help` is quick."""

import atexit
import gc
import sys
from io import TextIOWrapper

import typer

from casewise.cli import compare, datasets, grading, running, runs, server, settings, team, traces
from casewise.cli.options import BAD_INPUT
from casewise.errors import CasewiseError
from casewise.i18n import _, language, process_language, zone
lazy from casewise.cli.terminal import warn

app = typer.Typer(
    help="Should this change to the agent be kept? Exit codes: 0 done or pass, 1 block, 2 bad input, 3 hold.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (server, runs, compare, running, grading, team):
    app.add_typer(module.app)
GROUPS = {
    "dataset": datasets.app,
    "labels": grading.labels,
    "evaluator": settings.evaluator,
    "agent": settings.agent,
    "policy": settings.policy,
    "proposal": settings.proposal,
    "traces": traces.app,
    "token": team.token,
}
for name, group in GROUPS.items():
    app.add_typer(group, name=name)


def main() -> None:
    """Whatever goes wrong ends in 2, so that CI never takes a fault for a block."""
    language.set(process_language())
    zone.set(None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Importing makes many objects and no garbage, and what is alive at the end need not be walked again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app()
    except CasewiseError as error:
        warn(str(error), "red")
        sys.exit(BAD_INPUT)
    except Exception:
        sys.excepthook(*sys.exc_info())
        warn(_("This is a fault of casewise, not of your input. Please report it."), "red")
        sys.exit(BAD_INPUT)
