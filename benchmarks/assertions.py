"""How many ten-call trajectories a second are graded under eight kinds of assertion."""

import uuid

from common import seconds

from casewise.grading.evaluators import grade_all
from casewise.grading.matching import Exact
from casewise.model.case import Assertions
from casewise.model.result import Result

TOOLS = [f"tool_{i}" for i in range(9)] + ["refund"]
ASSERTIONS = Assertions(
    expected_calls=[{"name": "refund", "arguments": {"amount": 30}}],
    required_tools=TOOLS[:2],
    forbidden_tools=["delete_user"],
    tool_order=["tool_0", "tool_5", "refund"],
    arguments={"refund": {"amount": "number", "user_id": "uuid"}},
    states=["check", "execute"],
    approval=["refund"],
    max_tool_calls=12,
)


def result(number: int) -> Result:
    events = [
        {"type": "state_changed", "name": "check"},
        {"type": "approval", "name": "refund", "by": "lead", "granted": True},
    ]
    for tool in TOOLS[number % 5 == 0 :]:  # a fifth skip a step
        events.append(
            {"type": "tool_requested", "name": tool, "input": {"amount": 30, "user_id": str(uuid.uuid4())}}
        )
        events.append({"type": "tool_returned", "name": tool, "output": "done"})
    events.append({"type": "state_changed", "name": "execute"})
    return Result(
        case_id=str(number), agent_answer="ok", reference_answer="ok", assertions=ASSERTIONS, events=events
    )


results = [result(number) for number in range(20_000)]
took = seconds(lambda: grade_all(results, Exact()))
assert sum(bool(result.violations) for result in results) == len(results) // 5
print(f"{len(results) / took:,.0f} trajectories/s")
