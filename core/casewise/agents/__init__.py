"""Calling an agent. A kind of agent is a subclass of Agent, and one line in KINDS."""

from typing import Annotated

from pydantic import SerializeAsAny

from casewise.agents.agent import Agent
from casewise.agents.http import Http
from casewise.agents.openai import OpenAi
from casewise.agents.python import Python
from casewise.model.base import by_key

KINDS: dict[str, type[Agent]] = {"http": Http, "openai": OpenAi, "python": Python}
AnyAgent = Annotated[SerializeAsAny[Agent], by_key("kind", lambda: KINDS)]
