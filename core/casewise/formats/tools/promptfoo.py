"""promptfoo's JSON, or its rows alone as JSON Lines. Each prompt and provider is a run."""

from typing import Any

from casewise.formats.cells import as_text
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Source
from casewise.formats.tools.scores import Mark, Marked, id_of, number_of, scored, words_of
from casewise.i18n import n_
from casewise.model.result import Result
from casewise.wording import clip

Record = dict[str, Any]
ERROR, CRASHES = 2, ("Custom function threw error", "Python code execution failed")


def _summary(source: Source) -> Record:
    document = source.document
    if "promptIdx" in source.headings:
        return {"results": document if isinstance(document, list) else [document]}
    inner = document.get("results") if isinstance(document, dict) else None
    summary = inner if isinstance(inner, dict) else document if isinstance(document, dict) else {}
    return summary if {"version", "stats", "results"} <= summary.keys() else {}


def recognises(source: Source) -> bool:
    return source.is_json and bool(_summary(source))


def read(source: Source, reading: Reading) -> list[RunPart]:
    summary, runs = _summary(source), dict[Any, list[Record]]()
    for row in sorted(summary["results"], key=lambda row: (row.get("promptIdx", 0), row.get("testIdx", 0))):
        runs.setdefault(row.get("promptIdx", (_provider(row), _prompt(row))), []).append(row)
    providers, prompts = ({named(rows[0]) for rows in runs.values()} for named in (_provider, _prompt))
    stated, parts = dict(enumerate(summary.get("prompts") or [])), []
    for number, (key, rows) in enumerate(runs.items(), 1):
        part = _run(rows, stated.get(key, {}), summary.get("timestamp"), reading)
        name = [source.stem, *[_provider(rows[0])] * (len(providers) > 1)]
        name += [str(number)] * (len(prompts) > 1 or len(runs) > len(providers))
        parts.append(part.on_its_own("-".join(name)))
    return parts


def _provider(row: Record) -> str:
    provider = row.get("provider") or {}
    return provider.get("label") or provider.get("id") or ""


def _prompt(row: Record) -> str:
    return (row.get("prompt") or {}).get("label") or ""


def _run(rows: list[Record], stated: Record, time: str | None, reading: Reading) -> RunPart:
    marked, metrics = list(map(_result, rows)), stated.get("metrics") or {}
    results = [result for result, _marks in marked]
    if reading.score_max is None and not all(0 <= (result.score or 0) <= 1 for result in results):
        for result, marks in marked:  # with no range for it, the score is kept and promptfoo's verdict counts
            marks["score"], result.score = Mark(result.score), None
    crashed = sum(bool(result.grading_failed) for result in results)
    run = {
        "model": _provider(rows[0]),
        "config": {"prompt": stated.get("raw") or _prompt(rows[0])},
        "evaluator": {"name": "promptfoo assertions"},
        "created_at": time,
    }
    if "testPassCount" in metrics:  # which it writes at the end
        run["status"] = "success"
    if "testErrorCount" in metrics:
        run["totals"] = {"passed": metrics["testPassCount"], "errors": metrics["testErrorCount"] + crashed}
    part = scored(run, marked, reading, own_verdict=True)
    message = n_(
        "In {n} result an assertion crashed. promptfoo counts a failure; here it is an error.",
        "In {n} results an assertion crashed. promptfoo counts failures; here they are errors.",
        crashed,
    )
    part.notices += [message] * bool(crashed)
    return part


def _result(row: Record) -> Marked:
    test, reply, grading = (row.get(key) or {} for key in ("testCase", "response", "gradingResult"))
    given = {
        key: value
        for key, value in (test.get("vars") or row.get("vars") or {}).items()
        if not key.startswith("__")
    }
    description, usage = test.get("description"), reply.get("tokenUsage") or {}
    errored = (
        row["failureReason"] == ERROR if "failureReason" in row else bool(row.get("error")) and not grading
    )
    reasons = [str(part.get("reason")) for part in grading.get("componentResults") or [grading]]
    crash = (
        next((reason for reason in reasons if reason.startswith(CRASHES)), None)
        if not row["success"]
        else None
    )
    split, cached = (
        bool(usage.get("prompt") or usage.get("completion")),
        reply.get("cached") or usage.get("cached"),
    )
    case_id = id_of([given, description])
    result = Result(
        case_id=f"{clip(description, 60)}~{case_id[-8:]}" if description else case_id,
        question=words_of(given) if given else description,
        reference_answer=_reference(test.get("assert") or []),
        agent_answer=None if reply.get("output") is None else as_text(reply["output"]),
        score=None if errored else number_of(row.get("score")),
        passed=None if errored else row["success"],
        judge_reasoning=grading.get("reason"),
        error=as_text(row.get("error") or "error") if errored else crash,
        grading_failed=bool(crash and not errored) or None,
        latency_seconds=None
        if reply.get("cached") or (cached and not split) or row.get("latencyMs") is None
        else row["latencyMs"] / 1000,
        token_input=usage.get("prompt") if split else None,
        token_output=usage.get("completion") if split else None,
        token_total=usage.get("total") or None,
        estimated_cost=row.get("cost") or None,  # 0 is written where the price is unknown
        judge_tokens=(grading.get("tokensUsed") or {}).get("total") or None,
        metadata=test.get("metadata") or None,
    )
    return result, {name: Mark(number_of(score)) for name, score in (row.get("namedScores") or {}).items()}


def _reference(assertions: list[Record]) -> str | None:
    """All of them, so that a changed assertion shows as an edited case."""
    if len(assertions) == 1 and assertions[0].get("type") == "equals":
        return words_of(assertions[0].get("value"))
    lines = (
        " ".join(
            filter(
                None,
                [
                    f"{one.get('type')}:",
                    *(words_of(one.get(key)) for key in ("value", "assert", "threshold")),
                ],
            )
        )
        for one in assertions
    )
    return "\n".join(line.removesuffix(":") for line in lines) or None
