"""Korean names, which no capital letter marks.

Syllables are taken for a name by the sum of three things: how usual they are as one, how much better Kiwi's language
model likes the phrase with a proper noun in their place, and the words around them. All figures are natural logarithms.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from math import inf, log
from pathlib import Path
from threading import Lock
from typing import Any

lazy from kiwipiepy import Kiwi
lazy from kiwipiepy_model import get_model_path

from casewise.privacy.names import BORN, LONG_SURNAME, MOBILE, NOT_NAMES, ROLE

RAREST, USUAL, LEAST_SCORE = -24, -14.5, -17
CUE, HINT = 14, 5
PLAIN_WORD, PLAIN_STEM, PART_OF_A_NAME = -14, -6, -4
# The dictionary's people are mostly older, with names of Chinese roots.
YOUNGER = "하늘 가을 나래 슬기 보람 다솜 아름 한결 이슬 초롱 샛별 한별 은별 새봄 꽃님 달래 누리 서윤 하윤 서아 하린 시우 도윤 하준 지안 지율 이든 로운 다온".split()
SUFFIXES = "비료금권증일품처점용실세량액가분건부서율기도상중"  # which make a word of a noun, as in 배송비
KIN = "딸|아들|남편|아내|와이프|엄마|아빠|어머니|아버지|동생|언니|오빠|친구|막내|첫째|둘째|큰애|작은애|손[녀자주]|쌍둥이|조카|아이|애"
TITLE = "사원|주임|대리|[과차부팀실사원]장|이사|대표|선생|교수|기사|매니저|상담[원사]|여사|어르신|할머니|할아버지|고객|회원|환자|학생|어린이|연구원|[약의]사|간호사|변호사|쌤"
_START = re.compile(
    r"(?:(?<![가-힣])|(?<=이름은|성함은|주문자|예약자|수령인|예금주|금자명)|(?<=저는))(?=([가-힣]{2,4}))"
)
_CUE_BEFORE = re.compile(r"(?:이름|성함|성명)[은이]?[: ]{0,3}$")
_CUE_AFTER = re.compile(rf" ?(?:(?:{TITLE})?님|씨(?![앗름]))|이(?:[가는도를의]|한테|에게)")
_HINT_BEFORE = re.compile(
    rf"(?<![가-힣])(?:{ROLE}|{KIN}|우리|저희|저|안녕하세요)[은는이가]?[:,.( ]{{0,3}}$|\d{{4}} $|[.!] - ?$"
)
_DETAILS = re.compile(rf"[ /,(]{{1,3}}(?:{MOBILE}|{BORN})")
_PERSON_AFTER = re.compile(rf" ?(?:{TITLE}|드림|올림|앞으로|이름으로|명의|본인)|한테|에게")
_HINT_AFTER = re.compile(
    rf"{_PERSON_AFTER.pattern}|입니다|이에요|예요|인데|이?[고구]요|이?라[는고]|이 |이?랑 |{_DETAILS.pattern}"
)
_HONOURED = re.compile(
    r"(?<![가-힣])(?:([가-힣]{2,7}) )?([가-힣]{2,7}) [님씨](?=[^가-힣]|[이가은는을를의도만과와한에께랑]|$)"
)
_LOADING = Lock()
_NEAR_BEFORE, _NEAR_AFTER = re.compile(r"(?:[^\s\0]+ )?[^\s\0]*\Z"), re.compile(r"[^\s\0]*(?: [^\s\0]+)?")


@cache
class _Syllables:
    """How usual each is, among the people in Kiwi's dictionary. Nearly every 김, 박 and 최 there is one."""

    def __init__(self) -> None:
        entries = Path(get_model_path(), "default.dict").read_text("utf-8")
        nouns = re.findall(r"(?m)^([가-힣]{3})\tNNP", entries)
        self.given = Counter([noun[1:] for noun in nouns if noun[0] in "김박최"] + YOUNGER * 4)
        self.first, self.last = (Counter(name[at] for name in self.given.elements()) for at in (0, 1))
        self.surnames = Counter(noun[0] for noun in nouns if self.given[noun[1:]] > 1)
        self.people, self.with_surname = self.given.total(), self.surnames.total()

    def of_given(self, name: str) -> float:
        last = (self.last[name[-1]] + 0.1) / self.people
        if len(name) == 1:
            return log(last) + PART_OF_A_NAME
        return log((0.3 * self.given[name] + 0.7 * (self.first[name[0]] + 0.1) * last) / self.people)

    def of_full(self, name: str) -> float:
        if re.match(f"{LONG_SURNAME}.", name):
            return self.of_given(name[2:]) + PART_OF_A_NAME * (len(name) - 3)
        return log((self.surnames[name[0]] + 0.01) / self.with_surname) + self.of_given(name[1:])


