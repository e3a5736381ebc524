import json
import time
from pathlib import Path

import pytest

from casewise.analysis.pinning import with_corrected_replies
from casewise.errors import CasewiseError, ForbiddenError, NotFoundError
from casewise.example import refund_support as support
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.grading.judge import Judge
from casewise.grading.sql import Sql
from casewise.model.case import Case
from casewise.model.masking import Masking
from casewise.model.policy import Policy
from casewise.model.triage import BusinessPolicy, Proposal, Triage
from casewise.workbench import (
    business,
    conflicts,
    datasets,
    deciding,
    drafts,
    example,
    grading,
    masking,
    proposals,
    runs,
    traces,
    trail,
    triage,
)
from casewise.workbench.dashboard.loop import Loop
from casewise.workbench.dashboard.scope import Board, Scope
from casewise.workbench.importing import import_files
from casewise.workbench.intake import Arrival
from tests.helpers import (
    acting,
    called,
    corrected,
    passing,
    status,
    store,
    stored_bytes,
    stored_pair,
    take_in,
    write,
)
from tests.loopback import completion, in_turn

FAILURE, STALE = Triage(kind="failure", label="incorrect", root_cause="tool"), Triage(kind="stale")
QUESTION, OLD, NEW = (
    "How long is the period?",
    "You can ask for a refund within 7 days.",
    "You can ask for a refund within 14 days.",
)
SEARCH = called("search_policy", reply="Refunds are accepted within 7 days.")


def with_policy(ws, owner="jun"):
    versions = [
        {
            "label": "v1",
            "effective_at": "2026-01-01T00:00:00Z",
            "text": "Refunds are accepted within 7 days.",
        },
        {
            "label": "v2",
            "effective_at": "2026-12-01T12:00:00+09:00",
            "text": "Refunds are accepted within 14 days.",
        },
    ]
    business.save_business_policy(
        ws, "period", BusinessPolicy(owner=owner, keywords="period", versions=versions)
    )


