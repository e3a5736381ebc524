from collections import Counter

import pytest

from tests.helpers import evaluation, passing, write
from tests.loopback import Reply


class Agent:
    """Always right, but for the cases that are broken, or that slip once."""

    def __init__(self, endpoint, version=None):
        self.broken, self.slips, self.version = set(), set(), version
        self.server = endpoint(self.answer)

    def answer(self, request):
        wrong = request["case_id"] in self.broken | self.slips
        self.slips.discard(request["case_id"])
        return {"answer": "no" if wrong else "ok", "version": self.version}

    def run(self, cli, name, **options):
        assert cli("run", evaluation(self.server.url, 50, **options), "--name", name).code == 0
        self.server.requests.clear()

    @property
    def asked(self):
        return Counter(request["case_id"] for request in self.server.requests)


@pytest.fixture
def pair(endpoint):
    return Agent(endpoint), Agent(endpoint)


def test_a_slip_is_settled_with_one_call(any_ws, cli, pair):
    old, new = pair
    new.slips = {"c7"}
    old.run(cli, "old"), new.run(cli, "new")
    ran = cli("confirm", "old", "new", "--json")
    assert (ran.code, old.asked, new.asked, ran.json["candidate"]["pass_rate"]) == (0, {}, {"c7": 1}, 0.98)
    assert cli("gate", "old", "new").code == 0


def test_a_broken_case_is_blocked_by_turns_within_the_budget(cli, pair):
    old, new = pair
    new.broken = {"c7"}
    old.run(cli, "old"), new.run(cli, "new")
    assert cli("confirm", "old", "new", "--max-calls", 3).code == 3
    assert (old.asked, new.asked) == ({"c7": 1}, {"c7": 2})
    assert cli("confirm", "old", "new").code == 1
    assert (old.asked, new.asked) == ({"c7": 6}, {"c7": 6})


def test_a_round_is_added_while_a_drop_is_not_ruled_out(cli, pair):
    old, new = pair
    new.slips = {"c1", "c2", "c3"}
    old.run(cli, "old"), new.run(cli, "new")
    ran = cli("confirm", "old", "new", "--json")
    assert (ran.code, ran.json["calls"], ran.json["candidate"]["usable"]) == (0, 103, 100)


@pytest.mark.parametrize("versions", [(None, None), ("1", "2")])
def test_a_shared_url_is_never_taken_for_the_baseline(cli, endpoint, versions):
    agent = Agent(endpoint, versions[0])
    agent.run(cli, "old")
    agent.broken, agent.version = {"c7"}, versions[1]
    agent.run(cli, "new")
    ran = cli("confirm", "old", "new", "--json")
    assert (ran.code, ran.json["baseline"]["results"], "only the candidate was run" in ran.err) == (
        3,
        50,
        True,
    )


def test_a_well_measured_baseline_needs_no_calls(cli, endpoint):
    agent = Agent(endpoint)
    agent.run(cli, "old", trials=5)
    agent.broken = {"c7"}
    agent.run(cli, "new")
    assert cli("confirm", "old", "new").code == 1


def test_a_candidate_that_was_replaced_or_is_down_settles_nothing(cli, pair):
    old, new = pair
    new.slips, new.version = {"c7"}, "1"
    old.run(cli, "old"), new.run(cli, "new")
    new.version = "2"
    assert (cli("confirm", "old", "new").code, cli("show", "new", "--json").json["results"]) == (3, 50)
    new.server.answer = lambda _request: Reply("", 400)
    assert (cli("confirm", "old", "new").code, new.asked) == (3, {"c7": 2})


def test_with_no_agent_to_call_the_cases_are_listed(cli):
    ran = cli("confirm", write("a.json", passing(50)), write("b.json", passing(50) | {"ok3": 0}))
    assert (ran.code, "import --into: ok3" in ran.err) == (3, True)


def test_errors_that_hold_the_verdict_are_run_again_within_the_budget(cli, pair):
    old, new = pair
    new.server.answer = lambda request: Reply("", 400) if request["case_id"] == "c7" else new.answer(request)
    old.run(cli, "old"), new.run(cli, "new")
    new.server.answer = new.answer
    assert (cli("confirm", "old", "new", "--max-calls", "0").code, new.asked) == (3, {})
    ran = cli("confirm", "old", "new", "--json")
    assert (ran.code, ran.json["calls"], new.asked) == (0, 1, {"c7": 1})


def test_failures_that_could_prove_nothing_are_not_paid_for(cli, pair):
    agent, _other = pair
    agent.run(cli, "old")
    agent.broken = {"c7"}
    agent.run(cli, "new")
    assert (cli("confirm", "old", "new").code, agent.asked) == (3, {"c7": 19})


def test_runs_that_were_graded_again_can_still_be_confirmed(cli, pair):
    old, new = pair
    new.slips = {"c7"}
    for agent, name in ((old, "old"), (new, "new")):
        agent.run(cli, name)
        assert cli("grade", name, "--name", f"{name}-2", "--evaluator", "contains").code == 0
    assert (cli("confirm", "old-2", "new-2").code, new.asked) == (0, {"c7": 1})


@pytest.mark.parametrize(("status", "expected"), [(500, "alert"), (429, "ok")])
def test_calls_that_answered_only_when_tried_again_are_told(cli, endpoint, status, expected):
    failing = {f"c{i}" for i in range(5)}

    def answer(request):
        first = request["case_id"] in failing and not failing.remove(request["case_id"])
        return Reply("busy", status) if first else {"answer": "ok"}

    for name, agent in {"old": lambda _request: {"answer": "ok"}, "new": answer}.items():
        cli("run", evaluation({"kind": "http", "url": endpoint(agent).url}, 50), "--name", name)
    found = cli("gate", "old", "new", "--json").json
    assert next(check["status"] for check in found["checks"] if check["id"] == "errors") == expected
    assert [change["name"] for change in found["settings"]] == ["address"]


def test_a_hold_for_errors_quotes_the_first(cli):
    old, new = write("old.json", passing(20)), write("new.json", passing(20) | {"ok0": {"error": "KeyError"}})
    assert cli("gate", old, new, "--json").json["insights"] == [
        "Among the cases with errors, the first says: KeyError"
    ]


def test_a_holdouts_error_is_not_quoted(cli):
    erring = {"ok0": {"error": "hush", "holdout": True}, "ok1": {"error": "KeyError"}}
    old, new = write("old.json", passing(20)), write("new.json", passing(20) | erring)
    assert cli("gate", old, new, "--json").json["insights"] == [
        "Among the cases with errors, the first says: KeyError"
    ]
