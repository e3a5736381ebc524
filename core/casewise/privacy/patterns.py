"""What personal data looks like in free text.

Korean particles follow a value with no space, so edges are tested against ASCII letters and digits, never `\\b`.
Every repeat is bounded, which keeps the work linear on any text.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from casewise.privacy.keys import kind_of

L, R = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
NUM_L, NUM_R = r"(?<![A-Za-z0-9])(?<![\d][-.:])", r"(?![A-Za-z0-9]|[-.:]\d)"
WORD = r"[A-Z][a-zÀ-ÿ]{1,20}(?:[-'][A-Za-z][a-z]{1,20})?"
DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
BORN = r"(?:19|20)?\d\d(?:0[1-9]|1[0-2])[0-3]\d(?![\d원])"
CAPITALS = "[A-Z]{2,12}(?: [A-Z]{2,12}){1,3}"
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
DATE = (
    rf"\d{{4}}[-./] ?\d\d?[-./] ?\d\d?|\d\d?[-./]\d\d?[-./]\d{{2,4}}|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)? {MONTH},? \d{{4}}|\d{{2,4}}년 ?\d\d?월 ?\d\d?일|\d{{8}}|\d{{6}}"
)
SURNAME = "(?:남궁|황보|제갈|선우|[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용])"
KOREAN_NAME = rf"{SURNAME}[가-힣]{{2}}"
KOREAN_END = r"(?=입니다|이고|이며|이에요|예요|이라고|라고|인데|이요|이야|님|씨|[^가-힣]|$)"
# A given name's usual first and second syllables. With no cue, only second ones that end few plain words count.
FIRST = "[민서지현수예도하주준은유시채승윤재성영정진태동상우소다가나미혜경희선연아세건규기대명병보석순용원인종창철형호효광범슬찬한해흥]"
COMMON = "[김이박최정강조윤장임한오서신권황안송류전홍손유문배백허]"  # surnames
SURE_SECOND = "준우연윤현훈희빈혁철숙민호영아린욱환규진혜옥솔슬웅찬겸람"
GIVEN = f"{FIRST}[{SURE_SECOND}서은원수지주율미경자순정석식성태재선인나리별름기화근용일범동온후유오안]"
# Common given names whose second syllable also ends plain words.
USUAL = "[채예서혜주시승]원|[민준윤은현예]서|[하예다채나소]은|[민현영철은혜]수|[민은예현윤혜]지|[은현영]주|[미은현민]경|[미은민현혜]정|[지은]혜|[민승]재|[은한]별|하늘|슬기|보람|다솜|아름"
FULL_NAME = f"(?:(?:남궁|황보|제갈|선우|독고)[가-힣]{{1,2}}|{SURNAME}{GIVEN})"
KIN = "(?:딸|아들|남편|아내|와이프|엄마|아빠|어머니|아버지|동생|언니|오빠|친구|아이|학생|[가-힣]{2,3}자)"
ANY_NAME = f"{SURNAME}[가-힣](?![은는이가을를에의도로서과와만팀부실점사인한된할요다음함중시터장료적게고며면해히])[가-힣]"
PARTICLE_END = r"(?=(?:[은는이가을를의과와도께로]|으로|에게|한테|이[가는랑고요]|랑|께서)?(?![가-힣])|입니다|이에요|예요|이라고|라고|인데)"
TITLE = "(?:사원|주임|대리|과장|차장|부장|팀장|실장|이사|대표|사장|선생|교수|기사|매니저|상담원|상담사)(?!점|운전|번호)"
ROLE = "(?:예금주|수령인|수취인|받는 ?(?:분|사람)|보내는 ?(?:분|사람)|상담원|상담사|담당자|주문자|예약자|신청자|명의자|보호자|환자|성명|성함|이름)"
NOT_NAMES = set(
    "I A An The And But For Your Our My This That There Here It We You Sorry Please Thank Thanks Yes No Okay Ok Sure Not "
    "Just Again Team All Everyone World Customer User Agent Assistant Support Sir Madam Test Admin Guest Gold Silver "
    "Name First Last Full Date Unknown None Null Let However So If What Can Could How Good New "
    "고객 고객님 선생 선생님 사장 담당자 관리자 상담원 상담사 사용자 이용자 주문자 구매자 신청자 작성자 배송기사 기사님 "
    "조부모 장인어 어머님 어르신 여러분 주인장 임산부 정회원 신입생 임직원 배우자 소비자 지점장 선배님 원장님 조합원 "
    "한국인 직장인 구독자 고객사 반품건 배송비 주문건 문의자 차장님 마음씨 고등학 신규회 "
    "이미지 최우선 최우수 최소화 고지서 주소지 정상인 정상화 안정성 안정화 고도화 장기화 구성원 강아지 정수기 전화기 "
    "임원진 이재민 원주민 조정기 조명기 한정식 유아용 성인용 전용선 주민수 이용자 신규자 지원자 서명인 임시용 "
    "정해진 정해서 조지아 이주민 이민자 이태원 이태리 이동식 전성기 전용기 조수석 허가서 유원지 유아기 강해서 손재주 하나님".split()
)
AMOUNT = re.compile(
    r"(?:[$€£₩]|USD |KRW |EUR ) ?(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,4})?)(?![\d.,]{0,20} ?[mbt]r?illion)"
    r"|(?<![A-Za-z0-9.,_])(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,4})?)"
    r"(?= ?(?:[만천억](?: ?\d{1,4}[만천]?)? ?)?(?:원|달러|€|(?:dollars?|USD|KRW|EUR|won|euros?)(?![A-Za-z])))"
)

_FEE = re.compile(
    r"(?:(?:배송비|배송료|택배비|수수료)[는은가]?(?: 왕복| 편도)?|(?:shipping|delivery|restocking) (?:fee|cost)s?(?: is| of)?|orders (?:over|above)):? ?$",
    re.IGNORECASE,
)
_THRESHOLD = re.compile(r" ?[만천]? ?원 ?(?:이상(?![하한해합했함])|미만|이하|한도)")


def is_tariff(amount: re.Match[str]) -> bool:
    """A fee or a threshold, which is the same for every customer."""
    text, (start, end) = amount.string, amount.span()
    return bool(_THRESHOLD.match(text, end) or _FEE.search(text, max(0, start - 30), start))


def is_full_name(text: str) -> bool:
    return (
        len(text) < 80
        and text not in NOT_NAMES
        and bool(re.fullmatch(f"{WORD}( {WORD})+|{KOREAN_NAME}", text))
    )


def _luhn(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


class Rule(NamedTuple):
    """The value is the group that matched, or the whole match. `cue` is a cheap test that rules most text out:
    some words, or `#` for any digit, or `가` for any Korean."""

    kind: str
    cue: str
    pattern: str
    fits: Callable[[str], object] = bool


RULES = [
    Rule(
        "secret",
        "begin",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\s{0,9}((?:[A-Za-z0-9+/=\s]|\\n){20,10000})",
    ),
    Rule(
        "secret",
        "sk- pk- sk_ rk_ ghp_ gho_ ghs_ github_pat_ xox akia asia aiza hf_ glpat- eyj",
        rf"{L}(?:(?:[sp]k-|[sr]k_(?:live|test)_|gh[pos]_|github_pat_|xox[abprs]-|AIza|hf_|glpat-)[A-Za-z0-9_-]{{16,300}}"
        r"|A[KS]IA[A-Z0-9]{16}|eyJ[A-Za-z0-9_-]{8,2000}\.[A-Za-z0-9_-]{8,4000}\.[A-Za-z0-9_-]{0,2000})",
    ),
    Rule(
        "secret",
        "bearer :// ",
        r"(?i:bearer) ([A-Za-z0-9._~+/=-]{16,4000})|://[^\s:/@]{1,100}:([^\s/@]{1,200})@",
    ),
    Rule(
        "secret",
        "authorization",
        r"(?i:authorization\W{1,6}(?:basic|token|bearer)) ([A-Za-z0-9._~+/=-]{4,4000})",
    ),
    Rule(
        "secret",
        "pass pin key 비밀번호 비번 암호 인증번호",
        r"(?:(?i:password|passcode|api[ _-]?key|\bPIN)(?: (?:is|to|was))?|(?:비밀번호|비번|암호|인증번호)[는은가를을]?)"
        r"[:= ]{1,3}[\"'`]?([!-~]{3,200}?)(?=[\"'`]?[.,;]?(?:[^!-~]|$)|[\"'`][,}])",
        lambda value: (
            not re.fullmatch(r"[A-Za-z-]+[?!.:*]*|\d\d?[~-]\d\d", value) and any(map(str.isalnum, value))
        ),
    ),
    Rule(
        "secret",
        "key token secret 키 토큰 시크릿",
        r"(?:(?i:key|token|secret)(?: is)?|(?:키|토큰|시크릿)(?:값)?[는은가이를을]?)[:= ]{1,3}[\"'`]?([A-Za-z0-9_+/=-]{20,500})",
        lambda value: _digits(value) >= 3 and not value.isdecimal() and re.search("[A-Za-z0-9]{16}", value),
    ),
    Rule(
        "secret",
        "cvc cvv security",
        r"(?i:cv[vc]2?|security code)(?: ?번호| is)?[는은]?[:= ]{0,3}\d{3,4}(?!\d)",
    ),
    Rule(
        "card",
        "card 카드 cvc cvv",
        r"(?:(?i:exp(?:iry|ires|iration)?(?: date)?\.?(?: is)?)|유효 ?기간[은는]?)[: ]{1,3}((?:0\d|1[0-2]) ?/ ?\d\d)(?![\d/])",
    ),
    Rule(
        "email",
        "mail 메일 [at] (at) 골뱅이",
        r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{2,64}(?: @ ?|@ | ?(?:\[at\]|\(at\)|골뱅이) ?)"
        rf"(?:[A-Za-z0-9-]{{1,63}}\.){{1,4}}(?:com|net|org|edu|io|kr){R}",
    ),
    Rule(
        "email",
        "@",
        r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}",
    ),
    Rule(
        "national_id",
        "#",
        rf"{NUM_L}(?:\d\d(?:0\d|1[0-2])[0-3]\d ?[-–]? ?[1-8](?:\d{{6}}|\*{{6}})|\d{{3}}-\d\d-\d{{4}}){NUM_R}",
    ),
    Rule("national_id", "passport 여권", r"(?:(?i:passport)|여권)[^\d\n]{0,16}?([A-Z]{1,2}\d[A-Z\d]{6,8})"),
    Rule("national_id", "ssn social", r"(?i:\bSSN|social security)[^\d\n]{0,16}(\d{3} ?\d\d ?\d{4})(?!\d)"),
    Rule(
        "national_id",
        "가",
        r"(?<![\d,.])\d{2,3}[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자하허호배] ?\d{4}(?![\d원년개건]|[,.-]\d)",
    ),
    Rule(
        "national_id",
        "plate licen",
        r"(?i:(?:licen[cs]e|number) plate|driver'?s licen[cs]e)(?: (?i:number|no\.?))?(?: is)?[:# ]{1,3}((?=[A-Z -]{0,5}\d)[A-Z0-9]{1,12}(?:[ -][A-Z0-9]{2,8}){0,3})(?![A-Za-z0-9])",
    ),
    Rule(
        "address",
        "#",
        rf"{L}[A-Z]{{1,2}}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{{2}}{R}",
        lambda value: not value.endswith(("GB", "TB", "HZ", "ST", "ND", "RD", "TH")),
    ),
    Rule(
        "phone",
        "공일 영일",
        r"[공영]일[공영일육칠팔구](?:[ ,.-]{0,2}(?:에 )?[공영일이삼사오육륙칠팔구]){7,8}",
    ),
    Rule(
        "phone",
        "zero one two three four five six seven eight nine",
        rf"{L}(?i:{DIGIT}(?:[ ,-]{{1,2}}{DIGIT}){{6,18}}){R}",
    ),
    Rule("national_id", "통관", rf"{L}[Pp]\d{{12}}{R}"),
    Rule(
        "card",
        "#",
        rf"{NUM_L}(?:\d{{4}}([ -])[\d*]{{4}}\1[\d*]{{4}}\1\d{{4}}|3\d{{3}}[ -]\d{{6}}[ -]\d{{5}}){NUM_R}()",
    ),
    Rule("card", "#", rf"{NUM_L}[2-69]\d{{14,15}}{NUM_R}", _luhn),
    Rule(
        "card",
        "card certificate paypal ending last 끝",
        rf"{L}((?:[a-z]{{2,12}}_)?(?:card|certificate|paypal)_\d{{4,20}})"
        r"|(?:(?i:ending (?:in|with)|last (?:four|4) digits(?: are)?)|끝 ?(?:자리|번호)[가는]?)[:*\s]{1,5}(\d{4})(?!\d)",
    ),
    Rule(
        "phone",
        "#",
        rf"{NUM_L}(?:\+\d{{1,3}}[ .-]?(?:\(\d{{1,4}}\)[ .-]?)?\d(?:[ .-]?\d){{6,11}}|01[016-9][ .-]?\d{{3,4}}[ .-]?\d{{4}}"
        rf"|\(?0(?:2|[3-8]\d)[ .)-] ?\d{{3,4}}[ .-]\d{{4}}|(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}){NUM_R}",
    ),
    Rule(
        "phone",
        "#",
        rf"(?i:phone|mobile|\bcell|call me|text me|전화|연락처)[^\d\n]{{0,16}}(\d{{10,11}}){NUM_R}|{NUM_L}07\d{{3}} \d{{6}}{NUM_R}",
    ),
    Rule(
        "order",
        "order reservation booking confirmation invoice 주문 예약 송장",
        r"(?:(?i:order|reservation|booking|confirmation|invoice)(?: (?i:number|no\.?|id|code))?(?: is)?|(?:주문|예약|송장)(?: ?번호)?[는은가]?)"
        rf"[:#*\s\"'`]{{0,4}}(?<![A-Za-z0-9_])((?=[A-Z-]{{0,12}}\d)[A-Z0-9][A-Z0-9-]{{3,30}}[A-Z0-9]|[A-Z]{{6}}){R}(?![,.]\d|원|건|개)",
        lambda value: not re.fullmatch(r"\d{4}-\d\d-\d\d", value),
    ),
    Rule("order", "ord- #", rf"{L}ORD-[A-Z0-9-]{{3,30}}|(?<=#)[A-Z]{{0,3}}\d{{6,20}}{R}"),
    Rule(
        "account",
        "#",
        rf"{L}[A-Z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}){{3,7}}(?: ?[A-Z0-9]{{1,3}})?{R}",
        lambda value: _digits(value) >= 12,
    ),
    Rule(
        "account",
        "#",
        rf"{NUM_L}\d{{2,6}}-\d{{2,6}}-\d{{2,8}}(?:-\d{{1,5}})?{NUM_R}",
        lambda value: _digits(value) >= 11,
    ),
    Rule(
        "account",
        "account 계좌",
        r"(?:(?i:account)(?: number| no\.?)?(?: is)?|계좌(?: ?번호)?[는은]?)[:#\s]{0,3}(\d{8,16})(?!\d)",
    ),
    Rule("account", "#", r"(?:은행|뱅크|국민|신한|우리|하나|농협|기업|카뱅|토스) ?(\d{10,14})(?![\d원])"),
    Rule(
        "account",
        "아이디 계정 닉네임 id user handle",
        r"(?:아이디|계정|닉네임|카톡 ?(?i:id)|(?i:\b(?:user ?name|handle|(?:login|user|kakao) id))(?: is)?)[는은가이]?[: ]{1,3}@?((?=[A-Za-z]{0,30}[\d_.][A-Za-z\d])[A-Za-z][A-Za-z\d_.]{2,30}[A-Za-z\d])(?![A-Za-z\d_.]{0,30}@)",
    ),
    Rule("email", "골뱅이", r"[A-Za-z0-9._-]{3,64} ?골뱅이"),
    Rule(
        "address",
        "마을 단지 아파트 빌라",
        r"(?<![가-힣])(?:[가-힣]{2,6}\d?동 )?[가-힣]{1,12}(?:마을|아파트|빌라)(?: ?\d{1,2}단지)? \d{1,4}-\d{3,4}(?!\d)",
    ),
    Rule(
        "account",
        "번호 number no. 사업자",
        rf"(?:(?:계약|접수|회원|고객|보험|증권|가입|청약|승인|등록|사원|학생|환자) ?번호[는은가]?|(?i:(?:contract|member(?:ship)?|customer|claim|policy|patient) (?:number|no\.))(?: is)?)[:# ]{{0,3}}([A-Z0-9][A-Z0-9-]{{3,30}}[0-9]){R}|{NUM_L}(\d{{3}}-\d\d-\d{{5}}){NUM_R}",
        lambda value: _digits(value) >= 5,
    ),
    Rule("phone", "뒷 뒤", r"(?:뒷|뒤) ?(?:번호|자리|[4네] ?자리)[는은가]?[: ]{0,3}(\d{4})(?!\d)"),
    Rule(
        "name",
        "name 이름 성함 등록번호 여권",
        rf"(?:(?i:name is)|이름은?|성함은?)[: ]{{1,3}}({CAPITALS})|{L}({CAPITALS})(?=(?:입니다|이고)?[,. ]{{0,3}}(?:외국인 ?)?(?:등록번호|여권))",
    ),
    Rule(
        "name",
        "가",
        rf"(?<![가-힣])({FULL_NAME})(?=[ /,(]{{1,3}}(?:01\d[ .-]?\d{{3}}|{BORN}))|(?<![가-힣]){KIN} (?!..[용화기성일자식])({COMMON}{GIVEN}){PARTICLE_END}|(?<![가-힣])((?:응우옌|응웬|쩐티|팜티)[가-힣]{{1,4}}?){KOREAN_END}",
    ),
    Rule(
        "birth_date",
        "#",
        rf"{FULL_NAME}[ /,(]{{1,3}}({BORN})|(?<![\d-])({BORN})(?=[ /,]{{1,3}}(?:[남여][자성]?(?![가-힣])|01\d[ .-]?\d{{3}}))",
    ),
    Rule(
        "address",
        "동 리",
        r"(?<![가-힣])[가-힣]{2,5}\d?[동리] \d{1,4}-\d{1,3}(?![\d일개원건%년월회번시분주명-])",
    ),
    Rule("account", "_", r"(?<![A-Za-z0-9_])[a-z]{2,20}_[a-z]{2,20}_\d{3,8}(?![A-Za-z0-9_])"),
    Rule(
        "birth_date",
        "birth born dob 생",
        rf"(?:(?i:date of birth|birth ?da(?:te|y)|born|\bDOB)|생년월일|생일)[^\d\n]{{0,16}}?({DATE})(?!\d)|(?<!\d)({DATE}) ?생(?!성|산)",
    ),
    Rule(
        "address",
        "#",
        rf"{L}\d{{1,6}}(?: (?:[A-Z][a-z]{{0,20}}\.?|\d{{1,3}}(?:st|nd|rd|th))){{1,4}} "
        rf"(?:Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Court|Ct|Way|Place|Pl|Terrace|Parkway|Crescent|Circle|Gardens){R}"
        rf"|(?:Suite|Apt\.?|Apartment) #?\d{{1,5}}[A-Z]?{R}|(?<=[a-z], [A-Z]{{2}} )\d{{5}}{R}",
    ),
    Rule(
        "address",
        "로 길 동",
        r"(?<![가-힣])(?:(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충[북남청]|전[북남라]|경[북남상]|제주)[가-힣]{0,6} )?"
        r"(?:[가-힣]{1,6}[시군구읍면] ){1,3}[가-힣0-9]{1,12}[로길동가리](?: ?\d{1,4}번?길)? ?\d{1,5}(?:-\d{1,4})?(?![\d일개원건%])"
        r"|(?<!\d)\d{1,4}동 ?\d{1,4}호",
    ),
    Rule(
        "address",
        "호",
        r"(?<![가-힣])([가-힣A-Za-z]{3,14}(?![는은가이을를로에요다고데서])[가-힣]) \d{1,4}동 ?\d{1,4}호|(?<![\d동제])(?<![동제] )(\d{3,4}호)(?![선차점기])",
    ),
    Rule(
        "address",
        "주소 배송지 번길",
        r"(?:주소|배송지)[는은가를]?[: ]{1,3}([가-힣0-9]{2,12}[로길](?: ?\d{1,4}번?길)? ?\d{1,5}(?:-\d{1,4})?)(?![\d일개원건%])"
        r"|(?<![가-힣])([가-힣]{2,12}로 ?\d{1,4}번길 ?\d{1,5}(?:-\d{1,4})?)",
    ),
    Rule(  # a building, between the number in its street and its block, floor or flat
        "address",
        "동 층 호",
        r"\d,? ((?:[가-힣A-Za-z0-9]{2,15} ){1,2}?(?:(?:\d{1,4}|[A-Z])동 ?\d{1,4}[층호]))"
        r"|(?<![가-힣])([가-힣A-Za-z0-9]{2,15}(?:아파트|빌라|오피스텔|맨션|타워|빌딩) \d{1,4}[동층호](?: ?\d{1,4}[층호])?)",
    ),
    Rule(
        "name",
        "name mr ms dr. dear hi hello thank i'm i’m am this",
        rf"(?:(?i:my name is|name's|full name is|name is)|{L}(?:Mrs?|Ms|Dr)\.?|Dear) ({WORD}(?: {WORD}){{0,2}})"
        rf"|(?:I['’]m|I am|[Tt]his is) ({WORD} {WORD})(?=[.,!]| and| from)|{L}(?:Hi|Hello|Thanks|Thank you),? ({WORD}(?: {WORD})?)(?=[.,!])",
    ),
    Rule(
        "name",
        "name this",
        r"(?i:my name is) (?!(?:not|on|in|still|also|spelled|misspelled|wrong|missing|the|incorrect)\b)([a-z]{2,20} [a-z]{2,20})(?=[.,!]| and|$|\n)"
        rf"|{L}(?:Hi|Hello|Hey)[,!.]? [Tt]his is ({WORD})",
    ),
    Rule(
        "name",
        "님 씨 이름 성함 저는 안녕 명의",
        rf"(?<![가-힣])({KOREAN_NAME})(?= ?(?:고객님|회원님|님|씨(?!앗|름)|명의))"
        rf"|(?:이름은|성함은|이름이) ?([가-힣]{{2,4}}?){KOREAN_END}|(?:저는|안녕하세요[,.]?) ({KOREAN_NAME})(?=입니다|이고|이에요|예요|이라고|라고|인데)"
        rf"|이름은 ({WORD}(?: {WORD})?)",
    ),
    Rule(  # any given name, where a title follows it or a role announces it
        "name",
        "가",
        rf"(?<![가-힣])({ANY_NAME}) ?(?=(?:사원|주임|대리|과장|차장|부장|팀장|실장|교수)(?:님|입니다|[은는이가을를께에]|(?![가-힣])))"
        rf"|{ROLE}(?:[은는이가] | ?: ?)({ANY_NAME})(?=입니다|이에요|예요|이고|이며|[,.)/\n]|$)",
    ),
    Rule(
        "name",
        "가",
        rf"(?<![가-힣])({SURNAME}{GIVEN}(?= ?{TITLE})|(?!..[용화인석자기리식성일]){COMMON}{GIVEN}(?=입니다|이에요|예요|이라고|인데요))"
        rf"|{ROLE}[은는이가]?[: ]{{1,3}}((?!변경|정정|조정|지정|선정){SURNAME}{FIRST}(?![을를이가는에로의과와도만시기서])[가-힣]|{COMMON}{GIVEN}){PARTICLE_END}"
        rf"|(?<![가-힣])(?!선수)({FIRST}[{SURE_SECOND}수지은서])(?= ?(?:님|씨(?!앗|름)))|(?<=\d{{4}} )({COMMON}{GIVEN})(?![가-힣])"
        rf"|(?<![가-힣])(?!.해[준진])({COMMON}(?:{FIRST}[{SURE_SECOND}]|{USUAL})){PARTICLE_END}"
        rf"|(?<![가-힣])((?:남궁|황보|제갈|선우|독고){GIVEN})"
        rf"|(?<![가-힣])({SURNAME}{GIVEN})(?= ?(?:앞으로|이름으로|드림|올림)|(?:으로|로) (?:접수|예약|주문|가입)[돼되했])",
    ),
]
_HAS_HANGUL = re.compile("[가-힣]").search
_HAS_DIGIT = re.compile(r"\d").search
# A telling key inside text that is no JSON: a log line, a Python repr, YAML, SQL or a form.
_LABELLED = re.compile(
    r"(?<![\w])((?:(?:[Ff]irst|[Ll]ast|[Ff]ull|[Cc]ustomer|[Uu]ser|[Pp]hone) )?\w{2,40})[\"'*\\]{0,3} ?[:=][* ]{0,4}"
    r"(?:\\?[\"']([^\"'\\\n]{1,200})|([^\s,;&)}\"'{\[][^\n,;&)}\"']{0,80}))"
)


@cache
def _compiled() -> list[tuple[Rule, list[str], re.Pattern[str]]]:
    return [(rule, rule.cue.split(), re.compile(rule.pattern)) for rule in RULES]


def found_in(text: str) -> Iterator[tuple[str, str]]:
    """Each kind and value, the surest kinds first."""
    lowered, has = text.lower(), {"#": _HAS_DIGIT(text), "가": _HAS_HANGUL(text)}
    for rule, cues, pattern in _compiled():
        if any(has.get(cue) or (cue not in has and cue in lowered) for cue in cues):
            for match in pattern.finditer(text):
                value = (match[match.lastindex] if match.lastindex else "") or match[0]
                if rule.fits(value):
                    yield rule.kind, value.strip()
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
