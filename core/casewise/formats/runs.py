"""Files to runs: recognise each file's format, join the parts of a run, and settle its score range."""

from dataclasses import dataclass
from typing import Any, Protocol

from casewise.errors import CasewiseError, FileError
from casewise.formats import run_table
from casewise.formats.identity import drop_copies, number_trials, split_by_content
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Source, unpack
from casewise.formats.tools import (
    agentdojo,
    braintrust,
    deepeval,
    inspect_ai,
    langsmith,
    lm_eval,
    mlflow,
    phoenix,
    promptfoo,
    tau2_bench,
    tau_bench,
)
from casewise.formats.verdicts import is_a_metric
from casewise.i18n import _, n_
from casewise.model.base import known
from casewise.model.result import NO_SURE_MERIT, Result, counts_faults
from casewise.model.run import GradedBy, Run
from casewise.wording import listing, unknown


class Format(Protocol):
    def recognises(self, source: Source, /) -> bool: ...
    def read(self, source: Source, reading: Reading, /) -> list[RunPart]: ...


FORMATS: dict[str, Format] = {
    "inspect": inspect_ai,
    "tau-bench": tau_bench,
    "tau2-bench": tau2_bench,
    "agentdojo": agentdojo,
    "promptfoo": promptfoo,
    "deepeval": deepeval,
    "langsmith": langsmith,
    "braintrust": braintrust,
    "lm-eval": lm_eval,
    "phoenix": phoenix,
    "mlflow": mlflow,
    "table": run_table,
}


@dataclass
class RunFile:
    """A run as it was read. `run.name` is empty unless the file states one."""

    run: Run
    results: list[Result]
    format: str
    columns: list[str]
    mapping: dict[str, str]
    notices: list[str]
    default_name: str | None

    @property
    def unread(self) -> list[str]:
        """The columns that hold no field or named score, nor lie inside one that does."""
        read = {*self.mapping.values(), *(self.results[0].scores or ())}
        return [column for column in self.columns if read.isdisjoint([column, column.partition(".")[0]])]

    @property
    def unread_metrics(self) -> list[str]:
        return list(filter(is_a_metric, self.unread))


def read_runs(label: str, sources: list[Source], reading: Reading) -> list[RunFile]:
    """The runs in a file, folder or archive, which messages call `label`."""
    if reading.format and reading.format not in FORMATS:
        raise CasewiseError(unknown(reading.format, FORMATS, "format"))
    if reading.better not in (None, "higher", "lower"):
        raise CasewiseError(unknown(reading.better, ["higher", "lower"]))
    groups: dict[tuple[str, str | None], list[RunPart]] = {}
    for source in unpack(sources):
        name = reading.format or format_of(source)
        with source.read_as(name):
            parts = FORMATS[name].read(source, reading)
        for part in parts:
            part.notices += drop_copies(part.results)
            groups.setdefault((name, part.run.get("name") or part.default_name), []).append(part)
    if not groups:
        raise FileError(label, [_("There is no JSON, JSON Lines, CSV, TSV or XLSX file in it.")])
    return [_join(label, name, parts, reading) for (name, _run), parts in groups.items()]


def format_of(source: Source) -> str:
    return next(name for name, module in FORMATS.items() if module.recognises(source))


def _join(label: str, name: str, parts: list[RunPart], reading: Reading) -> RunFile:
    results = [*part.results for part in parts]
    if not results:
        raise FileError(label, [_("There are no results in this file.")])
    notices = list(dict.fromkeys(*part.notices for part in parts))
    if len(parts) > 1:
        _check_one_run(label, parts)
        notices.append(_("{count:,} files were read as one run.", count=len(parts)))
    notices += split_by_content(results) + number_trials(results)
    first = next(part for part in parts if part.results)
    stated = _stated({key: value for part in (*parts, first) for key, value in part.run.items()}, reading)
    if not reading.grade:
        _check_range(label, stated["evaluator"], results)
    with Source(label, b"").read_as(name):
        run = Run(**stated)
    if not reading.grade and not run.evaluator.turned_over:
        column = first.mapping.get("score", "") if name == "table" else ""
        notices += _settle_direction(run.evaluator, results, reading.better, column)
    notices += _unscore_blanks(run.evaluator, results)
    for result in results:
        if result.score is None and result.passed is not None:
            result.score = run.evaluator.score_max if result.passed else run.evaluator.score_min
    return RunFile(run, results, name, first.columns, first.mapping, notices, first.default_name)


