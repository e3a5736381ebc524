import json
from pathlib import Path

from playwright.sync_api import expect

from casewise.agents.python import Python
from casewise.example import refund_support as support
from casewise.formats.source import read_path
from casewise.workbench import agents, datasets, traces, triage
from tests.browser.driving import add_name, choose, click, drop, fill, main, settle, visit
from tests.helpers import called, corrected, take_in


def start(page, agent, name):
    choose(page, "Agent", agent)
    choose(page, "Evaluator", "Contains the reference")
    fill(page, "Name", name)
    click(page, "Start the run")
    expect(page.locator("[data-case]")).to_be_visible()


def test_from_a_correction_to_a_promoted_case_and_back(ws, server, page):
    for name, prompt in {"as-it-is": "", "mended": support.FIXES["amount"]}.items():
        agents.save_agent(
            ws, name, Python(name="support", function=f"{support.__name__}:agent", config={"prompt": prompt})
        )
    events = corrected(
        "won",
        "저는 김하늘입니다. 32,000원 환불해 주세요.",
        "접수",
        32000,
        steps=called("refund", refund_amount="32,000원"),
        field="refund.refund_amount",
    )
    events += corrected("curt", "Where is it?", "2 days.", "In 2 days, friend!")
    Path("traces.jsonl").write_text("\n".join(map(json.dumps, events)))

    visit(page, server.url + "/triage")
    click(page, "Import traces")
    drop(page, "traces.jsonl")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("[data-item]")).to_contain_text("저는 [NAME_1]입니다")
    for keys, shown in (
        (["Enter", "2", "Enter"], "Where is it?"),
        (["u"], "환불해"),
        (["1", "Enter", "Enter"], "Where is it?"),
        (["3", "Enter"], "The queue is empty"),
    ):
        settle(page)
        for key in keys:
            page.keyboard.press(key)
        expect(main(page)).to_contain_text(shown)
    assert [opened.item.kind for opened in triage.items_in(ws, "done")] == ["failure", "preference"]

    click(page, "Drafts (1)", "tab")
    fill(page, "A question where the new behaviour must not happen", "배송 언제 와요?")
    add_name(page, "Tools that must never be called", "refund")
    page.get_by_role("button", name="Add", exact=True).first.click()
    expect(page.locator("[data-case=fix-1-control-1]")).to_be_visible()
    settle(page)
    click(page, "Approve these cases")
    expect(main(page)).to_contain_text("No drafts to approve")

    visit(page, server.url + "/runs?tab=start")
    start(page, "as-it-is", "before")
    visit(page, server.url + "/datasets?tab=changes")
    expect(main(page)).to_contain_text("For wrong arguments, look first at")
    for label, words in {
        "Name": "as-number",
        "The one component to change": "prompt",
        "Why that should fix them": "It sends text",
    }.items():
        fill(page, label, words)
    click(page, "Save the proposal")
    click(page, "Run the candidate")
    start(page, "mended", "after")
    page.locator(".cw").get_by_role("button", name="Compare").click()
    click(page, "Record decision")
    expect(page.get_by_role("row", name="The fix works")).to_contain_text("OK")
    for box in page.get_by_test_id("stCheckbox").all():
        box.locator("label").click()
    fill(page, "Reason", "Fixed")
    click(page, "Keep the change")
    click(page, "Proposal as-number")
    page.get_by_role("button", name="Promote", exact=True).click()
    expect(main(page)).to_contain_text("Version 2")
    assert datasets.open_dataset(ws, "support").value.cases[0].suite == "regression"

    visit(page, server.url + "/triage?tab=traces&trace=won")
    page.locator("[data-trail]").get_by_role("button", name="Kept").click()
    expect(page.locator("[data-verdict=pass]")).to_contain_text("Kept by mina")
    page.locator("[data-trail]").get_by_role("button", name="Correction").click()
    expect(main(page)).to_contain_text("Corrected by the user")


def test_a_reworded_conflict_goes_to_a_ruling_and_skipping_goes_on_within_the_last_group(ws, server, page):
    said = {"a": ("How long?", 14), "b": ("What is the period?", 30), "c": ("Until when?", 14)}
    for name, (question, days) in said.items():
        take_in(ws, corrected(name, question, "Returns take 7 days.", f"Returns take {days} days."))
    visit(page, server.url + "/triage")
    expect(main(page)).to_contain_text("Another correction may contradict this one")
    click(page, "Ask for a ruling")
    click(page, "Conflicts (2)", "tab")
    page.get_by_placeholder("Reason, if you like").fill("The terms say so")
    click(page, "This one is right")
    click(page, "Queue (2)", "tab")
    expect(main(page)).to_contain_text("was ruled to stand")
    settle(page)
    page.keyboard.press("j")
    expect(page.locator("[data-item='3']")).to_be_visible()
    visit(page, server.url + "/triage?tab=traces&trace=b")
    expect(main(page)).to_contain_text("By a ruling of mina: The terms say so")


def test_a_lead_picks_the_amounts_to_keep_before_importing(ws, server, page):
    events = corrected("a", "한도는? 잔액은 73,200원", "500만원입니다.", "1,000만원입니다.")
    events += corrected("b", "Limit?", "500만원", "$20, and 배송비 3,000원")
    Path("traces.jsonl").write_text("\n".join(map(json.dumps, events)))
    likely = traces.likely_public(ws, read_path(Path("traces.jsonl")), {})
    assert {value: count for value, (count, _words) in likely.items()} == {
        "500만원": 2,
        "$20": 1,
        "1,000만원": 1,
    }
    visit(page, server.url + "/triage?tab=import")
    drop(page, "traces.jsonl")
    page.get_by_role("combobox", name="Keep any that is a product").click()
    page.get_by_role("option", name="500만원, in 2 traces").click()
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("[data-item]")).to_contain_text("500만원입니다")
    expect(page.locator("[data-item]")).to_contain_text("잔액은 90001원")


def test_what_is_typed_outlasts_masking_a_word_and_mending_the_replies(ws, server, page):
    take_in(
        ws, corrected("a", "Ask zork: how long?", "7 days", "14 days", steps=called("look", reply="7 days"))
    )
    visit(page, server.url + "/triage")
    page.keyboard.press("1")
    page.locator("input[name=reason]").fill("out of date")
    page.get_by_text("Mask a missed value").click()
    popover = page.get_by_test_id("stPopoverBody")
    popover.locator("input").first.fill("zork")
    page.keyboard.press("Tab")
    popover.get_by_role("button").last.click()
    expect(page.locator("[data-item]")).to_contain_text("Ask [REDACTED_1]")
    expect(page.locator("input[name=reason]")).to_have_value("out of date")
    page.keyboard.press("Escape")
    click(page, "Save and next")
    visit(page, server.url + "/triage?tab=drafts")
    control = page.get_by_label("A question where the new behaviour must not happen")
    control.fill("And for sales?")
    click(page, "Put the correction into the tool replies")
    expect(main(page)).not_to_contain_text("back the old answer")
    expect(control).to_have_value("And for sales?")
