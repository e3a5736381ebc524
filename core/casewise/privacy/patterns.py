"""What personal data looks like in free text.

Korean particles follow a value with no space, so edges are tested against ASCII letters and digits, never `\\b`.
Every repeat is bounded, which keeps the work linear on any text.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

L, R = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
NUM_L, NUM_R = r"(?<![A-Za-z0-9])(?<![\d][-.:])", r"(?![A-Za-z0-9]|[-.:]\d)"
DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
THINGS = "상품|제품|품목|모델|부품|버전|오류|에러|문서|문제|법령|특허|포트|당첨|빌드|정책|공고|전화|대표|센터|안내"  # whose numbers are nobody's
THINGS_IN_ENGLISH = "product|item|sku|barcode|isbn|part|model|version|build|error|document|patent|port|flight|page|line|phone|helpline|the|a|an|this|that|any|each|every|is|was|has|have|and|or|prime|random|largest|smallest|whole|natural|decimal|binary|reynolds"
NUMBERED = r"(?: (?i:number|no\.?))?(?: is)?[:# ]{1,3}((?=[A-Z -]{0,5}\d)[A-Z0-9]{1,12}(?:[ -][A-Z0-9]{2,8}){0,3})(?![A-Za-z0-9])"
MONTH = r"(?i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
DATE = (
    rf"\d{{4}}[-./,] ?\d\d?[-./,] ?\d\d?|\d\d?[-./]\d\d?[-./]\d{{2,4}}|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)? {MONTH},? \d{{4}}|\d{{2,4}}년 ?\d\d?월 ?\d\d?일|\d\d?-{MONTH}-\d{{2,4}}|\d{{8}}|\d{{6}}"
)


def _luhn(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


class Rule(NamedTuple):
    """The value is the group that matched, or the whole match. `cue` is a cheap test that rules most text out:
    some words, or `#` for a digit, `######` for six, `가` for Korean, or `가#` for Korean just before a digit."""

    cue: str
    pattern: str
    fits: Callable[[str], object] = bool


# The surest kinds come first.
RULES = {
    "secret": [
        Rule("begin", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\s{0,9}((?:[A-Za-z0-9+/=\s]|\\n){20,10000})"),
        Rule("sk- pk- sk_ rk_ ghp_ gho_ ghs_ github_pat_ xox akia asia aiza hf_ glpat- eyj", rf"{L}(?:(?:[sp]k-|[sr]k_(?:live|test)_|gh[pos]_|github_pat_|xox[abprs]-|AIza|hf_|glpat-)[A-Za-z0-9_-]{{16,300}}"
             r"|A[KS]IA[A-Z0-9]{16}|eyJ[A-Za-z0-9_-]{8,2000}\.[A-Za-z0-9_-]{8,4000}\.[A-Za-z0-9_-]{0,2000})"),
        Rule("bearer :// ", r"(?i:bearer) ([A-Za-z0-9._~+/=-]{16,4000})|://[^\s:/@]{1,100}:([^\s/@]{1,200})@"),
        Rule("curl", r"\bcurl\b[^\n;&|]{0,300}? (?:-u|--user) ['\"]?[^\s:]{1,100}:([^\s'\"$]{3,200})"),
        Rule("authorization", r"(?i:authorization\W{1,6}(?:basic|token|bearer)) ([A-Za-z0-9._~+/=-]{4,4000})"),
        Rule("pass pin key 비밀번호 비번 암호 인증 otp", r"(?:(?i:password|passcode|api[ _-]?key|\bPIN)(?: (?:is|to|was))?|(?:비밀번호|비번|암호|인증 ?(?:번호|코드)|(?:OTP(?: ?번호| ?숫자)?)(?=[는은 ]{1,2}[#*\d]{4,9}(?![\d원])))[는은가를을]?)"
             r"[:= ]{1,3}[\"'`]?([!-~]{3,200}?)(?=[\"'`]?[.,;]?(?:[^!-~]|$)|[\"'`][,}])", lambda value: not re.fullmatch(r"[A-Za-z-]+[?!.:*]*|\d\d?[~-]\d\d", value) and any(map(str.isalnum, value))),
        Rule("현관 도어락 출입", r"(?:현관문?|도어락|출입) ?(?:비밀번호|비번|번호)?[은는이가:]? ?((?:(?:[#*종]|열쇠) ?){0,2}\d{3,8}(?: ?(?:[#*]|(?:종|열쇠)(?![가-힣])|\d{3,8})){0,4})(?![\d호동원])"),
        Rule("pass pw", r"(?i:password|\bpw)(?: (?:on|for|you|I) [a-z ]{1,24}?)? (?:is|was) ([!-~]{5,100}?)[.,]?(?!\S)|(?<!\S)([!-~]{6,100}) as my (?:password|pw)",
             lambda value: _digits(value) and re.search("[A-Za-z]", value)),
        Rule("code safe", r"(?i:(?:pass|gate |door |entry |access |verification |time )code|key ?safe|code (?:you|u|they) (?:sent|texted)(?: me)?)(?: is| was)?[: ]{1,3}([#*]?\d{3,8}(?: \d{3})?#?)(?![\w-])"),
        Rule("backup recovery pw", r"(?i:(?:backup|recovery) code|\bpw)(?: is)?[: ]{1,3}([!-~]{6,60}?)[.,]?(?!\S)", _digits),
        Rule("answer memorable", r"(?i:security answer|memorable word)[A-Za-z ]{0,12}? (?:is|was) ([A-Za-z\d]{3,40})(?=[.,!]|$|\n| i )", lambda value: value not in ("wrong", "incorrect", "required")),
        Rule("key token secret 키 토큰 시크릿", r"(?:(?i:key|token|secret)(?: is)?|(?:키|토큰|시크릿)(?:값)?[는은가이를을]?)[:= ]{1,3}[\"'`]?([A-Za-z0-9_+/=-]{20,500})",
             lambda value: _digits(value) >= 3 and not value.isdecimal() and re.search("[A-Za-z0-9]{16}", value)),
        Rule("cvc cvv security", r"(?i:cv[vc]2?|security code)(?: ?번호| is)?[는은]?[:= ]{0,3}\d{3,4}(?!\d)"),
    ],
    "email": [
        Rule("mail 메일 [at] (at) 골뱅이", r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{2,64}(?: @ ?|@ | ?(?:\[at\]|\(at\)|골뱅이) ?)"
             rf"(?:[A-Za-z0-9-]{{1,63}}\.){{1,4}}(?:com|net|org|edu|io|kr){R}"),
        Rule("@ %40", r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}(?:@|%40(?!\d+\.\d))[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}"),
        Rule("골뱅이 @", r"[A-Za-z0-9._-]{3,64}(?: ?골뱅이|@(?:네이버|지메일|다음|한메일|카카오|네이트|핫메일)(?:닷[컴넷]|\.[a-z]{2,3})?)"),
    ],
    "national_id": [
        Rule("#", rf"{NUM_L}(?:\d\d(?:0\d|1[0-2])[0-3]\d ?[-–]? ?[1-8](?:\d{{6}}|\*{{6}})|\d{{3}}-\d\d-\d{{4}}){NUM_R}"),
        Rule("passport 여권", r"(?:(?i:passport)|여권)[^\d\n]{0,16}?([A-Z]{1,2}\d[A-Z\d]{6,8}|\d{9}(?!\d))"),
        Rule("ssn social", r"(?i:\bSSN|social security|(?:my )?social is|my social)[^\d\n]{0,16}(\d{3} ?\d\d ?\d{4})(?!\d)"),
        Rule("#", rf"{L}(?:[A-CEGHJ-PR-TW-Z]{{2}}( ?)\d\d\1\d\d\1\d\d\1[A-D]|(?!to|on|at|or)[a-z]{{2}}(?: \d\d){{3}} [a-d]){R}()"),  # National Insurance
        Rule("licen", rf"(?i:driver'?s licen[cs]e){NUMBERED}"),
        Rule("면허", rf"{NUM_L}(?:\d\d-)?\d\d-\d{{6}}-\d\d{NUM_R}"),
        Rule("통관", rf"{L}[Pp]\d{{12}}{R}"),
    ],
    "plate": [
        Rule("가", r"(?<![\d,.])\d{2,3}[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자하허호배] ?\d{4}(?![\d원년개건]|[,.-]\d)"),
        Rule("plate", rf"(?i:(?:licen[cs]e|number) plate){NUMBERED}"),
    ],
    "card": [
        Rule("card 카드 cvc cvv", r"(?:(?i:exp(?:iry|ires|iration)?(?: date)?\.?(?: is)?)|유효 ?기간[은는]?)[: ]{1,3}((?:0\d|1[0-2]) ?/ ?\d\d)(?![\d/])"),
        Rule("#", rf"{NUM_L}(?:\d{{4}}([ -])[\d*]{{4}}\1[\d*]{{4}}\1\d{{4}}|3\d{{3}}[ -]\d{{6}}[ -]\d{{5}}){NUM_R}()"),
        Rule("카드 card visa amex", r"(?:카드|(?i:\b(?:card|visa|amex)))(?: ?번호| number)?[는은가]?[: ]{0,3}(\d{15,16})(?!\d)"),
        Rule("######", rf"{NUM_L}[2-69]\d{{14,15}}{NUM_R}", _luhn),
        Rule("card certificate paypal ending last 끝 카드", rf"{L}((?:[a-z]{{2,12}}_)?(?:card|certificate|paypal)_\d{{4,20}})"
             r"|(?:(?i:ending (?:in|with)|last (?:four|4) digits(?: are)?)|(?:끝|카드 ?뒷) ?(?:자리|번호)[가는]?)[:*\s]{1,5}(\d{4})(?!\d)"),
    ],
    "phone": [
        Rule("공일 영일", r"[공영]일[공영일육칠팔구](?:[ ,.-]{0,2}(?:에 )?[공영일이삼사오육륙칠팔구]){7,8}"),
        Rule("zero one two three four five six seven eight nine", rf"{L}(?i:{DIGIT}(?:[ ,-]{{1,2}}{DIGIT}){{6,18}}){R}"),
        Rule("#", rf"{NUM_L}(?:\+\d{{1,3}}[ .-]?(?:\(\d{{1,4}}\)[ .-]?)?\d(?:[ .-]?\d){{6,11}}|01[016-9][ .-]?\d{{3,4}}[ .-]?\d{{4}}"
             rf"|\(?0(?:2|[3-8]\d)[ .)-] ?\d{{3,4}}[ .-]\d{{4}}|(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}){NUM_R}"),
        Rule("######", rf"(?i:phone|mobile|\bcell|call me|text me|(?:my|new) number|전화|연락처)[^\d\n]{{0,16}}(\d{{10,11}}){NUM_R}|{NUM_L}07\d{{3}} ?\d{{6}}{NUM_R}"),
        Rule("phone mobile cell call text whatsapp tel", rf"(?i:\b(?:phone|mobile|cell|call|text|whatsapp|tel)\b)[^\d\n]{{0,16}}(0\d{{0,4}}(?:[ -]\d{{2,4}}){{2,4}}){NUM_R}", lambda value: 9 <= _digits(value) <= 11),
        Rule("#", rf"{NUM_L}0[1-3](?:\d{{1,2}} \d{{3,4}} \d{{4}}|\d{{3}} \d{{6}}){NUM_R}"),
        Rule("뒷 뒤", r"(?:뒷|뒤) ?(?:번호|자리|[4네] ?자리)[는은가]?[: ]{0,3}(\d{4})(?!\d)"),
    ],
    "order": [
        Rule("order reservation booking confirmation invoice 주문 예약 송장 오더", r"(?:(?i:order|reservation|booking|confirmation|invoice)(?: (?i:number|no\.?|id|code|ref|reference))?(?: is)?|(?:주문|예약|송장|오더)(?: ?번호| ?넘버)?[는은가]?)"
             rf"[:#*\s\"'`]{{0,4}}(?<![A-Za-z0-9_])((?=[A-Z-]{{0,12}}\d)[A-Z0-9][A-Z0-9-]{{3,30}}[A-Z0-9]|[A-Z]{{6}}){R}(?![,.]\d|원|건|개)", lambda value: not re.fullmatch(r"\d{4}-\d\d-\d\d", value)),
        Rule("ord- #", rf"{L}ORD-[A-Z0-9-]{{3,30}}|(?<![\w/.-])20\d\d[01]\d[0-3]\d-\d{{7,10}}{NUM_R}|(?<=#)(?:[A-Z]{{0,3}}\d|[A-Z]{{2,3}}-)\d{{5,19}}{R}"),
        Rule("######", rf"(?<![\w/.-])(?<!번호 )(?!CVE|SKU|ISO|RFC|ERR|UPC|EAN)[A-Z]{{2,4}}-(?:20\d\d-)?\d{{6,12}}{NUM_R}"),
        Rule("/order /reservation /booking", r"/(?:order|reservation|booking)s?/((?=[A-Z-]{0,12}\d)[A-Z\d-]{5,30})(?![\w-])"),
        Rule("tracking", r"(?i:tracking(?: number| no\.?| id)?(?: is| on| for)?)[:# ]{1,3}([A-Z\d]{0,6}\d[A-Z\d]{7,28})\b"),
        Rule("######", rf"{NUM_L}\d{{3}}-\d{{7}}-\d{{7}}{NUM_R}"),
    ],
    "account": [
        Rule("#", rf"{L}[A-Z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}){{3,7}}(?: ?[A-Z0-9]{{1,3}})?{R}", lambda value: _digits(value) >= 12),
        Rule("#", rf"{NUM_L}\d{{2,6}}-\d{{2,6}}-\d{{2,8}}(?:-\d{{1,5}})?{NUM_R}", lambda value: _digits(value) >= 11),
        Rule("account 계좌", r"(?:(?i:account)(?: number| no\.?)?(?: is)?|계좌(?: ?번호)?[는은]?)[:#\s]{0,3}(\d{8,16})(?!\d)"),
        Rule("acc member subscriber checking savings", r"(?i:\b(?:acct|account|member(?:ship)?|subscriber|checking|savings)(?: number| no\.?| id)?(?: is)?)[:#\s]{0,3}(?!20\d\d )([A-Z]{0,3}\d(?: ?\d){6,15})(?![\w,.-]\d)"),
        # Where people speak of themselves or of paying, a long number that is no thing's, date or round figure is likely their own.
        Rule("######", rf"\b(?:I|[Mm]y|i(?= [a-z]{{3}})|[Rr]efund|[Pp]ay|[Tt]ransfer)\b[^\n\0.!?]{{0,60}}?\b(?!(?i:{THINGS_IN_ENGLISH}|at|number|id|code)s? )[a-z]{{2,20}} "
             r"(?!(?:19|20)\d\d[01]\d[0-3]\d|SKU|UPC|EAN|KB|B0)([A-Z]{1,4}\d{7,19}|\d{8,19})(?<!000)(?= (?!bytes|rows|tokens)[a-z]|[,.!?]*(?:\n|$)|[,.!?] )"),
        Rule("가#", r"(?:은행|뱅크|국민|신한|우리|하나|농협|기업|카뱅|토스) ?(?!20\d\d )(\d(?: ?\d){9,13})(?![\d원])"),
        Rule("아이디 계정 닉네임 id user handle", r"(?:아이디|계정|닉네임|카톡 ?(?i:id)|(?i:\b(?:user ?name|handle|(?:login|user|kakao) id))(?: is)?)[는은가이]?[: ]{1,3}@?((?=[A-Za-z]{0,30}[\d_.][A-Za-z\d])[A-Za-z][A-Za-z\d_.]{2,30}[A-Za-z\d])(?![A-Za-z\d_.]{0,30}@)"),
        Rule("번호 사번 학번 number no. 사업자", rf"(?:(?:(?<!{THINGS})(?<!(?:{THINGS}) )번호|사번|학번)[는은가]?|(?i:(?:contract|member(?:ship)?|customer|claim|policy|patient) (?:number|no\.))(?: is)?)[:# ]{{0,3}}([A-Z0-9][A-Z0-9-]{{3,30}}[0-9]){R}|{NUM_L}(\d{{3}}-\d\d-\d{{5}}){NUM_R}",
             lambda value: _digits(value) >= 5),
        Rule("number no # id", rf"(?i:\b(?!(?:{THINGS_IN_ENGLISH})s? )[a-z]{{2,20}} (?:number|no\.?|#)(?: is)?|\b(?:employee|student|staff|patient|member|customer) id(?: is)?)[: ]{{1,3}}([A-Z\d][A-Z\d/-]{{2,24}}(?: \d{{3,4}}){{0,3}})(?![\w.,]\d|[a-z])",
             lambda value: _digits(value) >= 6 and not re.fullmatch(r"\d{4}-\d\d-\d\d", value)),
        Rule("sort routing", r"(?i:sort code|routing)(?: is)?[: ]{1,3}(\d\d-\d\d-\d\d|\d{9})(?!\d)"),
        Rule("사물함 락커 라커", r"(?:사물함|[락라]커) ?(?:번호)?[는은가]? ?(\d{1,5}번(?!째)|\d{4,5}(?=[ .,입이]))"),
        Rule("_", r"(?<![A-Za-z0-9_])[a-z]{2,20}_[a-z]{2,20}_\d{3,8}(?![A-Za-z0-9_])"),
    ],
    "birth_date": [
        Rule("birth born dob d.o.b bday 생 태어", rf"(?:(?i:date of birth|birth ?da(?:te|y)|born|\bD\.?O\.?B|\bbday)|생년월일|생일)[^\d\n]{{0,16}}?({DATE})(?!\d)|(?<!\d)({DATE})(?: ?생(?!성|산)|에 태어)"),
    ],
    "address": [
        Rule("#", rf"{L}[A-Z]{{1,2}}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{{2}}{R}",
             lambda value: not value.endswith(("GB", "TB", "HZ", "ST", "ND", "RD", "TH"))),
        Rule("street avenue blvd crescent close road lane", r"(?:(?<=\bat )|(?<=\bto )|(?<=\bis ))\d{1,5}(?: (?!(?:the|a|an|of|on|in|to|for|and|per|until|days|main|one|two|way)\b)[a-z]{3,20}){1,2} "
             r"(?:(?:street|avenue|blvd|crescent)\b|(?:close|road|lane)(?=,))(?:, [a-z ]{3,20} [a-z]{1,2}\d\d? \d[a-z]{2}\b)?"),
        Rule("가#", r"(?<![가-힣])(?:[가-힣]{2,6}\d?동 )?[가-힣]{0,12}(?:마을|아파트|빌라|주공|래미안|푸르지오|자이|힐스테이트|아이파크|캐슬|더샵)(?: ?\d{1,2}단지)? \d{1,4}-\d{3,4}(?!\d)"),
        Rule("가#", r"[가-힣]{2}[로길] ?\d{1,5}(?:-\d{1,4})?,? (\d{3,4}-\d{3,4})(?![\d-])"),
        Rule("동 리", r"(?<![가-힣])[가-힣]{2,5}\d?[동리] \d{3,4}-\d{1,2}(?![\d일개원건%년월회번시분주명-])"),
        Rule("#", rf"{L}\d{{1,6}}(?: (?:[A-Z][a-z]{{0,20}}\.?|\d{{1,3}}(?:st|nd|rd|th))){{1,4}} "
             rf"(?:Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Court|Ct|Way|Place|Pl|Terrace|Parkway|Crescent|Circle|Close(?=, )|Gardens){R}"
             rf"|(?:Suite|Apt\.?|Apartment) #?\d{{1,5}}[A-Z]?{R}|(?<=[a-z], [A-Z]{{2}} )\d{{5}}{R}"),
        Rule("가#", r"(?<![가-힣])(?:(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충[북남청]|전[북남라]|경[북남상]|제주)[가-힣]{0,6} )?"
             r"(?:[가-힣]{1,6}[시군구읍면] ){1,3}[가-힣0-9]{1,12}[로길동가리](?: ?\d{1,4}번?길)? ?\d{1,5}(?:-\d{1,4})?(?![\d일개원건%])"
             r"|(?<!\d)\d{1,4}동 ?\d{1,4}호"),
        Rule("호", r"(?<![가-힣])([가-힣A-Za-z]{3,14}(?![는은가이을를로에요다고데서])[가-힣]) \d{1,4}동 ?\d{1,4}호|(?<![\d동제])(?<![동제] )(\d{3,4}호)(?![선차점기])"),
        Rule("주소 배송지 번길", r"(?:주소|배송지)[는은가를]?[: ]{1,3}([가-힣0-9]{2,12}[로길](?: ?\d{1,4}번?길)? ?\d{1,5}(?:-\d{1,4})?)(?![\d일개원건%])"
             r"|(?<![가-힣])([가-힣]{2,12}로 ?\d{1,4}번길 ?\d{1,5}(?:-\d{1,4})?)"),
        Rule("동 층 호", r"\d,? ((?:[가-힣A-Za-z0-9]{2,15} ){1,2}?(?:(?:\d{1,4}|[A-Z])동 ?\d{1,4}[층호]))"
             r"|(?<![가-힣])([가-힣A-Za-z0-9]{2,15}(?:아파트|빌라|오피스텔|맨션|타워|빌딩) \d{1,4}[동층호](?: ?\d{1,4}[층호])?)"),
    ],
}  # fmt: skip
