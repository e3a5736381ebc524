import threading

from playwright.sync_api import expect

from casewise.formats.source import Source
from casewise.model.plan import Evaluation
from casewise.workbench import datasets, example, running, runs
from tests.browser.driving import choose, click, fill, main, visit
from tests.helpers import stored_pair, until


def test_set_up_an_agent_start_watch_cancel_and_resume(ws, server, page, new_page, endpoint):
    opened = threading.Event()
    agent = endpoint(lambda request: (request["question"] != "slow" or opened.wait(60)) and {"answer": "ok"})
    visit(page, server.url + "/runs?tab=start")
    fill(page, "Name", "support")
    fill(page, "URL", agent.url)
    click(page, "Test")
    expect(main(page)).to_contain_text("It answered in")
    click(page, "Save")
    expect(main(page)).to_contain_text("Step 2 of 3")
    cases = {"name": "d.csv", "mimeType": "text/csv", "buffer": b"Asked,Wanted\nquick,ok\nslow,ok\n"}
    page.locator("input[type=file]").set_input_files(cases)
    choose(page, "Question", "Asked")
    choose(page, "Reference answer", "Wanted")
    click(page, "Import")
    expect(main(page)).to_contain_text("Step 3 of 3")
    page.get_by_role("button", name="Start the run").dblclick()
    expect(main(page)).to_contain_text("Running: 5 of 10")
    expect(main(page)).not_to_contain_text("Pending")
    click(page, "Cancel the run")
    click(page, "Resume")
    page.close()
    opened.set()
    until(lambda: runs.list_runs(ws)[0].run.status == "success")
    assert [(row.name, row.summary.passed) for row in runs.list_runs(ws)] == [("support", 10)]


def test_one_button_prices_and_settles_a_hold(ws, server, page):
    example.add_example(ws)
    visit(page, server.url + "/?baseline=baseline&candidate=prompt-fix")
    expect(page.locator("[data-verdict=hold]")).to_be_visible()
    click(page, "Confirm: about 4 calls, cost $0.01")
    expect(page.locator("[data-verdict=block]")).to_contain_text("ulsan-revenue")
    assert stored_pair(ws, "baseline", "prompt-fix").comparison.verdict == "block"


def test_compare_runs_the_errors_again_that_hold_its_verdict(ws, server, page, endpoint):
    down = set()
    agent = endpoint(lambda request: {"error": "down"} if request["question"] in down else {"answer": "ok"})
    datasets.import_dataset(ws, Source("d.csv", b"question,answer\na,ok\nb,ok\n"), "d")
    for name in ("old", "new"):
        evaluation = Evaluation(name=name, dataset="d", agent={"kind": "http", "url": agent.url})
        running.follow(ws, running.start(ws, evaluation).name)
        down ^= {"b"}
    visit(page, server.url + "/?baseline=old&candidate=new")
    click(page, "Run the errors again")
    expect(page.locator("[data-verdict=pass]")).to_be_visible()
    visit(page, server.url + "/runs?run=new")
    page.get_by_role("link", name="Runs").click()
    expect(main(page)).to_contain_text("Import results")