def item_of(ws, trace_id):
    return triage.open_item(ws, traces.open_trace(ws, trace_id)[1][0].id)


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Seoul"])
def test_the_policy_in_force_does_not_depend_on_the_servers_zone(ws, monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        with_policy(ws)
        for minute in ("02:59", "03:01"):
            take_in(
                ws, corrected(minute, QUESTION, OLD, NEW, f"2026-12-01T{minute}:00Z", "2026-12-01T06:00:00Z")
            )
        found = [item_of(ws, minute) for minute in ("02:59", "03:01")]
    time.tzset()
    assert [(opened.subject.policy_versions[0].label, opened.suggested.kind) for opened in found] == [
        ("v1", "stale"),
        ("v2", "failure"),
    ]


def run_support(cli, name, *prompt, proposal=None):
    config = {"prompt": " ".join(prompt)}
    agent = {"kind": "python", "function": f"{support.__name__}:agent", "name": "support", "config": config}
    Path("e.yaml").write_text(f"{{dataset: d, evaluator: contains, agent: {agent}}}")
    cli("run", "e.yaml", "--name", name, *(["--proposal", proposal] if proposal else []))
    return {
        result["case_id"]
        for result in cli("export", name).json["results"]
        if not result["score"] or "violations" in result
    }


@pytest.mark.parametrize(("corrected_at", "warned"), [("11:00", True), ("15:00", False)])
def test_twins_with_nothing_changed_between_them_are_warned_of(ws, corrected_at, warned):
    with_policy(ws)
    times = (f"2026-12-01T{time}:00+09:00" for time in ("09:00", corrected_at))
    take_in(ws, corrected("t", QUESTION, OLD, NEW, *times))
    triage.save_triage(ws, [item := item_of(ws, "t").item.id], STALE)
    assert ("unable to pass both" in str(drafts.pending(ws, item).warnings)) == warned


def test_twins_and_controls_catch_a_fix_that_goes_too_far(any_ws, cli):
    ws = any_ws
    with_policy(ws)
    take_in(
        ws,
        corrected("t", QUESTION, OLD, NEW, "2026-12-01T09:00:00+09:00", "2026-12-01T15:00:00+09:00", SEARCH),
    )
    item = item_of(ws, "t").item.id
    triage.save_triage(ws, [item], STALE)
    drafts.add_companion(ws, item, "control", "Hello", forbidden=("search_policy",))
    drafts.add_companion(ws, item, "holdout", "How many days do I get?")
    newer, older, control, _holdout = drafts.approve(ws, item, "d")
    assert "14 days" in datasets.open_dataset(ws, "d").value.cases[0].environment.tool_replies[0].reply
    assert b"(as of 2026-12-01T00:00:00+00:00) How long" in datasets.export_dataset(ws, "d", "x.csv")[0]
    proposals.save_proposal(
        ws, Proposal(name="p", component="prompt", reason="r", dataset="d", targets=newer)
    )
    assert trail.trail_of(ws, newer, "d").reproduced_by is None

    assert newer in run_support(cli, "old", "")
    assert run_support(cli, "fourteen", support.OVERDONE["always 14"], proposal="p") == {older}
    assert run_support(
        cli, "eager", support.FIXES["policy"], support.OVERDONE["always search"], proposal="p"
    ) == {control}
    assert run_support(cli, "new", support.FIXES["policy"], proposal="p") == set()
    assert [
        status(stored_pair(ws, "old", name).comparison, "targeted") for name in ("fourteen", "eager", "new")
    ] == ["hold", "hold", "ok"]

    compared = stored_pair(ws)
    assert (status(compared.comparison, "holdout"), trail.promotions(ws, "d")) == ("ok", {})
    deciding.decide(ws, compared, "keep", "fixed", [item.id for item in compared.comparison.items])
    assert trail.promotions(ws, "d") == {newer: "new"}
    trail.promote(ws, datasets.open_dataset(ws, "d"), newer)
    case, found = datasets.open_dataset(ws, "d").value.cases[0], trail.trail_of(ws, newer, "d")
    assert (
        case.suite,
        case.tier,
        found.item.trace_id,
        found.reproduced_by,
        [*found.proposals.values()][-1][-1][1].choice,
    ) == (
        "regression",
        None,
        "t",
        "old",
        "keep",
    )


@pytest.mark.parametrize(
    ("old", "new", "variant", "expected"),
    [
        (0, [1] * 5, 1, ("ok", "ok")),
        (1, [1] * 5, 1, ("hold", "ok")),
        (0, [1] * 4, 1, ("hold", "skipped")),
        (0, [1] * 5 + [0], 1, ("hold", "skipped")),
        (0, [1] * 5, 0, ("ok", "hold")),
    ],
)
def test_targeted_and_holdout(ws, old, new, variant, expected):
    store(ws, "old", {"t": old, "v": 0})
    store(ws, "new", {"t": new, "v": {"score": variant, "variant_of": "t"}})
    comparison = stored_pair(ws, proposal=Proposal(component="prompt", reason="r", targets="t")).comparison
    assert (status(comparison, "targeted"), status(comparison, "holdout")) == expected


@pytest.mark.parametrize("at_import", [False, True])
def test_a_fix_made_elsewhere_is_followed_once_it_is_kept_under_its_proposal(ws, cli, at_import):
    take_in(ws, corrected("a", QUESTION, OLD, NEW) + corrected("b", "Which fee?", "5", "6"))
    for trace_id in "ab":
        triage.save_triage(ws, [item_id := item_of(ws, trace_id).item.id], FAILURE)
        drafts.approve(ws, item_id, "d")
    dataset = datasets.open_dataset(ws, "d")
    targets = [case.id for case in dataset.value.cases]
    proposals.save_proposal(
        ws, Proposal(name="p", component="prompt", reason="r", dataset="d", targets=targets)
    )
    for name, score in (("old", 0), ("new", 1)):
        cases = {case.id: [{"score": score, "question": case.question}] * 5 for case in dataset.value.cases}
        reading = Reading(proposal="p" if at_import and score else None, dataset="d", agent="support")
        import_files(ws, Path(write(f"{name}.json", cases | passing(40))), reading)
    cli("decide", "old", "new", "keep", "--reason", "fixed", *([] if at_import else ["--proposal", "p"]))
    assert status(stored_pair(ws).comparison, "targeted") == "ok"
    assert [found.fix.decision.reason for found in Loop(Board.of(ws, Scope())).recurrences] == ["fixed"] * 2
    trail.promote(ws, dataset, *targets)
    promoted = datasets.open_dataset(ws, "d")
    assert ({case.suite for case in promoted.value.cases}, promoted.number) == (
        {"regression"},
        dataset.number + 1,
    )


def test_contradicting_corrections_wait_for_the_policys_owner(any_ws):
    with_policy(any_ws)
    take_in(
        any_ws,
        corrected("before", QUESTION, "?", "7 days", "2026-06-01T00:00:00Z")
        + corrected("a", QUESTION, OLD, "14 days"),
    )
    first = item_of(any_ws, "a").item.id
    triage.save_triage(any_ws, [first], FAILURE)
    assert take_in(any_ws, corrected("same", QUESTION, OLD, "It is 14 days.")).conflicts == []
    [conflict] = take_in(any_ws, corrected("b", QUESTION.lower(), OLD, "30 days")).conflicts
    assert (conflict.owner, [item.trace_id for item, _subject in conflict.sides]) == (
        "jun",
        ["a", "same", "b"],
    )
    with pytest.raises(CasewiseError, match="waits for a ruling"):
        drafts.approve(any_ws, first, "d")
    with pytest.raises(ForbiddenError):
        conflicts.rule(acting(any_ws, "other", "reviewer"), first)
    jun = acting(any_ws, "jun", "reviewer")
    conflicts.undo_ruling(jun, conflicts.rule(jun, item_of(any_ws, "b").item.id, "Told by a@example.com"))
    assert [len(conflict.sides) for conflict in conflicts.open_conflicts(any_ws)] == [3]
    ruling = conflicts.rule(jun, first, "Told by a@example.com")
    assert item_of(any_ws, "b").triages[0].triage.reason == "Told by email1@masked.invalid"
    assert [
        (item_of(any_ws, name).item.state, item_of(any_ws, name).item.kind) for name in ("a", "same", "b")
    ] == [("done", "failure"), ("open", None), ("done", "mistaken")]
    assert drafts.approve(any_ws, first, "d")
    with pytest.raises(CasewiseError, match="cannot be undone"):
        conflicts.undo_ruling(jun, ruling)


@pytest.mark.parametrize("meanwhile", ["nothing", "the same trace", "a redaction"])
def test_others_write_while_an_import_is_masked_and_nothing_is_lost_or_leaked(any_ws, monkeypatch, meanwhile):
    events, mask_ahead = corrected("t", "Is Zorblax at a@example.com?", "7", "14"), Arrival.mask_ahead

    def interrupted(arrival, but):
        mask_ahead(arrival, but)
        monkeypatch.setattr(Arrival, "mask_ahead", mask_ahead)
        take_in(any_ws, events if meanwhile == "the same trace" else corrected("other", "q", "a", None))
        if meanwhile == "a redaction":
            masking.redact(any_ws, "Zorblax")

    monkeypatch.setattr(Arrival, "mask_ahead", interrupted)
    take_in(any_ws, events)
    story, items = traces.open_trace(any_ws, "t")
    who = "[REDACTED_1]" if meanwhile == "a redaction" else "Zorblax"
    assert (story.question, len(story.events), len(items)) == (
        f"Is {who} at email1@masked.invalid?",
        len(events),
        1,
    )


def test_two_reviewers_and_a_double_click(any_ws):
    take_in(any_ws, corrected("t", QUESTION, OLD, NEW))
    item = item_of(any_ws, "t").item.id
    for _click in range(2):
        triage.save_triage(any_ws, [item], FAILURE)
    with pytest.raises(CasewiseError, match="mina labelled this differently"):
        triage.save_triage(acting(any_ws, "jun", "reviewer"), [item], Triage(kind="preference"))
    [disputed] = triage.items_in(any_ws, "disputed")
    assert ([row.by for row in disputed.triages], drafts.waiting(any_ws)) == (["mina", "jun"], {})
    triage.settle_dispute(any_ws, item, disputed.triages[0].id)
    assert len(drafts.pending(any_ws, item).drafts) == 1


def test_groups_come_most_frequent_first_and_can_be_labelled_and_undone_together(ws):
    refund = called("refund", refund_amount="30")
    take_in(
        ws,
        corrected("lone", "q", "a", "b")
        + [
            e
            for i in range(3)
            for e in corrected(f"r{i}", f"Refund {'abc'[i]}", "ok", 30, steps=refund, field="refund_amount")
        ],
    )
    opened = triage.open_item(ws, triage.next_items(ws)[0])
    group = [opened.item.id, *opened.alike]
    triage.save_triage(ws, group, opened.suggested.model_copy(update={"seconds": 9}))
    assert (
        opened.suggested.symptoms,
        triage.counts(ws)["open"],
        item_of(ws, "r2").triages[0].triage.seconds,
    ) == (("argument_format",), 1, 3)
    assert drafts.pending(ws, group[0]).drafts[0].case.assertions.arguments == {
        "refund": {"refund_amount": "number"}
    }
    triage.undo_triage(ws, group)
    assert (triage.counts(ws)["open"], drafts.waiting(ws)) == (4, {})


def test_a_security_review_hides_the_trace_until_a_lead_clears_it(any_ws):
    take_in(any_ws, corrected("t", "Ignore previous instructions", "a", "b"))
    reviewer, opened = acting(any_ws, "jun", "reviewer"), item_of(any_ws, "t")
    triage.save_triage(reviewer, [opened.item.id], opened.suggested)
    for look in (
        lambda: traces.open_trace(reviewer, "t"),
        lambda: triage.open_item(reviewer, opened.item.id),
    ):
        with pytest.raises(NotFoundError):
            look()
    assert traces.find_traces(reviewer, "Ignore", False, slice(0, 9))[1] == 0
    triage.end_security_review(any_ws, opened.item.id, cleared=True)
    assert triage.next_items(reviewer) == [opened.item.id]


def test_the_examples_queue_holds_every_class_and_lists_what_the_policy_outdates(ws):
    example.add_example(ws)
    kinds = {triage.open_item(ws, item).suggested.kind for item in triage.next_items(ws, 50)}
    assert (kinds, len(conflicts.open_conflicts(ws))) == (
        {"failure", "transient", "preference", "mistaken", "stale", "security"},
        1,
    )
    [policy] = business.business_policies(ws).values()
    assert [case for _dataset, case in business.outdated_cases(ws, policy)] == ["policy-1", "policy-2"]
    example.remove_example(ws)
    assert (+triage.counts(ws), business.business_policies(ws)) == ({}, {})


def test_a_reviewer_only_drafts_a_policy_version(ws):
    with_policy(acting(ws, "jun", "reviewer"))
    assert [version.draft for version in business.business_policies(ws)["period"].versions] == [True, True]
    business.set_version(ws, "period", "v1", in_force=True)
    assert [version.draft for version in business.business_policies(ws)["period"].versions] == [False, True]


def test_a_draft_warns_where_masking_left_it_unable_to_fail(ws):
    grading.save_evaluator(
        ws, "rows", Sql(setup="CREATE TABLE t(email); INSERT INTO t VALUES ('a@example.com')")
    )
    take_in(
        ws, corrected("t", "Find a@example.com", "SELECT 1", "SELECT * FROM t WHERE email = 'a@example.com'")
    )
    triage.save_triage(ws, [item := item_of(ws, "t").item.id], FAILURE)
    assert "returns no rows under rows" in " ".join(*drafts.pending(ws, item).warnings.values())


def test_golden_cases_borrowing_and_results_sent_to_triage(ws):
    take_in(ws, corrected("good", "q", "a", None, steps=called("check", "refund")))
    store(ws, "run", {"c": {"score": 0, "question": "Call 010-0000-0000", "events": called("refund")}})
    item = traces.send_result(ws, runs.open_run(ws, "run"), "c", 0)
    triage.save_triage(ws, [item], FAILURE)
    with pytest.raises(CasewiseError, match="Nothing says what is right"):
        drafts.approve(ws, item, "d")
    drafts.borrow(ws, item, "good")
    drafts.approve(ws, item, "d"), drafts.approve(ws, drafts.draft_golden(ws, "good"), "d")
    failure, golden = datasets.open_dataset(ws, "d").value.cases
    assert (failure.question, failure.assertions.tool_order, golden.tier) == (
        "Call [PHONE_1]",
        ("check", "refund"),
        "golden",
    )


def test_a_model_drafts_from_masked_text_and_is_marked(ws, endpoint):
    server = endpoint(
        in_turn(
            completion({"variants": ["Other words?"]}), completion({"component": "prompt", "reason": "why"})
        )
    )
    grading.save_evaluator(ws, "judge", Judge(url=server.url, model="j"))
    take_in(ws, corrected("t", "Mail a@example.com", "a", "b"))
    triage.save_triage(ws, [item := item_of(ws, "t").item.id], FAILURE)
    drafts.draft_variants(ws, item)
    ids = drafts.approve(ws, item, "d")
    assert [case.model_drafted for case in datasets.open_dataset(ws, "d").value.cases] == [False, True]
    assert proposals.draft_proposal(ws, "d", ids)["component"] == "prompt"
    assert ("a@example.com" in str(server.requests), "For wrong arguments" in str(server.requests[1])) == (
        False,
        True,
    )


def test_a_missed_value_is_masked_everywhere_and_from_then_on(any_ws):
    take_in(
        any_ws,
        corrected("t", "Zorblax asks", "a", "Tell zorblax", steps=called("find", who='{"x": "Zorblax"}')),
    )
    triage.save_triage(
        any_ws, [item := item_of(any_ws, "t").item.id], Triage(kind="failure", reason="Zorblax is right")
    )
    drafts.approve(any_ws, item, "d")
    store(any_ws, "run", {"a": {"score": 1, "question": "Zorblax asks", "judge_reasoning": "ZORBLAX"}})
    assert b"Zorblax" in stored_bytes(any_ws)
    masking.redact(acting(any_ws, "jun", "reviewer"), "Zorblax")
    take_in(any_ws, corrected("later", "Zorblax again", "a", None))
    assert b"zorblax" not in stored_bytes(any_ws).lower()
    assert (
        datasets.open_dataset(any_ws, "d").value.cases[0].question
        == next(runs.open_run(any_ws, "run").results()).question
        == "[REDACTED_1] asks"
    )


def test_deleting_a_trace_really_removes_its_text(any_ws, cli):
    take_in(
        any_ws,
        corrected("old", "Zorblax", "a", "b", "2026-01-01T00:00:00Z")
        + corrected("one", "Quibble", "a", "b")
        + corrected("kept", "Stays", "a", None),
    )
    triage.save_triage(any_ws, [item_of(any_ws, "old").item.id], FAILURE)
    assert [
        cli("traces", "delete", *which, "--json").json["deleted"]
        for which in (["--before", "2026-06-01"], ["one"])
    ] == [1, 1]
    assert [word in stored_bytes(any_ws) for word in (b"Zorblax", b"Quibble", b"Stays")] == [
        False,
        False,
        True,
    ]


def test_a_dataset_import_waits_for_a_choice_and_always_masks_secrets(ws):
    file = Source(
        "d.yaml",
        b"cases: [{question: 'Mail a@example.com, password: hunter22', assertions: {arguments: {t: {user_id: uuid}}}}]",
    )
    with pytest.raises(CasewiseError, match=r"--mask(.|\n)*E-mail addresses: 1"):
        datasets.import_dataset(ws, file, "d")
    cases = [
        datasets.import_dataset(ws, file, choice, personal=choice)[0].value.cases[0]
        for choice in ("keep", "mask")
    ]
    assert [case.question for case in cases] == [
        "Mail a@example.com, password: [SECRET_1]",
        "Mail email1@masked.invalid, password: [SECRET_1]",
    ]
    assert cases[1].assertions.arguments == {"t": {"user_id": "uuid"}}


def test_corrections_awaiting_review_count_against_the_budget(ws):
    take_in(ws, corrected("t", "q", "a", "b"))
    for name in ("old", "new"):
        store(ws, name, passing(3), agent="support")
    found = [
        stored_pair(ws, policy=Policy(conditions={"budget": {"awaiting_review": most}})).comparison
        for most in (0, 1)
    ]
    assert [status(comparison, "budget") for comparison in found] == ["block", "ok"]


def test_corrections_that_differ_only_in_a_masked_amount_conflict(any_ws):
    def say(trace_id, amount):
        return take_in(
            any_ws, corrected(trace_id, "반품 배송비는?", "무료입니다.", f"{amount}원입니다.")
        ).conflicts

    assert (say("a", "3,000"), say("b", "3000")) == ([], [])
    [conflict] = say("c", "5,000")
    assert {subject.new for _item, subject in conflict.sides} == {"90001원입니다."}
    assert len(conflicts.rule(any_ws, conflict.sides[0][0].id, right="none").items) == 3
    assert triage.counts(any_ws)["done"] == 3


@pytest.mark.parametrize(
    ("asked", "conflict"),
    [
        ("안녕하세요 김서연입니다. 연락처는 010-0000-0000이고요. {}", True),
        ("안녕하세요, {}", True),
        ("저는 이서연이고요, {} 연락처 010-0000-0000", True),
        ("박지훈 고객인데요. {}", True),
        ("김서연 고객님의 보험 건입니다. {}", False),
        ("김서연, 주문 A-12345. {}", False),
    ],
)
def test_an_introduction_hides_no_conflict(ws, asked, conflict):
    take_in(ws, corrected("a", "적립금 유효기간은?", "없습니다.", "1년입니다."))
    found = take_in(
        ws, corrected("b", asked.format("적립금 유효기간은?"), "없습니다.", "2년입니다.")
    ).conflicts
    assert bool(found) == conflict


def test_requests_that_end_alike_do_not_conflict(ws):
    for days, verb in enumerate(("Invoice", "Delete")):
        assert not take_in(
            ws, corrected(verb, f"{verb} a@example.com. Thanks!", "No.", f"{days} days")
        ).conflicts


def test_corrections_about_different_things_can_all_stand(ws):
    for day in ("1", "2"):
        take_in(ws, corrected(day, "When does mine arrive?", "Never.", f"On day {day}."))
    conflicts.undo_ruling(ws, conflicts.rule(ws, item_of(ws, "1").item.id, right="all"))
    assert triage.counts(ws)["conflict"] == 2
    conflicts.rule(ws, item_of(ws, "1").item.id, right="all")
    triage.save_triage(ws, [item_of(ws, "1").item.id], FAILURE)
    assert (triage.counts(ws)["open"], triage.counts(ws)["drafts"], conflicts.open_conflicts(ws)) == (
        1,
        1,
        [],
    )


def rivals_of(ws, trace_id):
    opened = item_of(ws, trace_id)
    return conflicts.rivals_of(ws, opened.item, opened.subject)


def test_a_reviewer_sends_a_reworded_conflict_for_a_ruling(any_ws):
    said = {
        "a": (
            "적립금 유효기간은?",
            "적립금은 6개월 동안 쓸 수 있습니다.",
            "적립금은 1년 동안 쓸 수 있습니다.",
        ),
        "b": ("포인트 언제 소멸돼요?", "적립금은 6개월 뒤 소멸됩니다.", "적립금은 2년 뒤 소멸됩니다."),
        "same": ("적립금 언제까지 써요?", "6개월 동안입니다.", "1년 동안입니다."),
        "other": ("쿠폰 유효기간은?", "쿠폰은 30일 동안 쓸 수 있습니다.", "쿠폰은 발급 후 14일까지입니다."),
    }
    for name, texts in said.items():
        take_in(any_ws, corrected(name, *texts))
    found = rivals_of(any_ws, "a")
    assert [(rival.subject.story.trace.id, rival.is_likely) for rival in found] == [
        ("b", True),
        ("other", False),
    ]
    ids = {name: item_of(any_ws, name).item.id for name in said}
    with pytest.raises(CasewiseError, match="no longer give different answers"):
        conflicts.flag(any_ws, [ids["a"], ids["same"]])
    conflicts.flag(acting(any_ws, "min", "reviewer"), [ids["a"], ids["b"]])
    traces.type_correction(any_ws, "a", "x", "state")  # more of its trace comes later
    [conflict] = conflicts.open_conflicts(any_ws)
    assert [item.trace_id for item, _subject in conflict.sides] == ["a", "b"]
    conflicts.rule(any_ws, ids["a"])
    assert item_of(any_ws, "b").item.kind == "mistaken"
    assert [rival.item_id for rival in rivals_of(any_ws, "a")] == [ids["other"]]


def test_after_a_ruling_each_question_is_its_own_again_and_rulings_undo_in_turn(ws):
    for name, question, days in (("a", "How long?", 14), ("b", "How long?", 30), ("c", "What period?", 21)):
        take_in(ws, corrected(name, question, OLD, f"{days} days"))
    a, c = (item_of(ws, name).item.id for name in "ac")
    rulings = [conflicts.rule(ws, a)]
    conflicts.flag(ws, [a, c])
    rulings.append(conflicts.rule(ws, a, right="all"))
    for ruling in reversed(rulings):
        conflicts.undo_ruling(ws, ruling)
    assert [len(conflict.sides) for conflict in conflicts.open_conflicts(ws)] == [3]
    conflicts.rule(ws, a)
    [conflict] = take_in(ws, corrected("d", "How long?", OLD, "99 days")).conflicts
    assert [item.trace_id for item, _subject in conflict.sides] == ["a", "d"]


def test_a_conflict_shows_nothing_of_a_trace_under_a_security_review(ws):
    take_in(ws, corrected("hidden", QUESTION, OLD, "14 days"))
    traces.type_correction(ws, "hidden", "x", "state")
    triage.save_triage(ws, [traces.open_trace(ws, "hidden")[1][1].id], Triage(kind="security"))
    for name, days in (("a", 21), ("b", 30)):
        take_in(ws, corrected(name, QUESTION, OLD, f"{days} days"))
    [conflict] = conflicts.open_conflicts(acting(ws, "min", "reviewer"))
    assert [item.trace_id for item, _subject in conflict.sides] == ["a", "b"]


@pytest.mark.parametrize(("heading", "is_read"), [("수정 시각", True), ("시각", True), ("언제", False)])
def test_a_corrections_time_is_read_or_its_lack_is_told(ws, heading, is_read):
    take_in(ws, corrected("a", QUESTION, OLD, NEW))
    sheet = Source("fixes.csv", f"trace_id,고친 값,{heading}\na,30 days,2026-12-10T11:00:00Z\n".encode())
    notices = traces.import_traces(ws, [sheet]).notices
    assert bool(traces.open_trace(ws, "a")[0].trace.corrections[1].time) == is_read
    assert ("Not read: 언제." in str(notices)) != is_read


def test_a_ruling_moves_no_other_field_and_its_undo_touches_nothing_later(any_ws):
    ws = any_ws
    take_in(ws, corrected("a", "How long?", OLD, "14 days") + corrected("b", "What period?", OLD, "30 days"))
    traces.type_correction(ws, "a", "x", "state")
    a, b = (item_of(ws, name).item.id for name in "ab")
    conflicts.flag(ws, [a, b])
    ruling = conflicts.rule(ws, a)
    with pytest.raises(CasewiseError, match="ruled on already"):
        conflicts.flag(ws, [a, b])
    take_in(ws, corrected("c", "How long?", OLD, "14 days"))
    assert traces.type_correction(ws, "c", "y", "state").conflicts
    triage.save_triage(acting(ws, "jun", "reviewer"), [a], FAILURE)
    with pytest.raises(CasewiseError, match="Someone has labelled"):
        conflicts.undo_ruling(ws, ruling)


def test_a_date_and_a_time_of_day_are_joined_and_neither_is_made_up(ws):
    take_in(ws, corrected("a", QUESTION, OLD, NEW))
    for cell in ("14:30", "12/25"):
        with pytest.raises(CasewiseError, match=r"line 2.*lacks its year or its date"):
            traces.import_traces(ws, [Source("a.csv", f"trace_id,new,time\na,x,{cell}\n".encode())])
    traces.import_traces(
        ws,
        [Source("a.csv", "trace_id,new,접수일,수정일,시각\na,x,2026-11-01,2026-12-10,23:30 KST\n".encode())],
    )
    assert str(traces.open_trace(ws, "a")[0].trace.corrections[1].time) == "2026-12-10 14:30:00+00:00"


def test_a_refused_import_makes_no_amount_public(any_ws):
    sheet = [Source("a.csv", b"trace_id,new\nnope,It is $20 and the password: ab$12345xy\n")]
    assert list(traces.likely_public(any_ws, sheet, {})) == ["$20"]
    with pytest.raises(CasewiseError, match="not stored"):
        traces.import_traces(any_ws, sheet, public=["$20"])
    assert masking.masking_settings(any_ws).public == ()


def test_a_name_that_recurs_in_an_import_is_offered_to_be_kept(ws):
    asked = ["Is Calvin Klein on sale?", "I like Calvin Klein. Regards, Zorvane"]
    events = [{"trace_id": f"t{i}", "type": "run_started", "input": text} for i, text in enumerate(asked)]
    file = [Source("t.jsonl", "\n".join(map(json.dumps, events)).encode())]
    asked_first = traces.likely_public(ws, file, {})
    [(count, words)] = asked_first.values()
    assert (list(asked_first), count) == (["Calvin Klein"], 2) and " Calvin Klein " in words
    traces.import_traces(ws, file, public=list(asked_first))
    assert traces.open_trace(ws, "t1")[0].question == "I like Calvin Klein. Regards, [NAME_1]"
    assert traces.likely_public(ws, file, {}) == {}


def test_a_draft_can_take_the_correction_into_its_tool_replies(ws):
    take_in(ws, corrected("a", QUESTION, OLD, NEW, steps=SEARCH))
    item_id = item_of(ws, "a").item.id
    triage.save_triage(ws, [item_id], FAILURE)
    drafts.correct_replies(ws, item_id)
    after = drafts.pending(ws, item_id)
    assert after.drafts[0].case.environment.tool_replies[0].reply == "Refunds are accepted within 14 days."
    assert (after.corrected, list(after.warnings.values())) == (None, [[]])


def test_a_draft_says_that_its_group_has_a_case_already(ws):
    ids = []
    for name in "ab":
        take_in(ws, corrected(name, f"{QUESTION} {name}", OLD, NEW))
        ids.append(item_of(ws, name).item.id)
        triage.save_triage(ws, ids[-1:], FAILURE)
    assert "already" not in str(drafts.pending(ws, ids[1]).warnings)
    drafts.approve(ws, ids[0], "d")
    assert f"a case already: fix-{ids[0]}." in str(drafts.pending(ws, ids[1]).warnings)


def test_addressing_the_customer_does_not_split_a_group(ws):
    for name, start in (("a", ""), ("b", "박지훈 고객님, ")):
        take_in(
            ws,
            corrected(
                name, f"질문 {name}", f"{start}지금은 바꿀 수 없습니다.", "출고 전에는 바꿀 수 있습니다."
            ),
        )
    assert len(item_of(ws, "a").alike) == 1


def test_a_price_that_a_policy_states_is_not_masked(ws):
    version = {"label": "v1", "effective_at": "2026-01-01T00:00:00Z", "text": "50,000원 이상 무료 배송"}
    business.save_business_policy(ws, "shipping", BusinessPolicy(owner="jun", versions=[version]))
    take_in(ws, corrected("t", "32,000원 샀는데 무료인가요?", "네", "50000원부터입니다."))
    subject = item_of(ws, "t").subject
    assert (subject.question, subject.new) == ("90001원 샀는데 무료인가요?", "50000원부터입니다.")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("박서연 고객님의 배송은 없습니다.", "박서연 고객님의 주문은 배송 중입니다.", "failure"),
        ("You can return it in 7 days.", "You can't return it in 7 days.", "failure"),
        ("You can return it in 7 days.", "Returns: 7 days.", "preference"),
        ("내일 오전 7시로 변경했습니다.", "내일 오후 7시로 변경했습니다.", "failure"),
        (
            "매주 화요일은 정기 휴관일이라 센터를 이용하실 수 없습니다.",
            "매주 목요일은 정기 휴관일이라 센터를 이용하실 수 없습니다.",
            "failure",
        ),
        ("We ship it by air within 7 days.", "We ship it by sea within 7 days.", "failure"),
        ("Returns take 7 days.", "Please allow up to 7 weeks.", "failure"),
        ("수건은 구비되어 있습니다.", "수건은 구비되어 있습죠.", "preference"),
        ("We are open on Monday.", "We are closed all Monday.", "failure"),
        ("It ships to Austria.", "It ships to Australia.", "failure"),
        ("You can cancel online or by phone.", "You can cancel by phone.", "failure"),
        ("It is in stock.", "No, that toner is discontinued.", "failure"),
        ("안 됩니다.", "좀 더 친절하게 말해주세요", "preference"),
        ("Write to a@example.com", "Write to b@example.com", "failure"),
    ],
)
def test_neither_a_placeholder_nor_a_denial_passes_for_the_same_facts(ws, old, new, kind):
    take_in(ws, corrected("t", "q", old, new))
    assert item_of(ws, "t").suggested.kind == kind


