"""Every value here is made up."""

import json
import re
import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casewise.errors import CasewiseError
from casewise.formats.source import read_path
from casewise.formats.traces import read_traces
from casewise.grading.assertions import FORMATS
from casewise.model.masking import KINDS, Masking
from casewise.privacy.masker import Masker
from casewise.workbench.masking import maskers, save_masking
from casewise.workbench.traces import import_traces
from tests.helpers import corrected, stored_bytes, take_in

UUID = "123e4567-e89b-12d3-a456-426614174000"


def masker(vault=None, key=b"key", **settings):
    return Masker(Masking(**settings), key, vault)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("번호는010-0000-0000으로", "번호는[PHONE_1]으로"),
        ("000101-3000000입니다", "[NATIONAL_ID_1]입니다"),
        ("a@example.com으로", "email1@masked.invalid으로"),
        ("Call +44 20 7946 0000 or (202) 555-0100.", "Call [PHONE_1] or [PHONE_2]."),
        ("02-000-0000, 01000000000", "[PHONE_1], [PHONE_2]"),
        ("My name is Ada Quill. Thanks, Ada!", "My name is [NAME_1] [NAME_2]. Thanks, [NAME_1]!"),
        ("김하늘 고객님, 하늘님의 주문", "[NAME_1] 고객님, [NAME_1]님의 주문"),
        (unicodedata.normalize("NFD", "제 이름은 박도윤이고요"), "제 이름은 [NAME_1]이고요"),
        ("고객명: 이서진\n이서진께 안내", "고객명: [NAME_1]\n[NAME_1]께 안내"),
        ("{'first_name': 'Ada', 'plan': 'Gold'}", "{'first_name': '[NAME_1]', 'plan': 'Gold'}"),
        ("서울시 강남구 테헤란로 123, 101동 202호로", "[ADDRESS_1], [ADDRESS_2]로"),
        ("Ship to 12 Elm Street, Springfield, IL 62704", "Ship to [ADDRESS_1], Springfield, IL [ADDRESS_2]"),
        ("I was born on April 5, 1990.", "I was born on [BIRTH_DATE_1]."),
        ("1990년 4월 5일생입니다", "[BIRTH_DATE_1]생입니다"),
        ("카드 4111 1111 1111 1111로, ending in 4242", "카드 [CARD_1]로, ending in [CARD_2]"),
        ("계좌 110-000-000000으로", "계좌 [ACCOUNT_1]으로"),
        ("주문번호 20260102-0001은 32,000원", "주문번호 [ORDER_1]은 90001원"),
        ("Refund $30.50 of order #W1234567", "Refund $90001.5 of order #[ORDER_1]"),
        (
            "key sk-" + "a1" * 12 + ", 비밀번호는 pa$5word!입니다",
            "key [SECRET_1], 비밀번호는 [SECRET_2]입니다",
        ),
        ("이도윤 과장님께, 예금주 최지우로", "[NAME_1] 과장님께, 예금주 [NAME_2]로"),
        ("받는 분: 윤채원, 보내는 사람 강태오.", "받는 분: [NAME_1], 보내는 사람 [NAME_2]."),
        ("남궁민수 님, 민수야", "[NAME_1] 님, [NAME_1]야"),
        ("어제 박서준이 산 것을 정하은입니다", "어제 [NAME_1]이 산 것을 [NAME_2]입니다"),
        ("폰 ０１０－００００－００００, 메일 a1 @ example.com", "폰 [PHONE_1], 메일 email1@masked.invalid"),
        ("곽두팔 과장에게, 담당자: 탁삼봉", "[NAME_1] 과장에게, 담당자: [NAME_2]"),
        (
            "차는 12가 3456이고, licence plate AB12 CDE.",
            "차는 [PLATE_1]이고, licence plate [PLATE_2].",
        ),
        ("공일공 일이삼사 오육칠팔로, five five five oh one oh oh", "[PHONE_1]로, [PHONE_2]"),
        ("London ZZ9 9ZZ, with the M2 8GB", "London [ADDRESS_1], with the M2 8GB"),
        ("아이디 sunny_0315, 카톡 아이디는 lov2u요", "아이디 [ACCOUNT_1], 카톡 아이디는 [ACCOUNT_2]요"),
        ("가상동 가상마을 5단지 507-1204로, do7788 골뱅이 다음", "[ADDRESS_1]로, email1@masked.invalid 다음"),
        (
            "윤채원이 김재원으로 접수돼 수령인 변경은 불가",
            "[NAME_1]이 [NAME_2]으로 접수돼 수령인 변경은 불가",
        ),
        (
            "배송비는 3,000원, 50,000원 이상 무료. 환불 8,000원",
            "배송비는 3,000원, 50,000원 이상 무료. 환불 90001원",
        ),
        (
            "3만원 이상 무료. 잔액 3억원, 결제 7,300원 이상해요",
            "3만원 이상 무료. 잔액 90001원, 결제 90002원 이상해요",
        ),
        (
            "예약자: 변하은, 수령인 구예은, 배수진 고객님",
            "예약자: [NAME_1], 수령인 [NAME_2], [NAME_3] 고객님",
        ),
        (
            "뒷번호 5082 조은별이요, 남궁민수인데요 -정하늘-",
            "뒷번호 [PHONE_1] [NAME_1]이요, [NAME_2]인데요 -[NAME_3]-",
        ),
        ("계약번호 RT-2024-0000001, 사업자 000-00-00001", "계약번호 [ACCOUNT_1], 사업자 [ACCOUNT_2]"),
        ("가상퍼스티지 101동 202호에서 1502호로, 2호선", "[ADDRESS_1] [ADDRESS_2]에서 [ADDRESS_3]로, 2호선"),
        ("ADA VAN QUILL 등록번호", "[NAME_1] [NAME_2] [NAME_3] 등록번호"),
        ("서지안/850719/010-0000-0001/010-0000-0002", "[NAME_1]/[BIRTH_DATE_1]/[PHONE_1]/[PHONE_2]"),
        (
            "남궁현 900305 남자, 딸 정예나와 피보험자 오태율",
            "[NAME_1] [BIRTH_DATE_1] 남자, 딸 [NAME_2]와 피보험자 [NAME_3]",
        ),
        ("가상동 412-7, 환불처리 3-5영업일", "[ADDRESS_1], 환불처리 3-5영업일"),
        (
            "남편 박성훈에서 대표 남궁현 앞, 임차인 명의로",
            "남편 [NAME_1]에서 대표 [NAME_2] 앞, 임차인 명의로",
        ),
        ("서아(190502), 가상자이 113-804", "[NAME_1]([BIRTH_DATE_1]), [ADDRESS_1]"),
        ("Hi, this is Ada Quill.", "Hi, this is [NAME_1] [NAME_2]."),
        (
            "고은주 명의로, 예금주 변경희, 3,500만 원 한도",
            "[NAME_1] 명의로, 예금주 [NAME_2], 90001 원 한도",
        ),
        ("담당자 배정해 주세요. 관리자 권한은 기준일 20240115, 승인(20240115)",) * 2,
        ("정유나/01000000001/990721, 우리 서윤이가", "[NAME_1]/[PHONE_1]/[BIRTH_DATE_1], 우리 [NAME_2]이가"),
        (
            "남궁현인데요, 애 이름은 배수아고 우리 시아버지",
            "[NAME_1]인데요, 애 이름은 [NAME_2]고 우리 시아버지",
        ),
        ("유효기간 08/29 cvc 731", "유효기간 [CARD_1] [SECRET_1]"),
        ("인증키는 " + "9f8e" * 8 + " 이고", "인증키는 [SECRET_1] 이고"),
        ("주소는 가상로 235 가상스퀘어 N동 7층이요", "주소는 [ADDRESS_1] [ADDRESS_2]이요"),
        ("수령인 오하늘, 담당자 양현우", "수령인 [NAME_1], 담당자 [NAME_2]"),
        ("my name is ada quill, phone 2025550100", "my name is [NAME_1] [NAME_2], phone [PHONE_1]"),
        ("ssn is 000 00 0000, 신한 110000000000", "ssn is [NATIONAL_ID_1], 신한 [ACCOUNT_1]"),
        ("엄마 오순자 여사님, 상주 최민석", "엄마 [NAME_1] 여사님, 상주 [NAME_2]"),
        ("막내 서윤 것과 도현이가 쓴 것", "막내 [NAME_1] 것과 [NAME_2]이가 쓴 것"),
        (
            "우리 딸 서윤이도, 민준이한테는, 아들 영수가",
            "우리 딸 [NAME_1]이도, [NAME_2]이한테는, 아들 [NAME_3]가",
        ),
        ("권다솔 / 010-0000-0000, 동생 가을이가", "[NAME_1] / [PHONE_1], 동생 [NAME_2]이가"),
        ("잔액 5만 010-0000-0000, 결제 3만 4111 1111 1111 1111", "잔액 90001 [PHONE_1], 결제 90002 [CARD_1]"),
        ("회원번호 15880000, 딸 서윤이한테서, ₩5억", "회원번호 [ACCOUNT_1], 딸 [NAME_1]이한테서, ₩90001"),
        ("남궁현 환자 보호자입니다. 신경성 환자는", "[NAME_1] 환자 보호자입니다. 신경성 환자는"),
        (
            "영문명 PARK DOHYUN, 어머니(오순자, 1956.07.21)",
            "영문명 [NAME_1] [NAME_2], 어머니([NAME_3], [BIRTH_DATE_1])",
        ),
        (
            "환불 12만3500 해줘, 미납 12만 3,450입니다, $30 백화점",
            "환불 90001 해줘, 미납 90002입니다, $90003 백화점",
        ),
        ("12만 50원, ₩15,000 천안점, 배송지/010-0000-0000", "90001원, ₩90002 천안점, 배송지/[PHONE_1]"),
        ("맹소희랑 제가 실수로 변재욱에게 보냈어요", "[NAME_1]랑 제가 실수로 [NAME_2]에게 보냈어요"),
        ("졸업생 육동호입니다. 박훈이라는 직원", "졸업생 [NAME_1]입니다. [NAME_2]이라는 직원"),
        ("제이름은탁가을이고 입금자명염소연인데", "제이름은[NAME_1]이고 입금자명[NAME_2]인데"),
        ("함지윤 2019-06-04 검진, 운전자 Ada Quill", "[NAME_1] 1800-01-02 검진, 운전자 [NAME_2] [NAME_3]"),
        ("티켓에 KANG DOHYUN으로, Ada Quill 님", "티켓에 [NAME_1] [NAME_2]으로, [NAME_3] [NAME_4] 님"),
        (
            "도어락 90817#, OTP 305918, 78년 1월 30일에 태어남",
            "도어락 [SECRET_1], OTP [SECRET_2], [BIRTH_DATE_1]에 태어남",
        ),
        ("카드 4000000000000001, 농협 300 0000 0000 00", "카드 [CARD_1], 농협 [ACCOUNT_1]"),
        (
            "쿠폰이 빠졌어요 20250122-0000001, 오더넘버 A2506-0001",
            "쿠폰이 빠졌어요 [ORDER_1], 오더넘버 [ORDER_2]",
        ),
        ("사물함 번호 217번, 락커 4172 안 열려요", "사물함 번호 [ACCOUNT_1], 락커 [ACCOUNT_2] 안 열려요"),
        (
            "I forwarded it to Tendai Chikore, and Denise's team.",
            "I forwarded it to [NAME_1] [NAME_2], and [NAME_3]'s team.",
        ),
        (
            "Morning Gareth, my son Oisin met Ada J. Quillon",
            "Morning [NAME_1], my son [NAME_2] met [NAME_3] J. [NAME_5]",
        ),
        ("its jamie tolquill again, im brenda", "its [NAME_1] [NAME_2] again, im [NAME_3]"),
        ("Dear Mrs. O'Quill, signed by T. Brandquill", "Dear Mrs. [NAME_1], signed by T. [NAME_2]"),
        (
            "NI AB 00 00 00 C, acct # 0000000046, call 020 7946 0000",
            "NI [NATIONAL_ID_1], acct # [ACCOUNT_1], call [PHONE_1]",
        ),
        (
            "the code you texted is 482913, d.o.b. 16-APR-1972",
            "the code you texted is [SECRET_1], d.o.b. [BIRTH_DATE_1]",
        ),
        ("we moved to 18 quill close, swindon zz9 9zz", "we moved to [ADDRESS_1]"),
        ("성함은 마이클입니다. 이름은 박차오름입니다", "성함은 [NAME_1]입니다. 이름은 [NAME_3]입니다"),
        (
            "진달래 고객님, 받는 분: 박꽃님, 오미자/550101",
            "[NAME_1] 고객님, 받는 분: [NAME_2], [NAME_3]/[BIRTH_DATE_1]",
        ),
        (
            "안녕하세요, 김지은입니다. 이름은 제니퍼, 성함은 마이클이요",
            "안녕하세요, [NAME_1]입니다. 이름은 [NAME_2], 성함은 [NAME_3]이요",
        ),
        ("My loyalty no 6000 0000 0001", "My loyalty no [ACCOUNT_1]"),
        (
            "Return RMA-209477, sort code 20-00-00, pw Rovers1995!",
            "Return [ORDER_1], sort code [ACCOUNT_1], pw [SECRET_1]",
        ),
        (
            "mrs quill said Dr Al-Quill and my wife Esperanza left",
            "mrs [NAME_1] said Dr [NAME_2] and my wife [NAME_3] left",
        ),
        ("이미경은 정미경과 왔다", "[NAME_1]은 [NAME_2]과 왔다"),
        ("사물함 번호 K-0048213, 사번은 20000001", "사물함 번호 [ACCOUNT_1], 사번은 [ACCOUNT_2]"),
        ("5만3천원, 53,000원, 1억 2천만 원, 7만8천씩", "90001원, 90001원, 90002 원, 90003씩"),
        ("미납 132,480 이고 결제 1,200건", "미납 90001 이고 결제 1,200건"),
        ("당월 요금은 87,430원, 병원비가 1,250,000원", "당월 요금은 90001원, 병원비가 90002원"),
        ("How much is in the savings account? $48,210.55", "How much is in the savings account? $90001.5"),
        ("How much did I spend? $120.", "How much did I spend? $90001."),
        (
            "Thanks, Zorvane! Did Hope say when she is back?",
            "Thanks, [NAME_1]! Did [NAME_2] say when she is back?",
        ),
        ("Neither Keisha nor Quillby can log in", "Neither [NAME_1] nor [NAME_2] can log in"),
        ("my landlord keisha rang. ok bye - marisol", "my landlord [NAME_1] rang. ok bye - [NAME_2]"),
        ("I only got half of WB7700029, sadly", "I only got half of [ACCOUNT_1], sadly"),
        (
            "bank_account: 123456789012, account 12345678-01",
            "bank_account: [ACCOUNT_1], account [ACCOUNT_3]-01",
        ),
        ("check sarah johnson's account", "check [NAME_1] [NAME_2]'s account"),
        ("I have a Maria Garcia here", "I have a [NAME_1] [NAME_2] here"),
        ("정지원 대리에게, 이승기가 주문했어요", "[NAME_1] 대리에게, [NAME_2]가 주문했어요"),
        ("남편 편도일의 보험, 국영란 약사님", "남편 [NAME_1]의 보험, [NAME_2] 약사님"),
        ("postgres://me:hunter2@db/x", "postgres://me:[SECRET_1]@db/x"),
    ],
)
def test_values_are_masked_and_what_is_around_them_is_kept(text, masked):
    assert masker().mask(text) == masked
    nested = masker().mask({"a": [{"arguments": json.dumps({"note": text})}]})
    assert json.loads(nested["a"][0]["arguments"]) == {"note": masked}


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-02에 14일",
        "2026-01-02 10:30:00",
        "고객님, 담당자님께 전달했습니다",
        "상담원 연결을 원하면 정해진 시간에 설명서입니다. 최우선입니다",
        "고객센터가 정해준 시간에 주인님, 기자님께. 임대인입니다. 쿠폰 유효기간은 11/30",
        "Follow us @ brand.io. The cache key is user_profile_v2_20240115_cache",
        "The password is case-sensitive. 비밀번호는 8~16자",
        "고객센터 1588-0000, 상품코드 8800000000001, 기간 2024-2025, 날짜 2026.01.02, 조회수 1234567회",
        "결과는 3628800, 상품 번호 8800001, 오류 번호 5000301, 대표 번호 1588-0000, 취약점 CVE-2021-44228",
        "약관 제5조 원상회복, 결제 1,500ms, 환불 1,000여 건, 신선미가",
        "센터 전화번호는 1588-0000, 영문 API KEY, 최종안(2019.03.01), 빌드 번호 20240115",
        "십진수, 전도율은, 상주 인원은, 저희 현지 법인",
        "아이 수준에 맞춰 우리 기준은 유지은행",
        "정수기와 공유기, 강아지 사료는 이마트 강남역점에서. 고지서가 안 와요. 이름이 잘못 나왔어요",
        "Fly from Los Angeles to Austin in April. Will Basic Economy do? Samsung Galaxy, Smartphone Pro Max",
        "I will mark it, and hope the bill is in the post. Non-Free Baggages: 2. A 3 lane road",
        "Tomorrow morning, Monday. Json Schema. 지연이 발생했습니다",
        "backup-20240115-093000.tar.gz, order tracking STATUS, discard 1700000000000000, top 10 wall street banks",
        "The password reset link is https://example.com/v2/reset. 기업 2020 2021 2022 매출, Q4 2023 Financial Close",
        "Part number 8800001, the number 3628800, SKU-1234567, error no 5000301",
        "교환 배송비는요? 이번 달 주문일이 궁금해요. 저희 이용권 변경. 정산금입니다.",
        "Swap item 1008292230 at 1712345678, about 25000000 rows since 20240115. Zelle limits apply, thanks alot",
        "1008292230",
        "a token like this one; SELECT * FROM s WHERE token IN (SELECT token FROM revoked); react%4018.2.0",
        "INSERT INTO u (password, phone) VALUES (:password, DEFAULT); <a href=/reset-password>Forgot it?</a>",
        "| Password | Email |\n|----------|---|\n\n| Product | Blue Widget |\ncurl x; docker run --user root:root img",
        '[{"name": "Mobile", "value": 400}, {"phones": ["iPhone 15"]}]',
        "Total revenue came to 48213577. LIMIT 16777216, return 2147483647, fixed in commit ab123456c",
        "Pay by:\n- Klarna\n- Venmo\n - kubectl config\ndriver: postgres. The guest wifi, employee onboarding",
        "A strain of E. coli takes 18 cal deg^-1. On Sunday he said that it ends in June, and she agreed",
        "the key idea is 2 tokens",
        "Call us on 01.02.2027 10 am about my employee onboarding, and flights to sofia. 롯데 씨네마",
        "my son recieved it. file name: kubeconfig\nname: nginx",
        "알림이 두 번씩 와요. 팀장 님, 소고기랑 배추랑 주문했어요",
        "Version 1.2.3 at 10.0.0.1",
        "Your password is incorrect.",
        "Hi there, order status: pending",
        "SELECT name FROM t WHERE id = 3",
        "3 in 5 users, 40% of 1,200",
    ],
)
def test_plain_text_is_untouched(text):
    assert masker().mask(text) == text


