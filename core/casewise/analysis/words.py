"""What a masked question or answer says, as far as its words and numbers tell."""

import re
from typing import Any

from casewise.model.base import canonical, plain
from casewise.model.masking import MASKED_AMOUNT, PLACEHOLDER
from casewise.model.numbers import magnitude
from casewise.model.triage import PolicyVersion

STAND_IN = re.compile(f"{PLACEHOLDER}|{MASKED_AMOUNT}")
NUMBER = (
    r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)*(?:[백천만억]{1,2}(?![큼에])(?: ?\d[\d,]*(?:[백천만]{1,2}|(?= ?원)))*)?"
)
_WORDS = re.compile(rf"{NUMBER}|[^\W\d]+")
_AFTERNOON = re.compile(r"(?i)(?<=오후) ?(\d\d?)(?=[시:])|(?<![\d:.])(\d\d?)(?=(?::\d\d)? ?p\.?m\b)")
_FULL_HOUR = re.compile(r"(?<=\d):00(?![\d:])")
_PLACEHOLDER = re.compile(PLACEHOLDER)
_CLAUSE_END = re.compile(r"(?<=[.,!?])\s+|\n")
_GREETING = re.compile(r"^(?:안녕하(?:세요|십니까)|hi|hello|hey)\b[,.!~ ]*", re.IGNORECASE)
_WHO = re.compile(r"\[(?:NAME|PHONE|ADDRESS|NATIONAL|PLATE)_|@masked")
_DENIAL = re.compile(
    r"\b(?:no|not|never|cannot|unable|\w+n['’]t)\b|없|않|못|불가|아[니닙]|\b안 ", re.IGNORECASE
)
# A number with the start of its unit, or a word for a time.
_FIGURE = re.compile(
    r"\d+(?:[.,]\d+)*(?: ?[^\W\d])?|오[전후]|.요일|오늘|내일|주말|평일|\b(?:\w+day|tomorrow|weekends?)\b"
)
GAVE_UP = re.compile(
    r"error|try again|later|unable|could ?n.t|cannot|오류|다시 시도|잠시 후|수 없", re.IGNORECASE
)
_DEFLECTION = re.compile(r"sorry|apolog|please|contact|죄송|문의|센터|주세요|어렵", re.IGNORECASE)


def text_of(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else canonical([value])[1:-1]


def words_of(value: Any) -> list[str]:
    """A number has one spelling, so that an answer's 3,000원 is found in a reply's 3000, and 오후 6시 in 18:00."""
    text = _FULL_HOUR.sub("", _PLACEHOLDER.sub(" ", text_of(value)))
    text = _AFTERNOON.sub(lambda hour: f" {int(hour[1] or hour[2]) % 12 + 12}", text)
    words = _WORDS.findall(text.casefold())
    return [magnitude(w) if w[0].isdecimal() and len(w) < 16 and w.count(".") < 2 else w for w in words]


def stems_of(value: Any) -> set[str]:
    """Its words without their endings, roughly."""
    return {re.sub("(s|ed|ing)$", "", word) if word.isascii() else word[:2] for word in words_of(value)}


def facts_of(value: Any) -> set[str]:
    """Its numbers; or its words, where it has none."""
    words = words_of(value)
    return {word for word in words if word[0].isdecimal()} or set(words)


def figures_of(value: Any) -> set[str]:
    return {fact for fact in facts_of(value) if fact[0].isdecimal()}


def has_masked_amounts(*values: Any) -> bool:
    return any(re.search(MASKED_AMOUNT, text_of(value)) for value in values)


def gist_of(question: str, masked: str) -> str:
    """Without a greeting, or the clauses that its masked form shows to say little but who is asking."""
    clauses, shown = (_CLAUSE_END.split(_GREETING.sub("", text.strip())) for text in (question, masked))
    if len(clauses) == len(shown):
        kept = [clause for clause, seen in zip(clauses, shown, strict=True) if not _introduces(seen)]
        clauses = kept if any("?" in clause or len(clause.split()) > 2 for clause in kept) else clauses
    return plain(" ".join(clauses)).casefold().rstrip("?!., ")


def _introduces(clause: str) -> bool:
    others = [word for word in clause.split() if not _WHO.search(word)]
    is_short = len(others) <= (3 if clause.isascii() else 2)
    return (
        is_short and bool(_WHO.search(clause)) and "?" not in clause and not re.search(r"\d", "".join(others))
    )


def says(value: Any, version: PolicyVersion, rather_than: PolicyVersion) -> bool:
    """Whether the value holds something that only this version of the policy says."""
    return bool((facts_of(version.text) - facts_of(rather_than.text)) & set(words_of(value)))


def is_rewording(old: Any, new: Any) -> bool:
    """The same words but for their endings; or other words around the same figures. One word swapped is another fact."""

    def parts(value: Any) -> tuple[set[str], set[str], bool]:
        text = _PLACEHOLDER.sub("", text_of(value)).casefold()
        return stems_of(text), set(_FIGURE.findall(text)), bool(_DENIAL.search(text))

    (before, figures, denies), (after, *others) = parts(old), parts(new)
    known, named = (set(_PLACEHOLDER.findall(text_of(value))) for value in (old, new))
    if others != [figures, denies] or named - known:
        return False
    is_swap = len(before - after) == len(after - before) == 1
    return before == after or (not is_swap and any(figure[0].isdecimal() for figure in figures))


def is_particular(answer: Any, question: str) -> bool:
    """No apology or refusal, which is given to many questions; and about something that this one names."""
    shared = {stem for stem in stems_of(answer) & stems_of(question) if stem[4 if stem.isascii() else 1 :]}
    return bool(shared) and not any(
        words.search(text_of(answer)) for words in (_DENIAL, GAVE_UP, _DEFLECTION)
    )
