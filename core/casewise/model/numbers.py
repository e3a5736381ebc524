"""Numbers as people and agents spell them: -1,200.5, 3/4, 1.5 million, 3만 5,000."""

import re
from fractions import Fraction

UNITS = {"백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
UNITS |= {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_DIGITS = r"(?:\d{1,99}(?:,\d{3}(?!\d)){0,30}(?:\.\d{1,99})?|(?<![\w.])\.\d{1,99})(?:e[-+]?\d{1,3})?"
# 조 also numbers a law's articles, and 만 may start a word such as 만큼.
_UNIT = r"(?:[백천]?(?:만(?![큼에])|억|조(?= ?[\d원]))|[백천]| (?:thousand|[mb]illion|trillion)\b)"
_NUMBER = re.compile(
    rf"((?<![\w)])[-−]\$?)?(?:(?<![\d/])(\d{{1,9}}/[1-9]\d{{0,8}})(?![\d/])"
    rf"|({_DIGITS}(?:{_UNIT} ?{_DIGITS}(?={_UNIT}| ?원)){{0,5}}{_UNIT}?))"
)


def last_number(text: str) -> Fraction | None:
    if not (found := _NUMBER.findall(text.lower().replace("{,}", ","))):
        return None
    sign, fraction, spelled = found[-1]
    return (Fraction(fraction) if fraction else _sum_of(spelled)) * (-1 if sign else 1)


def magnitude(spelling: str) -> str:
    """One spelling for each size: 5만3천, 53,000 and 53000.0 are all 53000."""
    is_plain = spelling.replace(".", "", 1).isdecimal()  # many times quicker
    return f"{float(spelling if is_plain else _sum_of(spelling)):.15g}"


def _sum_of(spelled: str) -> Fraction:
    """A large unit multiplies all that came since the last one, as 만 does in 2천5백만."""
    total = group = number = Fraction(0)
    for part in re.findall(rf"{'|'.join(UNITS)}|{_DIGITS}", re.sub("(?<=[가-힣])", " ", spelled)):
        if part not in UNITS:
            number = Fraction(part.replace(",", ""))
        elif part in "백천":
            group, number = group + number * UNITS[part], Fraction(0)
        else:
            total, group, number = total + (group + number) * UNITS[part], Fraction(0), Fraction(0)
    return total + group + number
