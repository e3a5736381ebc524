"""Commands that store what the Settings screen sets up."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli.options import AsJson, WhyLooser, workspace
from casewise.cli.terminal import report, report_table
from casewise.i18n import _
lazy from casewise.cli.runs import opened
lazy from casewise.wording import amount, clip
lazy from casewise.workbench import agents, grading, policies, proposals

evaluator = Typer(help="Try and store evaluators.", no_args_is_help=True)
agent = Typer(help="Store agents, for the browser and the API to run.", no_args_is_help=True)
proposal = Typer(help="Store change proposals.", no_args_is_help=True)
policy = Typer(help="Store the gate policy.", no_args_is_help=True)


def saved(name: str, number: int, as_json: bool) -> None:
    words = _("Saved as {name}, version {number}.", name=name, number=number)
    report({"name": name, "version": number}, words, as_json)


@evaluator.command("set")
def set_evaluator(
    file: Annotated[str, Argument(help="An evaluator file.")],
    name: Annotated[str, Option(help="If it exists, this is its next version.")],
    reason: WhyLooser = "",
    as_json: AsJson = False,
) -> None:
    """Store an evaluator."""
    ws = workspace()
    saved(name, grading.save_evaluator(ws, name, grading.open_evaluator(ws, file).value, reason), as_json)


@evaluator.command("try")
def try_evaluator(
    file: Annotated[str, Argument(help="An evaluator file, or a stored name.")],
    run: Annotated[str, Option(help="A stored run's name, or a path.")],
    as_json: AsJson = False,
) -> None:
    """Grade a few results of a run, and store nothing."""
    ws = workspace()
    tried = grading.try_evaluator(ws, grading.open_evaluator(ws, file).value, opened(run))
    values = [again.model_dump(mode="json", exclude_none=True) for _before, again in tried]
    rows = [
        [
            old.case_id,
            f"{amount(old.score)} → {amount(new.score)}",
            clip(new.error or new.judge_reasoning, 200),
        ]
        for old, new in tried
    ]
    report_table(values, [_("Case"), _("Score"), _("Why")], rows, as_json)


@agent.command("set")
def set_agent(
    file: Annotated[Path, Argument(help="A file with the `agent` mapping of an evaluation, alone.")],
    name: Annotated[str, Option(help="If it exists, this is its next version.")],
    reason: Annotated[str, Option(help="Why.")] = "",
    as_json: AsJson = False,
) -> None:
    """Store an agent."""
    ws = workspace()
    saved(name, agents.save_agent(ws, name, agents.agent_from_file(ws, file), reason), as_json)


@proposal.command("set")
def set_proposal(
    file: Annotated[str, Argument(help="A proposal file. Its name is the file's, unless it has one.")],
    as_json: AsJson = False,
) -> None:
    """Store a change proposal."""
    ws = workspace()
    found = proposals.open_proposal(ws, file)
    saved(found.name or "", proposals.save_proposal(ws, found), as_json)


@policy.command("set")
def set_policy(
    file: Annotated[Path, Argument(help="A policy file.")],
    agent: Annotated[str, Option(help="For this agent alone; by default for the workspace.")] = "",
    reason: WhyLooser = "",
    as_json: AsJson = False,
) -> None:
    """Store the policy that Compare and gate use."""
    number = policies.save_policy(workspace(), policies.policy_from_file(file), agent, reason)
    saved(agent or _("the workspace's policy"), number, as_json)
