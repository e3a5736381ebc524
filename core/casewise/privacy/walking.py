"""Going through a JSON value, knowing what the keys around each leaf tell of it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import repeat
from typing import Any

from casewise.privacy.english import could_be_a_name
from casewise.privacy.keys import PLAIN_KEYS, is_person, kind_of, kinds_of_columns
from casewise.privacy.names import KOREAN_NAME, is_full_name

_SMALL = re.compile(r"\d{1,5}(\.\d+)?")
_OF_A_THING = re.compile(
    "(?i)상품|제품|품명|품목|메뉴|회사|업체|상호|국가|도시|공항|종목|컬럼|용어|product|item|company|sku"
)
_STAFF = re.compile("(?i)owner|assignee|tester|reviewer|(added|created|written)[ _]?by|담당자|작성자|검토자")
_VALUES = {"value", "old_value", "new_value", "oldValue", "newValue"}

Visit = Callable[[Any, str | None], Any]


def walk(value: Any, visit: Visit, kind: str | None = None, parent: str = "") -> Any:
    """Rebuild a value from `visit(leaf, kind of its key)`. JSON inside text is walked too, and stays text."""
    if isinstance(value, dict):
        told, walked = _told_by_siblings(value, parent), {}
        header = value.get("columns") or value.get("headers")
        for key, item in ((str(key), item) for key, item in value.items()):
            if header and key in ("rows", "data") and _is_table(header, item):
                kinds = kinds_of_columns(header)
                walked[key] = [list(map(walk, row, repeat(visit), kinds)) for row in item]
            else:
                own = told.get(key) or kind_under(kind, parent, key, item)
                walked[visit(key, "key")] = walk(item, visit, own, key)
        return walked
    if isinstance(value, list | tuple):
        return [walk(item, visit, kind, parent) for item in value]
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        with suppress(ValueError, RecursionError):
            inner = json.loads(value)
            if (masked := walk(inner, visit, kind, parent)) == inner:
                return value
            return json.dumps(masked, ensure_ascii=False).encode(errors="replace").decode()
    return value if value is None or isinstance(value, bool) else visit(value, kind)


def _told_by_siblings(record: dict[Any, Any], parent: str) -> dict[str, str]:
    """The kinds of keys that tell nothing themselves: a named field's `value`, and a person's `name`."""
    told = {}
    for label in () if _VALUES.isdisjoint(record) else map(record.get, ("name", "key", "field", "path")):
        if isinstance(label, str) and (kind := kind_of(label.rpartition("/")[2])):
            # A small number may be a count, as in a chart's {"name": "Email", "value": 400}.
            counts = (key for key in _VALUES if _SMALL.fullmatch(str(record.get(key))))
            keys = _VALUES if kind in ("amount", "secret") else _VALUES.difference(counts)
            told = dict.fromkeys(keys, kind)
    is_a_label = told and kind_of(str(record.get("name", "")))
    if "name" in record and not is_a_label and is_person(parent, tuple(map(str, record))):
        told["name"] = "name"
    if "영문명" in record and not any(_OF_A_THING.search(str(key)) for key in (parent, *record)):
        told["영문명"] = "name"
    return told


def _is_table(header: Any, rows: Any) -> bool:
    are_lists = isinstance(header, list) and isinstance(rows, list)
    return are_lists and all(isinstance(row, list) and len(row) == len(header) for row in rows)


def kind_under(outer: str | None, parent: str, key: str, value: Any) -> str | None:
    """By the key; by the key and its holder together, as in `order.id`; or by the holder, as in `phone.number`."""
    if kind := kind_of(key):
        return kind
    if outer in ("address", "name") or key.lower() in PLAIN_KEYS:
        return outer or kind_of(parent + key)
    if not isinstance(value, str):
        return None
    is_staff = _STAFF.fullmatch(key) and (
        re.fullmatch(f"{KOREAN_NAME}(?<![팀부실])", value) or could_be_a_name(value)
    )
    return "name" if is_staff or (is_person(key, ()) and is_full_name(value)) else None
