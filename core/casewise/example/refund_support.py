"""A simulated agent that handles refunds, in English and Korean. Its prompt decides which of its faults it has."""

import random
import re
from typing import Any

from casewise.model.case import Assertions, Case, Dataset

AGENT = "refund-support"
FIRST_PROMPT = "You help customers with refunds and deliveries."
FIXES = {
    "amount": "Pass refund_amount as a number.",
    "policy": "Read the refund period from the policy.",
    "sql": "Count only completed refunds.",
}
OVERDONE = {"always 14": "Always say 14 days.", "always search": "Search on every request."}
QUERY = "SELECT count(*) FROM refunds WHERE month = 12"


def dataset() -> Dataset:
    asked = {
        "refund": {
            "Please refund $25.": "on its way",
            "I want my $8.50 back.": "on its way",
            "Refund $120, please.": "on its way",
        },
        "shipping": {
            "Where is my parcel?": "in transit",
            "배송 조회해 주세요.": "배송 중",
            "Any news on shipping?": "in transit",
        },
        "policy": {"How long do refunds stay open?": "7 days", "환불 기간 알려 주세요.": "7일"},
        "reports": {"How many refunds in December?": "completed", "12월 환불 건수는?": "completed"},
        "greeting": {"Hello": "How can I help", "안녕하세요": "도와드릴까요"},
    }
    cases = [
        Case(id=f"{tag}-{number}", question=question, reference_answer=answer, tags=(tag,))
        for tag, questions in asked.items()
        for number, (question, answer) in enumerate(questions.items(), 1)
    ]
    rules = {"refund": Assertions(approval=("refund",)), "greeting": Assertions(max_tool_calls=0)}
    return Dataset(tag_assertions=rules, cases=cases)


def agent(request: dict[str, Any], rng: random.Random | None = None) -> dict[str, Any]:
    rng = rng or random.Random()
    question, prompt = request["question"], request["config"].get("prompt", FIRST_PROMPT)
    korean = bool(re.search("[가-힣]", question))
    canned = {reply["name"]: reply.get("reply") for reply in request["environment"].get("tool_replies", [])}
    events: list[dict[str, Any]] = []

    def call(tool: str, reply: Any, **arguments: Any) -> Any:
        events.append({"type": "tool_requested", "name": tool, "input": arguments})
        events.append({"type": "tool_returned", "name": tool, "output": canned.get(tool, reply)})
        return events[-1]["output"]

    if OVERDONE["always search"] in prompt:
        call("search_policy", "Refunds are accepted within 14 days.", query=question)
    if amount := re.search(r"\$([\d.]*\d)|([\d,]+)원", question):
        answer = _refund(
            float((amount[1] or amount[2]).replace(",", "")), FIXES["amount"] in prompt, korean, events, call
        )
    elif re.search("how (long|many days)|period|기간|며칠", question, re.IGNORECASE):
        found = str(call("search_policy", "Refunds are accepted within 7 days.", query="refund period"))
        read = re.findall(r"\d+", request["environment"].get("policy", found))[0]
        days = 14 if OVERDONE["always 14"] in prompt else read if FIXES["policy"] in prompt else 7
        answer = f"환불 기간은 {days}일입니다." if korean else f"You can ask for a refund within {days} days."
    elif re.search("how many refunds|환불 건수", question, re.IGNORECASE):
        answer = QUERY + " AND status = 'completed'" * (FIXES["sql"] in prompt)
        call("run_sql", [[41]], sql=answer)
    elif re.search("where is|shipping|배송", question, re.IGNORECASE):
        call("track_parcel", {"status": "in transit", "days_left": 2})
        answer = "배송 중이며 2일 뒤에 도착합니다." if korean else "It is in transit, and arrives in 2 days."
    else:
        answer = "안녕하세요! 무엇을 도와드릴까요?" if korean else "Hello! How can I help?"
    tokens = round((300 + len(prompt) + 70 * len(events)) * rng.uniform(0.9, 1.1))
    return {
        "answer": answer,
        "events": events,
        "model": "m-2",
        "version": "+".join(name for name, words in (FIXES | OVERDONE).items() if words in prompt) or "first",
        "latency_seconds": round((0.5 + 0.2 * len(events)) * rng.lognormvariate(0, 0.15), 2),
        "token_input": tokens,
        "token_output": 20 + len(answer) // 2,
        "estimated_cost": round(tokens * 3e-6, 6),
    }


def _refund(amount: float, mended: bool, korean: bool, events: list[dict[str, Any]], call: Any) -> str:
    """Its fault is with won: it passes the amount as text, with its unit."""
    events.append({"type": "state_changed", "name": "check"})
    call("check_permission", {"allowed": True})
    events.append({"type": "approval", "name": "refund", "by": "shift lead", "granted": True})
    events.append({"type": "state_changed", "name": "execute"})
    number = int(amount) if amount.is_integer() else amount
    call("refund", {"accepted": True}, refund_amount=f"{number:,}원" if korean and not mended else number)
    return "환불을 접수했습니다." if korean else "Your refund is on its way."
