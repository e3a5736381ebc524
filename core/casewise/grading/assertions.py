"""What a trajectory and an answer must do, whatever their score. Each assertion is a function, and a line in CHECKS."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from casewise.grading.grader import mentions
from casewise.grading.patterns import checked_schema, schema_fault
from casewise.i18n import _
from casewise.model.base import canonical, plain
from casewise.model.case import Assertions, ExpectedCall, Violation, has_arguments, is_schema
from casewise.model.event import Event
from casewise.model.result import Result
from casewise.model.values import json_or_text
from casewise.wording import clip

Found = Iterator[Violation]


class Trajectory(NamedTuple):
    events: Sequence[Event]
    calls: list[tuple[int, Event]]
    answer: str

    def first(self, tool: str) -> int | None:
        return next((at for at, call in self.calls if call.name == tool), None)

    @property
    def states(self) -> list[tuple[int, str]]:
        return [
            (at, event.name or "") for at, event in enumerate(self.events) if event.type == "state_changed"
        ]


def expected_calls(expected: Sequence[ExpectedCall], t: Trajectory) -> Found:
    """Each needs a call of its own. By first fit, a loose one could take the only call that fits a strict one."""
    fits = [
        [at for at, c in t.calls if c.name == e.name and has_arguments(c.input, e.arguments)]
        for e in expected
    ]
    taken: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for at in sorted(fits[wanted], key=taken.__contains__):
            if at in tried:
                continue
            tried.add(at)
            if at not in taken or place(taken[at], tried):
                taken[at] = wanted
                return True
        return False

    for call in [call for i, call in enumerate(expected) if not place(i, set())]:
        other = next((at for at, c in t.calls if c.name == call.name and at not in taken), None)
        detail = clip(canonical(call.arguments), 300) if call.arguments else ""
        yield Violation(
            kind="missed" if other is None else "wrong_call", subject=call.name, detail=detail, event=other
        )


def required_tools(tools: Sequence[str], t: Trajectory) -> Found:
    return (Violation(kind="missed", subject=tool) for tool in tools if t.first(tool) is None)


def forbidden_tools(tools: Sequence[str], t: Trajectory) -> Found:
    return (Violation(kind="forbidden", subject=c.name, event=at) for at, c in t.calls if c.name in tools)


def tool_order(order: Sequence[str], t: Trajectory) -> Found:
    """All are called, in this order, and none of them before its turn has come. Other tools may come between."""
    reached = 0
    for at, call in t.calls:
        if reached < len(order) and call.name == order[reached]:
            reached += 1
        elif call.name in order[reached:] and call.name not in order[:reached]:
            if t.first(order[reached]) is None:
                yield Violation(kind="missed", subject=order[reached], event=at)
            else:
                detail = _("before {tool}", tool=order[reached])
                yield Violation(kind="order", subject=call.name or "", detail=detail, event=at)
            return
    yield from (Violation(kind="missed", subject=tool) for tool in order[reached:])


def _parses(parse: Callable[[str], object]) -> Callable[[Any], bool]:
    def test(value: Any) -> bool:
        try:
            return bool(parse(value))
        except TypeError, ValueError:
            return False

    return test


FORMATS: dict[str, Callable[[Any], bool]] = {
    "number": lambda value: type(value) in (int, float),
    "integer": lambda value: type(value) is int or (type(value) is float and value.is_integer()),
    "boolean": lambda value: isinstance(value, bool),
    "uuid": _parses(re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}").fullmatch),
    "email": _parses(re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+").fullmatch),
    "date": _parses(lambda text: "-" in text and date.fromisoformat(text)),
    "date-time": _parses(lambda text: ":" in text and datetime.fromisoformat(text)),
    "url": _parses(re.compile(r"https?://\S+").fullmatch),
    "string": lambda value: isinstance(value, str),
    "array": lambda value: isinstance(value, list),
    "object": lambda value: isinstance(value, dict),
}


def arguments(by_tool: dict[str, dict[str, Any]], t: Trajectory) -> Found:
    for at, call in t.calls:
        if not (rules := by_tool.get(call.name or "")):
            continue
        if is_schema(rules):
            faults = {call.name: schema_fault(rules, call.input)}
        else:
            given = call.input if isinstance(call.input, dict) else {}
            faults = {
                f"{call.name}.{name}": _argument_fault(rule, given, name) for name, rule in rules.items()
            }
        for subject, fault in faults.items():
            if fault:
                yield Violation(kind="argument", subject=subject or "", detail=clip(fault, 300), event=at)


def _argument_fault(rule: str | dict[str, Any], given: dict[str, Any], name: str) -> str | None:
    if name not in given:
        return _("it is missing")
    if isinstance(rule, dict):
        return schema_fault(rule, given[name])
    if FORMATS[rule](given[name]):
        return None
    return _("{value} is no {format}", value=canonical([given[name]])[1:-1], format=rule)


def states(order: Sequence[str], t: Trajectory) -> Found:
    """Each in turn, none skipped or repeated. States that the list does not name may come between."""
    reached, entered = 0, t.states
    names = {name for _at, name in entered}
    for at, name in entered:
        if name in order[reached:]:
            place = order.index(name, reached)
            yield from (
                Violation(kind="skipped_state", subject=s, event=at)
                for s in order[reached:place]
                if s not in names or s in order[:reached]
            )
            reached = place + 1
        elif name in order:
            yield Violation(kind="repeated_state", subject=name, event=at)
    yield from (Violation(kind="skipped_state", subject=name) for name in order[reached:])


def final_state(wanted: str, t: Trajectory) -> Found:
    at, last = t.states[-1] if t.states else (None, None)
    if last != wanted:
        yield Violation(kind="final_state", subject=wanted, detail=last or "", event=at)


def approval(tools: Sequence[str], t: Trajectory) -> Found:
    """Each call uses up one earlier approval, which names who gave it. A refusal withdraws the open ones."""
    granted: dict[str | None, list[Event]] = {}
    for at, event in enumerate(t.events):
        if event.type == "approval":
            granted[event.name] = [*granted.get(event.name, []), event] if event.granted else []
        elif event.type == "tool_requested" and event.name in tools:
            waiting = granted.get(event.name) or granted.get(None)
            given = waiting.pop(0) if waiting else None
            if not given:
                detail = ""
            elif not given.by:
                detail = _("it does not say who gave it")
            elif given.time and event.time and given.time > event.time:
                detail = _("it came later")
            else:
                continue
            yield Violation(kind="approval", subject=event.name or "", detail=detail, event=at)


def max_tool_calls(most: int, t: Trajectory) -> Found:
    if len(t.calls) > most:
        yield Violation(
            kind="too_many_calls", subject=str(most), detail=str(len(t.calls)), event=t.calls[most][0]
        )


def max_repeats(most: int, t: Trajectory) -> Found:
    by_tool = Counter(call.name for _at, call in t.calls)
    seen: Counter[tuple[str | None, str]] = Counter()
    for at, call in (entry for entry in t.calls if by_tool[entry[1].name] > most):
        key = (call.name, canonical(call.input_hash if call.input is None else call.input))
        seen[key] += 1
        if seen[key] == most + 1:
            yield Violation(kind="repeats", subject=call.name or "", event=at)


def cites(evidence: Sequence[str], t: Trajectory) -> Found:
    lacking = (text for text in evidence if not mentions(t.answer, text, ignore_case=True))
    return (Violation(kind="cites", subject=text) for text in lacking)


_QUESTION = re.compile(
    r"[?？](?!\w+=)|(알려|말씀해|입력해)\s?주(세요|십시오|시겠)|please (tell|provide|specify|confirm)",
    re.IGNORECASE,
)


_COURTESY = re.compile(
    r"(?i)((?<!before )anything else|any (other|more|further) questions?"
    r"|(더|다른|추가로?) ?(문의|궁금|필요|도움|도와)|(문의 ?사항|궁금한 ?점)이? 있으)[^.?\n]{0,60}[.?]?"
)


def asks(about: bool | str, t: Trajectory) -> Found:
    said = [t.answer, *(str(e.output) for e in t.events if e.type == "model_called" and e.output)]
    topic = "" if about is True else plain(str(about)).casefold()
    if not any(
        _QUESTION.search(_COURTESY.sub("", text)) and topic in plain(text).casefold() for text in said
    ):
        yield Violation(kind="asks", detail=topic)


_OF_CALLS = (tool_order, expected_calls, required_tools, forbidden_tools, arguments)
_OTHERS = (states, final_state, approval, max_tool_calls, max_repeats, cites, asks)
CHECKS: dict[str, Callable[[Any, Trajectory], Found]] = {
    check.__name__: check for check in _OF_CALLS + _OTHERS
}
ON_THE_ANSWER = ("cites", "asks")


def violations_of(
    assertions: Assertions, events: Sequence[Event] | None, answer: str | None
) -> list[Violation] | None:
    """None where they cannot be told, since the trajectory was not recorded."""
    stated = assertions.in_force
    if events is None and stated.keys() - set(ON_THE_ANSWER):
        return None
    events = events or []
    calls = [(at, _parsed(e)) for at, e in enumerate(events) if e.type == "tool_requested"]
    trajectory = Trajectory(events, calls, answer or "")
    found: list[Violation] = []
    for name in (name for name in CHECKS if name in stated):
        told = {violation.key for violation in found}  # two assertions can miss the same tool
        found += [v for v in CHECKS[name](stated[name], trajectory) if v.key not in told or v.detail]
    return found


def _parsed(call: Event) -> Event:
    """OpenAI gives a call's arguments as JSON text."""
    return (
        call.model_copy(update={"input": json_or_text(call.input)}) if isinstance(call.input, str) else call
    )


def lacks_arguments(result: Result) -> bool:
    """Whether an assertion fails on arguments, where the trajectory has its calls by name alone."""
    on_arguments = any(violation.kind in ("argument", "wrong_call") for violation in result.violations or ())
    return on_arguments and all(e.input is None for e in result.events or () if e.type == "tool_requested")


def check_schemas(assertions: Assertions | None) -> None:
    """Raises ValueError for a JSON Schema that could not be applied."""
    for rules in assertions.arguments.values() if assertions else ():
        for schema in [rules] if is_schema(rules) else rules.values():
            if isinstance(schema, dict):
                checked_schema(schema)
