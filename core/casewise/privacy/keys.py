"""Keys that tell what their value is."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

_PEOPLE = "customer|user|client|passenger|guest|recipient|sender|patient|member|employee|contact|friend|holder|buyer|person"
_SHORT = "cust|cstmr|mbr|usr|emp"  # as Korean systems abbreviate them
_KEYS = {
    "secret": r".*(password|passwd|passphrase|secret|apikey|accesskey|privatekey|(access|auth|refresh|bearer|session|api)token)"
    r"|pwd|pin|token|authorization|cookie|cv[vc]|otp|.*(비밀번호|비번|암호|인증번호)",
    "email": r".*(email|emailaddress|이메일|메일주소)",
    "phone": r".*(phone|phonenumber|phoneno|mobilenumber|전화|전화번호|연락처|휴대폰|휴대폰번호|핸드폰|핸드폰번호)|.*((?<!ho)(?<!mo)telno|hpno|mblno)|tel|mobile|fax|phone(number)?snumber",
    "birth_date": r"dob|.*(dateofbirth|birthdate|birthday|생년월일)|birth|생일|.*(brdt|brth|birth(dt|ymd|de)|brth(dt|ymd|day|dy))",
    "national_id": r"ssn|rrn|rrno|juminno|.*(nationalid|socialsecurity|passport|residentregistration|driverslicense|taxid)(number|no)?"
    r"|.*(주민번호|주민등록번호|여권번호|외국인등록번호|운전면허번호)",
    "card": r".*(cardnumber|cardno|lastfour|last4|paymentid|paymentmethodid|cardid|카드번호)|pan|creditcard",
    "account": rf".*(accountnumber|accountno|accountid|iban|계좌번호|계좌|회원번호|고객번호|증권번호|계약번호|환자번호|사번)|(policy|contract)(no|number)|({_PEOPLE}|{_SHORT})(id|no|number)|.*(acctno|acntno)|username|imei|ipaddress|아이디",
    "order": r".*(order|reservation|booking|invoice|transaction|tracking|confirmation|claim)(id|ids|no|number|code)"
    r"|reservations|.*(주문번호|예약번호|송장번호|거래번호|접수번호|청구번호)",
    "amount": r".*(amount|금액|환불액|결제액|잔액)|balance|totaldue|totalpaid|totalprice|ordertotal",
    "address": r"(home|billing|shipping|delivery|mailing|postal|street|customer|user)?address(line)?\d?|street|zip|zipcode|postalcode"
    r"|postcode|.*(주소|배송지|우편번호)",
    "name": rf"(first|last|full|given|family|middle|sur|legal|real)name|.*({_PEOPLE})(first|last|full)?name|cardholder|holder|paxname|({_SHORT}|insured)(nm|name)|영문(성명|이름)"
    r"|(고객|회원|환자|승객|예약자|주문자|수령인|구매자|예금주|사용자)(명|이름|성명)|성명|성함|이름|예금주|수령인|받는분|받는사람|주문자",
}
PLAIN_KEYS = set("id no number code value text new old current year month day 번호 값".split())
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KEYS.items()}
_PERSON = re.compile(rf".*({_PEOPLE}|고객|회원)s?(info|details|profile|정보)?")


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key[-60:]).lower()


@lru_cache(4096)
def kind_of(key: str) -> str | None:
    bare = _bare(key.rpartition(".")[2]), _bare(key)
    return next((kind for kind, pattern in _PATTERNS.items() if any(map(pattern.fullmatch, bare))), None)


@lru_cache(4096)
def is_person(parent: str, keys: tuple[str, ...]) -> bool:
    """Whether the plain `name` in an object is a person's: by what holds it, or by what stands beside it."""
    personal = ("email", "phone", "birth_date", "national_id", "address")
    return bool(_PERSON.fullmatch(_bare(parent))) or any(kind_of(key) in personal for key in keys)


def kinds_of_columns(header: Sequence[Any]) -> list[str | None]:
    names = tuple(str(name).strip(' "`*\n') for name in header)
    return [
        kind_of(name) or ("name" if name.lower() == "name" and is_person("", names) else None)
        for name in names
    ]
