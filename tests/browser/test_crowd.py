"""Several people in browsers, two workers and an import, all at once. CASEWISE_TEST_PEOPLE sets how many people."""

import os
from pathlib import Path

from playwright.sync_api import expect

from casewise.workbench import running
from tests.browser.driving import Server, main, visit
from tests.helpers import evaluation, passing, store, stored_pair, until

PEOPLE = int(os.environ.get("CASEWISE_TEST_PEOPLE", "3"))


def test_nobody_meets_a_lock_and_no_write_is_lost(any_ws, new_page, endpoint, spawn):
    store(any_ws, "old", passing(50))
    Path("big.csv").write_text("case_id,score\n" + "".join(f"c{i},1\n" for i in range(2000 * PEOPLE)))
    file = evaluation(endpoint(lambda _request: {"answer": "ok"}).url, 50 * PEOPLE)
    spawn("worker"), spawn("worker")
    with Server() as server:
        pages = [new_page() for _person in range(PEOPLE)]
        for i, page in enumerate(pages):
            store(any_ws, f"new-{i}", passing(51))
            visit(page, f"{server.url}/?baseline=old&candidate=new-{i}&tab=checklist")
            page.get_by_label("Reason", exact=True).fill(f"reason {i}")
        processes = [spawn("import", "big.csv"), spawn("run", file, "--name", "live", "--detach")]
        for page in pages:
            page.get_by_role("button", name="Revert it").click()
        for page in pages:
            expect(main(page)).to_contain_text("On record")
        assert [process.wait() for process in processes] == [0, 0]
        until(lambda: running.progress(any_ws, "live")[0].summary.passed == 50 * PEOPLE)
    reasons = [
        decision.reason
        for i in range(PEOPLE)
        for decision in stored_pair(any_ws, "old", f"new-{i}").decisions
    ]
    assert reasons == [f"reason {i}" for i in range(PEOPLE)]
