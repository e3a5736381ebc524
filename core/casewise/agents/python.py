"""An agent that is a Python function."""

import time
from copy import deepcopy
from typing import Literal

from casewise.agents.agent import Agent, Reply, Request, reply_from
from casewise.functions import Function


class Python(Function, Agent):
    kind: Literal["python"] = "python"

    @property
    def address(self) -> str:
        return self.function

    async def call(self, request: Request, timeout: float) -> Reply:
        start = time.perf_counter()
        reply = reply_from(await self.value_for(deepcopy(request), timeout))
        if reply.latency_seconds is None:
            reply.latency_seconds = time.perf_counter() - start
        return reply
