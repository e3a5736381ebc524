"""FunctionChat-Bench dialogues: each turn is a case, with the talk before it and the tools on offer."""

from casewise.formats.messages import content_of, events_of
from casewise.formats.source import Record, Source
from casewise.model.event import calls_of
from casewise.model.values import json_or_text


def recognises(source: Source) -> bool:
    return source.is_json and {"dialog_num", "turns"} <= source.headings


def cases(source: Source) -> list[Record]:
    with source.read_as("FunctionChat-Bench"):
        return [_case(dialog, turn) for dialog in source.records for turn in dialog["turns"]]


def _case(dialog: Record, turn: Record) -> Record:
    """A turn that follows a tool's reply asks the user's last question again, with that reply canned."""
    talk, truth = turn["query"], turn["ground_truth"]
    asked = max(i for i, message in enumerate(talk) if message["role"] == "user")
    answered = calls_of(events_of(talk[asked:]))
    # An argument for which the benchmark accepts other values too is not pinned to one.
    loose = json_or_text(turn.get("acceptable_arguments"))
    loose = loose if isinstance(loose, dict) else {}
    expected = []
    for call in calls_of(events_of([truth])):
        pinned = {name: value for name, value in call.event.input.items() if loose.get(name, value) == value}
        expected.append({"name": call.name, "arguments": pinned})
    return {
        "id": f"{dialog['dialog_num']}-{turn['turn_num']}",
        "question": content_of(talk[asked]["content"]),
        "reference_answer": truth.get("content"),
        "history": talk[:asked],
        "environment": {
            "tools": dialog["tools"],
            "tool_replies": {call.name: call.output for call in answered},
        },
        "expected_tools": expected,
        "tags": [turn["type_of_output"]],
        "source": "FunctionChat-Bench",
    }
