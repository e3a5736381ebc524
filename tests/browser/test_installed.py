"""casewise as users install it: outside the checkout, from a wheel and from a git URL."""

import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Server, visit
from tests.helpers import ROOT, unavailable, write


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serve_and_gate_work_once_installed(source, page, tmp_path):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", "dist", ROOT], check=True, capture_output=True
        )
        target = next(Path("dist").glob("*.whl"))
    elif not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    venv.create("env")
    python, casewise = (tmp_path / "env" / "bin" / name for name in ("python", "casewise"))
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", target], check=True
    )
    # The libraries are borrowed, to save a download. The checkout is not: a folder's .pth files are not followed.
    (next(Path("env").glob("lib/*/site-packages")) / "libraries.pth").write_text(site.getsitepackages()[0])
    assert (
        subprocess.run([casewise, "gate", write("a.json", {"a": 1}), write("b.json", {"a": 0})]).returncode
        == 3
    )
    with Server([casewise, "serve", "--example", "--port"]) as server:
        visit(page, server.url)
        expect(page.locator("[data-verdict=block]")).to_contain_text("Do not keep")


def test_streamlit_run_works_too_and_guards_images(page):
    with Server([sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port"]) as server:
        assert "img-src 'self'" in page.goto(server.url).headers["content-security-policy"]
        expect(page.get_by_text("Compare needs two runs")).to_be_visible()
        assert "Network URL" not in server.output()
