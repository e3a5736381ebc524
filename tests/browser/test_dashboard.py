from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from casewise.workbench.business import business_policies
from casewise.workbench.example import add_example
from tests.browser.driving import choose, click, main, visit
from tests.helpers import HOSTILE, store

SCREENS = [
    "",
    "?tab=checklist",
    "runs",
    "triage",
    "labels",
    "datasets",
    "dashboard",
    "dashboard?tab=loop",
    "settings",
]
CUT_OFF = """() => [...document.querySelectorAll('.cw :is(button, th, h2, h3, .badge, .tile, .card)')]
    .filter(e => e.offsetParent && !e.closest('.cut') && (e.scrollWidth > e.clientWidth + 1 && e.clientWidth
        || e.getBoundingClientRect().right > innerWidth)).map(e => e.innerText.slice(0, 60))"""


def test_a_lead_goes_from_a_figure_to_its_runs_and_from_a_decision_to_its_report(ws, server, page):
    add_example(ws)
    visit(page, f"{server.url}/dashboard")
    expect(main(page)).to_contain_text("▲ Better")
    expect(page.locator(".chart polyline")).to_have_count(4)
    click(page, "1 unfinished run is left out")
    expect(main(page)).to_contain_text("timed-out")
    choose(page, "All agents", "refund-support")
    click(page, "Mean latency")
    expect(main(page)).to_contain_text("1–4 of 4")
    click(page, "Decisions", "tab")
    page.get_by_text("The target is fixed.").click()
    with page.expect_download() as download:
        click(page, "Download the report")
    assert "The target is fixed." in Path(download.value.path()).read_text()


def test_names_stay_text_on_the_dashboard(ws, server, page):
    for name in HOSTILE:
        store(ws, name, {name: [1, 0]}, agent=HOSTILE[0], model=name, dataset=HOSTILE[1])
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, f"{server.url}/dashboard")
    expect(main(page)).to_contain_text(f"{HOSTILE[0]} · {HOSTILE[1]}")
    assert not [url for url in asked if "127.0.0.1:9/" in url]


@pytest.mark.parametrize(("locale", "theme"), [("ko-KR", "dark"), ("en-US", "light")])
def test_nothing_is_cut_off_on_any_screen(ws, server, new_page, locale, theme):
    add_example(ws)
    page = new_page(locale=locale, color_scheme=theme)
    for screen in SCREENS:
        visit(page, f"{server.url}/{screen}")
        assert page.evaluate(CUT_OFF) == [], screen


def test_the_language_follows_the_browser_until_it_is_switched(server, new_page):
    page = new_page(locale="ko-KR")
    visit(page, f"{server.url}/dashboard?tab=decisions")
    expect(page.get_by_role("link", name="대시보드")).to_be_visible()
    page.get_by_role("button", name="English").click()
    expect(main(page)).to_contain_text("No decision is in this scope")
    visit(page, f"{server.url}/runs")
    expect(main(page)).to_contain_text("No runs yet")


def test_a_point_stands_at_its_value_and_opens_its_run(ws, server, page):
    for name, scores in {"half": [1, 0], "all": [1, 1], "none": [0, 0]}.items():
        store(ws, name, {"a": scores})
    visit(page, f"{server.url}/dashboard")
    chart = page.get_by_role("img", name="Pass rate")
    expect(chart).to_contain_text("0%50%100%")
    assert [point.get_attribute("y") for point in chart.locator(".other").all()] == [
        "50.0%",
        "0.0%",
        "100.0%",
    ]
    chart.locator(".other circle").first.click()
    expect(page.get_by_role("heading", name="half")).to_be_visible()


def test_a_policys_date_is_the_one_typed_however_long_the_typing_takes(ws, monkeypatch):
    screen = AppTest.from_string(
        "from casewise.ui.settings.business import policy_versions\n"
        "from casewise.ui.widgets import workspace\n"
        "policy_versions(workspace())"
    ).run(timeout=30)
    screen.datetime_input[0].set_value(datetime(2026, 1, 1))
    screen.text_input[0].set_value("refunds"), screen.text_area[0].set_value("7 days")
    later = type("Later", (datetime,), {"now": lambda zone: datetime.now(zone) + timedelta(days=1)})
    monkeypatch.setattr("casewise.ui.settings.business.datetime", later)
    screen.button[0].click().run(timeout=30)
    assert business_policies(ws)["refunds"].versions[0].effective_at == datetime(2026, 1, 1, tzinfo=UTC)
