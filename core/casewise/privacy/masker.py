"""Masking one trace, or one case: first learn every personal value in it, then replace each wherever it stands."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta
from hashlib import blake2b
from typing import Any

import regex

from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.base import LONGEST_TEXT, too_long
from casewise.model.masking import FIRST_NUMBER, PLACEHOLDER, Masking
from casewise.model.numbers import magnitude
from casewise.privacy.amounts import AMOUNT, is_tariff
from casewise.privacy.finding import PROPER_NAME, found_in
from casewise.privacy.names import KOREAN_NAME, NOT_NAMES
from casewise.privacy.walking import walk

PATTERN_SECONDS = 2
_AS_NUMBER = "\0"  # marks a value that is known by its size, not its spelling. No text starts with it
_CAPITAL = _AS_NUMBER + "^"  # in the vault, marks a name that is masked only where it has its capital
_NARROW = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | dict.fromkeys(
    "\u2010\u2011\u2012\u2013\u2212", "-"
)
_WIDE = re.compile(f"[{''.join(_NARROW)}]")
_TOKEN = re.compile(r"[a-z]+|\d+|\S")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NUMBER = re.compile(r"-?\d{1,15}(,\d{3})*(\.\d+)?")
_MASKED = re.compile(rf"{PLACEHOLDER}|18\d\d-\d\d-\d\d")


def _narrow(text: str) -> str:
    """With ASCII for the full-width letters, digits and dashes that a Korean keyboard can type."""
    return text if text.isascii() else _WIDE.sub(lambda wide: _NARROW[wide[0]], text)


def _folded(text: str) -> str:
    """Narrow and in lower case, at the same length."""
    lowered = _narrow(text).lower()
    return lowered if len(lowered) == len(text) else "".join(char.lower()[0] for char in _narrow(text))


class Masker:
    """`vault` remembers each value by keyed hash alone, so that what comes later for the trace is masked alike.

    `public` are amounts that are nobody's own, as `amounts_in` gives them.
    """

    def __init__(
        self, settings: Masking, key: bytes, vault: dict[str, str] | None = None, public: Collection[str] = ()
    ) -> None:
        self.settings, self._key, self._public = settings, key, public
        self.vault = dict(vault or {})
        self.found: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self._earlier = settings.redacted | self.vault
        self._numbered = Counter(entry.partition(" ")[0] for entry in set(self.vault.values()))
        self._made_up_numbers = {entry[7:] for entry in self.vault.values() if entry.startswith("amount ")}
        self._with_currency: list[str] = []
        self._kept = set(settings.public)
        self._known: dict[str, tuple[str, str]] = {}  # by folded value: its kind and stand-in
        # The lengths of the values to look for in free text, by their first token.
        self._lengths: dict[str, set[int]] = {}

    def mask(self, value: Any, hints: Any = None) -> Any:
        """The same shape and JSON types. Values in `hints` are looked for, and not returned."""
        texts: list[str] = []

        def learn(leaf: Any, kind: str | None) -> Any:
            if isinstance(leaf, str):
                if len(leaf) > LONGEST_TEXT:
                    raise CasewiseError(too_long())
                texts.append(leaf := unicodedata.normalize("NFC", leaf))
            elif isinstance(leaf, int) and 10**14 <= leaf < 10**16:  # it may be a card's number
                texts.append(str(leaf))
            if kind and kind != "key":
                self.learn(kind, str(leaf))
            return leaf

        walk([value, hints], learn)
        self._read("\n\0".join(dict.fromkeys(texts)))
        return walk(value, self._replaced)

    def _read(self, text: str) -> None:
        for name, pattern in self.settings.patterns.items():
            try:
                for match in regex.finditer(pattern, text, timeout=PATTERN_SECONDS + len(text) / 1e6):
                    self.learn(name, match[match.lastindex or 0])
            except TimeoutError:
                raise CasewiseError(
                    _("The masking pattern “{name}” takes too long. Nothing was stored.", name=name)
                ) from None
        if self._earlier:
            self._recall(_folded(text))
        for kind, value in found_in(_narrow(text), self.settings):
            if kind == PROPER_NAME:
                fresh = [part for part in _folded(value).split() if part not in self._known]
                self.learn("name", value, is_sure=False)
                self.vault |= {self.entry(_CAPITAL + part): "capital " for part in fresh}
            elif value not in self._kept:  # a looser rule may take a kept phone number for an account
                self.learn(kind, value)

    def learn(self, kind: str, value: str, is_sure: bool = True) -> None:
        value = value.replace(_AS_NUMBER, "").strip()
        if not value or _MASKED.search(value):
            return
        if self.settings.mode(kind) == "keep":
            self._kept.add(value)
            return
        if kind == "amount":
            if _NUMBER.fullmatch(value) and len(value) > 4:  # a short one is masked only beside its currency
                for spelling in {value, f"{float(value.replace(',', '')):,.15g}"}:
                    self._remember(spelling, kind, self._amount(value))
        elif kind == "name":
            parts = re.findall(r"[^\s,./]+", value)[:6]
            for part in (part for part in parts if part.title() not in NOT_NAMES and not part[0].isdecimal()):
                stand_in = self._stand_in(kind, part)
                if is_sure:
                    self.vault.pop(self.entry(_CAPITAL + _folded(part)), None)
                if re.fullmatch(KOREAN_NAME, part) or re.fullmatch("[가-힣]{3}", part):
                    self._remember(part[-2:], kind, stand_in)
            # A short name in lower case could be a plain word by itself, but not beside the rest of it.
            if " " in value and value.islower() and all(part in self._known for part in value.split()):
                self._remember(value, kind, " ".join(self._known[part][1] for part in value.split()))
        else:
            stand_in = self._stand_in(kind, value)
            for spelling in _other_spellings(kind, value):
                self._remember(spelling, kind, stand_in)
            if kind == "account" and (handle := re.fullmatch(r"([a-z]+)_([a-z]+)_\d+", value)):
                self.learn("name", f"{handle[1]} {handle[2]}")

    def entry(self, folded: str) -> str:
        """How the vault knows a value: a weak hash of its first token and its length, to find it by, then a keyed one."""
        return f"{_token_hash(_TOKEN.findall(folded[:80])[0])} {len(folded)} {self.hashed(folded)}"

    def hashed(self, text: str) -> str:
        return blake2b(text.encode(errors="replace"), key=self._key, digest_size=8).hexdigest()

    def _recall(self, folded: str) -> None:
        lengths: dict[str, set[int]] = {}
        for token_hash, length, _hash in map(str.split, self._earlier):
            lengths.setdefault(token_hash, set()).add(int(length))
        for token in _TOKEN.finditer(folded):
            for size in lengths.get(_token_hash(token[0]), ()):
                candidate = folded[token.start() : token.start() + size]
                if entry := self._earlier.get(self.entry(candidate)):
                    self._remember(candidate, *entry.split(" ", 1))

    def _remember(self, value: str, kind: str, stand_in: str) -> None:
        folded = _folded(value)
        if folded in self._known:
            return
        self._known[folded] = (kind, stand_in)
        if "$" in folded:
            self._with_currency.append(folded)
        self.vault[self.entry(folded)] = f"{kind} {stand_in}"
        if len(folded) >= (2 if kind == "name" or not folded.isascii() else 4) and folded[0] != _AS_NUMBER:
            self._lengths.setdefault(_TOKEN.findall(folded[:80])[0], set()).add(len(folded))

    def _stand_in(self, kind: str, value: str) -> str:
        folded = _folded(value)
        if folded not in self._known:
            earlier = self._earlier.get(self.entry(folded)) if self._earlier else None
            self._remember(value, kind, earlier.partition(" ")[2] if earlier else self._made_up(kind, folded))
            self.examples.setdefault(kind, value)
        return self._known[folded][1]

    def _made_up(self, kind: str, folded: str) -> str:
        """A stand-in that keeps the shape that an assertion may ask of the value."""
        mode = self.settings.mode(kind)
        if mode == "delete":
            return "0" if folded[0] == _AS_NUMBER else ""
        self._numbered[kind] += 1
        number = int(self.hashed(folded)[:8], 16) if mode == "hash" else self._numbered[kind]
        label = f"{number:08x}" if mode == "hash" else str(number)
        if folded[0] == _AS_NUMBER:
            return f"{FIRST_NUMBER + number}{'' if float(folded[1:]).is_integer() else '.5'}"
        if _UUID.fullmatch(folded):
            return f"00000000-0000-4000-8000-{zlib.crc32(kind.encode()) % 16**4:04x}{number:08x}"
        if kind == "birth_date" and mode != "hash" and re.fullmatch(r"\d{4}-\d\d-\d\d", folded):
            return str(date(1800, 1, 1) + timedelta(days=number % 36_000))
        if kind == "email":
            return f"email{label}@masked.invalid"
        return f"[{re.sub('[^A-Z]', '_', kind.upper())}_{label}]"

    def _amount(self, spelling: str) -> str:
        """A number stands in for a number, in text too, so that a case's question and its expected call still agree."""
        if (amount := magnitude(spelling)) in self._public:
            return spelling
        if amount != "0" and amount not in self._made_up_numbers:
            amount = self._stand_in("amount", _AS_NUMBER + amount)
        return f"-{amount}" if spelling.startswith("-") else amount

    def _replaced(self, leaf: Any, kind: str | None) -> Any:
        if not isinstance(leaf, str):
            return self._number(leaf, kind)
        text = unicodedata.normalize("NFC", leaf)
        if kind == "amount" and _NUMBER.fullmatch(text) and self.settings.mode(kind) != "keep":
            return self._counted(kind, text, self._amount(text))
        if kind and kind not in ("key", "amount") and (known := self._known.get(_folded(text.strip()))):
            return self._counted(known[0], text, known[1])
        if self.settings.mode("amount") == "keep" or kind == "key":
            return "".join(self._pieces(text, names=kind != "key"))
        pieces, done = list[str](), 0
        for match in AMOUNT.finditer(text):
            start, end = match.span(match.lastindex or 0)
            if not is_tariff(match) and not (self._with_currency and self._inside_a_value(text, start)):
                pieces += self._pieces(text[done:start])
                pieces.append(self._counted("amount", text[start:end], self._amount(text[start:end])))
                done = end
        return "".join([*pieces, *self._pieces(text[done:])])

    def _inside_a_value(self, text: str, at: int) -> bool:
        """As the `$1` in a password is: its word is then masked whole."""
        before, after = text[max(0, at - 200) : at], text[at : at + 200]
        word = _folded(re.split(r"[^!-~]", before)[-1] + re.split(r"[^!-~]", after)[0])
        return any(secret in word for secret in self._with_currency)

    def _number(self, number: int | float, kind: str | None) -> int | float:
        """One under a telling key, or a long one that is known from elsewhere."""
        if not kind and abs(number) > 9999 and str(number) in self._known:
            kind = self._known[str(number)][0]
        if not kind or self.settings.mode(kind) == "keep" or not abs(number) < 1e300:
            return number
        return type(number)(float(self._counted(kind, f"{number:.15g}", self._amount(f"{number:.15g}"))))

    def _counted(self, kind: str, before: str, after: str) -> str:
        self.found[kind] += before != after
        return after

    def _pieces(self, text: str, names: bool = True) -> Iterator[str]:
        folded, done = _folded(text), 0
        for token in _TOKEN.finditer(folded) if self._lengths else ():
            if (start := token.start()) < done or token[0] not in self._lengths:
                continue
            for end in sorted((start + length for length in self._lengths[token[0]]), reverse=True):
                value = folded[start:end]
                kind, stand_in = self._known.get(value, ("", ""))
                if kind == "name" and text[start].islower() and self.entry(_CAPITAL + value) in self.vault:
                    continue
                if kind and (names or kind != "name") and _stands_alone(text, start, end, kind):
                    yield text[done:start] + self._counted(kind, text[start:end], stand_in)
                    done = end
                    break
        yield text[done:]