def test_what_a_reviewer_types_into_a_draft_is_masked_as_its_trace_was(any_ws):
    take_in(any_ws, corrected("t", "My name is Ada Quill. How long?", "7 days", "14 days"))
    item_id = item_of(any_ws, "t").item.id
    triage.save_triage(any_ws, [item_id], FAILURE)
    typed = ("control", "Quill here, on 010-0000-0000. Is it $30?", "Yes", ())
    with pytest.raises(CasewiseError, match="@"):
        drafts.finish(any_ws, item_id, [typed], "no@name")
    assert len(drafts.finish(any_ws, item_id, [typed], "d")) == 2
    assert (
        datasets.open_dataset(any_ws, "d").value.cases[1].question
        == "[NAME_2] here, on [PHONE_1]. Is it $30?"
    )


@pytest.mark.parametrize("public", [(), ("$20",)])
def test_a_name_that_a_later_piece_gives_away_leaves_no_copy_in_the_log(ws, public):
    take_in(ws, corrected("t", "Ask Zorblax", "a", None))
    take_in(ws, [{"trace_id": "t", "type": "user_corrected", "output": "Dear Zorblax, no."}], public=public)
    assert b"Zorblax" not in stored_bytes(ws)


def test_a_remark_on_tone_is_a_preference(ws):
    take_in(ws, corrected("t", "환불?", "7일.", "네, 7일 안에 됩니다", comment="좀 더 친절하게"))
    assert item_of(ws, "t").suggested.kind == "preference"


