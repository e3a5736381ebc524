"""Make the manual's screenshots from the simulated example. Usage: python docs/screenshots.py"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.browser.driving import Server, visit
from tests.helpers import CASEWISE

SHOTS = {"compare": "", "compare.ko": "", "triage": "triage", "dashboard": "dashboard"}

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    os.environ |= {"CASEWISE_DB": f"sqlite:///{folder}/a.db", "STREAMLIT_SERVER_HEADLESS": "true"}
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    with Server([*CASEWISE, "serve", "--example", "--port"]) as server:
        for name, link in SHOTS.items():
            page = browser.new_page(
                viewport={"width": 1440, "height": 900}, locale="ko" if ".ko" in name else "en"
            )
            visit(page, f"{server.url}/{link}")
            page.wait_for_timeout(2000)
            page.screenshot(path=Path(__file__).parent / "images" / f"{name}.png")
