"""A table of users' corrections."""

import re
from contextlib import suppress
from typing import Any, Self

from pydantic import Field, model_validator

from casewise.formats import cells
from casewise.formats.columns import Column, read_rows, tables_with
from casewise.formats.run_table import CASE_FIELDS
from casewise.formats.source import Record, Source
from casewise.formats.table import Table
from casewise.i18n import _, zone
from casewise.model.base import Time, Written, key_of
from casewise.model.event import Event
from casewise.model.trace import Trace
from casewise.model.values import parse_json
from casewise.wording import listing


def _value(value: object, _habits: cells.Habits) -> object:
    return value if isinstance(value, int | float | dict | list) else cells.as_text(value) or None


_DAYS = "수정일 수정일자 수정날짜 정정일 date 날짜 일자 작성일 등록일 접수일".split()  # the likeliest first
FIELDS = {
    "trace_id": Column(
        cells.as_id,
        "run_id trace 트레이스id request_id conversation_id 대화id 상담id "
        "ticket_id ticket session_id 접수번호 상담번호 문의번호 티켓번호 티켓id",
    ),
    "question": CASE_FIELDS["question"],
    "field": Column(cells.as_id, "step 필드 항목"),
    "old": Column(
        _value,
        "old_value before original wrong 이전값 수정전 기존값",
        like="(old|original|wrong|bot|기존|원래|이전|챗?봇)(answer|response|답변?|응답)",
    ),
    "new": Column(
        _value,
        "new_value after corrected correction corrected_value 새값 수정후 수정값 고친값",
        like="(correct(ed)?|right|fixed|올바른|수정된?|정정)(answer|output|response|text|답변?|응답|내용)|shouldbe|정답",
    ),
    "comment": Column(cells.as_stated, "reason note notes memo remarks comments 사유 의견 메모 비고 코멘트"),
    "time": Column(
        cells.as_time,
        "corrected_at created_at timestamp date datetime 일시 시각 시간 날짜",
        like="(수정|정정|작성|등록|접수)(일|일자|일시|시각|시간|날짜)",
    ),
    "source": Column(cells.as_id, "출처"),
    "role": Column(cells.as_id, "user_role 역할"),
    "approved": Column(cells.as_flag, "승인"),
}


def correction_of(values: Record, answer: Any = None) -> Trace:
    """A trace that holds this correction, to be joined to the stored one. With its question, it can do without that."""
    if "trace_id" not in values:
        raise ValueError(_("A correction needs a trace_id."))
    trace, question = Trace(id=values.pop("trace_id")), values.pop("question", None)
    if answer is None and values.get("field") in (None, "answer"):
        answer = values.get("old")
    if question:
        trace.outline = [Event(type="run_started", input=question), Event(type="run_finished", output=answer)]
    renamed = {"old": "input", "new": "output", "approved": "granted"}
    stated = {renamed.get(name, name): value for name, value in values.items()}
    if stated.get("field") not in (None, "answer"):  # a cell holds text, but an argument of 30 is a number
        with suppress(ValueError, TypeError):
            stated["output"] = parse_json(stated.get("output", ""))
    trace.events = [Event(type="user_corrected", **stated)]
    return trace


class Posted(Written):
    """A correction as an application sends it."""

    trace_id: str = Field(min_length=1, max_length=300)
    new: Any = None
    old: Any = None
    field: str | None = Field(
        None, description="What was wrong, such as refund.amount; by default the answer."
    )
    comment: str | None = None
    time: Time | None = None
    source: str | None = None
    role: str | None = None
    approved: bool | None = None
    agent: str | None = None
    question: str | None = None
    answer: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.new is None and not self.comment:
            raise ValueError(_("Give the right value."))
        return self

    def as_trace(self) -> Trace:
        """With no time stated, none is added, so that sending it twice counts once."""
        trace = correction_of(self.model_dump(exclude_none=True, include=set(FIELDS)), self.answer)
        return trace.model_copy(update={"agent": self.agent})


def _join_day(table: Table, column: str) -> None:
    """Where the time of day has a column of its own, beside the date's."""
    others = {key_of(heading): heading for heading in table.columns if heading != column}
    day = next((others[key] for key in _DAYS if key in others), "")
    for row in table.rows.values() if day and column else ():
        if re.fullmatch(
            r"(오[전후] ?)?\d\d?:[\d:.+-]+( ?[A-Za-z]{1,4})?", clock := str(row.get(column)).strip()
        ):
            row[column] = f"{str(row.get(day) or '').removesuffix(' 00:00:00')} {clock}"


def _row(values: Record, others: Record) -> Trace:
    """Its other columns, such as the customer's name, tell masking what to look for."""
    return correction_of(values).model_copy(update={"hints": [others] if others else []})


def read(source: Source, chosen: dict[str, str]) -> tuple[list[Trace], list[str]]:
    traces, notices = list[Trace](), list[str]()
    for table, mapping in tables_with(source, FIELDS, chosen, "trace_id", "new"):
        _join_day(table, mapping.get("time", ""))
        traces += read_rows(table, FIELDS, mapping, _row, ["new"], zone.get())
        notices += table.notices
        if unread := table.unread(mapping):
            notice = _("Not read: {columns}.", columns=listing(unread))
            if "time" not in mapping:
                notice = _("No column was read as the time, so these count as made now.") + " " + notice
            notices.append(notice)
    return traces, notices
