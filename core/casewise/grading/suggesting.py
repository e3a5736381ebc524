"""Assertions that every passing trajectory of a case keeps, for a person to accept."""

from collections.abc import Sequence
from typing import Any

from casewise.grading.assertions import FORMATS, violations_of
from casewise.model.case import Assertions
from casewise.model.event import Event

SPARE_CALLS = 2


def suggest_assertions(trajectories: Sequence[Sequence[Event]]) -> Assertions:
    """Each idea comes from the first trajectory, and stays only if none of them breaks it."""
    if not trajectories:
        return Assertions()

    def holds(**idea: Any) -> bool:
        return not any(violations_of(Assertions(**idea), events, "") for events in trajectories)

    calls = [[event for event in events if event.type == "tool_requested"] for events in trajectories]
    called = dict.fromkeys(call.name for call in calls[0] if call.name)
    tools = [tool for tool in called if holds(required_tools=tool)]
    order: list[str] = []
    for tool in tools:
        if holds(tool_order=[*order, tool]):
            order.append(tool)
    formats: dict[str, dict[str, str]] = {}
    for call in (call for call in calls[0] if call.name in tools and isinstance(call.input, dict)):
        for name in call.input:
            fitting = (kind for kind in FORMATS if holds(arguments={call.name: {name: kind}}))
            if name not in formats.get(call.name or "", {}) and (kind := next(fitting, None)):
                formats.setdefault(call.name or "", {})[name] = kind
    states = [event.name for event in trajectories[0] if event.type == "state_changed" and event.name]
    return Assertions(
        required_tools=tuple(tools),
        tool_order=tuple(order if order[1:] else ()),
        arguments=formats,
        states=tuple(states if holds(states=states) else ()),
        approval=tuple(tool for tool in tools if holds(approval=tool)),
        max_tool_calls=max(map(len, calls)) + SPARE_CALLS,
    )