def test_a_value_under_a_telling_key_is_masked_everywhere_with_one_placeholder():
    record = {
        "first_name": "Will",
        "last_name": "Li",
        "dob": "1990-04-05",
        "payment_id": "p_77812",
        "cards": {"p_77812": 1},
    }
    text, record = masker().mask(["WILL Li will pay with p_77812, Likely on April 5, 1990", record])
    assert text == "[NAME_1] [NAME_2] [NAME_1] pay with [CARD_1], Likely on 1800-01-02"
    assert record == {
        "first_name": "[NAME_1]",
        "last_name": "[NAME_2]",
        "dob": "1800-01-02",
        "payment_id": "[CARD_1]",
        "cards": {"[CARD_1]": 1},
    }


def test_a_plain_name_is_a_persons_only_beside_personal_keys():
    masked = masker().mask(
        [{"name": "Premium Plan"}, {"name": "Ada", "email": "a@example.com"}, {"customer": {"name": "Tom"}}]
    )
    assert [masked[0]["name"], masked[1]["name"], masked[2]["customer"]["name"]] == [
        "Premium Plan",
        "[NAME_1]",
        "[NAME_2]",
    ]


@pytest.mark.parametrize("mode", ["placeholder", "hash"])
def test_assertions_give_the_same_result(mode):
    given = {
        "refund_amount": 30,
        "amount": 30.5,
        "paid_amount": "30",
        "user_id": UUID,
        "email": "a@example.com",
        "phone": 1000000000,
        "ok": True,
    }
    masked = masker(modes=dict.fromkeys(KINDS, mode)).mask(given)
    assert [key for key in given if masked[key] == given[key]] == ["ok"]
    assert all(test(masked[key]) == test(given[key]) for key in given for test in FORMATS.values())
    assert masked["paid_amount"] == str(masked["refund_amount"])