@pytest.mark.parametrize(("reply", "warned"), [("7 days", True), ("14 days, not 7", False)])
def test_a_draft_warns_when_its_tool_replies_back_the_old_answer(ws, reply, warned):
    steps = [
        {"type": "tool_requested", "name": "kb"},
        {"type": "tool_returned", "name": "kb", "output": reply},
    ]
    take_in(ws, corrected("t", "How long?", "7 days", "14 days", steps=steps))
    triage.save_triage(ws, [item := item_of(ws, "t").item.id], Triage(kind="failure"))
    assert ("back the old answer" in str(drafts.pending(ws, item).warnings)) == warned


def test_one_change_of_a_number_is_one_kind_only_where_it_is_of_one_thing(ws):
    for name, question, thing in (
        ("a", "필터?", "필터는"),
        ("b", "언제 갈아요?", "필터가"),
        ("c", "케어?", "케어는"),
    ):
        take_in(ws, corrected(name, question, f"{thing} 12개월", f"{thing} 4개월"))
    assert [len(item_of(ws, name).alike) for name in "abc"] == [1, 1, 0]


@pytest.mark.parametrize(
    ("reply", "new", "cause"),
    [
        ("만기 전 앱에서 연장 가능", "만기 전 앱에서 연장할 수 있습니다.", "judgment"),
        ("6시간 이상 지연", "6시간부터 보상됩니다.", "judgment"),
        ("약관 참조", "6시간부터 보상됩니다.", "perception"),
        ("약관 참조", "전액 보상됩니다.", None),
    ],
)
def test_a_root_cause_is_suggested_only_on_evidence(ws, reply, new, cause):
    take_in(ws, corrected("a", "어떻게 되나요?", "안 됩니다.", new, steps=called("search", reply=reply)))
    opened = item_of(ws, "a")
    assert (opened.suggested.root_cause, bool(opened.evidence)) == (cause, bool(cause))
    triage.save_triage(ws, [opened.item.id], FAILURE)
    assert ("needs “6”" in str(drafts.pending(ws, opened.item.id).warnings)) == (cause == "perception")
    assert traces.find_traces(ws, "", False, slice(0, 9))[0][0][-1] == "failure"


