"""Applying the rules to a text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from casewise.privacy import names, patterns
from casewise.privacy.english import english_names
from casewise.privacy.keys import kind_of
from casewise.privacy.korean import korean_names
from casewise.privacy.names import BORN_AFTER, KOREAN_END, WORD
from casewise.privacy.patterns import DATE, Rule

PROPER_NAME = "proper name"  # known by its capital, so in lower case it may be a word, a table or a host
_CUES = {"#": r"\d", "가": "[가-힣]", "가#": r"[가-힣][ /,(]{0,3}\d", "######": r"\d{6}"}
# A telling key inside text that is no JSON: a log line, a Python repr, YAML, SQL or a form.
_LABELLED = re.compile(
    r"(?<![\w])((?:(?:[Ff]irst|[Ll]ast|[Ff]ull|[Cc]ustomer|[Uu]ser|[Pp]hone) )?\w{2,40})[\"'*\\]{0,3} ?[:=][* ]{0,4}"
    r"(?:\\?[\"']([^\"'\\\n]{1,200})|([^\s,;&)}\"'{\[][^\n,;&)}\"']{0,80}))"
)


@cache
def _compiled() -> list[tuple[str, list[tuple[Rule, list[str], re.Pattern[str]]]]]:
    kinds = [*patterns.RULES.items(), *names.RULES.items()]
    return [(kind, [(r, r.cue.split(), re.compile(r.pattern)) for r in rules]) for kind, rules in kinds]


def found_in(text: str, people: bool) -> Iterator[tuple[str, str]]:
    """Each kind and value, the surest kinds first, and in the order of the text. Looking for `people` takes the longest."""
    lowered, has = text.lower(), {cue: re.search(pattern, text) for cue, pattern in _CUES.items()}
    for name, rules in _compiled():
        found = []
        for rule, cues, pattern in rules:
            if any(has.get(cue) or (cue not in has and cue in lowered) for cue in cues):
                values = ((m.start(), m[m.lastindex or 0] or m[0]) for m in pattern.finditer(text))
                found += [(at, name, value.strip()) for at, value in values if rule.fits(value)]
        for at, person in chain(english_names(text), korean_names(text)) if name == "name" and people else ():
            found.append((at, PROPER_NAME if person.isascii() and person[0].isupper() else name, person))
            if born := BORN_AFTER.match(text, at + len(person)):
                yield "birth_date", born[1]
        yield from ((kind, value) for _at, kind, value in sorted(found))
    for key, quoted, bare in _LABELLED.findall(text) if ":" in text or "=" in text else ():
        if (kind := kind_of(key)) and (value := quoted or _first_value(kind, bare)):
            yield kind, value


def _first_value(kind: str, rest: str) -> str | None:
    """With no quotes around it, a value is taken only as far as it has its kind's shape."""
    shapes = {
        "name": rf"{WORD}(?: {WORD}){{0,2}}|[가-힣]{{2,4}}?{KOREAN_END}",
        "birth_date": DATE,
        "address": r".{0,60}\d.{0,20}",
    }
    match = re.match(shapes.get(kind, r"[!-~]{4,}" if kind == "secret" else r"(?=\S{0,40}\d)[!-~]{3,}"), rest)
    return match and match[0].strip(" .*`")