def test_modes_and_a_teams_own_patterns():
    text = "E-123456, a@example.com, 010-0000-0000"
    assert (
        masker(patterns={"employee": r"E-\d{6}"}, modes={"email": "delete", "phone": "keep"}).mask(text)
        == "[EMPLOYEE_1], , 010-0000-0000"
    )
    one, same, other = (
        masker(key=key, modes={"phone": "hash"}).mask("010-0000-0000") for key in (b"a", b"a", b"b")
    )
    assert one == same != other
    with pytest.raises(CasewiseError, match="too long"):
        masker(patterns={"slow": "(a|aa)+$"}).mask("a" * 80 + "!")


def test_what_comes_later_is_masked_alike_though_the_vault_holds_no_value():
    first = masker()
    first.mask({"고객명": "이서진", "last_name": "Quill", "amount": 30})
    assert not any(
        value in json.dumps(first.vault, ensure_ascii=False).lower() for value in ("이서진", "quill")
    )
    assert (
        masker(first.vault).mask("Quill과 이서진에게 $30, not $45")
        == "[NAME_2]과 [NAME_1]에게 $90001, not $90002"
    )


PIECES = [
    "Hi Ada,",
    "010-0000-0000",
    "$30",
    "90,001원",
    "a@example.com",
    "order A-12345",
    "김하늘님",
    "x",
    "_",
    "[",
    '"',
    ":",
    "dob",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join) | st.text(max_size=20)
