"""Commands on a comparison."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, Typer, confirm

from casewise.cli.options import (
    EXIT_CODES,
    AsJson,
    Base,
    Cand,
    PolicyFile,
    ProposalName,
    Reason,
    SharedCases,
    reads_files,
    workspace,
)
from casewise.cli.runs import opened
from casewise.cli.terminal import print_json, save, say, warn
from casewise.i18n import _

if TYPE_CHECKING:
    from casewise.formats.run_part import Reading
    from casewise.workbench.comparing import Compared

app = Typer()
HtmlFile = Annotated[Path | None, Option("--html", help="Write one self-contained report here.")]


def compared_runs(
    base: str | None,
    cand: str,
    reading: "Reading | None",
    shared_cases: bool,
    policy_file: Path | None,
    proposal: str | None = None,
) -> "Compared":
    from casewise.workbench.comparing import compare
    from casewise.workbench.policies import policy_from_file
    from casewise.workbench.proposals import open_proposal

    policy = policy_from_file(policy_file) if policy_file else None
    baseline = None if base is None else opened(base, reading)
    candidate = opened(cand, reading)
    return compare(
        candidate.ws,
        baseline,
        candidate,
        shared_cases=shared_cases,
        policy=policy,
        proposal=open_proposal(candidate.ws, proposal) if proposal else None,
    )


def report(compared: "Compared", as_json: bool, html: Path | None) -> None:
    from casewise.cli.views import show_comparison
    from casewise.reports.as_json import comparison_json

    if html:
        from casewise.reports.html import html_report

        save(html, html_report(compared).encode())
    if as_json:
        print_json(comparison_json(compared))
    else:
        show_comparison(compared)


@app.command()
@reads_files
def compare(
    base: Base,
    cand: Cand,
    reading: "Reading",
    shared_cases: SharedCases = False,
    policy: PolicyFile = None,
    proposal: ProposalName = None,
    html: HtmlFile = None,
    as_json: AsJson = False,
) -> None:
    """Compare two runs case by case. Exits 0 whatever the verdict."""
    report(compared_runs(base, cand, reading, shared_cases, policy, proposal), as_json, html)


@app.command()
@reads_files
def gate(
    first: Annotated[str, Argument(metavar="[BASE]", help="The baseline, or the candidate if it is alone.")],
    reading: "Reading",
    second: Annotated[str | None, Argument(metavar="CAND", help="The candidate.")] = None,
    shared_cases: SharedCases = False,
    policy: PolicyFile = None,
    proposal: ProposalName = None,
    junit: Annotated[Path | None, Option(help="Write JUnit XML here.")] = None,
    markdown: Annotated[Path | None, Option(help="Write a pull-request comment here.")] = None,
    html: HtmlFile = None,
    trigger: Annotated[str | None, Option(help="Why the gate runs: one of the policy's triggers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare, notify, and exit by the verdict: 0 pass, 1 block, 3 hold."""
    from casewise.workbench import gating

    base, cand = (None, first) if second is None else (first, second)
    compared = replace(compared_runs(base, cand, reading, shared_cases, policy, proposal), trigger=trigger)
    for fault in gating.gate(compared):
        warn(fault)
    if junit:
        from casewise.reports.junit import junit_report

        save(junit, junit_report(compared))
    if markdown:
        from casewise.reports.markdown import markdown_report

        save(markdown, markdown_report(compared).encode())
    report(compared, as_json, html)
    raise Exit(EXIT_CODES[compared.comparison.verdict])


@app.command()
@reads_files
def accept(
    base: Base,
    cand: Cand,
    reason: Reason,
    reading: "Reading",
    cases: Annotated[list[str] | None, Argument(metavar="[CASE]...", help="Regressed cases.")] = None,
    check: Annotated[list[str] | None, Option(metavar="ID", help="A check whose hold to accept.")] = None,
    shared_cases: SharedCases = False,
    policy: PolicyFile = None,
    proposal: ProposalName = None,
    as_json: AsJson = False,
) -> None:
    """Accept regressed cases, or a check's hold. It becomes an alert, for this evidence only."""
    from casewise.reports.as_json import comparison_json
    from casewise.workbench import deciding

    compared = compared_runs(base, cand, reading, shared_cases, policy, proposal)
    deciding.accept(compared.candidate.ws, compared, reason, cases or [], check or [])
    compared = compared.again()
    if as_json:
        print_json(comparison_json(compared))
    else:
        say(f"{compared.comparison.verdict.upper()}  {compared.comparison.sentence}")


@app.command()
@reads_files
def decide(
    base: Base,
    cand: Cand,
    choice: Annotated[Literal["keep", "revert"], Argument(metavar="keep|revert")],
    reason: Reason,
    reading: "Reading",
    shared_cases: SharedCases = False,
    policy: PolicyFile = None,
    proposal: ProposalName = None,
    as_json: AsJson = False,
) -> None:
    """Record the decision. To keep, a terminal asks for each open checklist item; a script ticks them all."""
    from casewise.cli.views import local
    from casewise.reports.lines import decision_line
    from casewise.workbench import deciding

    compared = compared_runs(base, cand, reading, shared_cases, policy, proposal)
    ticked = []
    for item in (item for item in compared.comparison.items if item.needs_tick and choice == "keep"):
        warn(f"{item.title}: {item.note}")
        if not sys.stdin.isatty() or confirm(_("Tick it?"), err=True):
            ticked.append(item.id)
    decision = deciding.decide(compared.candidate.ws, compared, choice, reason, ticked)
    if as_json:
        print_json(decision.model_dump(mode="json"))
    else:
        say(decision_line(decision, local(decision.at)))


@app.command()
def decisions(
    agent: Annotated[str | None, Option(help="Of this agent alone.")] = None, as_json: AsJson = False
) -> None:
    """List the decisions, the latest first."""
    from casewise.cli.views import local
    from casewise.reports.lines import decision_line
    from casewise.workbench.dashboard.scope import Board, Scope

    board = Board.of(workspace(), Scope(agent=agent))
    if as_json:
        print_json(
            [row.decision.model_dump(mode="json") | {"stale": board.is_stale(row)} for row in board.decisions]
        )
        return
    for row in board.decisions:
        decision, stale = row.decision, " " + _("Stale: the results have changed since.")
        line = decision_line(decision, local(decision.at)) + stale * board.is_stale(row)
        say(f"{decision.baseline} → {decision.candidate}  {line}")