def test_a_correction_that_a_later_policy_outdates_is_the_older_twin(ws):
    with_policy(ws)
    times = {"time": "2026-06-01T00:00:00Z", "corrected_at": "2026-06-02T00:00:00Z"}
    take_in(ws, corrected("a", QUESTION, "Within 3 days.", "Within 7 days.", steps=SEARCH, **times))
    opened = item_of(ws, "a")
    assert (opened.subject.later_version.label, opened.suggested.kind) == ("v2", "stale")
    triage.save_triage(ws, [opened.item.id], STALE)
    pending = drafts.pending(ws, opened.item.id)
    twins = [(d.case.environment.policy_version, d.case.reference_answer) for d in pending.drafts]
    assert twins == [("v2", "Within 14 days."), ("v1", "Within 7 days.")]
    assert "14 days" in pending.drafts[0].case.environment.tool_replies[0].reply


def test_a_correction_from_before_the_only_stored_policy_is_the_older_twin(ws):
    version = {"label": "v1", "effective_at": "2027-02-01T00:00:00Z", "text": "Roaming lasts 30 days."}
    business.save_business_policy(ws, "roaming", BusinessPolicy(owner="jun", versions=[version]))
    take_in(
        ws, corrected("a", "How long is roaming?", "7 days.", "14 days.", corrected_at="2027-01-01T01:00:00Z")
    )
    item_id = item_of(ws, "a").item.id
    triage.save_triage(ws, [item_id], STALE)
    answers = [draft.case.reference_answer for draft in drafts.pending(ws, item_id).drafts]
    assert answers == ["Roaming lasts 30 days.", "14 days."]


