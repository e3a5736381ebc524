"""Commands on a comparison."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer, confirm

from casewise.cli.options import (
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
from casewise.cli.remote import Server, is_path
from casewise.cli.runs import opened
from casewise.cli.terminal import print_json, save, say, warn
from casewise.errors import EXIT_CODES
from casewise.i18n import _

if TYPE_CHECKING:
    from casewise.formats.run_part import Reading
    from casewise.workbench.comparing import Compared

app = Typer()
HtmlFile = Annotated[Path | None, Option("--html", help="Write one self-contained report here.")]


@dataclass(frozen=True)
class Asked:
    """What a command on a comparison was given."""

    base: str | None
    cand: str
    reading: "Reading"
    shared_cases: bool
    policy: Path | None
    proposal: str | None

    def here(self) -> "Compared":
        from casewise.workbench.comparing import compare
        from casewise.workbench.policies import policy_from_file
        from casewise.workbench.proposals import open_proposal
        from casewise.workbench.runs import baseline_named

        policy = policy_from_file(self.policy) if self.policy else None
        new = opened(self.cand, self.reading)
        old = None if self.base is None else opened(baseline_named(new, self.base), self.reading)
        proposal = open_proposal(new.ws, self.proposal) if self.proposal else None
        return compare(new.ws, old, new, shared_cases=self.shared_cases, policy=policy, proposal=proposal)

    def there(self, server: Server, route: str, **more: Any) -> Any:
        from casewise.workbench.policies import policy_from_file
        from casewise.workbench.proposals import open_proposal

        name = self.proposal or ""
        question = {
            "policy": self.policy and policy_from_file(self.policy).model_dump(mode="json"),
            "baseline": self.base and server.stored_name(self.base, self.reading),
            "candidate": server.stored_name(self.cand, self.reading),
            "shared_cases": self.shared_cases,
            "proposal": open_proposal(workspace(even_with_a_server=True), name).model_dump()
            if is_path(name)
            else name,
        }
        return server.send("POST", route, json=question | more).json()

    def report(
        self, files: dict[str, Path | None], as_json: bool, gate: bool = False, trigger: str | None = None
    ) -> str:
        """Returns the verdict."""
        from casewise.cli.views import show_comparison, show_summary
        from casewise.reports.as_json import comparison_json
        from casewise.reports.files import REPORTS
        from casewise.workbench import gating

        wanted, compared = {kind: path for kind, path in files.items() if path}, None
        if server := Server.named():
            answer = self.there(server, "comparisons", gate=gate, trigger=trigger, reports=list(wanted))
            notices, reports = answer.pop("notices"), answer.pop("reports")
        else:
            compared = replace(self.here(), trigger=trigger)
            notices = gating.gate(compared) if gate else []
            reports = {kind: REPORTS[kind](compared) for kind in wanted}
            answer = comparison_json(compared, slice(None if as_json else 0))
        for notice in notices:
            warn(notice)
        for kind, path in wanted.items():
            save(path, reports[kind].encode())
        if as_json:
            print_json(answer)
        elif compared:
            show_comparison(compared)
        else:
            show_summary(answer)
        return answer["verdict"]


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
    Asked(base, cand, reading, shared_cases, policy, proposal).report({"html": html}, as_json)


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
    base, cand = (None, first) if second is None else (first, second)
    asked, files = (
        Asked(base, cand, reading, shared_cases, policy, proposal),
        {"junit": junit, "markdown": markdown, "html": html},
    )
    raise Exit(EXIT_CODES[asked.report(files, as_json, gate=True, trigger=trigger)])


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

    compared = Asked(base, cand, reading, shared_cases, policy, proposal).here()
    deciding.accept(workspace(), compared, reason, cases or [], check or [])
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
    from casewise.model.decision import Decision
    from casewise.reports.lines import decision_line
    from casewise.workbench import deciding

    asked = Asked(base, cand, reading, shared_cases, policy, proposal)
    if server := Server.named():
        decision = Decision(**asked.there(server, "decisions", choice=choice, reason=reason))
    else:
        compared, ticked = asked.here(), []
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
