"""tau2-bench: an object with the tasks, and a simulation for each trial of one."""

from casewise.formats.cells import as_text
from casewise.formats.messages import events_of, final_answer
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.model.base import known
from casewise.model.result import Result

# Running out of steps, or making too many bad calls, is the agent's failure. These are not.
NOT_THE_AGENTS_FAULT = {"infrastructure_error", "unexpected_error", "user_error"}


def recognises(source: Source) -> bool:
    return source.has("simulations", "tasks")


def read(source: Source, _reading: Reading) -> list[RunPart]:
    document = source.document
    info = document.get("info") or {}
    agent, environment = info.get("agent_info") or {}, info.get("environment_info") or {}
    tasks = {task["id"]: task for task in document["tasks"]}
    results = [_result(item, tasks.get(item["task_id"], {})) for item in document["simulations"]]
    config = {
        "prompt": environment.get("policy"),
        "tools": environment.get("tool_defs"),
        "user_model": at(info, "user_info", "llm"),
        "max_steps": info.get("max_steps"),
        **(agent.get("llm_args") or {}),
    }
    run = {
        "agent": agent.get("implementation"),
        "model": agent.get("llm"),
        "config": known(**config),
        "dataset": environment.get("domain_name"),
        "evaluator": {"name": "tau2-bench reward"},
        "total_cases": len(tasks),
        "created_at": document.get("timestamp"),
    }
    return [RunPart(run, results)]


def _result(simulation: Record, task: Record) -> Result:
    # The simulated user has tools of its own; their calls and replies are not the agent's.
    messages = [message for message in simulation.get("messages") or [] if message.get("requestor") != "user"]
    usage = [
        message["usage"] for message in messages if message["role"] == "assistant" and message.get("usage")
    ]
    ending = simulation.get("termination_reason")
    return Result(
        case_id=str(simulation["task_id"]),
        trial=simulation.get("trial") or 0,
        question=_scenario(task.get("user_scenario") or {}),
        agent_answer=final_answer(messages),
        score=at(simulation, "reward_info", "reward"),
        error=ending if ending in NOT_THE_AGENTS_FAULT else None,
        latency_seconds=simulation.get("duration"),
        token_input=sum(turn["prompt_tokens"] for turn in usage) if usage else None,
        token_output=sum(turn["completion_tokens"] for turn in usage) if usage else None,
        estimated_cost=simulation.get("agent_cost") or None,  # 0 is written for a model with no known price
        events=events_of(messages),
        metadata={"termination_reason": ending},
    )


def _scenario(scenario: Record) -> str | None:
    instructions = scenario.get("instructions")
    parts = [instructions]
    if isinstance(instructions, dict):
        parts = [text for key, text in instructions.items() if key != "domain"]
    return "\n\n".join(as_text(part).strip() for part in [*parts, scenario.get("persona")] if part) or None
