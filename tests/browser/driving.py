"""A real server, and the gestures that the journeys share."""

import subprocess
import tempfile
import time

from tests.helpers import CASEWISE, answers, free_port


class Server:
    def __init__(self, command=(*CASEWISE, "serve", "--port"), port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, str(self.port)]

    def __enter__(self):
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(self.command, stdout=self.log, stderr=self.log)
        while self.process.poll() is None:
            if answers(f"{self.url}/_stcore/health"):
                return self
            time.sleep(0.05)
        raise AssertionError(self.output())

    def __exit__(self, *_error):
        self.process.kill()
        self.process.wait()
        assert "Traceback" not in self.output(), self.output()

    def output(self):
        self.log.seek(0)
        return self.log.read()

    def restart(self):
        self.__exit__()
        self.__enter__()


def settle(page):
    page.wait_for_timeout(250)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def visit(page, url):
    page.goto(url)
    page.wait_for_selector(".cw >> nth=1")
    settle(page)


def click(page, name, role="button"):
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.get_by_role(role, name=name).filter(visible=True).first.click()
    settle(page)


def fill(page, label, words):
    settle(page)
    field = page.get_by_label(label, exact=True).filter(visible=True).first
    field.fill(words)
    field.blur()
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).filter(visible=True).first
    page.wait_for_timeout(600)  # a menu closes if what is around it is still sliding open
    box.scroll_into_view_if_needed()
    settle(page)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def drop(page, *files, at=0):
    page.locator("input[type=file]").nth(at).set_input_files(files)
    page.wait_for_timeout(500)
    settle(page)


def main(page):
    return page.get_by_test_id("stMain")


def add_name(page, label, name):
    box = page.get_by_role("combobox", name=label).filter(visible=True).first
    box.click()
    box.press_sequentially(name)
    page.get_by_role("option", name=name).click()
    page.keyboard.press("Escape")
