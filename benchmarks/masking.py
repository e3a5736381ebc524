"""What masking finds, and what it masks wrongly. Usage: python benchmarks/masking.py DATA

DATA holds the folders tau-bench, tau2-bench, functionchat-bench and mmlu-pro. The people in them are invented.
What must be gone is read off each set's own records, by key, and counted in the raw text and in the database's bytes.
messages.jsonl is simulated: a model that had not seen the rules wrote and labelled it. Never tune the rules on it.
"""

import csv
import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

from common import scratch

from casewise.formats.source import Source, read_path
from casewise.formats.traces import read_traces
from casewise.model.masking import Masking
from casewise.model.values import json_or_text
from casewise.privacy.masker import Masker
from casewise.workbench import traces
from casewise.workbench.workspace import local_workspace

KEYS = {
    "names": "first_name last_name full_name",
    "e-mail": "email",
    "phones": "phone_number phone",
    "addresses": "address1 address2 street zip zip_code",
    "birth dates": "dob date_of_birth birthdate",
    "payment ids": "payment_id payment_method_id account_number_last_4",
}
NO_PEOPLE = ("팀 회식", "마케팅팀 미팅")  # meetings, under the key `name`


def leaves(value, key=None):
    value = json_or_text(value)
    if isinstance(value, dict):
        yield from (
            ("payment_id", name) for name in value if key == "payment_methods" and name[-4:].isdecimal()
        )
        yield from (leaf for name, item in value.items() for leaf in leaves(item, name))
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in leaves(item, key))
    else:
        yield key, value


def occurrences(values, text):
    pattern = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return (
        Counter(re.findall(rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:{pattern})(?![A-Za-z0-9])", text))
        if values
        else Counter()
    )


def calls(events):
    return [
        (e.name, [type(leaf) for _key, leaf in leaves(e.input)]) for e in events if e.type == "tool_requested"
    ]


def measure(title, sources, keys=KEYS):
    raw = [piece for file in read_traces(sources)[0] for piece in file]
    found = list(leaves([[event.input, event.output] for trace in raw for event in trace.events]))
    text = "\n".join(trace.model_dump_json(exclude={"id"}) for trace in raw)
    with scratch() as folder:
        ws = local_workspace(f"sqlite:///{folder}/a.db")
        traces.import_traces(ws, sources)
        kept = all(calls(trace.events) == calls(traces.open_trace(ws, trace.id)[0].events) for trace in raw)
        ws.database.engine.dispose()
        stored = (folder / "a.db").read_bytes().decode(errors="replace")
    print(f"{title}: {len(raw)} traces; tool names and argument types all kept: {kept}")
    for kind, names in keys.items():
        values = {
            value
            for key, value in found
            if key in names.split() and isinstance(value, str) and len(value) > 1 and value not in NO_PEOPLE
        }
        values |= {part for value in values for part in value.split()} if kind == "names" else set()
        before, after = occurrences(values, text), occurrences(values, stored)
        if before:
            print(
                f"  {kind}: {1 - after.total() / before.total():.2%} of {before.total():,} gone",
                dict(after.most_common(6)) or "",
            )


def wrongly(title, texts):
    changed, kinds = 0, Counter()
    for text in texts:
        masker = Masker(Masking(), b"key")
        masker.mask(text)
        kinds += Counter(set(+masker.found))
        changed += bool(set(+masker.found) - {"amount"})
    print(f"{title}: {changed} of {len(texts):,} texts changed, amounts aside; texts by kind: {dict(kinds)}")


def free_text(language):
    """A name has leaked if any word of it is left; another value, if it is left whole."""
    lines = Path(__file__).with_name("messages.jsonl").read_text("utf-8").splitlines()
    messages = [message for message in map(json.loads, lines) if message["language"] == language]
    planted, gone = Counter(), Counter()
    for message in messages:
        masked = Masker(Masking(), b"key").mask(message["text"])
        for kind, value in message["personal"]:
            group = "names" if kind == "name" else "other values"
            planted[group] += 1
            gone[group] += not any(
                part in masked for part in (value.split() if kind == "name" else [value]) if part[1:]
            )
    print(
        f"{language} messages:",
        ", ".join(f"{gone[group]} of {count} {group} gone" for group, count in planted.items()),
    )
    wrongly(f"{language} messages with nobody in them", [m["text"] for m in messages if not m["personal"]])


if __name__ == "__main__":
    free_text("English")
    free_text("Korean")
    data = Path(sys.argv[1])
    measure("tau-bench", read_path(data / "tau-bench"))
    measure("tau2-bench", read_path(data / "tau2-bench"))
    dialogs = [
        json.loads(line)
        for line in (data / "functionchat-bench" / "FunctionChat-Dialog.jsonl").open(encoding="utf-8")
    ]
    chats = [{"messages": [*d["turns"][-1]["query"], d["turns"][-1]["ground_truth"]]} for d in dialogs]
    korean = KEYS | {
        "names": "name friendName",
        "passwords": "password",
        "e-mail": "email new_email",
    }
    measure("FunctionChat-Bench", [Source("chats.json", json.dumps(chats).encode())], korean)
    wrongly(
        "Korean tool descriptions",
        sorted({tool["function"]["description"] for d in dialogs for tool in d["tools"]}),
    )
    personal = {key for names in korean.values() for key in names.split()}
    plain = [
        chat
        for chat in chats
        if not any(
            key in personal
            for key, _leaf in leaves([m.get("tool_calls") for m in chat["messages"]])
            if key != "name"
        )
    ]
    wrongly(
        "Korean messages of dialogues with no personal argument",
        [m["content"] for chat in plain for m in chat["messages"] if m.get("content")],
    )
    with gzip.open(next((data / "mmlu-pro").glob("*.gz")), "rt", encoding="utf-8") as file:
        wrongly("MMLU-Pro questions", [row["question"] for row in csv.DictReader(file)])