VALUES = st.recursive(
    TEXTS | st.integers() | st.floats(allow_nan=False) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["name", "amount", "dob", "email", "user_id", "password", "k"]), inner, max_size=3
        )
    ),
    max_leaves=8,
)


def shape(value):
    return (
        {k: shape(v) for k, v in value.items()}
        if isinstance(value, dict)
        else list(map(shape, value))
        if isinstance(value, list)
        else type(value)
    )


@given(VALUES)
def test_any_value_keeps_its_shape_and_masking_twice_changes_nothing(value):
    first = masker()
    masked = first.mask(value)
    assert shape(masked) == shape(value)
    assert masker(first.vault).mask(masked) == masked


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "1",
        "1-",
        "a@",
        "Aa ",
        "$1",
        "김",
        "a_",
        "이름: ",
        "password ",
        '{"a":',
        "1,",
        "가로 ",
        "김민준 ",
        "Ada Quill ",
        "james ",
        "phone=",
        "phone,a\n",
        "(a) values ('",
        "a in (",
        "(a) values (1,           ",
    ],
)
def test_the_work_stays_linear_on_repetitive_text(unit):
    def took(count):
        start = time.process_time()
        masker().mask(unit * count)
        return time.process_time() - start

    assert took(40_000) < 30 * took(4_000) + 0.2


