"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from casewise.cli.remote import Server
from casewise.errors import CasewiseError
from casewise.i18n import _
lazy from casewise.formats.run_part import Reading, column_choices
lazy from casewise.workbench.workspace import Workspace, local_workspace

BAD_INPUT = 2
type Stated = Reading  # for annotations that are read at start-up: this loads nothing until it is used
Command = Callable[..., None]

AsJson = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else.")]
RunName = Annotated[str, Argument(metavar="RUN", help="A stored run's name, or a path.")]
Base = Annotated[str, Argument(metavar="BASE", help="The baseline: a stored run's name, or a path.")]
Cand = Annotated[str, Argument(metavar="CAND", help="The candidate: a stored run's name, or a path.")]
SharedCases = Annotated[
    bool, Option("--shared-cases", help="Compare only the cases that both runs have, unchanged.")
]
PolicyFile = Annotated[Path | None, Option("--policy", help="A gate policy, in place of the stored one.")]
Reason = Annotated[str, Option(help="Why. It is kept on record.")]
ProposalName = Annotated[
    str | None, Option("--proposal", help="A change proposal: a stored name, or a file.")
]
Map = Annotated[list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="Which column holds a field.")]
WhyLooser = Annotated[str, Option(help="Why. It is required where the change makes the gate easier to pass.")]

_STATED: dict[str, tuple[Any, str]] = {
    "format": (str | None, "The file's format, if it is not recognised."),
    "map": (list[str] | None, "FIELD=COLUMN: which column holds a field. case_id=# numbers the rows."),
    "score_min": (float | None, "The lowest possible score."),
    "score_max": (float | None, "The highest possible score."),
    "pass_at": (float | None, "The pass mark; by default the highest score."),
    "better": (
        str | None,
        "Which scores are better: higher or lower. By default, as the column's name suggests.",
    ),
    "grade": (str | None, "Grade the answers while reading, such as: exact."),
    "agent": (str | None, "The agent's name."),
    "model": (str | None, "The agent's model."),
    "judge_model": (str | None, "The judge's model."),
    "model_is_judge": (bool, "The model that the file names is the judge's."),
    "dataset": (str | None, "The dataset's name."),
    "evaluator": (str | None, "The evaluator's name."),
    "status": (str | None, "How the run ended: success, error, cancelled or timeout."),
    "total_cases": (int | None, "How many cases the run was meant to have."),
}
READING = {
    n: Annotated[kind, Option(f"--{n.replace('_', '-')}", help=text)] for n, (kind, text) in _STATED.items()
}


def workspace(even_with_a_server: bool = False) -> Workspace:
    if Server.named() and not even_with_a_server:
        raise CasewiseError(
            _("This command needs the database itself. Unset CASEWISE_URL, or do it in the browser.")
        )
    return local_workspace()


def reading_from(**stated: Any) -> Reading:
    return Reading(map=column_choices(stated.pop("map")), **stated)


def with_options(command: Command, name: str, options: dict[str, Any], make: Callable[..., Any]) -> Command:
    """Give a command these options. What `make` makes of their values reaches it as its parameter of that name."""
    options = {option: kind for option, kind in options.items() if option not in command.__annotations__}

    @wraps(command)
    def run(**values: Any) -> None:
        made = make(**{option: values.pop(option) for option in options})
        command(**values, **{name: made})

    parameters = [own for own in signature(command).parameters.values() if own.name != name]
    for option, kind in options.items():
        default = False if get_args(kind)[0] is bool else None
        parameters.append(Parameter(option, Parameter.KEYWORD_ONLY, default=default, annotation=kind))
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def reads_files(command: Command) -> Command:
    return with_options(command, "reading", READING, reading_from)
