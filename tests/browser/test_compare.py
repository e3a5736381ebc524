import re
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from casewise.ui.uploads import FIELD_TITLES
from casewise.workbench import runs
from tests.browser.driving import choose, click, drop, fill, main, settle, visit
from tests.helpers import HOSTILE, called, failing, passing, store, stored_pair

PAIR = "/?baseline=old&candidate=new"


def test_drop_two_files_decide_and_find_it_again_after_a_restart(server, page):
    rows = "".join(f"c{i},질문 {i},7일,7일\n" for i in range(60))
    Path("before.csv").write_text(f"id,질문,정답,응답\n{rows}refund,환불 기간은?,7일,7일\n", "cp949")
    Path("after.csv").write_text(f"id,질문,정답,결과물\n{rows}refund,환불 기간은?,7일,14일\n", "utf-8-sig")
    visit(page, server.url)
    click(page, "Go to Runs")
    drop(page, "before.csv", "after.csv")
    after = page.locator("[class*=st-key-card]").last
    after.get_by_text("Change how it is read", exact=True).click()
    choose(page, re.compile("^Answer"), "결과물")
    click(page, "Grade by exact match")
    click(page, "Import 2 runs")
    expect(page.locator("[data-verdict=hold]")).to_contain_text("1 case got worse")
    page.get_by_role("row", name="c1 ").first.click()
    click(page, "See worst case")
    expect(page.locator("[data-case=refund]")).to_contain_text("환불 기간은?")
    expect(page.locator("[data-case=refund] ins")).to_have_text("14일")
    click(page, "Accept or decide")
    fill(page, "Why is this acceptable?", "The policy changed")
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(page.locator("[data-verdict=pass]")).to_be_visible()
    fill(page, "Reason", "Ship it")
    click(page, "Keep the change")
    expect(page.get_by_role("alert")).to_contain_text("first tick")
    for box in page.get_by_test_id("stCheckbox").all():
        box.locator("label").click()
    click(page, "Keep the change")
    expect(main(page)).to_contain_text("On record")
    link = page.url
    server.restart()
    visit(page, link)
    expect(page.locator("[data-verdict=pass]")).to_contain_text("Kept by mina")
    expect(main(page)).to_contain_text("Ship it")


def test_twin_files_share_how_they_are_read_and_back_undoes_one_click(server, page):
    for name, mark in (("after", 3), ("before", 5)):
        Path(f"{name}.csv").write_text("id,mark\n" + "".join(f"c{i},{mark}\n" for i in range(30)))
    visit(page, f"{server.url}/runs")
    drop(page, "after.csv", "before.csv")
    page.get_by_text("Change how it is read", exact=True).first.click()
    choose(page, re.compile("^Score"), "mark")
    expect(page.get_by_role("alert").first).to_contain_text("State the range with “Highest score”")
    fill(page, "Highest score", "5")
    click(page, "Import 2 runs")
    expect(page.locator("[data-verdict=block]")).to_contain_text("30 cases got worse")
    expect(main(page)).to_contain_text("5 → 3")
    page.go_back()
    assert page.url == f"{server.url}/runs"


def test_an_action_lands_on_the_chosen_case_whatever_moves(ws, server, page, cli):
    store(ws, "old", passing(100) | dict.fromkeys("abc", 1))
    store(ws, "new", passing(100) | dict.fromkeys("abc", 0))
    visit(page, server.url + PAIR)
    page.keyboard.press("j")
    expect(page.locator("[data-case=b]")).to_be_visible()
    cli("accept", "old", "new", "a", "--reason", "someone else moves a row")
    page.get_by_test_id("stPopoverButton").filter(has_text="Accept").click()
    fill(page, "Why is this acceptable?", "mine")
    click(page, "Accept this case")
    assert [remark.reason for remark in stored_pair(ws).detail("b").remarks] == ["mine"]
    assert stored_pair(ws).detail("c").remarks == []
    page.keyboard.press("Escape")
    click(page, "Same")
    expect(page.locator("[data-case=b]")).to_have_count(0)
    expect(main(page)).to_contain_text("1–50 of 100")
    click(page, "Swap")
    expect(main(page)).to_contain_text("3 improved")


def test_a_file_with_every_field_is_previewed(server, page):
    row = dict.fromkeys(FIELD_TITLES, "1") | {
        "tier": "edge",
        "suite": "regression",
        "error": "",
        "time": "",
        "created_at": "2027-01-02",
    }
    Path("all.csv").write_text(f"{','.join(row)}\n{','.join(row.values())}\n")
    visit(page, f"{server.url}/runs?tab=import")
    drop(page, "all.csv")
    expect(main(page)).to_contain_text("1 of 1 passed")


