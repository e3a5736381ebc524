"""What every run format gives, and what the user can say about a file."""

from dataclasses import dataclass, field, replace
from typing import Any

from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.base import known
from casewise.model.result import Result
from casewise.model.run import GradedBy
from casewise.wording import listing


@dataclass
class RunPart:
    """Results, and what the file says of their run. Parts that name the same run are joined."""

    run: dict[str, Any]
    results: list[Result]
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    default_name: str | None = None

    def on_its_own(self, name: str) -> RunPart:
        """A whole run, which is joined to no other file's, and goes by this name unless it is given one."""
        self.default_name = name
        return self


@dataclass(frozen=True)
class Reading:
    """How to read a file, and what it does not state. What is given here wins over the file."""

    name: str | None = None
    format: str | None = None
    map: dict[str, str] = field(default_factory=dict)
    score_min: float | None = None
    score_max: float | None = None
    pass_at: float | None = None
    better: str | None = None  # higher or lower scores
    grade: str | None = None
    agent: str | None = None
    model: str | None = None
    judge_model: str | None = None
    model_is_judge: bool = False
    dataset: str | None = None
    evaluator: str | None = None
    proposal: str | None = None
    status: str | None = None
    total_cases: int | None = None

    def given(self, *names: str) -> dict[str, Any]:
        return known(**{name: getattr(self, name) for name in names})

    def on_the_scale_of(self, run: GradedBy) -> Reading:
        """For further trials of a run, unless a range is given."""
        better = self.better or ("lower" if run.turned_over else "higher")
        if not run.turned_over and (
            self.score_max is not None or (run.score_min, run.score_max, run.pass_mark) == (0, 1, 1)
        ):
            return replace(self, better=better)
        mark = run.turned(run.pass_at) if better == "lower" else run.pass_at
        return replace(self, better=better, score_min=run.score_min, score_max=run.score_max, pass_at=mark)


def told_which_decides(names: list[str], chosen: str) -> str:
    return _(
        "Of the scores ({names}), “{name}” decides. To choose another, use --map score=NAME.",
        names=listing(names, 8),
        name=chosen,
    )


def column_choices(given: list[str] | None) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given or []]
    if wrong := [name for name, equals, _column in pairs if not equals]:
        raise CasewiseError(_("Write --map as FIELD=COLUMN, not “{value}”.", value=wrong[0]))
    choices: dict[str, str] = {}
    for name, _equals, column in pairs:
        if choices.setdefault(name.strip(), column) != column:
            raise CasewiseError(_("--map gives “{name}” two columns. It can have one.", name=name.strip()))
    return choices