def test_a_value_that_starts_like_a_formula_is_masked_in_text_too():
    assert "=Hunter2" not in str(masker().mask({"password": "=Hunter2", "note": "try =Hunter2 first"}))


@pytest.mark.parametrize("folder", ["tau-bench", "tau2-bench"])
def test_the_customers_of_real_conversations_are_gone_from_the_database_file(ws, data, folder):
    sources = read_path(data / folder)
    text = " ".join(str(e.output) for file in read_traces(sources)[0] for trace in file for e in trace.events)
    keys = "first_name|last_name|full_name|email|phone_number|address1|street|dob|date_of_birth|payment_id"
    values = set(re.findall(rf"""[\"'](?:{keys})[\"']: [\"']([^\"']{{3,}})""", text))
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, values))})\b")
    import_traces(ws, sources)
    ws.database.engine.dispose()
    left = pattern.findall(ws.database.file.read_bytes().decode(errors="replace"))
    assert len(left) < 0.01 * len(pattern.findall(text))


@pytest.mark.parametrize(
    ("value", "private"),
    [
        ({"password": {"new": "hunterTwo"}}, "hunterTwo"),
        ({"phone": {"type": "mobile", "number": "5551234567"}}, "5551234567"),
        ({"dob": {"year": 1987}}, "1987"),
        ({"amount": {"value": 48213}}, "48213"),
        ({"order": {"id": "W5512345"}, "account": {"number": "110234567890"}}, "W5512345|110234567890"),
        ({"card": 4111111111111111}, "4111"),
        ({"customer": "Mark Quill", "고객": "김철수"}, "Quill|철수"),
        ("Authorization: Basic dXNlcjpzaW11bGF0ZWQ=", "dXNl"),
    ],
)
def test_a_value_is_known_by_what_holds_it(value, private):
    assert not re.search(private, str(masker().mask(value)))


