"""An agent that is a Python function."""

import time
from copy import deepcopy
from typing import Literal

from pydantic import Field

from casewise import functions
from casewise.agents.agent import Agent, Reply, Request, reply_from
from casewise.errors import ForbiddenError
from casewise.i18n import N_, _
from casewise.model.base import Folder


class Python(Agent):
    title = N_("Python function")
    kind: Literal["python"] = "python"
    function: str = Field(pattern=functions.NAME_PATTERN)
    folder: Folder = None

    @property
    def address(self) -> str:
        return self.function

    def prepare(self) -> None:
        functions.load(self.function, self.folder)

    def check_remote(self) -> None:
        raise ForbiddenError(_("Python code can be named only in a file, on the command line."))

    async def call(self, request: Request, timeout: float) -> Reply:
        start = time.perf_counter()
        reply = reply_from(
            await functions.call(functions.load(self.function, self.folder), deepcopy(request), timeout)
        )
        if reply.latency_seconds is None:
            reply.latency_seconds = time.perf_counter() - start
        return reply
