import httpx
import pytest

from casewise.workbench import people
from tests.browser.driving import Server


@pytest.fixture
def server(any_ws):
    with Server() as running:
        yield running


@pytest.fixture
def api(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


@pytest.fixture
def team_server(ws, team):
    with Server(port=team) as running:
        yield running


@pytest.fixture
def token_of(ws):
    def make(name, *roles, traces_only=False):
        people.set_roles(ws, name, roles)
        return people.make_token(ws, "test", traces_only, name)

    return make
