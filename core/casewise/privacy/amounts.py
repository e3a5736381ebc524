"""Amounts of money in free text, and which of them are nobody's own."""

import re
from collections.abc import Collection

from casewise.model.numbers import magnitude

_FIGURE = r"\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,4})?"
_KOREAN = rf"{_FIGURE} ?[억만천백]{{1,2}}(?: ?[\d,]{{1,5}}[억만천백]{{1,2}}){{0,4}}(?:(?: ?\d,\d{{3}}| ?\d{{3,4}}|\d\d?| \d\d?(?= ?원))(?![ .-]?\d))?"
AMOUNT = re.compile(
    rf"₩ ?({_KOREAN})(?=[원이을은에입]|[^가-힣]|$)|(?:[$€£₩]|USD |KRW |EUR ) ?({_FIGURE})(?![\d.,]{{0,20}} ?[mbt]r?illion)"
    rf"|(?<![A-Za-z0-9.,_])({_KOREAN}|{_FIGURE})(?= ?(?:원|달러|€|(?:dollars?|USD|KRW|EUR|won|euros?)(?![A-Za-z]))|(?<=[만천])(?:씩|짜리))"
    # With no currency, after a word for a sum of money.
    rf"|(?:미납|잔[액고]|결제|청구|환불|[입출송]금|이체|금액)[액금]?[은는이가]?:? ?({_KOREAN}|\d{{1,3}}(?:,\d{{3}}){{1,5}})(?![,.]?\d|[A-Za-z여]| ?[억만천백건개명회번점포])"
)
_FEE = re.compile(
    r"(?:(?:배송비|배송료|택배비|수수료|기본 ?요금|가입비|설치비|연회비|단가)[는은가]?(?: 왕복| 편도)?|(?:shipping|delivery|restocking) (?:fee|cost)s?(?: is| of)?|orders (?:over|above)):? ?$",
    re.IGNORECASE,
)
_CURRENCY, _WORD_END = re.compile(r" ?(?:원|달러|€|[A-Za-z]+)"), re.compile(r"(?![(\"'])[!-~]")
_THRESHOLD = re.compile(r" ?원 ?(?:이상(?![하한해합했함])|미만|이하)")


def is_tariff(amount: re.Match[str]) -> bool:
    """A fee or a threshold, which is the same for every customer."""
    text, (start, end) = amount.string, amount.span()
    return bool(_THRESHOLD.match(text, end) or _FEE.search(text, max(0, start - 30), start))


def amounts_in(text: str) -> set[str]:
    return {magnitude(amount[amount.lastindex or 0]) for amount in AMOUNT.finditer(text)}


def priced_in(text: str, public: Collection[str]) -> set[str]:
    """The amounts with a currency that masking would replace, as they are written."""
    priced = set()
    for match in AMOUNT.finditer(text):
        figure, (start, end) = match[match.lastindex or 0], match.span()
        is_inside_a_word = _WORD_END.search(text, max(0, start - 1), start)  # such as a password
        if match.lastindex != 4 and not (
            is_tariff(match) or is_inside_a_word or magnitude(figure) in {*public, "0"}
        ):
            currency = _CURRENCY.match(text, end)
            priced.add(match[0] + (currency[0] if currency else "원") if match.lastindex == 3 else match[0])
    return priced
