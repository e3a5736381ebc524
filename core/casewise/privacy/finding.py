"""Applying the rules to a text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from casewise.model.masking import Masking
from casewise.privacy import names, patterns
from casewise.privacy.english import english_names
from casewise.privacy.korean import korean_names
from casewise.privacy.labelled import labelled_in
from casewise.privacy.names import BORN_AFTER
from casewise.privacy.patterns import Rule

Found = tuple[int, str, str]  # a place, a kind and a value
PROPER_NAME = "proper name"  # known by its capital, so in lower case it may be a word, a table or a host
_CUES = {"#": r"\d", "가": "[가-힣]", "가#": r"[가-힣][ /,(]{0,3}\d", "######": r"\d{6}"}


@cache
def _compiled() -> list[tuple[str, list[tuple[Rule, list[str], re.Pattern[str]]]]]:
    kinds = [*patterns.RULES.items(), *names.RULES.items()]
    return [(kind, [(r, r.cue.split(), re.compile(r.pattern)) for r in rules]) for kind, rules in kinds]


def found_in(text: str, settings: Masking) -> Iterator[tuple[str, str]]:
    """Each kind and value, the surest kinds first, and in the order of the text."""
    lowered, has = text.lower(), {cue: re.search(pattern, text) for cue, pattern in _CUES.items()}
    for name, rules in _compiled():
        found = []
        for rule, cues, pattern in rules:
            if any(has.get(cue) or (cue not in has and cue in lowered) for cue in cues):
                values = (
                    (m.start(m.lastindex or 0), m[m.lastindex or 0] or m[0]) for m in pattern.finditer(text)
                )
                found += [(at, name, value.strip()) for at, value in values if rule.fits(value)]
        if name == "name":
            found = list(_people(text, found, settings))
        yield from ((kind, value) for _at, kind, value in sorted(found))
    yield from labelled_in(text)


def guessed_names(text: str) -> Iterator[tuple[int, str]]:
    return chain(english_names(text), korean_names(text))


def _people(text: str, announced: list[Found], settings: Masking) -> Iterator[Found]:
    """Those and the names that nothing announces, but for any inside a listed phrase; and birth dates that follow them."""
    is_wanted = settings.mode("name") != "keep" or settings.mode("birth_date") != "keep"
    guesses = guessed_names(text) if is_wanted else ()
    guessed = [(at, PROPER_NAME if name[0].isupper() else "name", name) for at, name in guesses]
    phrases = (*re.finditer(re.escape(words), text, re.IGNORECASE) for words in settings.public)
    listed = {*range(*match.span()) for match in phrases}
    for at, kind, name in announced + guessed:
        if not listed.issuperset(range(at, at + len(" ".join(name.split()[:2])))):
            yield at, kind, name
            born = BORN_AFTER.match(text, at + len(name))
            if born and not (name.isascii() and re.match(r"201\d\D", born[1])):  # more likely a signing's
                yield born.end(), "birth_date", born[1]
