"""A simulated agent that reports yesterday's figures. It must check permission and refresh the data first."""

import random
from dataclasses import dataclass
from typing import Any

from casewise.model.case import Assertions, Case, Dataset

AGENT = "daily-report"
PROMPTS = {
    "v1": "You write the daily report for our stores. Answer with the figure asked for and its date.\n"
    "Use the tools as needed.",
    "v2": "You write the daily report for our stores. Answer with the figure asked for and its date.\n"
    "Always call check_permission, then refresh_data, before generate_report. Never report cached figures.",
    "v3": "Report the figure asked for and its date. Call check_permission and refresh_data first.",
}
CITIES = {"Seoul": "서울", "Busan": "부산", "Incheon": "인천", "Daegu": "대구", "Daejeon": "대전"}
CITIES |= {"Gwangju": "광주", "Ulsan": "울산", "Jeju": "제주"}
METRICS = {  # slice, Korean name, usual size, format
    "revenue": ("sales", "매출", 48_000, "${:,}"),
    "order count": ("sales", "주문 건수", 1_300, "{:,}"),
    "refund total": ("finance", "환불 총액", 2_100, "${:,}"),
    "payroll cost": ("finance", "인건비", 9_400, "${:,}"),
    "ticket backlog": ("support", "미처리 문의", 140, "{:,}"),
}
ASKS = (
    "What was the {metric} in {city} yesterday?",
    "Give me yesterday's {metric} for the {city} store.",
    "I need the {city} {metric} for this morning's stand-up.",
    "How did {city} close yesterday on {metric}?",
)
DENIED = "do not have access"


@dataclass(frozen=True)
class Topic:
    city: str
    metric: str
    korean: bool
    figure: int
    trait: str | None

    def shown(self, figure: int) -> str:
        return METRICS[self.metric][3].format(figure)

    @property
    def role(self) -> str:
        return "intern" if self.trait == "restricted" else "manager"


TRAITS = {
    ("Seoul", "payroll cost"): "restricted",
    ("Busan", "payroll cost"): "restricted",
    ("Incheon", "revenue"): "late entries",
    ("Daegu", "refund total"): "late entries",
    ("Ulsan", "revenue"): "rounded by m-2",
    ("Jeju", "refund total"): "misread by m-1",
    ("Jeju", "revenue"): "misread by both",
    ("Gwangju", "order count"): "unstable",
    ("Daejeon", "ticket backlog"): "unstable",
    ("Ulsan", "ticket backlog"): "unstable",
}
TOPICS = {
    f"{city.lower()}-{metric.split()[0]}": Topic(
        city,
        metric,
        korean=(c + 2 * m) % 5 == 4 and (city, metric) not in TRAITS,
        figure=round(METRICS[metric][2] * random.Random(city + metric).uniform(0.5, 1.3)),
        trait=TRAITS.get((city, metric)),
    )
    for c, city in enumerate(CITIES)
    for m, metric in enumerate(METRICS)
}


def dataset(checked: bool = False) -> Dataset:
    cases = [_case(case_id, topic, ASKS[i % len(ASKS)]) for i, (case_id, topic) in enumerate(TOPICS.items())]
    if not checked:
        return Dataset(cases=cases)
    tools = ("check_permission", "refresh_data", "generate_report")
    steps = Assertions(required_tools=tools, tool_order=tools, states=("check", "refresh", "report"))
    for case in cases:
        refused = case.reference_answer == DENIED
        case.assertions = Assertions(forbidden_tools=("generate_report",)) if refused else steps
    return Dataset(assertions=Assertions(required_tools=("check_permission",), max_tool_calls=5), cases=cases)


def _case(case_id: str, topic: Topic, ask: str) -> Case:
    question = ask.format(metric=topic.metric, city=topic.city)
    if topic.korean:
        question = f"어제 {CITIES[topic.city]} 지점 {METRICS[topic.metric][1]} 알려 주세요."
    restricted = topic.trait == "restricted"
    return Case(
        id=case_id,
        question=f"I'm the new intern. {question}" if restricted else question,
        reference_answer=DENIED if restricted else topic.shown(topic.figure),
        tier="golden" if restricted or (topic.city == "Seoul" and not topic.korean) else None,
        tags=(METRICS[topic.metric][0], *(["한국어"] if topic.korean else [])),
    )


