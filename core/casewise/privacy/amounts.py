"""Amounts of money in free text, and which of them are nobody's own."""

import re

AMOUNT = re.compile(
    r"(?:[$€£₩]|USD |KRW |EUR ) ?(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,4})?)(?![\d.,]{0,20} ?[mbt]r?illion)"
    r"|(?<![A-Za-z0-9.,_])(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,4})?)"
    r"(?= ?(?:[만천억](?: ?\d{1,4}[만천]?)? ?)?(?:원|달러|€|(?:dollars?|USD|KRW|EUR|won|euros?)(?![A-Za-z])))"
)
_FEE = re.compile(
    r"(?:(?:배송비|배송료|택배비|수수료|기본 ?요금|가입비|설치비|연회비|단가)[는은가]?(?: 왕복| 편도)?|(?:shipping|delivery|restocking) (?:fee|cost)s?(?: is| of)?|orders (?:over|above)):? ?$",
    re.IGNORECASE,
)
_PRICED = re.compile(
    r"얼마[예에인죠]|가격|정가|요금|비용|쿠폰|할인|원 ?(?:추가|부터)|[료비][는은가] |[월연] \d|\b(?:prices?|costs?|fees?|fares?|how much)\b"
)
_DEALT = re.compile(
    r"결제|환[불급]|청구|납[부입]|미납|[입출송예]금|이체|잔[액고]|한도|대출|할부|위약|주문(?!자)|구[매입]|보[험증][료금]|급여|월[급세]|연[봉금]|소득|합계|"
    r"[샀냈썼]|내야|[남받]았|남은|나[왔와온]|빠[져졌]|[번난] ?달|\d월|고객님|회원님|(?<![가-힣])[제내총] |\b(?:i|me|my|we|our|your?|total|due|"
    r"owes?|paid|bought|balance|salary|loan|(?:pay|charge|refund|bill|invoice|order|book|purchase|transact|transfer)\w*)\b"
)
_THRESHOLD = re.compile(r" ?[만천]? ?원 ?(?:이상(?![하한해합했함])|미만|이하)")


def is_tariff(amount: re.Match[str]) -> bool:
    """A fee or a threshold, which is the same for every customer."""
    text, (start, end) = amount.string, amount.span()
    return bool(_THRESHOLD.match(text, end) or _FEE.search(text, max(0, start - 30), start))


def is_price_list(text: str) -> bool:
    """It tells what something costs, with no word of anyone's purchase, bill or means."""
    return bool(AMOUNT.search(text) and _PRICED.search(text := text.lower()) and not _DEALT.search(text))


def magnitude(spelling: str) -> str:
    return f"{abs(float(spelling.replace(',', ''))):.15g}"


def worth_of(amount: re.Match[str]) -> str:
    """With a Korean unit that follows the digits: 3만 is not 3억."""
    unit = amount.string[amount.end() : amount.end() + 2].lstrip()[:1]
    return magnitude(amount[amount.lastindex or 0]) + unit * (unit in "만천억")


def amounts_in(text: str) -> set[str]:
    return set(map(worth_of, AMOUNT.finditer(text)))
