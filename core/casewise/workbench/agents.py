"""Setting up agents, and testing one."""

from pathlib import Path
from typing import Any

from casewise.agents import AnyAgent
from casewise.agents.agent import Agent, Reply
from casewise.formats.source import read_file
from casewise.formats.written import read_document, validate
from casewise.model.case import Case
from casewise.model.values import parse_json
from casewise.store import versions
from casewise.workbench import library
from casewise.workbench.library import Version
from casewise.workbench.naming import checked_name
from casewise.workbench.workspace import Workspace
lazy from casewise.endpoints import in_slot, run_sync

KIND = "agent"
TEST_SECONDS = 60


def agent_from(ws: Workspace, settings: Any, place: str, folder: Path | None = None) -> Agent:
    agent: Agent = validate(AnyAgent, settings, place, folder)
    if ws.remote:
        agent.check_remote()
    return agent


def agent_from_file(ws: Workspace, path: Path) -> Agent:
    return agent_from(ws, read_document(read_file(path)), path.name, path.resolve().parent)


def open_agent(ws: Workspace, reference: str) -> Version[Agent]:
    with ws.reading() as db:
        row = library.find(ws, db, KIND, reference)
    return Version(row.name, row.number, validate(AnyAgent, parse_json(row.body), row.name))


def stored_as(ws: Workspace) -> dict[str | None, str]:
    """For each name that runs know an agent by, the one that it is stored under."""
    with ws.reading() as db:
        bodies = versions.latest_bodies(db, KIND)
    return {parse_json(bodies[name])["name"]: name for name in library.names(ws, KIND)}


def save_agent(ws: Workspace, name: str, agent: Agent, reason: str = "", based_on: int | None = None) -> int:
    body = agent.model_copy(update={"name": agent.name or checked_name(name)}).model_dump_json(
        exclude_none=True
    )
    with ws.writing("lead") as db:
        return library.save(ws, db, KIND, checked_name(name), body, reason, based_on=based_on)


def test_agent(ws: Workspace, agent: Agent, question: str) -> Reply:
    """One call, which is stored nowhere."""
    ws.require("lead")
    agent.prepare()
    return run_sync(
        in_slot(agent.call(agent.request(Case(id="test", question=question or "?")), TEST_SECONDS))
    )