def amounts_behind(vault: dict[str, str]) -> dict[str, str]:
    """For each stand-in of an amount, a keyed hash that is the same in every trace."""
    marked = f"{_token_hash(_AS_NUMBER)} "
    entries = ((entry, told) for entry, told in reversed(vault.items()) if entry.startswith(marked))
    return {told[7:]: entry.rpartition(" ")[2] for entry, told in entries if told.startswith("amount ")}


def _token_hash(token: str) -> str:
    return str(zlib.crc32(token[:80].encode(errors="replace")) % 256)


def _stands_alone(text: str, start: int, end: int, kind: str) -> bool:
    """Not part of a longer word or number, of a date, or of a stand-in; and, for a short name, not a plain word."""
    value, before, after = text[start:end], text[max(0, start - 2) : start], text[end : end + 2]
    edge = value[-1] + after[:1]
    if after and edge.isascii() and (edge.isalpha() or edge.isdecimal()):
        return False
    joins = "[-/.:,]" if len(value) < 6 else "[.,]"  # a long number is no part of a date or a time
    if value.isdecimal() and (re.fullmatch(rf"\d{joins}", before) or re.fullmatch(rf"{joins}\d", after)):
        return False
    if before.endswith("[") and after.startswith("_"):
        return False
    return kind != "name" or not value.islower() or len(value) > 3 or "_" in before[-1:] + after[:1]


def _other_spellings(kind: str, value: str) -> Iterator[str]:
    is_a_number = kind in ("phone", "card", "national_id", "account")
    if is_a_number and len(digits := re.sub(r"[\s().-]", "", value)) >= 9:
        yield digits
    if kind == "birth_date":
        with suppress(ValueError):
            day = date.fromisoformat(value)
            yield from (
                f"{day:%B} {day.day}, {day.year}",
                f"{day.day} {day:%B %Y}",
                f"{day:%m/%d/%Y}",
                f"{day:%Y.%m.%d}",
            )
            yield f"{day.year}년 {day.month}월 {day.day}일"
