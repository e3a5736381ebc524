"""Time masking and storing traces, and one turn of the queue. Usage: python benchmarks/traces.py [TRACES]..."""

import json
import random
import sys

from common import scratch, seconds, words

from casewise.formats.source import Source
from casewise.model.triage import Triage
from casewise.workbench import conflicts, traces, triage
from casewise.workbench.workspace import local_workspace


def events(number: int, rng: random.Random) -> list[dict]:
    """A fifth of the traces are corrected."""
    customer = {
        "first_name": rng.choice(["Ada", "Tom", "하늘"]),
        "email": f"u{number}@example.com",
        "phone": f"010-0000-{number % 10_000:04d}",
    }
    steps = [
        {
            "type": "run_started",
            "name": "support",
            "input": f"{words(rng, 100)} order A-{10_000 + number}, {customer['phone']}으로",
        },
        {"type": "state_changed", "name": "check"},
        {"type": "tool_requested", "name": "find_customer", "input": {"email": customer["email"]}},
        {"type": "tool_returned", "name": "find_customer", "output": json.dumps(customer)},
        {"type": "tool_requested", "name": "refund", "input": {"refund_amount": rng.randint(5, 500)}},
        {"type": "tool_returned", "name": "refund", "output": {"accepted": True}},
        {"type": "run_finished", "output": f"{customer['first_name']}, {words(rng, 200)}"},
        *[{"type": "user_corrected", "output": words(rng, 100)}] * (number % 5 == 0),
    ]
    return [
        step | {"trace_id": f"t{number}", "time": f"2027-01-01T00:00:{i:02d}Z"}
        for i, step in enumerate(steps)
    ]


def measure(count: int) -> None:
    rng = random.Random(count)
    lines = [json.dumps(event) for number in range(count) for event in events(number, rng)]
    with scratch() as folder:
        ws = local_workspace(f"sqlite:///{folder}/a.db")
        triage.counts(ws)
        took = seconds(
            lambda: traces.import_traces(ws, [Source("traces.jsonl", "\n".join(lines).encode())]), 1
        )

        def turn() -> None:
            triage.counts(ws)
            opened = triage.open_item(ws, triage.next_items(ws)[0])
            conflicts.rivals_of(ws, opened.item, opened.subject)
            triage.save_triage(ws, [opened.item.id], Triage(kind="failure"))

        rate, turn_ms = len(lines) / took, seconds(turn, 7) * 1000
        print(f"{count:>8,} traces: {rate:,.0f} events/s; save an item and load the next {turn_ms:.0f} ms")


if __name__ == "__main__":
    for count in sys.argv[1:] or (50, 50_000):
        measure(int(count))
