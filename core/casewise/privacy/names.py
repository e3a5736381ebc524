"""People's names in free text. The weaker the cue around one, the more like a name it must be itself."""

import re

from casewise.privacy.patterns import L, Rule

WORD = r"[A-Z][a-zÀ-ÿ]{1,20}(?:[-'][A-Za-z][a-z]{1,20})?"
CAPITALS = "[A-Z]{2,12}(?: [A-Z]{2,12}){1,3}"
LONG_SURNAME = "(?:남궁|황보|제갈|선우|독고)"
SURNAME = f"(?:{LONG_SURNAME}|[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽성차주우구민류나진지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용])"
KOREAN_NAME = rf"{SURNAME}[가-힣]{{2}}"
KOREAN_END = r"(?=입니다|이고|(?<=[가-힣]{3})고(?![가-힣])|이며|이에요|예요|이라고|라고|인데|이요|이야|님|씨|[^가-힣]|$)"
# A given name's usual first and second syllables. With no cue, only second ones that end few plain words count.
FIRST = "[민서지현수예도하주준은유시채승윤재성영정진태동상우소다가나미혜경희선연아세건규기대명병보석순용원인종창철형호효광범슬찬한해흥]"
COMMON = "[김이박최정강조윤장임한오서신권황안송류전홍손유문배백허]"  # surnames
SURE_SECOND = "준우연윤현훈희빈혁철숙민호영아린욱환규진혜옥솔슬웅찬겸람"
GIVEN = f"(?:{FIRST}[{SURE_SECOND}서은원수지주율미경자순정석식성태재선인나리별름기화근용일범동온후유오안]|가을|나래|노을|이슬|새봄|초롱|샛별|한결|누리)"
# Common given names whose second syllable also ends plain words.
USUAL = (
    "[채예서혜주시승지도재효]원|[민준윤은현예연영희]서|[하예다채나소지서가시혜영주효]은|[민현영철은혜지광성진준경동명희윤승태창병범종]수|"
    "[민은예현윤혜수연영]지|[은현영민희연선효]주|[미은현민수혜희선윤보나]경|[미은민현혜수유윤희효]정|[민승성영윤은]재|[은한]별|"
    "[민현준진영동우재형광]석|[영민태준진광춘병창만]식|[순영춘옥숙말복금]자|[영정말옥복금명미점]순|[민준지진윤태현희]성|[영준진경기종]태|"
    "[영성태재형종]근|[준상승재기영종]범|[미영희혜은]선|[은영선경수혜현보윤]미|[다해혜가]인|[유하예]나|[혜규]리|[하서소지시도]율|"
    "[시하다]온|[지시윤]후|[지서]유|[민준]기|[영준]섭|순[임례복덕]|하늘|슬기|보람|다솜|아름"
)
SURE_GIVEN = f"(?:{FIRST}[{SURE_SECOND}]|{USUAL})"
FULL_NAME = f"(?:{LONG_SURNAME}[가-힣]{{1,2}}|{SURNAME}(?!.일){GIVEN})"
KIN = "(?:딸|아들|남편|아내|와이프|엄마|아빠|어머니|아버지|동생|언니|오빠|친구|아이|학생|대표|사장|피보험자|계약자|수익자|가입자)"
ANY_NAME = f"{SURNAME}[가-힣](?![은는이가을를에의도로서과와만팀부실점사인한된할요다음함중시터장료적게고며면해히])[가-힣]"
PARTICLE_END = r"(?=(?:이?(?:[은는이가을를의과와도께로랑]|으로|에[게서]?|한테|만|부터|께서)[는도요]?|이고)?(?![가-힣])|입니다|이에요|예요|이라고|라고|인데)"
TITLE = "(?:사원|주임|대리|과장|차장|부장|팀장|실장|이사|대표|사장|선생|교수|기사|매니저|상담원|상담사|여사|어르신|할머니|할아버지)(?!점|운전|번호)"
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
    "임대인 임차인 소유자 소유주 신청인 남동생 여동생 어머니 이슬람 최종안 기준일 만기일 정기일 승인일 배정일 "
    "정해진 정해서 조지아 이주민 이민자 이태원 이태리 이동식 전성기 전용기 조수석 허가서 유원지 유아기 강해서 손재주 하나님".split()
)
BORN = r"(?:19|20)?\d\d(?:0[1-9]|1[0-2])[0-3]\d(?![\d원])"
START, SIR = "(?<![가-힣])", "님|씨(?!앗|름)"
RANK = "(?:사원|주임|대리|과장|차장|부장|팀장|실장|교수)(?:님|입니다|[은는이가을를께에]|(?![가-힣]))"
MOBILE = r"01\d[ .-]?\d{3}"

