"""DeepEval's test run. A case is known by its input, since its name is often only its position."""

from collections.abc import Iterator
from statistics import fmean

from casewise.formats.messages import events_of, final_answer, said_by
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import (
    Score,
    Scored,
    id_of,
    number_of,
    scored,
    tool_events,
    total,
    whole,
    worded,
)
from casewise.model.event import Event
from casewise.model.result import Result


def _test_run(source: Source) -> Record:
    stated = source.document["testRunData"] if source.has("testRunData") else source.document
    return stated if isinstance(stated, dict) else {}


def recognises(source: Source) -> bool:
    keys = _test_run(source).keys()
    return bool(keys & {"testCases", "conversationalTestCases"} and keys & {"metricsScores", "testPassed"})


def read(source: Source, reading: Reading) -> list[RunPart]:
    stated = _test_run(source)
    cases = [*(stated.get("testCases") or []), *(stated.get("conversationalTestCases") or [])]
    metrics = [*_metrics(case) for case in cases]
    inverted = {metric["name"] for metric in metrics if _lower_is_better(metric)}
    bars = {(metric["name"], metric.get("threshold")) for metric in metrics if not metric.get("flaky")}
    judges = sorted({metric["evaluationModel"] for metric in metrics if metric.get("evaluationModel")})
    named = ", ".join(sorted(f"{name} {bar}" for name, bar in bars))[:300]
    evaluator: Record = {"name": named or None, "model": ", ".join(judges) or None}
    if len(bars) == 1:
        [(name, bar)] = bars
        mark = None if bar is None or not 0 <= bar <= 1 else 1 - bar if name in inverted else bar
        evaluator |= {"name": name, "pass_at": mark}
    run = {
        "dataset": stated.get("datasetAlias"),
        "config": stated.get("hyperparameters"),
        "evaluator": evaluator,
    }
    part = scored(run, [_result(case, inverted) for case in cases], reading, own_verdict=True)
    return [part.on_its_own(source.stem)]


def _spans(case: Record, *kinds: str) -> Iterator[Record]:
    return (span for kind in kinds for span in at(case, "trace", f"{kind}Spans") or [])


def _metrics(case: Record) -> list[Record]:
    spans = _spans(case, "base", "agent", "llm", "retriever", "tool")
    holders = [case, case.get("trace") or {}, *(case.get("turns") or []), *spans]
    return [metric for holder in holders for metric in holder.get("metricsData") or []]


def _lower_is_better(metric: Record) -> bool:
    """As for Bias and Hallucination. The file shows it: such a metric passes under its threshold."""
    if metric.get("error") or any(metric.get(key) is None for key in ("score", "threshold", "success")):
        return False
    score, bar = metric["score"], metric["threshold"]
    return score != bar and metric["success"] == (score < bar)


def _result(case: Record, inverted: set[str]) -> Scored:
    marks, deciding = {}, []
    for metric in _metrics(case):
        score = number_of(metric.get("score"))
        score = round(1 - score, 12) if score is not None and metric["name"] in inverted else score
        mark = marks[metric["name"]] = Score(
            score, metric.get("reason"), metric.get("error"), metric.get("success")
        )
        deciding += [] if metric.get("flaky") else [(metric["name"], mark)]
    scores = [mark.score for _name, mark in deciding if mark.score is not None]
    crash = next((f"{name}: {mark.error}" for name, mark in deciding if mark.error), None)
    turns = _messages(case.get("turns") or [])
    question = (
        case.get("input") or case.get("scenario") or "\n".join(said_by("user", turns)) or case.get("name")
    )
    result = Result(
        case_id=id_of(question),
        question=worded(question),
        reference_answer=worded(case.get("expectedOutput") or case.get("expectedOutcome")),
        agent_answer=final_answer(turns) if turns else worded(case.get("actualOutput")),
        score=fmean(scores) if scores and all(0 <= score <= 1 for score in scores) else None,
        passed=case.get("success"),
        judge_reasoning="\n".join(f"{name}: {mark.reason}" for name, mark in deciding if mark.reason) or None,
        error=crash,
        grading_failed=bool(crash) or None,
        latency_seconds=case.get("completionTime"),
        token_input=_tokens(case, "inputTokenCount"),
        token_output=_tokens(case, "outputTokenCount"),
        estimated_cost=case.get("tokenCost"),
        judge_cost=case.get("evaluationCost"),
        tags=case.get("tags") or (),
        events=events_of(turns) if turns else _calls(case),
    )
    return result, marks


def _tokens(case: Record, key: str) -> int | None:
    return whole(case.get(key) or total(span.get(key) for span in _spans(case, "llm")))


def _messages(turns: list[Record]) -> list[Record]:
    """Older files give each turn as an input and its output."""
    messages = []
    for turn in turns:
        calls = [
            {"name": call["name"], "arguments": call.get("inputParameters")}
            for call in turn.get("toolsCalled") or []
        ]
        messages += [{"role": "user", "content": turn["input"]}] if "role" not in turn else []
        content = turn.get("content", turn.get("actualOutput"))
        messages.append({"role": turn.get("role", "assistant"), "content": content, "tool_calls": calls})
    return messages


def _calls(case: Record) -> list[Event] | None:
    if case.get("toolsCalled") is None and not case.get("trace"):
        return None
    calls = case.get("toolsCalled") or sorted(_spans(case, "tool"), key=lambda s: s.get("startTime") or "")
    events = []
    for call in ({"name": call} if isinstance(call, str) else call for call in calls):
        given = call.get("inputParameters", call.get("input"))
        events += tool_events(call["name"], given, call.get("output"), call.get("error"))
    return events
