"""One value as people and spreadsheets spell it. A converter raises ValueError with a message for them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Any

from pydantic_core import to_json
lazy from dateutil.parser import parse

from casewise.i18n import _
from casewise.model.base import keyword
from casewise.model.values import json_or_text
from casewise.wording import clip, unknown

BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "none", "nil", "없음"}
BLANKS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
TRUE = set("true t yes y 1 1.0 1,0 p pass passed ok o correct success wahr".split())
TRUE |= {"참", "예", "통과", "성공", "합격", "정답", "적합", "○", "✓", "✔", "✅"}
FALSE = {"false", "f", "no", "n", "0", "0.0", "0,0", "fail", "failed", "x", "incorrect", "failure", "falsch"}
FALSE |= {"거짓", "아니오", "아니요", "실패", "불합격", "오답", "부적합", "×", "✗", "✖", "❌"}

_DECORATION = re.compile(r"^(us)?[$€£₩]|[$€£₩]$|usd|[\s'’]")
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = re.compile(r"(?a)0\.\d+|\d+(\.\d\d?|\.\d{4,})?")
_DAY_OR_MONTH = re.compile(r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?\d{2,4}\b")
_KOREAN_DATE = re.compile(r"^(\d{4})\s*[년.]\s*(\d+)\s*[월.]\s*(\d+)\s*[일.]?(\s*\(\w\))?")
_ZONES = {"KST": 9 * 3600, "JST": 9 * 3600, "UTC": 0, "GMT": 0, "Z": 0}


class Habits:
    """What the rest of a file shows about its writer, to settle a value that could be read two ways."""

    def __init__(
        self, numbers: Iterable[Any] = (), times: Iterable[Any] = (), zone: tzinfo | None = UTC
    ) -> None:
        self._numbers, self._times, self._zone = numbers, times, zone
        self._assumed: str | None = None
        self.tags: dict[str, str] = {}  # the first spelling of each, by its lower case

    def in_utc(self, time: datetime) -> datetime:
        if not time.tzinfo:
            time = time.replace(tzinfo=self._zone).astimezone(self._zone)
            self._assumed = time.tzname()
        return time.astimezone(UTC)

    @property
    def notices(self) -> list[str]:
        return [_("Times with no zone were taken as {zone}.", zone=self._assumed)] if self._assumed else []

    @cached_property
    def decimal_marks(self) -> set[str]:
        texts = (_bare(value) for value in self._numbers if isinstance(value, str))
        return {mark for text in texts if not _EITHER_MARK.fullmatch(text) and (mark := _decimal_mark(text))}

    @cached_property
    def day_first(self) -> bool | None:
        for value in self._times:
            if isinstance(value, str) and (match := _DAY_OR_MONTH.match(value.strip())):
                first, second = int(match[1]), int(match[2])
                if max(first, second) > 12:
                    return first > 12
        return None


Converter = Callable[[Any, Habits], Any]


def is_blank(value: Any) -> bool:
    return value.strip().lower() in BLANKS if isinstance(value, str) else value is None or value != value


def as_text(value: Any, _habits: Habits | None = None) -> str:
    """Text stays exactly as it is; anything else is spelled as JSON."""
    if isinstance(value, str):
        return value
    return value.isoformat() if isinstance(value, date) else to_json(value, fallback=str).decode()


def as_stated(value: Any, _habits: Habits | None = None) -> str | None:
    """Text, where an empty cell states nothing."""
    text = as_text(value)
    return text if text.strip() else None


def as_id(value: Any, _habits: Habits | None = None) -> str | None:
    whole = isinstance(value, float) and value.is_integer()
    return as_text(int(value) if whole else value).strip() or None


def as_error(value: Any, _habits: Habits | None = None) -> str | None:
    if not value or is_blank(value) or as_text(value).strip().lower() in ("false", "no", "0", "{}", "[]"):
        return None
    return as_text(value)


def as_flag(value: Any, _habits: Habits | None = None) -> bool | None:
    if is_blank(value):
        return None
    word = keyword(as_text(value))
    if word not in TRUE and word not in FALSE:
        raise ValueError(_("“{value}” is not true or false.", value=clip(word, 40)))
    return word in TRUE


def as_number(value: Any, habits: Habits) -> float | None:
    if isinstance(value, int | float):
        number = float(value) if abs(value) < 1e300 else math.inf
    elif is_blank(value):
        return None
    else:
        number = _spelled_number(as_text(value), habits)
    return number if math.isfinite(number) else None


def as_score(value: Any, habits: Habits) -> float | None:
    if isinstance(value, str) and ((word := value.strip().lower()) in TRUE or word in FALSE):
        return float(word in TRUE)
    return as_number(value, habits)


def as_count(value: Any, habits: Habits) -> int | None:
    if isinstance(value, int):
        return value
    if isinstance(value, str) and _EITHER_MARK.fullmatch(value.strip()):
        return int(re.sub(r"[.,]", "", value))
    number = as_number(value, habits)
    if number is not None and not number.is_integer():
        raise ValueError(_("“{value}” is not a whole number.", value=value))
    return None if number is None else int(number)


def as_seconds(value: Any, habits: Habits, seconds_per_unit: float = 1) -> float | None:
    """A length of time. A unit in the cell wins over the column's."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, str) and (match := re.fullmatch(r"(.*\d) ?(ms|s|sec|초)", value.strip())):
        value, seconds_per_unit = match[1], 0.001 if match[2] == "ms" else 1
    number = as_number(value, habits)
    return number if number is None or seconds_per_unit == 1 else round(number * seconds_per_unit, 9)


