"""How figures and terms are written, the same on screen, in the terminal and in reports."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from difflib import get_close_matches

from casewise.i18n import N_, _, n_, zone

TERMS = {
    "ok": N_("OK"),
    "alert": N_("Alert"),
    "hold": N_("Hold"),
    "block": N_("Block"),
    "skipped": N_("Not checked"),
    "pass": N_("Pass"),
    "keep": N_("Kept"),
    "revert": N_("Reverted"),
    "regressed": N_("Regressed"),
    "improved": N_("Improved"),
    "same": N_("Same"),
    "not_comparable": N_("Not comparable"),
    "agent": N_("Agent"),
    "dependency": N_("Tool reply"),
    "evaluator": N_("Evaluator"),
    "unstable": N_("Unstable"),
    "missing": N_("In one run only"),
    "case_edited": N_("Case edited"),
    "error": N_("Error"),
    "golden": N_("Golden"),
    "negative": N_("Negative"),
    "edge": N_("Edge"),
    "capability": N_("Capability"),
    "regression": N_("Regression"),
    "control": N_("Control"),
    "variant_of": N_("Variant"),
    "holdout": N_("Holdout"),
    "model_drafted": N_("Drafted by a model"),
    "added": N_("Added"),
    "removed": N_("Removed"),
    "edited": N_("Edited"),
    "correct": N_("Correct"),
    "partial": N_("Partial"),
    "incorrect": N_("Incorrect"),
    "failure": N_("Reproducible failure"),
    "transient": N_("Transient outside error"),
    "preference": N_("Preference or wording"),
    "mistaken": N_("The correction is wrong"),
    "stale": N_("Data or policy changed"),
    "security": N_("Needs security review"),
    "tool_call": N_("Tool call"),
    "argument_format": N_("Argument format"),
    "state_transition": N_("State transition"),
    "final_answer": N_("Final answer"),
    "perception": N_("Perception"),
    "judgment": N_("Judgment"),
    "tool": N_("Tool failure"),
    "state": N_("State failure"),
    "verification": N_("Verification"),
    "evaluation": N_("Evaluation"),
    "open": N_("In the queue"),
    "conflict": N_("In conflict"),
    "disputed": N_("Disputed"),
    "viewer": N_("Viewer"),
    "reviewer": N_("Reviewer"),
    "analyst": N_("Analyst"),
    "lead": N_("Lead"),
    "pending": N_("Pending"),
    "running": N_("Running"),
    "success": N_("Finished"),
    "cancelled": N_("Cancelled"),
    "timeout": N_("Timed out"),
    "drained": N_("Stopped part-way"),
}
UNKNOWN = {
    "value": N_("“{name}” is not known."),
    "key": N_("Unknown key “{name}”."),
    "case": N_("There is no case “{name}”."),
    "column": N_("There is no column “{name}”."),
    "field": N_("There is no field “{name}”."),
    "format": N_("There is no format “{name}”."),
    "score": N_("There is no score “{name}”."),
    "export": N_("This cannot be exported as “{name}”."),
    "trigger": N_("The policy does not list the trigger “{name}”."),
    "check": N_("“{name}” is not a check that can be accepted."),
    "run": N_("There is no run or file named “{name}”."),
    "dataset": N_("There is no dataset or file named “{name}”."),
    "proposal": N_("There is no proposal or file named “{name}”."),
    "agent": N_("There is no agent named “{name}”."),
    "evaluator": N_("There is no evaluator or file named “{name}”."),
}
SYMBOLS = {
    **{"ok": "✔", "pass": "✔", "alert": "▲", "hold": "◆", "block": "✖", "skipped": "–"},
    **{"regressed": "▼", "improved": "▲", "same": "=", "not_comparable": "≠"},
}


def term(key: str | None) -> str:
    """A status, change, cause or tier, as a person reads it."""
    return _(TERMS[key]) if key else ""


def percent(share: float | None) -> str:
    """Whole percents, halves up, with a decimal where rounding would claim all or nothing."""
    if share is None:
        return _("unknown")
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share + 1e-9:.0%}"


def points(difference: float) -> str:
    """A signed difference of two shares, in percentage points."""
    size = min(abs(difference), 1) * 100 + 1e-9  # halves up, as in `percent`
    digits = f"{size:.1f}" if size < 10 else f"{size:.0f}"
    digits = digits if digits == "1.0" else digits.removesuffix(".0")  # never "1 points"
    return digits if digits == "0" else ("+" if difference > 0 else "−") + digits


def amount(value: float | None, unit: str = "") -> str:
    """A measured figure to about three digits. The unit is `$`, or a suffix such as `s`."""
    if value is None:
        return _("unknown")
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{float(f'{value:.3g}'):f}".rstrip("0").rstrip(".")
    if unit == "$":
        return f"${value:,.2f}" if value >= 1 or len(digits) == 3 else f"${digits}"
    return f"{digits}{' ' * unit.isascii()}{unit}".rstrip()


def when(moment: datetime) -> str:
    return f"{moment.astimezone(zone.get()):%Y-%m-%d %H:%M %Z}"


def passed_of(passed: int, usable: int, errors: int) -> str:
    """A count of passes with its denominator, and what was left out of it."""
    text = _("{passed:,} of {usable:,} passed", passed=passed, usable=usable)
    if not errors:
        return text
    if not usable:
        return _("none of {count:,} scored", count=errors)
    return n_(
        "{text}, {n} error ({usable:,} of {total:,} scored)",
        "{text}, {n} errors ({usable:,} of {total:,} scored)",
        errors,
        text=text,
        usable=usable,
        total=usable + errors,
    )


def clip(text: str | None, length: int = 80) -> str:
    """The start of a text, on one line."""
    text = text or ""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"


def listing(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are. A number is quoted, so as not to read as a count."""
    shown = ", ".join(f"“{name}”" if name.isdecimal() else clip(name, 60) for name in names[:most])
    if len(names) <= most:
        return shown
    return _("{names} and {count:,} more", names=shown, count=len(names) - most)


def n_listed(one: str, many: str, names: Sequence[str], most: int = 3) -> str:
    """As `n_`, for so many names, the first of which fill `{ids}`."""
    numbered = all(name[-1:].isdecimal() for name in names[:most])
    return n_(one, many, len(names), ids=listing(sorted(names, key=len) if numbered else names, most))


def unknown(name: object, known: Iterable[str] = (), kind: str = "value") -> str:
    """That nothing of this kind has the name, and what the person may have meant."""
    names = list(known)
    hint = _("Choose from: {names}.", names=listing(names, 30)) if names else ""
    if nearest := get_close_matches(str(name), names, n=1):
        hint = _("Did you mean “{name}”?", name=nearest[0])
    return f"{_(UNKNOWN[kind], name=clip(str(name), 200))} {hint}".strip()