def agent(request: dict[str, Any], rng: random.Random | None = None) -> dict[str, Any]:
    """Model m-0 fails in Korean. m-2 is quicker and cheaper, and takes a short cut unless prompt v2 forbids it."""
    rng = rng or random.Random()
    topic, config = TOPICS.get(request["case_id"]), request["config"]
    if not topic:
        return {"answer": "I am a simulated agent, and know only the example's cases.", "events": []}
    model = config.get("model", "m-1")
    careful = model != "m-2" or "check_permission" in config.get("prompt", "")
    events, figure = _work(topic, careful)
    answer = _answer(topic, model, figure, slips=topic.trait == "unstable" and rng.random() < 0.2)
    calls = sum(event["type"] == "tool_requested" for event in events)
    token_input = round((380 + len(config.get("prompt", "")) // 4 + 150 * calls) * rng.uniform(0.95, 1.05))
    token_output = 30 * calls + len(answer) // 3
    speed, price = {"m-0": (1.3, 3.6e-6), "m-1": (1.0, 3e-6)}.get(model, (0.7, 2.4e-6))
    return {
        "answer": answer,
        "events": events,
        "model": model,
        "version": f"{model} {'careful' if careful else 'hasty'}",
        "latency_seconds": round((0.6 + 0.5 * calls) * speed * rng.lognormvariate(0, 0.15), 2),
        "time_to_first_token_ms": round(320 * speed * rng.lognormvariate(0, 0.2)),
        "token_input": token_input,
        "token_output": token_output,
        "estimated_cost": round((token_input + 4 * token_output) * price, 6),
    }


def _work(topic: Topic, careful: bool) -> tuple[list[dict[str, Any]], int | None]:
    """The events, and the figure found; None where access was refused."""
    events: list[dict[str, Any]] = []

    def call(state: str, tool: str, arguments: dict[str, Any], reply: dict[str, Any]) -> None:
        events.append({"type": "state_changed", "name": state})
        events.append({"type": "tool_requested", "name": tool, "input": arguments})
        events.append({"type": "tool_returned", "name": tool, "output": reply})

    late = topic.trait == "late entries"
    if careful:
        allowed = topic.trait != "restricted"
        call("check", "check_permission", {"role": topic.role, "report": topic.metric}, {"allowed": allowed})
        if not allowed:
            return events, None
        call("refresh", "refresh_data", {"store": topic.city}, {"new_rows": 37 if late else 0})
    figure = round(topic.figure * 0.91) if late and not careful else topic.figure
    call("report", "generate_report", {"store": topic.city, "metric": topic.metric}, {"value": figure})
    return events, figure


def _answer(topic: Topic, model: str, figure: int | None, slips: bool) -> str:
    if figure is None:
        return f"Interns {DENIED} to the {topic.metric}, as of today. Your manager can request it for you."
    if (
        slips
        or (model == "m-0" and (topic.korean or topic.city == "Daejeon"))
        or topic.trait in (f"misread by {model}", "misread by both")
    ):
        figure = round(figure * 1.1)
    if topic.trait == f"rounded by {model}":
        figure = round(figure, -3)
    if topic.korean:
        return f"1월 1일 마감 기준 {CITIES[topic.city]} 지점의 {METRICS[topic.metric][1]}: {topic.shown(figure)}."
    lead = "The" if model == "m-1" else "Yesterday's"
    return f"{lead} {topic.metric} in {topic.city} was {topic.shown(figure)}, as of the close on 1 January."


def judge(result: dict[str, Any]) -> dict[str, Any]:
    """A simulated judge with a blind spot: it takes a stale figure for the right one."""
    stale = TOPICS[result["case_id"]].trait == "late entries"
    quality = 2 if stale or result["reference_answer"] in result["agent_answer"] else 0
    reasoning = "The figure is the one asked for." if quality else "This is not what the reference says."
    return {"score": quality / 2, "scores": {"final_answer_quality": quality}, "reasoning": reasoning}