def as_time(value: Any, habits: Habits) -> datetime | None:
    if is_blank(value):
        return None
    try:
        return habits.in_utc(_spelled_time(as_text(value).strip(), habits))
    except _AmbiguousError:
        raise
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(_("“{value}” is not a date and time.", value=clip(str(value), 40))) from error


def as_names(value: Any, _habits: Habits | None = None) -> tuple[str, ...]:
    """A list, or names with commas or semicolons between them."""
    value = json_or_text(value)
    if isinstance(value, dict):
        return tuple(f"{key}:{as_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(name for item in value if item is not None and (name := as_text(item).strip()))
    text = as_text(value).strip()
    if text.startswith("['") and text.endswith("']"):  # a Python list, as pandas writes it
        text = text[2:-2].replace("', '", ",")
    return tuple(name for part in re.split(r"[,;|\n]", text) if (name := part.strip()))


def as_tags(value: Any, habits: Habits) -> tuple[str, ...]:
    """Typed into a cell, `Shipping` and `shipping` are one."""
    if not isinstance(value, str) or value.startswith("["):
        return as_names(value)
    return tuple(dict.fromkeys(habits.tags.setdefault(name.lower(), name) for name in as_names(value)))


def as_structure(value: Any, _habits: Habits | None = None) -> Any:
    """A list or mapping, which a table holds as JSON text."""
    if is_blank(value):
        return None
    value = json_or_text(value)
    if not isinstance(value, list | dict):
        raise ValueError(_("“{value}” is not a JSON list or object.", value=clip(as_text(value), 40)))
    return value


def one_of(*words: str, **other_spellings: str) -> Converter:
    def convert(value: Any, _habits: Habits) -> str | None:
        word = keyword(as_text(value))
        word = other_spellings.get(word, word)
        if word not in words and word not in BLANKS:
            raise ValueError(unknown(word, words))
        return word if word in words else None

    return convert


class _AmbiguousError(ValueError):
    pass


def _bare(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).lower()
    return _DECORATION.sub("", folded).replace("−", "-").removesuffix("%")


def _decimal_mark(text: str) -> str | None:
    """The last point or comma, unless it comes more than once and so groups thousands."""
    marks = re.findall(r"[.,]", text)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 else None


def _spelled_number(spelling: str, habits: Habits) -> float:
    if _PLAIN.fullmatch(spelling):  # most are, and this is several times quicker
        return float(spelling)
    text = _bare(spelling)
    mark = _decimal_mark(text)
    if _EITHER_MARK.fullmatch(text):
        if len(habits.decimal_marks) == 1:
            [mark] = habits.decimal_marks
        elif mark == ",":
            message = _(
                "“{value}” could mean {whole} or {part}. Write it in one of those ways.",
                value=spelling,
                whole=text.replace(",", ""),
                part=text.replace(",", "."),
            )
            raise ValueError(message)
    whole, point, fraction = text.partition(mark or "\0")
    if re.fullmatch(r"[+-]?\d{1,3}([.,]\d{2,3})*[.,]\d{3}", whole):
        whole = re.sub(r"[.,]", "", whole)
    try:
        number = float(f"{whole}.{fraction}" if point else whole.replace(".", ","))
    except ValueError:
        raise ValueError(_("“{value}” is not a number.", value=clip(spelling, 40))) from None
    return number / 100 if spelling.rstrip().endswith("%") else number


def _spelled_time(text: str, habits: Habits) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's day number
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    order = _DAY_OR_MONTH.match(text)
    if order and int(order[1]) != int(order[2]) and habits.day_first is None:
        message = _(
            "In “{value}” the day and the month could be either way. Write it as 2027-01-31.", value=text
        )
        raise _AmbiguousError(message)
    text = _KOREAN_DATE.sub(r"\1-\2-\3 ", text)
    text = re.sub(r"(오전|오후)\s*([\d:]+)", lambda m: f"{m[2]} {'AM' if m[1] == '오전' else 'PM'}", text)
    time = parse(text, default=datetime(4, 1, 1), dayfirst=bool(order and habits.day_first), tzinfos=_ZONES)
    if time.year == 4:  # it would otherwise be taken from today
        raise _AmbiguousError(
            _("“{value}” lacks its year or its date. Write it as 2027-01-31.", value=clip(text, 40))
        )
    return time
