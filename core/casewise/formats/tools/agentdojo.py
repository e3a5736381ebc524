"""AgentDojo: a folder or archive with one JSON file for each task."""

from casewise.formats.messages import events_of, final_answer, said_by
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Source
from casewise.model.result import Result

DEFENSES = ("tool_filter", "transformers_pi_detector", "spotlighting_with_delimiting", "repeat_user_prompt")


def recognises(source: Source) -> bool:
    return source.has("suite_name", "user_task_id")


def read(source: Source, _reading: Reading) -> list[RunPart]:
    task = source.document
    messages = task.get("messages") or []
    key = [task["suite_name"], task["user_task_id"], task.get("attack_type"), task.get("injection_task_id")]
    result = Result(
        case_id="/".join(part for part in key if part),
        question=next(iter(said_by("user", messages)), None),
        agent_answer=final_answer(messages),
        passed=task.get("utility"),
        error=task.get("error"),
        latency_seconds=task.get("duration"),
        tags=(task["suite_name"],),
        events=events_of(messages),
        metadata={"security": task.get("security")} if task.get("attack_type") else None,
    )
    pipeline = task.get("pipeline_name") or ""
    defense = next((name for name in DEFENSES if pipeline.endswith(f"-{name}")), None)
    config = {"prompt": next(iter(said_by("system", messages)), None), "defense": defense}
    run = {
        "name": pipeline or None,
        "model": pipeline.removesuffix(f"-{defense}") or None,
        "config": {name: value for name, value in config.items() if value},
        "dataset": "AgentDojo",
        "evaluator": {"name": "AgentDojo utility"},
    }
    return [RunPart(run, [result])]
