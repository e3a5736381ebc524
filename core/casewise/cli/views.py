"""Runs and comparisons, laid out for the terminal."""

import shlex
from typing import Any

from casewise.analysis.checks import Check
from casewise.cli.terminal import Cell, say, table, warn, warn_of
from casewise.i18n import _
from casewise.model.decision import Decision
from casewise.model.run import Run, Summary
from casewise.reports import lines
from casewise.store.tables import RunRow
from casewise.wording import SYMBOLS, percent, when
from casewise.workbench.comparing import Compared
from casewise.workbench.reading import ReadRun
from casewise.workbench.runs import started_at
lazy from casewise.workbench import confirming

STYLES = {"block": "red", "hold": "yellow", "alert": "cyan", "ok": "green", "pass": "green", "skipped": "dim"}
CASES_SHOWN, TOOLS_SHOWN = 10, 8
FIGURES_SHOWN = ("latency_mean", "tokens", "estimated_cost", "tool_calls")


def decision_text(decision: Decision, stale: bool = False) -> str:
    line = lines.decision_line(decision)
    return line + " " + _("Stale: the results have changed since.") if stale else line


def show_reading(read: ReadRun) -> None:
    """How a file was read, on standard error."""
    if file := read.file:
        renamed = [name if name == column else f"{name}={column}" for name, column in file.mapping.items()]
        how = ", ".join([file.format] * (file.format != "table") + renamed)
        is_ours = file.format == "table" and read.stated_name and renamed == list(file.mapping)
        if not is_ours:
            name, scale = read.run.name, read.run.evaluator.scale
            warn(_("{name} was read as: {how}; {scale}.", name=name, how=how, scale=scale), "dim")
    warn_of(read.notices)


def show_run(run: Run, summary: Summary) -> None:
    say(run.name + (" " + _("(simulated)")) * run.simulated, "bold")
    table(None, [[(label, "dim"), value] for label, value in lines.run_facts(run, summary).items()])
    for line in lines.broken_lines(summary):
        say(line)


def show_runs(rows: list[RunRow]) -> None:
    if not rows:
        say(_("No runs yet. Store one with: casewise import FILE"))
    table(
        [_("Run"), _("Status"), _("Pass rate"), _("Results"), _("Agent"), _("Model"), _("Started")],
        [
            [
                row.name,
                row.run.status_text,
                percent(row.summary.pass_rate),
                lines.tally_line(row.summary),
                (row.run.agent or "") + (" " + _("(simulated)")) * row.run.simulated,
                row.run.model or "",
                when(started_at(row)),
            ]
            for row in rows
        ],
    )


def _show_verdict(verdict: str, sentence: str, insights: list[str], next_step: str) -> None:
    say(f"{SYMBOLS[verdict]} {verdict.upper()}  {sentence}", f"bold {STYLES[verdict]}")
    for insight in insights:
        say(f"  {insight}")
    say(f"  {_('Next')}: {next_step}\n" if next_step else "")


def show_summary(answer: dict[str, Any]) -> None:
    """Of a comparison that a server made. The rest is behind its link."""
    _show_verdict(*(answer[key] for key in ("verdict", "summary", "insights", "next_step")))
    short = (check for check in answer["checks"] if check["status"] not in ("ok", "skipped"))
    table(
        None, [[(check["status"], STYLES[check["status"]]), check["id"], check["message"]] for check in short]
    )
    say(answer["link"])


def show_comparison(compared: Compared) -> None:
    comparison = compared.comparison
    is_over = compared.trigger and compared.baseline and comparison.verdict == "pass"  # a job decides nothing
    _show_verdict(
        comparison.verdict, comparison.sentence, compared.insights, "" if is_over else comparison.next_step
    )
    if comparison.offers_shared_cases:
        warn(_("To compare the shared cases only, add --shared-cases."))
    rows: list[list[Cell]] = [
        [(role, "dim"), run.name, lines.tally_line(summary), (run.evaluator.scale, "dim")]
        for role, run, summary in lines.sides(comparison)
    ]
    table(None, rows)
    if compared.baseline:
        _show_figures(compared)
    say()
    table(None, map(_check_row, comparison.checks.values()))
    if any(c.provisional and c.status in ("block", "hold") for c in comparison.checks.values()):
        say(_("? is provisional, until the runs are complete and on the same basis."), "dim")
    _show_cases(compared)
    for decision in compared.decisions[:1]:
        say("\n" + decision_text(decision, compared.is_stale(decision)), "bold")


def _check_row(check: Check) -> list[Cell]:
    doubt = "?" * (check.provisional and check.status in ("block", "hold"))
    status = (f"{SYMBOLS[check.status]} {check.status}{doubt}", STYLES[check.status])
    return [
        status,
        check.title,
        (f"{check.message} {check.detail}".strip(), "dim" * (check.status == "skipped")),
    ]


def _show_figures(compared: Compared) -> None:
    comparison = compared.comparison
    e = comparison.evidence
    if e.settings:
        say(_("Changed: {settings}", settings=", ".join(change.short for change in e.settings)))
    say()
    if rate := lines.rate_line(comparison):
        say("; ".join(filter(None, [rate, lines.interval_line(comparison)])))
    if score := lines.score_figure(comparison):
        say(f"{_('Mean score')} {score}")
    say(
        _(
            "{regressed:,} regressed, {improved:,} improved, {same:,} same, {not_comparable:,} not comparable",
            **comparison.counts,
        )
    )
    figures = [*(e.figures[key] for key in FIGURES_SHOWN), *e.dimensions]
    if known := [figure.text for figure in figures if figure.before is not None or figure.after is not None]:
        say("; ".join(known))


def _show_cases(compared: Compared) -> None:
    comparison = compared.comparison
    header, rows = lines.case_table(compared, CASES_SHOWN)
    if rows:
        say("\n" + _("Worst cases"), "bold")
        table(header, rows)
    if tools := [t for t in comparison.evidence.tools if t.dropped or t.added or t.other_replies]:
        say()
        table(*lines.tool_table(tools[:TOOLS_SHOWN]))


def show_ways_out(compared: Compared, runs: str) -> None:
    """The commands that could end a hold."""
    if offered := confirming.offer(compared.candidate.ws, compared):
        by_hand = _(
            "For more trials, run the cases again, then: casewise import FILE --into {name}",
            name=shlex.quote(compared.candidate.run.name),
        )
        warn(_("For more trials: casewise confirm {runs}", runs=runs) if offered.callable else by_hand)
    if checks := " ".join(f"--check {check.id}" for check in compared.comparison.reasons if check.acceptable):
        warn(_("To accept it: casewise accept {runs} {checks} --reason WHY", runs=runs, checks=checks))