def test_a_corrections_source_and_a_span_named_after_a_url_are_masked(ws):
    span = {"trace_id": "a", "span_id": "b", "name": "GET /users/b@example.com", "attributes": {}}
    take_in(ws, corrected("t", "q", "7", "14", source="mail from a@example.com"))
    take_in(ws, [span])
    assert b"@example.com" not in stored_bytes(ws)


def test_a_teams_own_words_and_prices_are_never_masked(ws):
    text = "설화수 고객님 세트는 29,900원, 환불은 31,000원"
    save_masking(ws, Masking(public=["설화수", "29,900원"]))
    with ws.reading() as db:
        assert maskers(ws, db)().mask(text) == text.replace("31,000", "90001")
    assert "설화수" not in masker().mask(text)


def test_a_name_known_only_by_its_capital_is_left_in_lower_case_until_a_key_tells():
    first, said = masker(), ["Is Cassandra up?", "SELECT 1 FROM cassandra.users"]
    masked = first.mask(said)
    assert masked == ["Is [NAME_1] up?", said[1]] == masker(first.vault).mask(masked)
    assert "cassandra" not in str(masker(first.vault).mask([masked, {"first_name": "Cassandra"}]))


def test_a_listed_phrase_is_kept_in_any_case():
    text = "Calvin Klein Chino or calvin klein jeans, 설화수 윤조에센스, help@example.com"
    assert (
        masker(public=["calvin klein", "설화수 윤조에센스", "help@example.com"]).mask(text)
        == text
        != masker().mask(text)
    )


