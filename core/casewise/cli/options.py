"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from casewise.cli.remote import Server
from casewise.errors import CasewiseError
from casewise.formats.choices import column_choices
from casewise.i18n import _

if TYPE_CHECKING:
    from casewise.workbench.workspace import Workspace

BAD_INPUT = 2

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

_READING: dict[str, tuple[Any, str]] = {
    "format": (str | None, "The file's format, if it is not recognised."),
    "map": (list[str] | None, "FIELD=COLUMN: which column holds a field. case_id=# numbers the rows."),
    "score_min": (float | None, "The lowest possible score."),
    "score_max": (float | None, "The highest possible score."),
    "pass_at": (float | None, "The pass mark; by default the highest score."),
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


def workspace(even_with_a_server: bool = False) -> "Workspace":
    from casewise.workbench.workspace import local_workspace

    if Server.named() and not even_with_a_server:
        raise CasewiseError(
            _("This command needs the database itself. Unset CASEWISE_URL, or do it in the browser.")
        )
    return local_workspace()


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `import`, which reach it together as its `reading` parameter."""

    options = {name: option for name, option in _READING.items() if name not in command.__annotations__}

    @wraps(command)
    def with_reading(**values: Any) -> None:
        from casewise.formats.run_part import Reading

        given = {name: values.pop(name) for name in options}
        given["map"] = column_choices(given["map"])
        command(**values, reading=Reading(**given))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=Annotated[kind, Option(f"--{name.replace('_', '-')}", help=text)],
        )
        for name, (kind, text) in options.items()
    ]
    with_reading.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return with_reading
