"""Commands on a comparison."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer, confirm

from casewise.cli.options import (
    READING,
    AsJson,
    Base,
    Cand,
    PolicyFile,
    ProposalName,
    Reason,
    SharedCases,
    Stated,
    reading_from,
    with_options,
    workspace,
)
from casewise.cli.remote import Server, is_path
from casewise.cli.runs import opened
from casewise.cli.terminal import print_json, report, save, say, warn, warn_of
from casewise.errors import EXIT_CODES
from casewise.i18n import _
lazy from casewise.cli.views import decision_text, show_comparison, show_summary, show_ways_out
lazy from casewise.model.decision import Decision
lazy from casewise.reports import files as writers
lazy from casewise.reports.as_json import comparison_json
lazy from casewise.workbench import deciding, gating
lazy from casewise.workbench.baselines import baseline_named
lazy from casewise.workbench.comparing import Compared
lazy from casewise.workbench.comparing import compare as compare_runs
lazy from casewise.workbench.dashboard.scope import Board, Scope
lazy from casewise.workbench.policies import policy_from_file
lazy from casewise.workbench.proposals import open_proposal

app = Typer()
HtmlFile = Annotated[Path | None, Option("--html", help="Write one self-contained report here.")]


@dataclass(frozen=True)
class Asked:
    """What a command on a comparison was given."""

    base: str | None
    cand: str
    reading: Stated
    shared_cases: bool
    policy: Path | None
    proposal: str | None

    @property
    def spelled(self) -> str:
        """As another command would be given it."""
        given = {"policy": self.policy, "proposal": self.proposal}
        options = [f"--{name}={value}" for name, value in given.items() if value]
        options += ["--shared-cases"] * self.shared_cases
        return shlex.join([self.base or "", self.cand, *options])

    def here(self) -> Compared:
        policy = policy_from_file(self.policy) if self.policy else None
        new = opened(self.cand, self.reading)
        old = None if self.base is None else opened(baseline_named(new, self.base), self.reading)
        proposal = open_proposal(new.ws, self.proposal) if self.proposal else None
        return compare_runs(
            new.ws, old, new, shared_cases=self.shared_cases, policy=policy, proposal=proposal
        )

    def there(self, server: Server, route: str, **more: Any) -> Any:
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
        wanted, compared = {kind: path for kind, path in files.items() if path}, None
        if server := Server.named():
            answer = self.there(server, "comparisons", gate=gate, trigger=trigger, reports=list(wanted))
            notices, reports = answer.pop("notices"), answer.pop("reports")
        else:
            compared = replace(self.here(), trigger=trigger)
            notices = gating.gate(compared) if gate else []
            reports = {kind: getattr(writers, kind)(compared) for kind in wanted}
            answer = comparison_json(compared, slice(None if as_json else 0))
        warn_of(notices)
        for kind, path in wanted.items():
            save(path, reports[kind].encode())
        if as_json:
            print_json(answer)
        elif compared:
            show_comparison(compared)
            if compared.baseline and not is_path(self.cand) and not trigger:  # nothing outlasts a job
                show_ways_out(compared, self.spelled)
        else:
            show_summary(answer)
        return answer["verdict"]


def comparing(command: Callable[..., None]) -> Callable[..., None]:
    """Make it a command with the options of every comparison, which reach it as its `ask` parameter."""

    def ask(shared_cases: bool, policy: Path | None, proposal: str | None, **stated: Any) -> Ask:
        return lambda base, cand: Asked(base, cand, reading_from(**stated), shared_cases, policy, proposal)

    options = {"shared_cases": SharedCases, "policy": PolicyFile, "proposal": ProposalName}
    return app.command()(with_options(command, "ask", options | READING, ask))


Ask = Callable[[str | None, str], Asked]


@comparing
def compare(base: Base, cand: Cand, ask: Ask, html: HtmlFile = None, as_json: AsJson = False) -> None:
    """Compare two runs case by case. Exits 0 whatever the verdict."""
    ask(base, cand).report({"html": html}, as_json)


@comparing
def gate(
    first: Annotated[str, Argument(metavar="[BASE]", help="The baseline, or the candidate if it is alone.")],
    ask: Ask,
    second: Annotated[str | None, Argument(metavar="CAND", help="The candidate.")] = None,
    junit: Annotated[Path | None, Option(help="Write JUnit XML here.")] = None,
    markdown: Annotated[Path | None, Option(help="Write a pull-request comment here.")] = None,
    html: HtmlFile = None,
    trigger: Annotated[str | None, Option(help="Why the gate runs: one of the policy's triggers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare, notify, and exit by the verdict: 0 pass, 1 block, 3 hold."""
    base, cand = (None, first) if second is None else (first, second)
    files = {"junit": junit, "markdown": markdown, "html": html}
    raise Exit(EXIT_CODES[ask(base, cand).report(files, as_json, gate=True, trigger=trigger)])


@comparing
def accept(
    base: Base,
    cand: Cand,
    reason: Reason,
    ask: Ask,
    cases: Annotated[list[str] | None, Argument(metavar="[CASE]...", help="Regressed cases.")] = None,
    check: Annotated[list[str] | None, Option(metavar="ID", help="A check whose hold to accept.")] = None,
    as_json: AsJson = False,
) -> None:
    """Accept regressed cases, or a check's hold. It becomes an alert, for this evidence only."""
    compared = ask(base, cand).here()
    deciding.accept(workspace(), compared, reason, cases or [], check or [])
    compared = compared.again()
    words = f"{compared.comparison.verdict.upper()}  {compared.comparison.sentence}"
    report(comparison_json(compared), words, as_json)


@comparing
def decide(
    base: Base,
    cand: Cand,
    choice: Annotated[Literal["keep", "revert"], Argument(metavar="keep|revert")],
    reason: Reason,
    ask: Ask,
    as_json: AsJson = False,
) -> None:
    """Record the decision. To keep, a terminal asks for each open checklist item; a script ticks them all."""
    asked = ask(base, cand)
    if server := Server.named():
        decision = Decision(**asked.there(server, "decisions", choice=choice, reason=reason))
    else:
        compared, ticked = asked.here(), []
        for item in (item for item in compared.comparison.items if item.needs_tick and choice == "keep"):
            warn(f"{item.title}: {item.note}")
            if not sys.stdin.isatty() or confirm(_("Tick it?"), err=True):
                ticked.append(item.id)
        decision = deciding.decide(compared.candidate.ws, compared, choice, reason, ticked)
    report(decision.model_dump(mode="json"), decision_text(decision), as_json)


@app.command()
def decisions(
    agent: Annotated[str | None, Option(help="Of this agent alone.")] = None, as_json: AsJson = False
) -> None:
    """List the decisions, the latest first."""
    board = Board.of(workspace(), Scope(agent=agent))
    found = [(row.decision, board.is_stale(row)) for row in board.decisions]
    if as_json:
        print_json([decision.model_dump(mode="json") | {"stale": stale} for decision, stale in found])
        return
    for decision, stale in found:
        say(f"{decision.baseline} → {decision.candidate}  {decision_text(decision, stale)}")
