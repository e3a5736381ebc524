"""FunctionChat-Bench dialogues: each turn is a case, with the talk before it and the tools on offer."""

from typing import Any

from casewise.formats.messages import events_of, text_of
from casewise.formats.source import Source, json_or_text
from casewise.i18n import _
from casewise.model.event import calls_of


def _dialogs(source: Source) -> list[Any]:
    return source.document if isinstance(source.document, list) else [source.document]


def recognises(source: Source) -> bool:
    return any(
        isinstance(first, dict) and {"dialog_num", "turns"} <= first.keys() for first in _dialogs(source)[:1]
    )


def cases(source: Source) -> list[dict[str, Any]]:
    try:
        return [_case(dialog, turn) for dialog in _dialogs(source) for turn in dialog["turns"]]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        message = _(
            "This is not a whole {format} file: {cause}.", format="FunctionChat-Bench", cause=repr(error)
        )
        raise source.fault(message) from error


def _case(dialog: dict[str, Any], turn: dict[str, Any]) -> dict[str, Any]:
    """A turn that follows a tool's reply asks the user's last question again, with that reply canned."""
    talk, truth = turn["query"], turn["ground_truth"]
    asked = max(i for i, message in enumerate(talk) if message["role"] == "user")
    answered = calls_of(events_of(talk[asked:]))
    # An argument for which the benchmark accepts other values too is not pinned to one.
    loose = json_or_text(turn.get("acceptable_arguments"))
    expected = [
        {
            "name": call.name,
            "arguments": {
                k: v
                for k, v in call.event.input.items()
                if not isinstance(loose, dict) or loose.get(k, v) == v
            },
        }
        for call in calls_of(events_of([truth]))
    ]
    return {
        "id": f"{dialog['dialog_num']}-{turn['turn_num']}",
        "question": text_of(talk[asked]["content"]),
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