@cache
def _kiwi() -> Any:
    """It takes over a second and 300 MB, so it is loaded only once some syllables might be a name."""
    kiwi = Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)
    kiwi.tokenize("")  # it finishes loading on first use
    return kiwi


@lru_cache(65_536)
def _readings(start: str) -> list[tuple[str, float]]:
    """The names that a word could start with, and how usual each is. It may be a given name alone."""
    known, two = _Syllables(), start[:2]
    longer = [start[:size] for size in range(3, len(start) + 1) if size == 3 or re.match(LONG_SURNAME, start)]
    usual = {name: known.of_full(name) for name in longer}
    usual[two] = max(known.of_full(two), known.of_given(two) + PART_OF_A_NAME)
    return [(name, odds) for name, odds in usual.items() if odds > RAREST and name not in NOT_NAMES]


def _is_compound(name: str) -> bool:
    """A noun and a suffix, which ends in no usual given name. Kiwi reads one differently from phrase to phrase."""
    has_suffix = name[2:] and name[-1] in SUFFIXES and _Syllables().given[name[1:]] < 2
    return bool(has_suffix) and _tag(name[:2]) == "NNG"


@lru_cache(65_536)
def _tag(word: str) -> str | None:
    """Its part of speech, where the dictionary has it as one word."""
    with _LOADING:
        first = _kiwi().tokenize(f"{word} 관련")[0]
    return first.tag if first.form == word and not first.oov else None


@lru_cache(65_536)
def _fit(before: str, name: str, after: str) -> tuple[float, float]:
    """How much better a proper noun fits here, and what it costs that the syllables read as a plain word.

    The stand-in is in no dictionary, and ends as the name does, since particles depend on that.
    """
    with _LOADING:
        kiwi = _kiwi()
    start, end = len(before), len(before + name)
    stand_in = before + ("뷁뛝뷁" if (ord(name[-1]) - ord("가")) % 28 else "뷁뛝뷔") + after
    [(_tokens, as_a_name)] = kiwi.analyze(stand_in, pretokenized=[(start, start + 3, "NNP")])
    [(tokens, as_it_is)] = kiwi.analyze(before + name + after)
    nouns = [token.span for token in tokens if token.tag == "NNG" and not token.oov]
    is_word = (start, end) in nouns or any(first < end < last and first != start + 1 for first, last in nouns)
    has_ending = any(token.start == end - 1 and token.tag.startswith(("J", "XS", "NNB")) for token in tokens)
    is_stem = has_ending and (start, end - 1) in nouns
    return as_a_name - as_it_is, PLAIN_WORD if is_word else PLAIN_STEM * is_stem


def _score(name: str, odds: float, left: str, right: str) -> float:
    """A name of two syllables is too like other words, unless something around it points to it."""
    is_cued, is_listed = _CUE_BEFORE.search(left) or _CUE_AFTER.match(right), _HINT_BEFORE.search(left)
    told = CUE if is_cued else HINT * (bool(is_listed) + bool(_HINT_AFTER.match(right)))
    if not told and not name[2:]:
        return -inf
    fit, plainness = _fit(_NEAR_BEFORE.findall(left)[0], name, _NEAR_AFTER.findall(right)[0])
    if not name[2:] and plainness and not is_cued:
        return -inf
    is_pointed_to = (is_listed and not is_listed[0].startswith(("우리", "저희"))) or _DETAILS.match(right)
    if not is_pointed_to and not _PERSON_AFTER.match(right) and _is_compound(name):
        plainness = PLAIN_WORD
    is_clear = name[2:] and (is_cued or (odds > USUAL and plainness == PLAIN_WORD and is_pointed_to))
    return 2 * odds + told + fit + (0 if is_clear else plainness)


def korean_names(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place."""
    for word in _START.finditer(text):
        at = word.start()
        scores = [
            (_score(name, odds, text[max(0, at - 16) : at], text[at + len(name) : at + 20]), name)
            for name, odds in _readings(word[1])
        ]
        if scores and max(scores)[0] >= LEAST_SCORE:
            yield at, max(scores)[1]
    for words in _HONOURED.finditer(text):  # a foreign name is no usual one, but the dictionary knows many
        if _tag(words[2]) == "NNP":
            yield from ((words.start(n), words[n]) for n in (1, 2) if words[n] and _tag(words[n]) == "NNP")
