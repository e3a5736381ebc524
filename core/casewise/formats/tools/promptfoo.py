"""promptfoo's JSON, or its rows alone as JSON Lines. Each prompt and provider is a run."""

from casewise.formats.cells import as_text
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import Score, Scored, id_of, number_of, scored, seconds_of, worded
from casewise.i18n import n_
from casewise.model.base import grouped
from casewise.model.result import Result
from casewise.wording import clip

ERROR, CRASHES = 2, ("Custom function threw error", "Python code execution failed")


def _summary(source: Source) -> Record:
    if "promptIdx" in source.headings:
        return {"results": source.records}
    if not source.has("results"):
        return {}
    summary = inner if isinstance(inner := source.document["results"], dict) else source.document
    return summary if {"version", "stats", "results"} <= summary.keys() else {}


def recognises(source: Source) -> bool:
    return source.is_json and bool(_summary(source))


def read(source: Source, reading: Reading) -> list[RunPart]:
    summary = _summary(source)
    ordered = sorted(summary["results"], key=lambda row: (row.get("promptIdx", 0), row.get("testIdx", 0)))
    runs = grouped((row.get("promptIdx", (_provider(row), _prompt(row))), row) for row in ordered)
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
    return at(row, "prompt", "label") or ""


def _run(rows: list[Record], stated: Record, time: str | None, reading: Reading) -> RunPart:
    marked, metrics = list(map(_result, rows)), stated.get("metrics") or {}
    results = [result for result, _marks in marked]
    if reading.score_max is None and not all(0 <= (result.score or 0) <= 1 for result in results):
        for result, marks in marked:  # with no range for it, the score is kept and promptfoo's verdict counts
            marks["score"], result.score = Score(result.score), None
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


def _result(row: Record) -> Scored:
    test, reply, grading = (row.get(key) or {} for key in ("testCase", "response", "gradingResult"))
    given = {k: v for k, v in (test.get("vars") or row.get("vars") or {}).items() if not k.startswith("__")}
    description, usage = test.get("description"), reply.get("tokenUsage") or {}
    errored = row["failureReason"] == ERROR if "failureReason" in row else row.get("error") and not grading
    reasons = [str(part.get("reason")) for part in grading.get("componentResults") or [grading]]
    crash = next((reason for reason in reasons if reason.startswith(CRASHES) and not row["success"]), None)
    split = usage.get("prompt") or usage.get("completion")
    cached = reply.get("cached") or (usage.get("cached") and not split)
    case_id = id_of([given, description])
    result = Result(
        case_id=f"{clip(description, 60)}~{case_id[-8:]}" if description else case_id,
        question=worded(given) if given else description,
        reference_answer=_reference(test.get("assert") or []),
        agent_answer=None if reply.get("output") is None else as_text(reply["output"]),
        score=None if errored else number_of(row.get("score")),
        passed=None if errored else row["success"],
        judge_reasoning=grading.get("reason"),
        error=as_text(row.get("error") or "error") if errored else crash,
        grading_failed=bool(crash and not errored) or None,
        latency_seconds=None if cached else seconds_of(row.get("latencyMs")),
        token_input=usage.get("prompt") if split else None,
        token_output=usage.get("completion") if split else None,
        token_total=usage.get("total") or None,
        estimated_cost=row.get("cost") or None,  # 0 is written where the price is unknown
        judge_tokens=at(grading, "tokensUsed", "total") or None,
        metadata=test.get("metadata") or None,
    )
    return result, {name: Score(number_of(score)) for name, score in (row.get("namedScores") or {}).items()}


def _reference(assertions: list[Record]) -> str | None:
    """All of them, so that a changed assertion shows as an edited case."""
    if len(assertions) == 1 and assertions[0].get("type") == "equals":
        return worded(assertions[0].get("value"))
    lines = []
    for one in assertions:
        parts = [worded(one.get(key)) for key in ("value", "assert", "threshold")]
        lines.append(" ".join([f"{one.get('type')}:", *filter(None, parts)]).removesuffix(":"))
    return "\n".join(lines) or None
