"""casewise for notebooks and scripts: import, run and compare, with DataFrames back."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from casewise import functions
from casewise.analysis.outcome import passes
from casewise.errors import CasewiseError
from casewise.formats.run_export import flat
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.formats.written import validate
from casewise.i18n import _
from casewise.model.decision import Verdict
from casewise.model.plan import Evaluation
from casewise.model.policy import Policy
from casewise.reports.as_json import comparison_json, run_json
from casewise.reports.html import html_report
from casewise.reports.lines import tally_line
from casewise.wording import unknown
from casewise.workbench import baselines, comparing, confirming, importing, policies, running
from casewise.workbench import runs as stored
from casewise.workbench.reading import ReadRun
from casewise.workbench.workspace import local_workspace

File = str | PathLike[str]


@dataclass(frozen=True, repr=False)
class Run:
    _opened: stored.OpenRun

    @property
    def name(self) -> str:
        return self._opened.run.name

    @property
    def summary(self) -> dict[str, Any]:
        """As `casewise show --json`."""
        return run_json(self._opened.run, self._opened.side.summary)

    @property
    def results(self) -> pd.DataFrame:
        """A row for each trial. `passed` is missing where the result is not usable."""
        scale = self._opened.run.evaluator
        rows = [flat(result) | {"passed": passes(result, scale)} for result in self._opened.results()]
        return pd.DataFrame(rows).astype({"passed": "boolean"} if rows else {})

    def __repr__(self) -> str:
        return f"<Run {self.name}: {tally_line(self._opened.side.summary)}>"


@dataclass(frozen=True, repr=False)
class Comparison:
    _compared: comparing.Compared

    @property
    def verdict(self) -> Verdict:
        return self._compared.comparison.verdict

    def to_dict(self) -> dict[str, Any]:
        """As `casewise compare --json`."""
        return comparison_json(self._compared)

    @property
    def cases(self) -> pd.DataFrame:
        """The worst first."""
        return pd.json_normalize(self.to_dict()["cases"], sep="_")

    @property
    def checks(self) -> pd.DataFrame:
        return self._table("checks")

    @property
    def slices(self) -> pd.DataFrame:
        return self._table("slices")

    @property
    def tools(self) -> pd.DataFrame:
        return self._table("tools")

    def _table(self, key: str) -> pd.DataFrame:
        return pd.DataFrame(comparison_json(self._compared, slice(0))[key])

    def confirm(self, max_calls: int | None = None) -> Comparison:
        """Run again only what is undecided."""
        return Comparison(confirming.confirm(local_workspace(), self._compared, max_calls)[0])

    def __repr__(self) -> str:
        return f"<Comparison {self.verdict}: {self._compared.comparison.sentence}>"

    def _repr_html_(self) -> str:
        return html_report(self._compared, template="notebook.html")


def _reading(options: dict[str, Any]) -> Reading:
    known = [field.name for field in fields(Reading)]
    for name in options.keys() - known:
        raise CasewiseError(unknown(name, known, "key"))
    return Reading(**options)


def _files(source: File | pd.DataFrame) -> Path | list[Source]:
    if not isinstance(source, pd.DataFrame):
        return Path(source)
    if twice := list(source.columns[source.columns.duplicated()]):
        raise CasewiseError(_("the key “{key}” is given twice", key=twice[0]))
    named = [name for name in source.index.names if name and name not in source.columns]
    table = source.reset_index(named) if named else source
    seconds = {name: table[name].dt.total_seconds() for name in table.select_dtypes("timedelta")}
    narrow = list(table.select_dtypes("float32"))  # through text, so that 0.7 stays 0.7
    table = table.assign(**seconds).astype(dict.fromkeys(narrow, str)).astype(dict.fromkeys(narrow, float))
    text = table.to_json(orient="records", date_format="iso", double_precision=15, default_handler=str)
    return [Source("DataFrame", text.encode())]


def _tell(notices: list[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)


def import_runs(
    source: File | pd.DataFrame, name: str | None = None, into: str | None = None, **options: Any
) -> list[Run]:
    """Store each run in a file, folder, archive or DataFrame. The options are those of `casewise import`."""
    imported = importing.import_files(
        local_workspace(), _files(source), _reading(options | {"name": name}), into
    )
    _tell([*one.notices for one in imported])
    return [open_run(one.row.name) for one in imported]


def open_run(source: Run | File | pd.DataFrame, **options: Any) -> Run:
    """A stored run by its name; or a file or DataFrame, which is not stored."""
    if isinstance(source, Run):
        return source
    opened = stored.open_one(
        local_workspace(), source if isinstance(source, str) else _files(source), _reading(options)
    )
    _tell(opened.source.notices if isinstance(opened.source, ReadRun) else [])
    return Run(opened)


def list_runs() -> pd.DataFrame:
    return pd.DataFrame([run_json(row.run, row.summary) for row in stored.list_runs(local_workspace())])


def run(
    agent: Callable[[dict[str, Any]], Any] | Mapping[str, Any] | str,
    dataset: File,
    evaluator: Mapping[str, Any] | str = "exact",
    **options: Any,
) -> Run:
    """Run a function, an agent's settings or a stored agent, and store the run. The options are an evaluation's keys."""
    if callable(agent):
        agent = {
            "kind": "python",
            "function": functions.named(agent),
            "name": getattr(agent, "__name__", None),
        }
    given = {"agent": agent, "dataset": str(dataset), "evaluator": evaluator} | options
    ws = local_workspace()
    row = running.start(ws, validate(Evaluation, given, "run"), folder=Path.cwd())
    return Run(stored.open_run(ws, running.follow(ws, row.name).name))


def compare(
    baseline: Run | File | pd.DataFrame | None,
    candidate: Run | File | pd.DataFrame,
    *,
    shared_cases: bool = False,
    policy: Mapping[str, Any] | File | None = None,
    **options: Any,
) -> Comparison:
    """`policy` is a file, or what one holds under `evaluation`. The options say how files are read."""
    new = open_run(candidate, **options)._opened
    named = baselines.baseline_named(new, baseline) if isinstance(baseline, str) else baseline
    old = None if named is None else open_run(named, **options)._opened
    rules: Policy | None = validate(Policy, policy, "policy") if isinstance(policy, Mapping) else None
    if not isinstance(policy, Mapping | None):
        rules = policies.policy_from_file(Path(policy))
    return Comparison(comparing.compare(new.ws, old, new, shared_cases=shared_cases, policy=rules))
