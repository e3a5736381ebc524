"""Edits that make a gate easier to pass. Each is told as `what: before → after`, in the files' own keys."""

from collections.abc import Collection
from typing import Any

from casewise.model.case import Dataset
from casewise.model.policy import Policy
from casewise.model.run import GradedBy

UNDECIDED = ("alert", "hold", "block")


def _told(what: str, before: Any, after: Any) -> str:
    return f"{what}: {'–' if before is None else before} → {'–' if after is None else after}"


def of_policy(before: Policy, after: Policy) -> list[str]:
    old, new = before.conditions, after.conditions
    looser = {
        "pass_rate": (new.pass_rate or 0) < (old.pass_rate or 0),
        "golden_set": new.golden_set < old.golden_set,
        "no_regression": new.no_regression < old.no_regression,
        "margin": new.margin > old.margin,
        "undecided": UNDECIDED.index(new.undecided) < UNDECIDED.index(old.undecided),
        "judge_kappa": new.judge_kappa < old.judge_kappa,
    }
    told = [
        _told(key, getattr(old, key), getattr(new, key)) for key, is_looser in looser.items() if is_looser
    ]
    for key, limit in old.budget.model_dump(exclude_none=True).items():
        now = getattr(new.budget, key)
        if type(now) is not type(limit) or float(str(now).rstrip("%")) > float(str(limit).rstrip("%")):
            told.append(_told(f"budget.{key}", limit, now))
    return told


def of_evaluator(before: GradedBy, after: GradedBy) -> list[str]:
    old, new = ((e.pass_mark - e.score_min) / (e.score_max - e.score_min) for e in (before, after))
    told = [_told("pass_at", before.pass_mark, after.pass_mark)] if new < old else []
    return told + _of_settings(before.settings or {}, after.settings or {})


def _of_settings(old: dict[str, Any], new: dict[str, Any], part: str = "") -> list[str]:
    told = [
        _told(part + key, old[key], new[key])
        for key in ("tolerance", "relative_tolerance")
        if new.get(key, 0) > old.get(key, float("inf"))
    ]
    if part and new.get("pass_at", 1) < old.get("pass_at", 1):
        told.append(_told(f"{part}pass_at", old.get("pass_at"), new.get("pass_at")))
    if old.get("rubric", {}).get("zero_fails") and new.get("rubric", {}).get("zero_fails") is False:
        told.append(_told(f"{part}zero_fails", True, False))
    for number, parts in enumerate(zip(old.get("graders", ()), new.get("graders", ()), strict=False), 1):
        told += _of_settings(*parts, f"{part}graders.{number}.")
    return told


def of_dataset(before: Dataset, after: Dataset, failing: Collection[str]) -> list[str]:
    """Golden cases that were demoted or removed, and failing ones that were removed or made mere goals."""
    now, told = {case.id: case for case in after.cases}, []
    for old in before.cases:
        new = now.get(old.id)
        if old.tier == "golden" and (not new or new.tier != "golden"):
            told.append(_told(old.id, "golden", new and new.tier))
        elif old.id in failing and (not new or (old.suite, new.suite) == ("regression", "capability")):
            told.append(_told(old.id, old.suite, new and new.suite))
    return told
