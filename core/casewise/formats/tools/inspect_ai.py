"""Inspect AI's logs: `.json`, or `.eval`, which is a zip of the same."""

import copy
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from compression.zstd import ZstdFile
from functools import partial
from typing import Any

from casewise.formats.messages import content_of, events_of, said_by
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import MAX_BYTES, Record, Source, at, read_within_limit
from casewise.formats.tools.scores import Score, Scored, number_of, scored, total
from casewise.i18n import _
from casewise.model.base import grouped
from casewise.model.result import Result
from casewise.model.values import parse_json, with_texts

LETTERS = {"C": 1, "P": 0.5, "I": 0, "N": 0}


def recognises(source: Source) -> bool:
    return source.is_eval_log or source.has("eval", "status")


def read(source: Source, reading: Reading) -> list[RunPart]:
    samples: Iterable[Record]
    if source.is_eval_log:
        archive = _Archive(source)
        log, samples = archive.header(), archive.samples()
    else:
        log, samples = source.document, source.document.get("samples") or []
    spec, plan, status = log["eval"], log.get("plan") or {}, log.get("status", "started")
    marked = sorted((_result(sample, spec.get("model")) for sample in samples), key=_place)
    config = {
        "solvers": [{step["solver"]: step.get("params")} for step in plan.get("steps") or []],
        "task_args": spec.get("task_args"),
        **(plan.get("config") or {}),
    }
    results = log.get("results") or {}
    planned = results.get("total_samples", 0) // (at(spec, "config", "epochs") or 1)
    run = {
        "model": spec.get("model"),
        "dataset": spec.get("task"),
        "config": {key: value for key, value in config.items() if value not in (None, [], {})},
        "status": "error" if status == "started" else status,
        "error": _("The log is unfinished.") if status == "started" else at(log, "error", "message"),
        "total_cases": len(at(spec, "dataset", "sample_ids") or []) or planned or None,
        "created_at": spec.get("created"),
        "completed_at": at(log, "stats", "completed_at") or None,
    }
    # As Inspect names logs.
    if named := re.fullmatch(r"\d{4}-(\d\d-\d\d)T(\d\d)-(\d\d)[\d+-]+_(.+)_(\w{4})\w{18}", source.stem):
        run["name"] = named.expand(r"\4-\1-\2\3-\5")
    return [scored(run, marked, reading, _headline(log)).on_its_own(source.stem)]


def _place(marked: Scored) -> tuple[int, str, int]:
    return len(marked[0].case_id), marked[0].case_id, marked[0].trial


def _headline(log: Record) -> str | None:
    results = log.get("results") or {}
    first: Record = results.get("headline") or next(
        iter(results.get("scores") or log["eval"].get("scorers") or []), {}
    )
    name = first.get("score") or first.get("name")
    return name if first.get("scorer", name) == name else f"{first['scorer']}.{name}"


class _Archive:
    def __init__(self, source: Source) -> None:
        self.source, self.room = source, MAX_BYTES
        self.zip = zipfile.ZipFile(io.BytesIO(source.data))
        self.members = {info.filename: info for info in self.zip.infolist()}  # of duplicates, the last

    def header(self) -> Record:
        return self.member("header.json" if "header.json" in self.members else "_journal/start.json")

    def member(self, name: str) -> Any:
        info = copy.copy(self.members[name])
        packed = info.compress_type == zipfile.ZIP_ZSTANDARD
        if packed:  # take its bytes as they are: zipfile cannot read several frames
            info.compress_type, info.file_size = zipfile.ZIP_STORED, info.compress_size
            del info.CRC
        with self.source.unpacking(), self.zip.open(info) as raw:
            stream = ZstdFile(raw) if packed else raw
            data = read_within_limit(stream, self.source.name, self.room, MAX_BYTES)
        self.room -= len(data)
        return parse_json(data.decode())

    def samples(self) -> Iterator[Record]:
        numbered = filter(None, (re.fullmatch(r"(samples/.*)/(\d+)\.json", name) for name in self.members))
        chunks = grouped((chunk[1], int(chunk[2])) for chunk in numbered)

        def joined(folder: str) -> list[Any]:
            return [*self.member(f"{folder}/{n}.json") for n in sorted(chunks.get(folder, []))]

        for name in self.members:
            if re.fullmatch(r"samples/.*_epoch_\d+\.json", name):
                yield self.member(name)
            elif match := re.fullmatch(r"(samples/.*_epoch_\d+)/sample\.json", name):
                shell, pool = self.member(name), joined(f"{match[1]}/messages")
                yield shell | {
                    "messages": [*pool[start:stop] for start, stop in shell.get("message_refs") or []],
                    "events": joined(f"{match[1]}/events"),
                    "attachments": {str(i): t for i, t in enumerate(joined(f"{match[1]}/attachments"))},
                }


def _attached(text: str, attachments: Record) -> Any:
    key = text.removeprefix("attachment://")
    return text if key == text else attachments.get(key, text)


def _result(sample: Record, model: str | None) -> Scored:
    texts = [sample.get(key) for key in ("input", "target", "output", "messages", "scores")]
    attached = partial(_attached, attachments=sample.get("attachments") or {})
    given, target, output, messages, scores = with_texts(texts, attached)
    choice: Record = next(iter(at(output, "choices") or []), {})
    answer = at(output, "completion") or content_of(at(choice, "message", "content"))
    replies = [
        m | {"error": m["error"].get("message")} if isinstance(m.get("error"), dict) else m
        for m in messages or []
    ]
    result = Result(
        case_id=str(sample["id"]),
        trial=sample.get("epoch", 1) - 1,
        question=given if isinstance(given, str) else "\n\n".join(said_by("user", given)),
        reference_answer=("\n".join(target) if isinstance(target, list) else target) or None,
        agent_answer=answer,
        error=at(sample, "error", "message"),
        latency_seconds=sample.get("total_time"),
        events=events_of(replies) if replies else None,
        metadata=(sample.get("metadata") or {}) | ({"limit": sample["limit"]} if sample.get("limit") else {})
        or None,
        **_usage(sample, model),
    )
    return result, dict(_marks(scores or {}))


def _marks(scores: Record) -> Iterator[tuple[str, Score]]:
    for scorer, score in scores.items():
        value = dict(enumerate(score["value"])) if isinstance(score["value"], list) else score["value"]
        parts = {f".{key}": part for key, part in value.items()} if isinstance(value, dict) else {"": value}
        for suffix, part in parts.items():
            yield scorer + suffix, Score(number_of(LETTERS.get(str(part), part)), score.get("explanation"))


def _usage(sample: Record, model: str | None) -> Record:
    """The log adds the judge's calls to the agent's, and counts cached input apart."""
    used, events = sample.get("model_usage") or {}, sample.get("events") or []
    scoring = next(
        (i for i, event in enumerate(events) if event.get("type") in ("scorer", "scorers")), len(events)
    )
    judged = [at(e, "output", "usage") or {} for e in events[scoring:] if e.get("event") == "model"]
    own = list(used.values()) if events or model not in used else [used[model]]

    def net(*keys: str) -> Any:
        both, judges = (total(usage.get(key) for usage in usages for key in keys) for usages in (own, judged))
        return None if both is None else max(both - (judges or 0), 0)

    return {
        "token_input": net("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write"),
        "token_output": net("output_tokens"),
        "estimated_cost": net("total_cost"),
        "judge_tokens": total(usage.get("total_tokens") for usage in judged),
        "judge_cost": total(usage.get("total_cost") for usage in judged),
    }