def test_a_swap_outlasts_a_fault_in_how_the_files_are_read(server, page):
    for name, score in (("a", 1), ("b", 0)):
        Path(f"{name}.csv").write_text(f"id,score,stars\nc1,{score},5\n")
    visit(page, f"{server.url}/runs?tab=import")
    drop(page, "a.csv", "b.csv")
    page.get_by_text("⇄ Swap").click()
    page.get_by_text("Change how it is read", exact=True).first.click()
    settle(page)
    first = page.locator("[class*=st-key-card]").first
    first.get_by_role("combobox", name=re.compile("^Score")).click()
    page.get_by_role("option", name="stars").click()
    expect(page.get_by_text("⇄ Swap")).to_have_count(0)
    first.get_by_label("Highest score").fill("5")
    page.keyboard.press("Enter")
    expect(main(page)).to_contain_text("Baseline: b. Candidate: a.")


def test_users_text_shows_as_typed_and_fetches_nothing(ws, server, page):
    text = " ".join(HOSTILE[:4])
    common = {
        "question": text,
        "tags": [HOSTILE[4], HOSTILE[2]],
        "latency_seconds": 1,
        "scores": {HOSTILE[1]: 1},
    }
    store(
        ws,
        HOSTILE[0],
        {text: {"score": 1, "agent_answer": text, "events": called(text), **common}},
        model=HOSTILE[1],
    )
    store(ws, HOSTILE[4], {text: {"score": 0, "agent_answer": "x", "events": [], **common}}, model=HOSTILE[2])
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    pair = "/?" + urlencode({"baseline": HOSTILE[0], "candidate": HOSTILE[4]})
    shown = {
        pair: text,
        f"{pair}&tab=tools": text,
        f"{pair}&tab=settings": HOSTILE[1],
        f"{pair}&tab=charts": HOSTILE[2],
        f"{pair}&tab=checklist": HOSTILE[0],
    }
    for link, words in (
        shown | {"/runs": HOSTILE[4], "/runs?" + urlencode({"run": HOSTILE[0]}): text}
    ).items():
        visit(page, server.url + link)
        expect(main(page)).to_contain_text(words)
        assert main(page).locator("img, .katex").count() == 0
    assert [url for url in fetched if not url.startswith((server.url, "blob:", "data:"))] == []


def test_long_answers_are_cut_until_asked_for(ws, server, page):
    for name in ("old", "new"):
        store(
            ws,
            name,
            {
                f"c{i}": {"score": name == "old", "agent_answer": f"word {name} " * 33_000 + "THE END"}
                for i in range(60)
            },
        )
    visit(page, server.url + PAIR)
    assert len(main(page).inner_text()) < 20_000
    click(page, "Show the full text")
    expect(page.locator("[data-case]")).to_contain_text("THE END")


def test_filters_export_and_delete(ws, server, page):
    store(ws, "old", passing(3) | {"007": {"score": 1, "question": "Find me", "tags": ["x"]}})
    store(ws, "new", failing(3) | {"007": 1})
    visit(page, server.url + PAIR)
    page.get_by_placeholder("Search ids").fill("find")
    page.keyboard.press("Enter")
    expect(page.locator("[data-case='007']")).to_be_visible()
    visit(page, page.url)
    expect(main(page)).to_contain_text("1–1 of 1")
    visit(page, server.url + "/runs?run=new")
    click(page, "Export")
    with page.expect_download() as download:
        click(page, "CSV")
    assert "007,0" in download.value.path().read_text()
    page.keyboard.press("Escape")
    click(page, "Delete")
    click(page, "Delete this run")
    click(page, "Add the simulated example")
    assert len(runs.run_names(ws)) > 2
    click(page, "Remove the example")
    settle(page)
    assert runs.run_names(ws) == ["old"]


def test_a_reason_that_is_being_typed_outlasts_a_look_at_the_cases(ws, server, page):
    store(ws, "old", passing(12)), store(ws, "new", passing(12))
    visit(page, f"{server.url}/?baseline=old&candidate=new&tab=checklist")
    page.get_by_label("Reason").fill("Half a thought")
    click(page, "Cases", "tab")
    click(page, "Checklist", "tab")
    page.get_by_label("Reason").press_sequentially("! ")
    page.get_by_role("button", name="Revert it").click()
    expect(page.locator("[data-verdict]")).to_contain_text("! Half a thought")


def test_files_of_metrics_alone_offer_each_as_the_score(server, page):
    for name, value in (("before", 0.9), ("after", 0.2)):
        rows = "".join(f"q{i},{value},0.9,a\n" for i in range(20))
        Path(f"{name}.csv").write_text(f"question,faithfulness,answer_relevancy,답변\n{rows}")
    visit(page, f"{server.url}/runs")
    drop(page, "before.csv", "after.csv")
    choose(page, "Metric that decides", "faithfulness")
    expect(main(page)).to_contain_text("Say which with “Change how it is read”.")
    expect(page.get_by_text("Metric that decides")).to_have_count(0)
    click(page, "Import 2 runs")
    expect(page.locator("[data-verdict=block]")).to_contain_text("mean score fell")
    expect(main(page)).not_to_contain_text("likely 0")
