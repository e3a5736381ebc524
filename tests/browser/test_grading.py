from playwright.sync_api import expect

from casewise.model.masking import Masking
from casewise.workbench import datasets, labelling, masking
from tests.browser.driving import add_name, choose, click, fill, main, settle, visit
from tests.helpers import called, store


def test_add_a_case_set_up_an_evaluator_and_grade_without_yaml(ws, server, page):
    store(
        ws,
        "raw",
        {
            "refund": {
                "question": "Refund me",
                "agent_answer": "Done today",
                "events": called("refund", amount="30"),
            }
        },
    )
    visit(page, server.url + "/datasets")
    fill(page, "Name", "support")
    click(page, "Start an empty dataset")
    click(page, "Add a case")
    fill(page, "Question", "Refund me")
    fill(page, "Reference answer", "Done")
    fill(page, "Formats of arguments, one tool a line", "refund amount=number")
    add_name(page, "Tools that must be called", "check_permission")
    click(page, "Save as a new version")
    expect(page.locator("[data-case]")).to_contain_text("check_permission")
    assert datasets.open_dataset(ws, "support").number == 2

    visit(page, server.url + "/settings?tab=evaluators")
    fill(page, "Name", "loose")
    choose(page, "Type", "Text similarity")
    fill(page, "Pass mark", "0.3")
    click(page, "Try")
    expect(main(page)).to_contain_text("no reference answer")
    click(page, "Save")

    visit(page, server.url + "/runs?run=raw")
    click(page, "Grade again")
    choose(page, "Evaluator", "loose")
    choose(page, "References and assertions from", "support")
    page.get_by_role("button", name="Grade", exact=True).click()
    expect(page.locator(".step.broken")).to_contain_text("refund.amount has the wrong format")
    expect(main(page)).to_contain_text("In 1 case, check_permission is not called.")


def test_label_from_the_keyboard_blind_with_undo(ws, server, page):
    cases = {
        name: {"question": name, "agent_answer": "x", "score": 1, "judge_reasoning": "SECRET"}
        for name in "abc"
    }
    store(ws, "judged", cases, evaluator={"type": "judge", "sample": 1})
    visit(page, server.url + "/labels")
    assert "SECRET" not in page.content()
    for key, following in (("1", "b"), ("1", "c"), ("u", "b")):
        page.keyboard.press(key)
        expect(page.locator(f"[data-case={following}]")).to_be_visible()
    page.get_by_label("Reason").press_sequentially("1 of 2 is wrong")
    page.keyboard.press("Escape")
    page.keyboard.press("3")
    settle(page)
    [report] = labelling.reports(ws)
    assert (report.agreement.labels, report.disagreements[0].labels[0].reason) == (2, "1 of 2 is wrong")
    click(page, "Agreement", "tab")
    expect(main(page)).to_contain_text("Agrees on 1 of 2")


def test_a_form_that_was_changed_meanwhile_says_that_nothing_was_saved(ws, server, page):
    visit(page, server.url + "/settings?tab=masking")
    fill(page, "Your own patterns: a name and a regular expression, one a line", "badge: B-9")
    masking.save_masking(ws, Masking(patterns={"employee": "E-8"}))
    click(page, "Save")
    expect(main(page)).to_contain_text("nothing was saved")
    fill(page, "Your own patterns: a name and a regular expression, one a line", "badge: B-9")
    click(page, "Save")
    expect(main(page)).not_to_contain_text("nothing was saved")
    assert masking.masking_settings(ws).patterns == {"badge": "B-9"}
