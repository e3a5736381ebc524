import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from casewise.ui.shell import SCREENS
from casewise.workbench import people
from tests.browser.driving import Server, click, fill, main, settle, visit
from tests.helpers import answers, store, unavailable, until

SECRET = "the hidden question"


@pytest.fixture
def server(team):
    program, issuer = (
        Path(sys.prefix) / "oidc" / "bin" / "oidc-provider-mock",
        os.environ["CASEWISE_OIDC_ISSUER"],
    )
    if not program.exists():
        unavailable("the OpenID Connect server for tests is not installed; `make test` installs it")
    users = [{"sub": name, "email": f"{name}@example.com"} for name in ("lead", "ana", "rev")]
    command = [
        program,
        "-p",
        issuer.rpartition(":")[2],
        *(f"--user-claims={json.dumps(user)}" for user in users),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as provider:
        try:
            until(lambda: answers(issuer))
            with Server(port=team) as running:
                yield running
        finally:
            provider.kill()


@pytest.fixture(autouse=True)
def _runs(ws):
    for name, score in {"run-old": 1, "run-new": 0}.items():
        store(ws, name, {"case-1": {"score": score, "question": SECRET, "holdout": True}, "case-2": 1})


def sign_in(new_page, server, name, link=""):
    page = new_page()
    page.route(
        lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort()
    )  # the provider's style sheet
    visit(page, f"{server.url}/{link}")
    page.get_by_role("button", name="Sign in").click()
    page.locator(f"button[value={name}]").click()
    expect(page.get_by_text(f"{name}@example.com").first).to_be_visible()
    return page


def test_a_cold_link_and_a_download_give_nothing_before_sign_in(server, new_page):
    stranger, frames = new_page(), []
    stranger.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    for screen in SCREENS:
        visit(stranger, f"{server.url}/{screen}")
        expect(main(stranger)).to_contain_text("Sign in first")
    assert frames and b"run-old" not in b"".join(frames)
    lead = sign_in(new_page, server, "lead", "runs?run=run-old")
    expect(main(lead)).to_contain_text("All runs")  # the link survived
    click(lead, "Export")
    with lead.expect_download() as download:
        click(lead, "JSON")
    assert SECRET in Path(download.value.path()).read_text()
    assert httpx.get(download.value.url).status_code == 403
    lead.keyboard.press("Escape")
    lead.get_by_role("link", name="Sign out").click()
    lead.wait_for_load_state()
    visit(lead, f"{server.url}/runs")
    expect(main(lead)).to_contain_text("Sign in first")


def test_a_lead_gives_a_role_and_one_persons_view_never_reaches_another(ws, server, new_page):
    link = "?baseline=run-old&candidate=run-new"
    people.set_roles(ws, "rev@example.com", ["reviewer"])
    expect(main(sign_in(new_page, server, "rev", link))).to_contain_text(SECRET)
    analyst = sign_in(new_page, server, "ana", link)
    expect(main(analyst)).to_contain_text("You have no role here yet")
    lead = sign_in(new_page, server, "lead", "settings?tab=people")
    lead.get_by_role("cell", name="ana@example.com").click()
    settle(lead)
    expect(lead.get_by_label("E-mail address")).to_have_value("ana@example.com")
    lead.get_by_text("also imports").click()
    click(lead, "Save")
    analyst.reload()
    expect(main(analyst)).to_contain_text("case-1")
    assert SECRET not in analyst.content()
    visit(analyst, f"{server.url}/settings?tab=tokens")
    fill(analyst, "What is it for?", "CI")
    click(analyst, "Make a token")
    headers = {"Authorization": f"Bearer {analyst.locator('code').inner_text()}"}
    assert (
        SECRET
        not in httpx.get(f"{server.url}/api/runs/run-old/export", headers=headers).raise_for_status().text
    )
    click(analyst, "Revoke")
    assert httpx.get(f"{server.url}/api/runs", headers=headers).status_code == 401
    click(lead, "Audit log", "tab")
    expect(main(lead)).to_contain_text("Revoked a token")
