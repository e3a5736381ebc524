"""casewise's own run file, and any table of results that can be mapped onto it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from casewise.errors import FileError
from casewise.formats import cells
from casewise.formats.columns import Column, headings_of, match_columns, read_rows, unmapped
from casewise.formats.envelope import run_of
from casewise.formats.messages import call_event, events_of, final_answer
from casewise.formats.nested import Paths, follow, paths_in, usual_paths
from casewise.formats.run_part import Reading, RunPart, told_which_decides
from casewise.formats.several import join_sheets, split_runs
from casewise.formats.source import Record, Source
from casewise.formats.table import Table, read_tables
from casewise.formats.verdicts import (
    OF_THE_CALL,
    TOPS,
    NotGraded,
    as_passed,
    error_among,
    graded_in,
    is_a_metric,
    is_a_nested_metric,
    join_ticks,
    lone_metric,
    metrics_in,
    names_a_metric,
    numbers_in,
    or_not_graded,
    out_of,
    range_in,
    top_in,
)
from casewise.i18n import _, n_
from casewise.model.base import key_of, keyword, known
from casewise.model.case import Suite, Tier
from casewise.model.result import Result
from casewise.model.values import json_or_text
from casewise.wording import listing


def _as_milliseconds(value: Any, habits: cells.Habits, seconds_per_unit: float = 0.001) -> float | None:
    if isinstance(value, int | float) and seconds_per_unit == 0.001:
        return cells.as_number(value, habits)
    seconds = cells.as_seconds(value, habits, seconds_per_unit)
    return None if seconds is None else round(seconds * 1000, 6)


def _as_calls(value: Any, habits: cells.Habits) -> list[Any] | int | None:
    """A list of calls or of their names, or a bare count, which is no trajectory."""
    value = json_or_text(value)
    if isinstance(value, list):
        return value
    if isinstance(value, int | float) or cells.is_blank(value) or str(value).strip().isdigit():
        return cells.as_count(value, habits)
    return list(cells.as_names(value))


def _as_it_is(value: Any, _habits: cells.Habits) -> Any:
    return None if value == "" else json_or_text(value)


_ANSWER = "s?(answer|response|reply|output|답변|응답)"
# Under a heading such as "Error details", people also write what is wrong with an answer.
_OF_A_SYSTEM = re.compile(
    r"(?i)\b[45]\d\d\b|time.?out|timed|error|exception|connect|limit|unavailable|gateway|too many|econn|api|"
    "오류|에러|초과|타임아웃|연결"
)
CASE_FIELDS = {
    "case_id": Column(
        cells.as_id,
        "id question_id task_id test_id test_case_id sample_id example_id item_id qid case 케이스id 아이디",
        like="(test|case|tc|테스트|케이스|문항)(no|number|번호) (tc|테스트)id",
    ),
    "question": Column(
        cells.as_stated,
        "input query user_input prompt inputs instruction 질문 입력 문제 질의 발화",
        like=".*(question|질문|문의)(text|내용)? "
        "(user|customer|test|사용자|고객)(query|message|prompt|input|입력|발화)|질의내용 q|문항",
    ),
    "reference_answer": Column(
        cells.as_stated,
        "reference expected expected_answer expected_output ground_truth gold gold_answer correct_answer target "
        "ideal gold_sql 정답 기준답변 기대답변 모범답안",
        like="(expected|reference|ideal|golden|correct|desired|기대|예상|모범)"
        + _ANSWER
        + "|expectedresult|(기대|예상)결과",
    ),
    "tier": Column(cells.one_of(*get_args(Tier), 골든="golden"), "등급"),
    "must_pass": Column(
        cells.as_flag,
        "필수통과",
        like="(is)?(golden|critical)(case|set)?|(골든|필수)(여부)?",
        if_most=lambda text: keyword(text) in cells.TRUE or keyword(text) in cells.FALSE,
    ),
    "suite": Column(cells.one_of(*get_args(Suite))),
    "tags": Column(
        cells.as_tags,
        "tag category categories topic subject slice area 태그 분류 카테고리 영역 대분류 문의유형 구분 유형 "
        "difficulty 난이도",
    ),
}
FIELDS = CASE_FIELDS | {
    "agent_answer": Column(
        cells.as_text,
        "pred prediction predicted output actual_output actual actual_answer model_answer model_output response "
        "completion pred_sql predicted_sql outputs generated_answer 에이전트답변 모델답변 응답 출력 예측",
        like="((chat)?bot|ai|agent|model|assistant|llm|actual|.*봇|에이전트|모델|실제)"
        + _ANSWER
        + r"(v\d+)? actualresult|실제결과",
    ),
    "trial": Column(cells.as_count, "repetition epoch attempt 시도 회차"),
    "round": Column(cells.as_count),
    "follow_up": Column(cells.as_flag),
    "score": Column(or_not_graded(cells.as_score), "reward grade 점수", numeric=True),
    "passed": Column(
        or_not_graded(as_passed),
        "pass is_correct correct is_passed pass_fail 통과 통과여부 합격 합격여부 정답여부",
    ),
    "scores": Column(cells.as_structure),
    "judge_reasoning": Column(
        cells.as_stated,
        "reasoning reason explanation rationale judge_rationale judge_reason judge_notes 평가근거 근거 사유",
        like="(judge|grader|evaluator)(notes?|comments?|feedback|reason(ing)?)",
    ),
    "error": Column(
        cells.as_error,
        "error_message exception 오류 에러",
        like="(api|system)?(err|error|exception|오류|에러)(msg|message|details?|text|메[시세]지|내용)",
        if_most=_OF_A_SYSTEM.search,
    ),
    "holdout": Column(cells.as_flag),
    "declined": Column(cells.as_flag, "refused"),
    "metrics_status": Column(lambda value, _habits: cells.as_text(value).strip().lower() or None),
    "latency_seconds": Column(
        cells.as_seconds,
        "latency latency_s latency_sec latency_ms duration duration_seconds duration_s duration_ms response_time elapsed "
        "지연시간 응답시간",
        numeric=True,
        like="(responsetime|latency|elapsed|응답시간|지연시간)(ms|s|sec|seconds|초)",
    ),
    "time_to_first_token_ms": Column(_as_milliseconds, "ttft_ms ttft time_to_first_token ttft_seconds", True),
    "token_input": Column(cells.as_count, "input_tokens prompt_tokens tokens_in 입력토큰"),
    "token_output": Column(cells.as_count, "output_tokens completion_tokens tokens_out 출력토큰"),
    "token_total": Column(cells.as_count, "total_tokens tokens tokens_used token_count 토큰 토큰수"),
    "tool_call_count": Column(cells.as_count),
    "estimated_cost": Column(cells.as_number, "cost cost_usd total_cost 비용", numeric=True),
    "trace_id": Column(cells.as_id),
    "created_at": Column(cells.as_time, "timestamp 생성일시 일시"),
    "events": Column(cells.as_structure),
    "messages": Column(cells.as_structure),
    "tool_calls": Column(_as_calls, "tools_called"),
    "history": Column(_as_it_is),
    "environment": Column(_as_it_is),
    "metadata": Column(_as_it_is),
}
# Other tools use some of these headings for other things, so they are read only from casewise's own export.
OWN_FIELDS = {name: Column(_as_it_is) for name in Result.model_fields if name not in FIELDS}
_A_FIGURE = re.compile(r"(?i)\b(?:score|rating|tokens|cost|latency)\b|점수|평점|토큰|비용")
_A_MARK = re.compile(r"(?i)^(?:errors|assertions)$|(?:^|\W)error(?!.?(?:type|category|class))|오류|에러")
BARE_ANSWERS = ("answer", "답변", "답")
_MAIN = ("question", "reference_answer", "agent_answer", "score", "passed")
_OF_A_RESULT = headings_of({name: FIELDS[name] for name in _MAIN}, {}) | {
    *BARE_ANSWERS,
    "success",
    "status",
    "result",
    "결과",
}
HEADINGS = headings_of(FIELDS, {}) | _OF_A_RESULT


def recognises(_source: Source) -> bool:
    """It is tried last."""
    return True


def read(source: Source, reading: Reading) -> list[RunPart]:
    if "datasetRunItems" in source.headings:
        raise source.fault(
            _(
                "A Langfuse dataset run holds only links to traces. Export its items with their scores as a table."
            )
        )
    parts = [read_table(table, reading) for table in _tables(source, reading)]
    return [*split_runs(part, source.stem) for part in join_sheets(parts)]


def columns_of(source: Source, reading: Reading) -> tuple[list[str], dict[str, str]]:
    table = _tables(source, reading)[0]
    mapping, paths = _matched(table, reading.map)
    with suppress(FileError):  # several could say what passed, which is for the person to pick
        mapping |= graded_in(table, mapping, reading)
    return list(dict.fromkeys([*table.columns, *paths])), mapping | usual_paths(paths, mapping, reading.map)


def _tables(source: Source, reading: Reading) -> list[Table]:
    chosen = headings_of({}, reading.map)
    return read_tables(source, HEADINGS | chosen, _OF_A_RESULT | chosen)


def read_table(table: Table, reading: Reading) -> RunPart:
    if not table.rows:
        raise table.fault(_("There are no results in this file."))
    mapping = _mapping(table, reading)
    if "casewise" in table.envelope:
        mapping |= {name: name for name in OWN_FIELDS if name in table.columns}
    fields = FIELDS | OWN_FIELDS | _with_units(mapping)
    required = ["score" if "score" in mapping else "passed", *(["agent_answer"] if reading.grade else [])]
    top = out_of(table, mapping["score"]) or top_in(table) if "score" in mapping else None
    results = list(read_rows(table, fields, mapping, _result, required))
    if mapping.keys() & {"score", "passed"} and "scores" not in mapping and not reading.grade:
        _keep_metrics(table, mapping, results)
    foreign_errors = "error" in mapping and "casewise" not in table.envelope
    if both := foreign_errors and sum(bool(r.error) and (r.passed is False or r.score == 0) for r in results):
        message = n_(
            "{n} failed result also has an error, so it counts as an error. "
            "If that column says why an answer is wrong, leave it out with --map error=",
            "{n} failed results also have an error, so they count as errors. "
            "If that column says why an answer is wrong, leave it out with --map error=",
            both,
        )
        table.notices.append(message)
    run: Record = run_of(table) | ({"name": table.sheet} if table.sheet else {})
    score = mapping.get("score", "")
    named = known(score_max=top, name=score.lower() if names_a_metric(score) else None)
    run["evaluator"] = range_in(score) | named | run["evaluator"]
    return RunPart(run, results, table.columns, mapping, table.notices)


def _keep_metrics(table: Table, mapping: dict[str, str], results: list[Result]) -> None:
    """As named scores, which a comparison shows beside the one that decides."""
    if metrics := metrics_in(table, mapping):
        for result, values in zip(results, zip(*metrics.values(), strict=True), strict=True):
            result.scores = dict(zip(metrics, values, strict=True))
        decides = mapping.get("passed") or mapping["score"]
        table.notices.append(told_which_decides([decides, *metrics], decides))


def _matched(table: Table, chosen: dict[str, str]) -> tuple[dict[str, str], Paths]:
    """Headings are matched before the table has its paths as columns, but for those that were chosen."""
    paths = paths_in(table)
    follow(
        table, paths, [*chosen.values(), *(path for path, keys in paths.items() if is_a_nested_metric(keys))]
    )
    mapping = match_columns(table, FIELDS, chosen)
    if "score" not in chosen and any(keys[0] == mapping.get("score") for keys in paths.values()):
        del mapping["score"]  # an object, with the score inside it
    return mapping, paths


def _mapping(table: Table, reading: Reading) -> dict[str, str]:
    join_ticks(table)
    mapping, paths = _matched(table, reading.map)
    if "suite" in mapping and "suite" not in reading.map:  # other tools use the heading for their own groups
        words = {str(row.get(mapping["suite"])).strip().lower() for row in table.rows.values()}
        if words.isdisjoint(get_args(Suite)):
            del mapping["suite"]
    bare = next((column for column in table.unread(mapping) if key_of(column) in BARE_ANSWERS), None)
    free = [name for name in ("reference_answer", "agent_answer") if name not in mapping | reading.map]
    if bare and len(free) == 1:
        mapping[free[0]] = bare
    elif bare and free:
        message = _(
            "“{column}” could be the agent's answer or the reference, so it is kept as metadata. "
            "Say which with --map agent_answer={column} or --map reference_answer={column}.",
            column=bare,
        )
        table.notices.append(message)
    graded = graded_in(table, mapping, reading)
    is_of_the_call = OF_THE_CALL.fullmatch(key_of(graded.get("passed")))
    if not (is_of_the_call and "passed" in usual_paths(paths, mapping, reading.map)):
        mapping |= graded
    usual = usual_paths(paths, mapping, reading.map)
    mapping |= usual
    follow(table, paths, usual.values())
    if not reading.grade and (mapping | reading.map).keys().isdisjoint(["score", "passed"]):
        mapping |= lone_metric(table, mapping)
    follow(table, paths, filter(is_a_metric, paths))
    table.columns = list(dict.fromkeys([*table.columns, *paths]))
    if mapping.keys() & {"score", "passed"} and "casewise" not in table.envelope:
        table.notices += _told_of_unread(table, mapping)
    if not mapping.keys() & {"case_id", "question"}:
        raise unmapped(table, _("case_id or question"))
    if reading.grade and not mapping.keys() & {"agent_answer", "messages"}:
        raise unmapped(table, "agent_answer")
    return mapping


def _told_of_unread(table: Table, mapping: dict[str, str]) -> Iterator[str]:
    """Columns that were kept as metadata, though they look as if they bear on the verdict."""
    others = table.unread(mapping)
    figures = [c for c in others if _A_FIGURE.search(c) and not is_a_metric(c) and numbers_in(table, c)]
    rows = table.rows.values()
    marks = [c for c in others if _A_MARK.search(c) and any(cells.as_error(row.get(c)) for row in rows)]
    if unread := [c for c in figures + marks if key_of(c) not in TOPS]:
        yield _(
            "Not compared: {columns}. To read one, say what it holds with --map FIELD=COLUMN.",
            columns=listing(unread),
        )


def _with_units(mapping: dict[str, str]) -> dict[str, Column]:
    """The time fields whose heading names another unit than their own."""
    fields = {}
    if key_of(mapping.get("latency_seconds")).endswith(("ms", "millis", "milliseconds")):
        in_ms = partial(cells.as_seconds, seconds_per_unit=0.001)
        fields["latency_seconds"] = replace(FIELDS["latency_seconds"], convert=in_ms)
    if key_of(mapping.get("time_to_first_token_ms")).endswith(("sec", "tseconds", "nseconds")):
        in_seconds = partial(_as_milliseconds, seconds_per_unit=1)
        fields["time_to_first_token_ms"] = replace(FIELDS["time_to_first_token_ms"], convert=in_seconds)
    return fields


def settle_tier(values: Record) -> None:
    if values.pop("must_pass", False):
        values["tier"] = "golden"


def _result(values: Record, others: Record) -> Result:
    if "case_id" not in values and "question" not in values:
        raise ValueError(_("A result needs a case_id or a question."))
    settle_tier(values)
    for name in ("score", "passed"):
        if type(values.get(name)) is NotGraded:
            values.setdefault("error", str(values[name]))
            del values[name]
    messages, calls = values.pop("messages", None), values.pop("tool_calls", None)
    if isinstance(calls, int):
        values["tool_call_count"], calls = calls, None
    if "events" not in values and messages is not None:
        values["events"] = events_of(messages)
        values.setdefault("agent_answer", final_answer(messages))
    elif "events" not in values and calls is not None:
        values["events"] = [call_event(call) for call in calls]
    if others or "metadata" in values:
        stated = values.get("metadata", {})
        values["metadata"] = others | (stated if isinstance(stated, dict) else {"metadata": stated})
        if word := error_among(others, "score" in values or "passed" in values):
            values.setdefault("error", word)
    return Result.model_validate(values)
