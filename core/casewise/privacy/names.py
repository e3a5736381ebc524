"""People's names that the words around them announce. `english` and `korean` find those that nothing does."""

import re

from casewise.privacy.patterns import L, Rule

WORD = r"(?:O['’]|Ma?c|De|La)?[A-ZÀ-Þ][a-zß-ž]{1,20}(?:[-'][A-Za-z][a-z]{1,20})?"
CAPITALS = "[A-Z]{2,12}(?: [A-Z]{2,12}){1,3}"
SYLLABLE = "[B-DF-HJ-NPR-TWY]{0,2}[AEIOU]{1,3}(?:NG|[KLMNP])?"
GIVEN_ON_A_TICKET = rf"/(?!DAUGHTER)(?:[A-Z]{{2,5}}[ -]{SYLLABLE}(?![/\d])|[A-Z]{{2,20}})(?![A-Za-z])"
LONG_SURNAME = "(?:남궁|황보|제갈|선우|독고)"
KOREAN_NAME = rf"(?:{LONG_SURNAME}|[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용])[가-힣]{{2}}"
KOREAN_END = r"(?=입니다|이고|(?<=[가-힣]{3})고(?![가-힣])|이며|이에요|예요|이라고|라고|인데|이요|이야|님|씨|[^가-힣]|$)"
ROLE = "예금주|수령인|수취인|(?:받는|보내는|보낸) ?(?:분|사람|이)|상담[원사]|(?:담당|주문|예약|신청|명의|보호|계약|수익|가입|입금|사용|운전|소유|피보험)자명?|투숙객|환자|대표"
ROMANISED = "Kim|Lee|Choi|Jung|Jeong|Kang|Yoon|Jang|Lim|Seo|Kwon|Hwang|Ahn"
NOT_NAMES = set(
    "I A An The And But For Your Our My This That There Here It We You Sorry Please Thank Thanks Yes No Okay Ok Sure Not "
    "Just Again Team All Everyone World Customer User Agent Assistant Support Sir Madam Test Admin Guest Gold Silver "
    "Name First Last Full Date Unknown None Null Let However So If What Can Could How Good New "
    "고객 고객님 선생님 담당자 관리자 상담원 상담사 이용자 주문자 구매자 신청자 정회원 소비자 임산부 임차인 임대인 장애인 주인님 기자님 기사님 어머님 사장님 원장님 선배님 배송지 기준일 조회수 최종안 최우선 최우수 정기권 공유기 지나서 주세용 알림 이구 이구요 이고요".split()
)
BORN = r"(?:19|20)?\d\d(?:0[1-9]|1[0-2])[0-3]\d(?![\d원])"
MOBILE = r"01\d[ .-]?\d{3}"
# What follows a name, as in a form or a list.
BORN_AFTER = re.compile(
    rf"[ /,(]{{1,3}}({BORN}|(?:19\d\d|20[01]\d|[03-9]\d)[-./] ?[01]?\d[-./] ?[0-3]?\d(?!\d))"
)

RULES = {
    "name": [
        # English: introduced, addressed or greeted.
        Rule("name mr ms miss dr dear", rf"(?:(?i:my name is|name's|full name is|name is)|{L}(?:Mrs?|Ms|Miss|Dr)\.?|Dear(?! (?:Mrs?|Ms|Miss|Dr)\b)) ({WORD}(?: {WORD}){{0,2}})"),
        Rule("mr", r"\bmrs? (?!and\b)([a-z]{3,20})\b"),
        Rule("i'm i’m am this", rf"(?:I['’]m|I am|[Tt]his is) ({WORD} {WORD})(?=[.,!]| and| from)"),
        Rule("this", rf"{L}(?:Hi|Hello|Hey)[,!.]? [Tt]his is ({WORD})"),
        Rule("hi hello thank welcome good", rf"{L}(?:Hi|Hello|Thanks|Thank you|Welcome back|Good (?:morning|afternoon|evening)),? ({WORD}(?: {WORD})?)(?=[.,!])"),
        Rule("name", r"(?i:my name is) (?!(?:not|on|in|still|also|spelled|misspelled|wrong|missing|the|incorrect)\b)([a-z]{2,20} [a-z]{2,20})(?=[.,!]| and|$|\n)"),
        Rule("name 이름 성함 영문 성명", rf"(?:(?i:(?:my|full) name is)|(?:이름|성함|성명|영문명)[은이]?)[: ]{{1,3}}({CAPITALS})|(?:이름은|영문명은?|영문 ?(?:이름|성명)은?):? ({WORD}(?: {WORD})?)"),
        Rule("등록번호 여권", rf"{L}({CAPITALS})(?=(?:입니다|이고)?[,. ]{{0,3}}(?:외국인 ?)?(?:등록번호|여권))"),
        # As on a ticket: by its surname, its label or its title.
        Rule("/", rf"{L}(?:{ROMANISED.upper()}|PARK|HAN|SHIN|SONG|HONG|CHO|OH|YOO|BAE|MOON|YANG|SON){GIVEN_ON_A_TICKET}"),
        Rule("/", rf"(?:(?i:passenger|pax|(?:my|full) name is)|(?:영문 ?명|(?<!파일 )이름|성함|성명)[은이]?)[: ]{{1,3}}([A-Z]{{2,20}}{GIVEN_ON_A_TICKET})"),
        Rule("/", rf"{L}([A-Z]{{2,20}}/[A-Z-]{{2,20}}(?: [A-Z]{{2,20}})??) (?:MRS?|MISS|MSTR|MS(?! (?!Seat)[A-Z]?[a-z]))(?![A-Za-z])"),
        # Foreign names in Korean text.
        Rule("가", rf"(?:{ROLE})[은는이가]?[: ]{{1,3}}({WORD}(?: {WORD}){{1,2}})|{L}({WORD}(?: {WORD}){{0,2}})(?= ?(?:고객|회원)?[님씨])"),
        Rule("가", rf"{L}(?:(?:{ROMANISED.upper()}|PARK) [A-Z]{{2,7}}[ -]?[A-Z]{{2,7}}|(?:{ROMANISED}) {WORD}|{WORD} (?:{ROMANISED}))(?![A-Za-z])"),
        Rule("이름 성함", r"(?:이름|성함)[은이] ?(?!필수|뭐|무엇|없|같|다르)([가-힣]{2,6}?)(?=입니다|이에요|예요|이?라고|이고|이요|인데|(?<=[가-힣]{3})고(?![가-힣])|(?<![요다])(?:[.,\n]|$))"),
        Rule("응 쩐 팜", rf"(?<![가-힣])((?:응우옌|응웬|쩐티|팜티)(?: [티반] [가-힣]{{1,2}}?|[가-힣]{{1,4}}?)){KOREAN_END}"),
    ],
    "birth_date": [Rule("######", rf"{MOBILE}\d?[ .-]?\d{{4}}[ /,]{{1,3}}({BORN})|(?<![\d-])({BORN})(?=[ /,]{{1,3}}(?:[남여][자성]?(?![가-힣])|{MOBILE}))")],
}  # fmt: skip


def is_full_name(text: str) -> bool:
    return (
        len(text) < 80
        and text not in NOT_NAMES
        and bool(re.fullmatch(f"{WORD}( {WORD})+|{KOREAN_NAME}", text))
    )
