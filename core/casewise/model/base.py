"""What the model's types share: strictness, times and fingerprints."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from casewise.i18n import N_, _
from casewise.wording import clip, unknown

LONGEST_TEXT = 16 * 1024**2


def too_long() -> str:
    return _("A text passes the limit of {limit:,} characters.", limit=LONGEST_TEXT)


def in_utc(time: datetime) -> datetime:
    """The same moment in UTC. A time with no zone is taken to be in UTC."""
    if not 1 < time.year < 9999:  # it could not be shown in every zone
        raise ValueError(_("“{value}” is not a date and time.", value=time))
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def keyword(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return unicodedata.normalize("NFKC", value).strip().rstrip(".\ufe0f").lower()


AnyCase = BeforeValidator(keyword)
Time = Annotated[datetime, AfterValidator(in_utc)]


def _beside_its_file(path: str | None, info: ValidationInfo) -> str | None:
    folder = (info.context or {}).get("folder")
    return str((folder / (path or "")).resolve()) if folder else path


LocalPath = Annotated[str, AfterValidator(_beside_its_file)]
Folder = Annotated[str | None, AfterValidator(_beside_its_file), Field(validate_default=True)]


class Model(BaseModel):
    """Validators are built on first use, which keeps the CLI's start quick."""

    model_config = ConfigDict(defer_build=True)

    @property
    def stated(self) -> dict[str, Any]:
        """As JSON, without what is at its default."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Written(Model):
    """Something that people write by hand, where a mistyped key must not switch a check off."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True, allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        names = [field.alias or name for name, field in cls.model_fields.items()]
        spelled = {str(key).strip().lower().replace(" ", "_").replace("-", "_"): key for key in data}
        if strange := [key for key in spelled if key not in names and key not in cls.model_fields]:
            raise ValueError(" ".join(unknown(key, names, "key") for key in strange))
        return {name: data[key] for name, key in spelled.items() if data[key] is not None}


class Runnable(Written):
    """The settings of an agent, a grader, or the endpoint or function behind one."""

    title: ClassVar[str]

    def prepare(self) -> None:
        """Refuse, before the first call, what would fail for all of them."""

    def check_remote(self) -> None:
        """Refuse what must not be set up from a browser or by API."""


_EXPECTED = {
    "missing": N_("This is required."),
    "int": N_("“{value}” is not a whole number."),
    "float": N_("“{value}” is not a number."),
    "finite": N_("“{value}” is not a number."),
    "bool": N_("“{value}” is not true or false."),
    "string_type": N_("“{value}” is not text."),
    "string_too_short": N_("This cannot be empty."),
    "string_pattern": N_("“{value}” does not have the form {pattern}."),
    "too_short": N_("This cannot be empty."),
    "list": N_("“{value}” is not a list."),
    "tuple": N_("“{value}” is not a list."),
    "dict": N_("“{value}” is not a mapping of keys to values."),
    "model": N_("“{value}” is not a mapping of keys to values."),
    "datetime": N_("“{value}” is not a date and time."),
    "literal": N_("“{value}” is not one of {expected}."),
    "union_tag_invalid": N_("“{tag}” is not one of {expected_tags}."),
    "union_tag_not_found": N_("The key {discriminator} is required."),
    "greater_than_equal": N_("{value} is less than {ge}."),
    "greater_than": N_("{value} is not more than {gt}."),
    "less_than_equal": N_("{value} is more than {le}."),
}


def faults_of(error: ValidationError) -> list[str]:
    """Each fault that pydantic found, with its place, in the reader's language."""
    faults = []
    for fault in error.errors():
        steps = [step + 1 if isinstance(step, int) else step for step in fault["loc"]]
        place = ".".join(str(step) for step in steps if not re.search(r"^(str|bool|float)$|\[", str(step)))
        told = next((text for kind, text in _EXPECTED.items() if fault["type"].startswith(kind)), None)
        if told:
            message = _(told, value=clip(str(fault["input"]), 40), **fault.get("ctx", {}))
        else:
            message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {message}" if place else message)
    return faults


def by_key(key: str, kinds: Callable[[], Mapping[str, type[Written]]]) -> BeforeValidator:
    """Builds the class that the value of this key names. That name alone is enough where it needs no settings."""

    def build(data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Written):
            return data
        settings = {keyword(k): v for k, v in data.items()} if isinstance(data, dict) else {key: data}
        name = str(keyword(settings.get(key, "")))
        if name not in kinds():
            raise ValueError(f"{key}: " + unknown(name, kinds()))
        return kinds()[name].model_validate(settings | {key: name}, context=info.context)

    return BeforeValidator(build)


def plain(text: str) -> str:
    """The text without what never changes its meaning: Unicode normal form and runs of whitespace."""
    text = unicodedata.normalize("NFC", text).strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def key_of(heading: object) -> str:
    """A heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(heading))).casefold()


def known(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def grouped[K, V](pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _canonical(value: Any) -> Any:
    if isinstance(value, str):
        return plain(value)
    if isinstance(value, dict):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


_encode = json.JSONEncoder(sort_keys=True, ensure_ascii=False, default=str).encode


def canonical(value: Any) -> str:
    """One spelling for equal values, whatever their key order, spacing or `30.0` for `30`."""
    return plain(value) if isinstance(value, str) else _encode(_canonical(value))


def fingerprint(value: Any) -> int:
    """48 bits, so that the number is exact in a database column and in a float array alike."""
    return int.from_bytes(blake2b(canonical(value).encode(), digest_size=6).digest())


def digest(*parts: bytes | str) -> str:
    """An identity for exactly these bytes."""
    state = blake2b(digest_size=16)
    for part in parts:
        state.update(part.encode() if isinstance(part, str) else part)
        state.update(b"\0")
    return state.hexdigest()