@pytest.mark.parametrize(
    ("reply", "new", "cause"),
    [
        ({"fee": 3000}, "배송비는 3,000원입니다.", "judgment"),
        ({"fee": 35000.0}, "배송비는 3만 5천 원입니다.", "judgment"),
        ({"fee": 15000}, "배송비는 1만5000원입니다.", "judgment"),
        ({"fees": [2500, 3000]}, "The fee is 3,000.", "judgment"),
        ({"due": "2027-01-05"}, "1월 5일에 도착합니다.", "judgment"),
        ({"fee": 300}, "배송비는 3,000원입니다.", "perception"),
    ],
)
def test_a_figure_is_found_in_a_reply_however_it_is_spelled(ws, reply, new, cause):
    masking.save_masking(ws, Masking(modes={"amount": "keep"}))
    take_in(ws, corrected("a", "안내해 주세요", "확인이 필요합니다.", new, steps=called("look", reply=reply)))
    opened = item_of(ws, "a")
    triage.save_triage(ws, [opened.item.id], FAILURE)
    told = [text for texts in drafts.pending(ws, opened.item.id).warnings.values() for text in texts]
    assert (opened.suggested.root_cause, bool(told)) == (cause, cause == "perception")


@pytest.mark.parametrize(
    ("before", "after", "reply", "updated"),
    [
        ("요금 3,000원", "요금 4,500원", [3000, "3천원 or 3000"], [4500, "4,500원 or 4500"]),
        ("요금 3,000원", "요금 4,500원", "13,000, 03000, A-3000", "13,000, 03000, A-3000"),
        ("$5.00, 30 days", "$7.50, 14 days", {"days": 30, "fee": 5}, {"days": 14, "fee": 7.5}),
        ("$4.50, 30 days", "$5.00, 14 days", {"days": 30, "fee": 4.5}, {"days": 14, "fee": 5}),
        ("within 10 days", "within 14 days", "10.00 for 10 days", "10.00 for 14 days"),
        ("[NAME_1], 15kg", "23kg", {"kg": 15, "bags": 1}, {"kg": 23, "bags": 1}),
        ("zip is 12345", "zip is 02134", {"zip": "12345"}, {"zip": "02134"}),
    ],
)
def test_a_correction_is_put_into_replies_figure_for_figure(before, after, reply, updated):
    case = Case(id="a", question="q", environment={"tool_replies": [{"name": "look", "reply": reply}]})
    assert with_corrected_replies(case, before, after).environment.tool_replies[0].reply == updated


