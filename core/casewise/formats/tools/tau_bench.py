"""tau-bench: a JSON list with a record for each trial of a task."""

from casewise.formats.messages import events_of, final_answer, said_by
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source
from casewise.model.case import Assertions, ExpectedCall
from casewise.model.result import Result


def recognises(source: Source) -> bool:
    return source.is_json and {"task_id", "reward", "traj"} <= source.headings


def read(source: Source, _reading: Reading) -> list[RunPart]:
    records = source.records
    prompts = (*said_by("system", record["traj"]) for record in records)
    prompt = next(prompts, None)
    run = {"config": {"prompt": prompt} if prompt else {}, "evaluator": {"name": "tau-bench reward"}}
    return [RunPart(run, [_result(record) for record in records])]


def _result(record: Record) -> Result:
    """A trial that ran out of steps has a reward of 0 and has failed. Only a crash is an error."""
    info = record.get("info") or {}
    task = info.get("task") or {}
    events = events_of(record["traj"])
    for event in events:
        if event.type == "tool_returned" and event.output.startswith("Error"):
            event.error = event.output
    return Result(
        case_id=str(record["task_id"]),
        trial=record.get("trial", 0),
        question=task.get("instruction"),
        assertions=Assertions(expected_calls=calls) if (calls := _expected(task)) else None,
        agent_answer=final_answer(record["traj"]),
        score=record["reward"],
        error=info.get("error"),
        events=events if record["traj"] else None,
    )


def _expected(task: Record) -> tuple[ExpectedCall, ...]:
    return tuple(ExpectedCall(name=a["name"], arguments=a.get("kwargs")) for a in task.get("actions") or [])