def _settle_direction(scale: GradedBy, results: list[Result], better: str | None, column: str) -> list[str]:
    """Scores where less is better are turned over, so that everywhere else more is."""
    if better == "lower" or (not better and counts_faults(column)):
        scale.pass_at, scale.turned_over = scale.turned(scale.pass_at), True
        for result in results:
            result.score = scale.turned(result.score)
        return [
            _(
                "A lower score was taken as better, so the scores were turned over. To change that, use --better."
            )
        ]
    told = _("A higher “{column}” was taken as better. To change that, use --better.", column=column)
    return [told] if not better and NO_SURE_MERIT.search(column) else []


def _unscore_blanks(scale: GradedBy, results: list[Result]) -> list[str]:
    """Where a file passes scores under the top and states no mark, a score alone does not say what passed."""
    if scale.pass_at is not None:
        return []
    between = [r for r in results if r.score is not None and scale.score_min < r.score < scale.score_max]
    if not any(result.passed for result in between):
        return []
    blank = [result for result in between if result.passed is None and not result.error]
    for result in blank:
        result.error, result.grading_failed = _("It is marked as neither a pass nor a failure."), True
    ids = listing([result.case_id for result in blank])
    notice = _("Neither a pass nor a failure, so not scored: {ids}. Or set the mark with --pass-at.", ids=ids)
    return [notice] if blank else []


def _check_one_run(label: str, parts: list[RunPart]) -> None:
    for key in ("agent", "model", "evaluator"):
        if len(values := {str(part.run[key]) for part in parts if part.run.get(key)}) > 1:
            message = _(
                "Its files differ in {key} ({values}), so they are not one run. Import them one by one.",
                key=key,
                values=listing(sorted(values)),
            )
            raise FileError(label, [message])


def _stated(in_file: dict[str, Any], reading: Reading) -> dict[str, Any]:
    run = known(**in_file)
    judge_model = reading.judge_model or (run.pop("model", None) if reading.model_is_judge else None)
    named = known(name=reading.evaluator, model=judge_model)
    scale = reading.given("score_min", "score_max", "pass_at")
    if reading.better == "lower" and run.get("evaluator", {}).get("turned_over"):
        scale = {}  # given for the scores as they first were
    run["evaluator"] = run.get("evaluator", {}) | named | scale
    run["status_assumed"] = not reading.status and run.get("status_assumed", "status" not in run)
    return run | reading.given("agent", "model", "dataset", "proposal", "status", "total_cases")


def _check_range(label: str, stated: dict[str, Any], results: list[Result]) -> None:
    """Scores outside 0 to 1 need their range stated: a guess would move the pass mark."""
    if "score_max" in stated:
        return
    scores = [result.score for result in results if result.score is not None]
    if outside := sum(score > 1 or (score < 0 and "score_min" not in stated) for score in scores):
        message = n_(
            "{n} score lies outside 0 to 1 (they run from {low:g} to {high:g}). "
            "State the range with --score-max (score_max), and the pass mark with --pass-at.",
            "{n} scores lie outside 0 to 1 (they run from {low:g} to {high:g}). "
            "State the range with --score-max (score_max), and the pass mark with --pass-at.",
            outside,
            low=min(scores),
            high=max(scores),
        )
        raise FileError(label, [message])