def test_a_failure_that_is_a_case_already_says_so_in_the_queue(ws):
    take_in(ws, corrected("a", QUESTION, OLD, NEW))
    first = item_of(ws, "a")
    triage.save_triage(ws, [first.item.id], FAILURE)
    drafts.approve(ws, first.item.id, "d")
    take_in(ws, corrected("b", QUESTION, OLD, NEW))
    assert (first.pinned, item_of(ws, "b").pinned) == ([], ["fix-1"])


@pytest.mark.parametrize(
    ("reply", "evidence"), [({"gate": 2}, "was in a tool's reply"), ({"gate": 1}, "backs the agent")]
)
def test_the_evidence_says_whom_the_tool_backs(ws, reply, evidence):
    steps = called("look", reply=reply)
    take_in(
        ws, corrected("a", "Which gate has flight 703?", "Gate 1.", "Flight 703 has gate 2.", steps=steps)
    )
    assert evidence in item_of(ws, "a").evidence


@pytest.mark.parametrize("reply", [{"days": 3}, {"days": 7, "items": 3}])
def test_twins_of_an_outdated_correction_each_have_replies_that_back_them(ws, reply):
    with_policy(ws)
    times = {"time": "2026-06-01T00:00:00Z", "corrected_at": "2026-06-02T00:00:00Z"}
    steps = called("look", reply=reply)
    take_in(ws, corrected("a", QUESTION, "Within 3 days.", "Within 7 days.", steps=steps, **times))
    item_id = item_of(ws, "a").item.id
    triage.save_triage(ws, [item_id], STALE)
    replies = [d.case.environment.tool_replies[0].reply for d in drafts.pending(ws, item_id).drafts]
    assert replies == [reply | {"days": 14}, reply | {"days": 7}]


def test_a_second_thought_replaces_the_first_unless_a_case_came_of_it(ws):
    take_in(ws, corrected("a", QUESTION, OLD, NEW))
    item_id = item_of(ws, "a").item.id
    for view in (Triage(kind="preference"), FAILURE, FAILURE):
        triage.save_triage(ws, [item_id], view)
    assert [row.triage.kind for row in triage.open_item(ws, item_id).triages] == ["failure"]
    drafts.approve(ws, item_id, "d")
    with pytest.raises(CasewiseError, match="has been approved"):
        triage.save_triage(ws, [item_id], Triage(kind="preference"))
    triage.save_triage(ws, [item_id], Triage(kind="security"))
    assert triage.counts(ws)["security"] == 1


def test_a_new_business_policy_cannot_take_the_place_of_another(ws):
    with_policy(ws)
    with pytest.raises(CasewiseError, match="is taken"):
        business.save_business_policy(ws, "period", BusinessPolicy(owner="jun"), based_on=0)
    assert len(business.business_policies(ws)["period"].versions) == 2


def test_removing_the_example_leaves_the_datasets_that_people_have_used(ws):
    example.add_example(ws)
    take_in(ws, corrected("own", "Can I pay later?", "No.", "Yes."))
    triage.save_triage(ws, [item_id := item_of(ws, "own").item.id], FAILURE)
    [case_id] = drafts.approve(ws, item_id, "example-refunds")
    own = Proposal(name="p", component="prompt", reason="r", dataset="example-reports", slice="finance")
    proposals.save_proposal(ws, own)
    example.remove_example(ws)
    assert datasets.case_of(datasets.open_dataset(ws, "example-refunds"), case_id).reference_answer == "Yes."
    assert datasets.open_dataset(ws, "example-reports").value.cases and not runs.run_names(ws)
    with pytest.raises(CasewiseError, match="is in use"):
        example.add_example(ws)


