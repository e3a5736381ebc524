"""Simulated workloads, and timing."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PORT = 18500
WORDS = "parcel refund invoice store late please order my the a is was for on 환불 배송 주문".split()


def words(rng: random.Random, length: int) -> str:
    return " ".join(rng.choices(WORDS, k=length // 3))[:length]


def write_run(path: Path, cases: int) -> Path:
    """About 900 bytes a result, 80% passing. Files of the same size share their cases."""
    asked, rng = random.Random(cases), random.Random(path.name)
    with path.open("w", encoding="utf-8") as file:
        for i in range(cases):
            result = {
                "case_id": f"case-{i:06d}",
                "question": words(asked, 200),
                "reference_answer": words(asked, 100),
                "agent_answer": words(rng, 400),
                "score": int(rng.random() < 0.8),
                "judge_reasoning": words(rng, 150),
                "latency_seconds": rng.randint(200, 3000) / 1000,
                "token_input": rng.randint(50, 500),
                "token_output": rng.randint(50, 200),
            }
            file.write(json.dumps(result, ensure_ascii=False) + "\n")
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def seconds(work: Callable[[], object], repeats: int = 5, rest: float = 0) -> float:
    """The median. `rest` lets what one repeat left running end before the next."""
    times = []
    for _repeat in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        time.sleep(rest)
    return statistics.median(times)


@contextmanager
def browsing(database: str) -> Iterator[Callable[[str, str], None]]:
    """A server and a browser. `show(link, selector)` opens the link, and returns once that is visible."""
    from playwright.sync_api import sync_playwright

    settings = {"CASEWISE_DB": database, "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [sys.executable, "-m", "casewise", "serve", "--port", str(PORT)]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:
        try:
            time.sleep(5)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-US")

                def show(link: str, selector: str) -> None:
                    page.goto(f"http://127.0.0.1:{PORT}/{link}", wait_until="commit")
                    page.wait_for_function("found => document.querySelector(found)", arg=selector, polling=20)

                yield show
        finally:
            server.terminate()