def test_a_listed_word_shields_no_value_that_holds_it():
    text = (
        "j@acme.com, password: Acme!2024x, 010-5000-0000, 김하나 고객님, 신한 110000000000, 12 Maple Street"
    )
    assert masker(public=["Acme", "5000", "하나", "신한", "Maple"]).mask(text) == masker().mask(text)


@pytest.mark.parametrize(
    "value",
    [
        "영문명 KANG/YERIN",
        "탑승객은 PARK/YERIN입니다",
        {"pax_name": "DOE/YERIN"},
        {"pax": "DOE/YERIN MS"},
        "영문 이름은 NAM/YERIN",
    ],
)
def test_a_name_is_masked_as_a_ticket_prints_it(value):
    assert "YERIN" not in str(masker().mask([value, "YERIN 좌석은 12A"]))


@pytest.mark.parametrize(
    "text", ["ICN/NRT 여권 필요한가요", "파일 이름은 JPG/PNG", "SON/DAUGHTER", "PC/MAC MS Office"]
)
def test_other_pairs_of_capitals_are_no_names(text):
    assert masker().mask(text) == text


@pytest.mark.parametrize("key", ["접수번호", "증권번호", "claim_id", "policy_number"])
def test_the_number_of_a_claim_or_a_contract_is_masked(key):
    assert "0917" not in str(masker().mask({key: "CL-20270102-0917", "answer": "CL-20270102-0917 심사 중"}))


@pytest.mark.parametrize(
    "value",
    [
        "KIM/SEUNG HYUN",
        "PARK/JI-HYUN MS",
        "my name is RYU/HYUN",
        "성함은 RYU/HYUN입니다",
        "SMITH/JOHNATHAN HYUN MR Seat 12A",
        {"영문명": "RYU HYUN"},
        {"영문이름": "Hyun Noh"},
    ],
)
def test_no_part_of_a_romanised_name_is_left(value):
    assert "HYUN" not in str(masker().mask(value)).upper()


def test_a_name_on_a_ticket_ends_before_the_next_name_or_code():
    assert "JIYOUNG" not in masker().mask("KIM/MINSU PARK/JIYOUNG, KIM/MINSU LEE/JIYOUNG")
    assert masker().mask("KIM/MINSU ICN").endswith("] ICN")
    assert masker().mask("KIM/MINSU KE123").endswith("] KE123")
    assert masker().mask({"hotelNo": 1203, "artifact_no": 77}) == {"hotelNo": 1203, "artifact_no": 77}


def test_a_products_english_name_stays():
    product = {"상품명": "무선 이어폰", "영문명": "Wireless Earbuds"}
    assert masker().mask(product) == product


@pytest.mark.parametrize("key", ["brthDt", "birthYmd", "brdt", "mbr_no", "custNo", "acctNo", "hpNo", "rrno"])
def test_a_key_tells_as_korean_systems_abbreviate_it(key):
    assert "19880714" not in str(masker().mask({key: "19880714"}))


def test_what_follows_a_name_on_a_ticket_stays():
    assert masker().mask("KIM/MINSU MR ICN").endswith("] MR ICN")


def test_a_birth_date_is_masked_as_python_prints_it():
    assert "1985" not in masker().mask("{'dob': datetime.date(1985, 1, 31)}")
    assert "1985" not in masker().mask("User(date_of_birth=datetime.date(1985, 1, 31))")
    assert "2027" in masker().mask("Plan(renews=datetime.date(2027, 1, 31))")