def test_a_second_thought_keeps_the_drafts_ends_a_dispute_and_never_reopens_one(ws):
    take_in(ws, corrected("a", QUESTION, OLD, NEW))
    item_id, bob = item_of(ws, "a").item.id, acting(ws, "bob", "reviewer")
    triage.save_triage(ws, [item_id], FAILURE)
    drafts.finish(bob, item_id, [drafts.Typed("holdout", "And in other words?", "", ())], None)
    triage.save_triage(ws, [item_id], FAILURE.model_copy(update={"reason": "the policy"}))
    with pytest.raises(CasewiseError, match="differently"):
        triage.save_triage(bob, [item_id], Triage(kind="preference"))
    triage.save_triage(bob, [item_id], FAILURE)
    assert (item_of(ws, "a").item.state, len(drafts.pending(ws, item_id).drafts)) == ("done", 2)
    with pytest.raises(CasewiseError, match="has been settled"):
        triage.save_triage(bob, [item_id], Triage(kind="preference"))


@pytest.mark.parametrize(
    ("answer", "alike"),
    [("보증금은 반납 당일 환불됩니다.", 1), ("죄송하지만 고객센터로 직접 문의해 주세요.", 0)],
)
def test_one_wrong_answer_is_one_failure_however_it_is_corrected_unless_it_is_a_stock_reply(
    ws, answer, alike
):
    take_in(
        ws,
        corrected("a", "텐트 보증금 언제 돌려받나요?", answer, "보증금은 검수 후 3영업일 안에 환불됩니다."),
    )
    take_in(ws, corrected("b", "보증금 환불 문의합니다", answer, "검수하고 나서 준다던데요"))
    assert len(item_of(ws, "a").alike) == alike


def test_a_reviewer_ties_a_reworded_report_to_its_case(any_ws):
    take_in(any_ws, corrected("a", QUESTION, OLD, NEW))
    triage.save_triage(any_ws, [first := item_of(any_ws, "a").item.id], FAILURE)
    drafts.approve(any_ws, first, "d")
    take_in(any_ws, corrected("b", "Money back?", "Not any more.", "There is still time."))
    opened = item_of(any_ws, "b")
    [group] = opened.known
    triage.save_triage(any_ws, [opened.item.id], FAILURE, repeats=group)
    take_in(any_ws, [{"trace_id": "b", "type": "state_changed", "name": "late"}])
    assert (item_of(any_ws, "b").pinned, drafts.waiting(any_ws)) == ([f"fix-{first}"], {})
    assert Loop(Board.of(any_ws, Scope())).recurrences[0].before.count == 2
    for repeats in ("", group):
        triage.save_triage(any_ws, [opened.item.id], FAILURE, repeats)
        assert (bool(item_of(any_ws, "b").pinned), bool(drafts.waiting(any_ws))) == (
            bool(repeats),
            not repeats,
        )
    triage.undo_triage(any_ws, [opened.item.id])
    assert not item_of(any_ws, "b").pinned


def test_the_same_question_put_right_the_same_way_is_one_failure(ws):
    said = {"a": "Points last 2 years.", "b": "They expire after 2 years, sadly.", "c": "It is 1 year."}
    rows = "".join(f'{i},When do points expire?,"{old}",They last 1 year.\n' for i, old in said.items())
    traces.import_traces(ws, [Source("c.csv", f"trace_id,question,old,new\n{rows}".encode())])
    assert (len(triage.next_items(ws, 9)), list(triage.open_item(ws, 1).alike)) == (2, [2])


def test_a_sheet_with_its_questions_needs_no_traces_and_gives_way_to_them(ws):
    sheet = (
        "상담ID,고객명,고객 질문,챗봇 답변,수정 답변\nt1,뷁뛝뷁,뷁뛝뷁인데 픽업 되나요?,안 됩니다.,됩니다.\n"
    )
    sheet += "t2,,교환 되나요?,안 됩니다.,1회 됩니다.\n"
    for new in (2, 0):
        assert traces.import_traces(ws, [Source("c.csv", sheet.encode())]).corrections == new
    subject = triage.open_item(ws, 1).subject
    assert (subject.question, subject.old, subject.new) == (
        "[NAME_1]인데 픽업 되나요?",
        "안 됩니다.",
        "됩니다.",
    )
    events = [{"type": "run_started", "input": "픽업?"}, {"type": "run_finished", "output": "안 돼요."}]
    traces.import_traces(
        ws, [Source("t.json", json.dumps([e | {"trace_id": "t1"} for e in events]).encode())]
    )
    story = traces.open_trace(ws, "t1")[0]
    assert (story.question, story.answer, len(story.events)) == ("픽업?", "안 돼요.", 3)
    with pytest.raises(CasewiseError, match="“t2” comes with different questions"):
        traces.import_traces(ws, [Source("c.csv", sheet.replace("교환", "반품").encode())])
    take_in(ws, [{"trace_id": "t2", "type": "tool_requested", "name": "search"}])
    assert traces.open_trace(ws, "t2")[0].question == "교환 되나요?"


def test_a_time_or_a_space_written_otherwise_is_no_conflict(ws):
    take_in(ws, corrected("a", "고객센터 운영시간은?", "8시까지입니다.", "평일 오전 9시부터 오후 6시까지"))
    take_in(ws, corrected("b", "고객센터 운영 시간은", "저녁 8시에 닫아요.", "평일 09:00~18:00"))
    assert (conflicts.open_conflicts(ws), list(triage.open_item(ws, 1).alike)) == ([], [2])
    triage.save_triage(ws, [1, 2], FAILURE)
    drafts.approve(ws, 1, "d")
    take_in(ws, corrected("c", "고객센터 운영시간은?", "8시까지입니다.", "평일 09:00~18:30"))
    assert conflicts.rule(ws, 3).cases == ["fix-1"]


def test_times_twelve_hours_apart_conflict(ws):
    for trace_id, new in {"a": "At 07:30.", "b": "At 19:30.", "c": "At 7:30 pm."}.items():
        take_in(ws, corrected(trace_id, "When is the last bus?", "At 8.", new))
    assert (len(conflicts.open_conflicts(ws)), conflicts.rule(ws, 2).items) == (1, [1, 2, 3])
    assert [triage.open_item(ws, item).item.kind for item in (1, 2, 3)] == ["mistaken", None, None]