RULES = {
    "name": [
        # English: introduced, addressed or greeted.
        Rule("name mr ms dr. dear", rf"(?:(?i:my name is|name's|full name is|name is)|{L}(?:Mrs?|Ms|Dr)\.?|Dear) ({WORD}(?: {WORD}){{0,2}})"),
        Rule("i'm i’m am this", rf"(?:I['’]m|I am|[Tt]his is) ({WORD} {WORD})(?=[.,!]| and| from)"),
        Rule("this", rf"{L}(?:Hi|Hello|Hey)[,!.]? [Tt]his is ({WORD})"),
        Rule("hi hello thank", rf"{L}(?:Hi|Hello|Thanks|Thank you),? ({WORD}(?: {WORD})?)(?=[.,!])"),
        Rule("name", r"(?i:my name is) (?!(?:not|on|in|still|also|spelled|misspelled|wrong|missing|the|incorrect)\b)([a-z]{2,20} [a-z]{2,20})(?=[.,!]| and|$|\n)"),
        Rule("name 이름 성함 영문 성명", rf"(?:(?i:(?:my|full) name is)|(?:이름|성함|성명|영문명)은?)[: ]{{1,3}}({CAPITALS})|(?:이름은|영문명은?|영문 ?(?:이름|성명)은?):? ({WORD}(?: {WORD})?)"),
        Rule("등록번호 여권", rf"{L}({CAPITALS})(?=(?:입니다|이고)?[,. ]{{0,3}}(?:외국인 ?)?(?:등록번호|여권))"),
        # Korean, any name: addressed, introduced, with a rank, or announced by a role.
        Rule("님 씨 명의", rf"{START}({KOREAN_NAME})(?= ?(?:고객님|회원님|{SIR}|명의))"),
        Rule("이름 성함 저는 안녕", rf"(?:이름은|성함은|이름이) ?([가-힣]{{2,4}}?){KOREAN_END}|(?:저는|안녕하세요[,.]?) ({KOREAN_NAME})(?=입니다|이고|이에요|예요|이라고|라고|인데)"),
        Rule("가", rf"{START}({ANY_NAME}) ?(?={RANK})|{ROLE}(?:[은는이가] | ?: ?)({ANY_NAME})(?=입니다|이에요|예요|이고|이며|[,.)/\n]|$)"),
        Rule("응 쩐 팜", rf"{START}((?:응우옌|응웬|쩐티|팜티)(?: [티반] [가-힣]{{1,2}}?|[가-힣]{{1,4}}?)){KOREAN_END}"),
        # A likely name: with a title, after a role or a relation, signing, or beside a phone number or a birth date.
        Rule("가", rf"{START}({SURNAME}{GIVEN}|(?!선우){LONG_SURNAME}[가-힣])(?= ?(?:{TITLE}|앞으로|이름으로|드림|올림)|(?:으로|로) (?:접수|예약|주문|가입)[돼되했])"),
        Rule("가", rf"{ROLE}[은는이가]?[: ]{{1,3}}((?!(?:변경|정정|조정|지정|선정|배정|성명|권한)[은해할된]){SURNAME}{FIRST}(?![을를이가는에로의과와도만시기서])[가-힣]|{COMMON}{GIVEN}){PARTICLE_END}"),
        Rule("가", rf"{START}{KIN} (?!..[용화기성일자식])({COMMON}{GIVEN}|{LONG_SURNAME}[가-힣]{{1,2}}?){PARTICLE_END}"),
        Rule("가", rf"{START}(?!..[용화인석자기리식성일])({COMMON}{GIVEN})(?=입니다|이에요|예요|이라고|인데요)"),
        Rule("가#", rf"{START}({FULL_NAME})(?=[ /,(]{{1,3}}(?:{MOBILE}|{BORN}))|{START}({SURE_GIVEN})(?=\({BORN}\))"
             rf"|{START}(?={COMMON}.[^지처])({ANY_NAME})(?= ?/ ?(?:{MOBILE}|{BORN}))"),
        Rule("환자 학생 회원", rf"{START}({LONG_SURNAME}[가-힣]{{1,2}}|(?!..[용화기성일자식인]){COMMON}{GIVEN})(?= (?:환자|학생|회원))"),
        Rule("#", rf"(?<=\d{{4}} )({COMMON}{GIVEN})(?![가-힣])"),
        # A sure name, with no cue; and a given name alone that is addressed, is a child's, or is spoken of as one (서윤이가).
        Rule("가", rf"{START}(?!.해[준진]|[유정]지은|유지[성율]|권한별|정복자|문예지|[전임]시[후은]|이유나|[전배]지원|최소율|전도율|이진수|이미지|신선미|서명순)({COMMON}{SURE_GIVEN}){PARTICLE_END}|{START}({LONG_SURNAME}(?!.인데){GIVEN}|{LONG_SURNAME}{FIRST}(?=인데))"),
        Rule("가", rf"{START}({GIVEN})(?=이(?:[가는를의]|한테|에게)[는도요]?(?![가-힣]))|{START}(?:막내|첫째|둘째|큰애|작은애|손[녀자주]|조카|딸|아들|동생|우리 애|저희 애) (?![기수]준|보호|지원|하나)({SURE_GIVEN})(?:{PARTICLE_END}|(?=이?랑|이?한테))"),
        Rule("우리 저희", rf"(?:우리|저희) (?:아이 )?(?![기수]준|하나)({SURE_GIVEN})(?=이[가는도랑를의]|이한테|[가는랑])"),
        Rule("님 씨", rf"{START}(?!선수)({FIRST}[{SURE_SECOND}수지은서])(?= ?(?:{SIR}))"),
    ],
    "birth_date": [Rule("######", rf"(?:{FULL_NAME}[ /,(]{{1,3}}|{SURE_GIVEN}\()({BORN})|{MOBILE}\d?[ .-]?\d{{4}}[ /,]{{1,3}}({BORN})|(?<![\d-])({BORN})(?=[ /,]{{1,3}}(?:[남여][자성]?(?![가-힣])|{MOBILE}))"),
                   Rule("가#", rf"{START}{COMMON}{SURE_GIVEN} ?[/,(] ?((?:19\d\d|20[01]\d)[-./] ?\d\d?[-./] ?\d\d?)(?!\d)")],
}  # fmt: skip


def is_full_name(text: str) -> bool:
    return (
        len(text) < 80
        and text not in NOT_NAMES
        and bool(re.fullmatch(f"{WORD}( {WORD})+|{KOREAN_NAME}", text))
    )