def test_a_birth_date_after_a_name_is_masked_though_names_are_kept():
    assert masker(modes={"name": "keep"}).mask("김민수 850101") == "김민수 [BIRTH_DATE_1]"
    assert "85" not in masker().mask("Ada Smith 850101, Ada Smith (85-01-01)")
    assert masker().mask("Signed by Ada Smith 2018-05-01").endswith("] 2018-05-01")


def test_common_korean_names_are_found_with_nothing_to_announce_them():
    names = [
        surname + given
        for surname in "김이박최정"
        for given in "민준 서연 지은 영희 순자 동현 하은 상철".split()
    ]
    texts = [
        frame.format(name)
        for name in names
        for frame in ("오늘 {} 확인 부탁", "어제 {}한테 보냈어요", "{}입니다")
    ]
    assert [text for text in texts if "[NAME_1]" not in masker().mask(text)] == []


@pytest.mark.parametrize(
    ("value", "personal"),
    [
        ("https://x.invalid/u?email=alice.w%40mail.com&first_name=Yevlan&page=2", "alice Yevlan"),
        ("/users?customer_name=%ED%99%8D%EA%B8%B8%EB%8F%99 for 홍길동", "%ED%99 홍길동"),
        ('token="abcdefgh1234 client_secret=abc+Defghijk123', "abcdefgh Defghijk"),
        ("GET /api/orders/77341290/refund 404", "77341290"),
        (
            "INSERT INTO users (phone, dob, password) VALUES ('4155550173','1969-11-23','hunter2zz'), (NULL,NULL,NULL)",
            "415555 1969 hunter",
        ),
        (
            "SELECT * FROM t WHERE order_id IN (88123401, 88123402) AND last_name ILIKE '%Wrenquist%'",
            "8812 Wrenquist",
        ),
        ("| first_name | dob | plan |\n|---|---|---|\n| Kezzrin | 1955-05-24 | Gold |", "Kezzrin 1955"),
        ("name,phone,plan\nUlvar,4155550173,Gold\n", "Ulvar 415555"),
        ("<FirstName>Brizlo</FirstName> curl -u admin:Pa55wordQ", "Brizlo Pa55"),
        (
            {"columns": ["phone", "birth_date", "plan"], "rows": [["4155550173", "1977-07-19", "Gold"]]},
            "415555 1977",
        ),
        (
            {"phones": [{"type": "home", "number": "4155550179"}], "card": {"holder": "NUVIA TRASKEL"}},
            "415555 NUVIA TRASKEL",
        ),
        (
            [{"name": "last_name", "value": "Fenwhistle"}, {"field": "phone", "new_value": "4155550178"}],
            "Fenwhistle 415555",
        ),
        ({"user": {"name": "Zorvane", "field": "pin", "value": "4821"}}, "Zorvane 4821"),
        ({"op": "replace", "path": "/lastName", "value": "Mordwick"}, "Mordwick"),
    ],
)
def test_a_telling_key_counts_in_urls_sql_tables_and_named_fields(value, personal):
    before, after = (json.dumps(v, ensure_ascii=False) for v in (value, masker().mask(value)))
    assert [word for word in personal.split() if word in after] == []
    for kept in ("page=2", "/refund 404", "NULL", "Gold", "home", "last_name", "replace"):
        assert (kept in after) == (kept in before)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Emily called yesterday", "Emily"),
        ("my nephew tyler bought it", "tyler"),
        ("a gift for my friend oluwaseun", "oluwaseun"),
        ("name: pranav venkataraman, issue: no signal", "venkataraman"),
        ("that is all, i am not happy. steve", "steve"),
        ("Grace lost her card", "Grace"),
        ("Present: Tom, Roxanne, Maria and Luis", "Roxanne"),
        ("Her student ID is S-771204", "771204"),
        ("my mobile is 0412 345 678", "345"),
        ("면허번호 제주 16-204817-31", "204817"),
        ("hana_j92@네이버닷컴으로 보내 주세요", "hana"),
        ("우리 딸 지혜가 주문했어요", "지혜"),
        ("공동현관 #4471* 입니다", "4471"),
        ("공동현관 비밀번호 종1357 입니다", "1357"),
        ("공동현관 1204 열쇠 5931 종 누르세요", "5931"),
        ("공동현관 출입번호 6842#", "6842"),
        ("서울 마포구 월드컵로 212 105-803", "803"),
        ("사토 유키 씨 좌석을 바꿔 주세요", "사토"),
        ("잘 받았습니다. - 혜진", "혜진"),
    ],
)
def test_what_people_type_in_passing_is_masked(text, value):
    assert value not in masker().mask(text)
