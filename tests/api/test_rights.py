"""Every action, as every role and as nobody, through the core and the API."""

import json
from pathlib import Path

import httpx
import pytest

from casewise.agents.http import Http
from casewise.errors import CasewiseError, ForbiddenError, NotFoundError
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.grading.matching import Contains
from casewise.model.masking import Masking
from casewise.model.plan import Evaluation
from casewise.model.policy import Policy
from casewise.model.triage import BusinessPolicy, Proposal, Triage
from casewise.workbench import (
    agents,
    audit,
    backups,
    business,
    confirming,
    datasets,
    deciding,
    drafts,
    example,
    gating,
    grading,
    importing,
    labelling,
    library,
    masking,
    people,
    policies,
    proposals,
    running,
    runs,
    sharing,
    traces,
    trail,
    triage,
)
from casewise.workbench.dashboard.loop import Loop
from casewise.workbench.dashboard.scope import Board, Scope
from casewise.workbench.example import add_example
from casewise.workbench.trail import trail_of
from tests.helpers import acting, corrected, failing, passing, store, stored_bytes, stored_pair, take_in

ROLES = {"nobody": "", "application": "t", "viewer": "v", "reviewer": "r", "analyst": "a", "lead": "l"}
RUN, CASES = b"case_id,score\na,1\n", b"question,answer\nq,a\n"
EVENTS = "\n".join(map(json.dumps, corrected("t2", "Where?", "Here", "There"))).encode()
AGENT = Http(url="http://127.0.0.1:9/", retries=0)
START = {"dataset": "d", "agent": "agent"}


def decide(ws, candidate, choice):
    compared = stored_pair(ws, "old", candidate)
    deciding.decide(ws, compared, choice, "why", [item.id for item in compared.comparison.items])


def ruling(candidate, choice):
    return (
        "POST",
        "/api/decisions",
        {"baseline": "old", "candidate": candidate, "choice": choice, "reason": "why"},
    )


# Who may; the action in the core; and its request, where the API has it.
ACTIONS = {
    "list runs": ("vral", runs.list_runs, ("GET", "/api/runs", None)),
    "see a run": ("vral", lambda ws: running.progress(ws, "old"), ("GET", "/api/runs/old", None)),
    "read results": (
        "vral",
        lambda ws: runs.page_of_results(ws, "old", slice(0, 5)),
        ("GET", "/api/runs/old/results", None),
    ),
    "export": (
        "vral",
        lambda ws: runs.export_run(runs.open_run(ws, "old")),
        ("GET", "/api/runs/old/export", None),
    ),
    "compare": ("vral", stored_pair, ("GET", "/api/comparisons?baseline=old&candidate=new", None)),
    "dashboard": ("vral", lambda ws: Board.of(ws, Scope()), None),
    "read a dataset": ("vral", lambda ws: datasets.export_dataset(ws, "d", "d.yaml"), None),
    "make a token": ("vral", lambda ws: people.make_token(ws, "mine"), None),
    "import": (
        "al",
        lambda ws: importing.import_files(ws, [Source("r.csv", RUN)], Reading()),
        ("POST", "/api/runs/import", RUN),
    ),
    "gate": (
        "al",
        lambda ws: gating.gate(stored_pair(ws)),
        ("POST", "/api/comparisons", {"candidate": "new", "gate": True}),
    ),
    "keep": ("al", lambda ws: decide(ws, "new", "keep"), ruling("new", "keep")),
    "revert": ("al", lambda ws: decide(ws, "worse", "revert"), ruling("worse", "revert")),
    "override": ("l", lambda ws: decide(ws, "worse", "keep"), ruling("worse", "keep")),
    "accept": (
        "al",
        lambda ws: deciding.accept(ws, stored_pair(ws, "old", "worse"), "why", checks=["judge"]),
        None,
    ),
    "confirm": ("al", lambda ws: confirming.confirm(ws, stored_pair(ws), 0), None),
    "start a run": (
        "al",
        lambda ws: running.start(ws, Evaluation(**START), detach=True),
        ("POST", "/api/runs", START),
    ),
    "start without the right to run": (
        "l",
        lambda ws: running.start(ws, Evaluation(dataset="e", agent="agent"), detach=True),
        ("POST", "/api/runs", START | {"dataset": "e"}),
    ),
    "resume": ("al", lambda ws: running.resume(ws, "old"), ("POST", "/api/runs/old/resume", None)),
    "cancel another's run": (
        "",
        lambda ws: running.cancel(ws, "active"),
        ("POST", "/api/runs/active/cancel", None),
    ),
    "delete another's run": (
        "l",
        lambda ws: runs.delete_run(ws, "spare"),
        ("DELETE", "/api/runs/spare", None),
    ),
    "grade again": ("al", lambda ws: grading.grade_again(ws, runs.open_run(ws, "old"), "again", None), None),
    "import a dataset": ("al", lambda ws: datasets.import_dataset(ws, Source("f.csv", CASES), "f"), None),
    "propose": (
        "al",
        lambda ws: proposals.save_proposal(ws, Proposal(name="p", component="c", reason="r", slice="s")),
        None,
    ),
    "promote": ("al", lambda ws: trail.promote(ws, datasets.open_dataset(ws, "d"), "x"), None),
    "send traces": (
        "tral",
        lambda ws: traces.import_traces(ws, [Source("t", EVENTS)]),
        ("POST", "/api/traces/import", EVENTS),
    ),
    "send spans": ("tral", lambda ws: traces.add_pieces(ws, []), ("POST", "/v1/traces", b"")),
    "correct": (
        "tral",
        lambda ws: traces.type_correction(ws, "t1", "9 days"),
        ("POST", "/api/corrections", {"trace_id": "t1", "new": "9"}),
    ),
    "read a trace": ("rl", lambda ws: traces.open_trace(ws, "t1"), None),
    "search traces": ("rl", lambda ws: traces.find_traces(ws, "", False, slice(0, 5)), None),
    "triage": ("rl", lambda ws: triage.save_triage(ws, [1], Triage(kind="failure")), None),
    "approve": ("rl", lambda ws: drafts.approve(ws, 1, "d"), None),
    "label": ("rl", labelling.queue, None),
    "redact": ("rl", lambda ws: masking.redact(ws, "Quill"), None),
    "draft a policy version": (
        "rl",
        lambda ws: business.save_business_policy(ws, "b", BusinessPolicy(owner="o")),
        None,
    ),
    "security reviews": ("l", lambda ws: triage.items_in(ws, "security"), None),
    "delete traces": ("l", lambda ws: traces.delete_traces(ws, "t2"), None),
    "set up an agent": ("l", lambda ws: agents.save_agent(ws, "other", AGENT), None),
    "test an agent": (
        "l",
        lambda ws: agents.test_agent(ws, AGENT.model_copy(update={"api_key_env": "UNSET"}), "q"),
        None,
    ),
    "set up an evaluator": ("l", lambda ws: grading.save_evaluator(ws, "e", Contains()), None),
    "set the policy": ("l", lambda ws: policies.save_policy(ws, Policy()), None),
    "set masking": ("l", lambda ws: masking.save_masking(ws, Masking()), None),
    "share another's dataset": ("l", lambda ws: sharing.share(ws, "dataset", "e", True), None),
    "set roles": ("l", lambda ws: people.set_roles(ws, "x@example.com", ["lead"]), None),
    "make another's token": ("l", lambda ws: people.make_token(ws, "theirs", owner="x@example.com"), None),
    "read the audit log": ("l", lambda ws: audit.entries(ws, slice(0, 5)), None),
    "back up": ("l", lambda ws: backups.back_up(ws, Path("backup.db")), None),
    "remove the example": ("l", example.remove_example, None),
}


@pytest.fixture
def filled(ws, endpoint):
    for name, cases in {
        "old": passing(40),
        "new": passing(40),
        "worse": failing(40),
        "spare": passing(1),
    }.items():
        store(ws, name, cases)
    for name in "de":
        datasets.import_dataset(ws, Source("d.csv", CASES), name)
    sharing.share(ws, "dataset", "d", True, [f"{role}@example.com" for role in ROLES])
    agents.save_agent(ws, "agent", Http(url=endpoint(lambda _request: {"answer": "a"}).url))
    running.start(ws, Evaluation(name="active", **START), detach=True)
    take_in(ws, corrected("t1", "How long?", "7 days", "14 days"))


def refused(action, ws):
    """Any other refusal comes after the right was granted."""
    try:
        action(ws)
    except CasewiseError as error:
        return isinstance(error, ForbiddenError)
    return False


def test_every_action_as_every_role(filled, team_server, token_of):
    wrong = []
    for role, letter in ROLES.items():
        roles = {"nobody": [], "application": ["analyst"]}.get(role, [role])
        token = token_of(f"{role}@example.com", *roles, traces_only=role == "application")
        for name, (allowed, action, request) in ACTIONS.items():
            expected = not letter or letter not in allowed
            wrong += [(role, name, "core")] * (refused(action, people.for_token(token)) != expected)
            if request:
                wrong += [(role, name, "API")] * (
                    (send(team_server, request, token).status_code == 403) != expected
                )
    assert wrong == []
    for request in filter(None, (request for _allowed, _action, request in ACTIONS.values())):
        assert [send(team_server, request, token).status_code for token in (None, "cw_guess")] == [401, 401]


def send(server, request, token):
    method, path, body = request
    content = json.dumps(body) if isinstance(body, dict) else body
    return httpx.request(
        method,
        server.url + path,
        content=content,
        headers={"Authorization": f"Bearer {token}"} if token else {},
    )


def test_a_token_is_stored_hashed_follows_its_owner_and_can_be_revoked(ws, team, token_of):
    token = token_of("jun@example.com", "analyst")
    assert token[3:].encode() not in stored_bytes(ws) and people.for_token(token).user.may("analyse")
    people.set_roles(ws, "jun@example.com", ["viewer"])
    assert not people.for_token(token).user.may("analyse")
    with pytest.raises(NotFoundError):
        people.revoke_token(acting(ws, "other", "analyst"), 1)
    people.revoke_token(people.for_token(token), 1)
    with pytest.raises(ForbiddenError):
        people.for_token(token)
    assert [e.action for e in audit.entries(ws, slice(0, 9))[0]] == [
        "revoked token",
        "set roles",
        "made token",
        "set roles",
    ]


def test_a_new_person_has_no_role_and_an_unverified_address_is_nobody(team):
    claims = {"is_logged_in": True, "email": "LEAD@example.com"}
    assert people.for_claims(claims).user.roles == ("lead",)
    assert people.for_claims(claims | {"email": "new@example.com"}).user.roles == ()
    with pytest.raises(ForbiddenError, match="verified"):
        people.for_claims(claims | {"email_verified": False})


def test_half_a_set_up_is_refused(cli, monkeypatch):
    monkeypatch.setenv("CASEWISE_OIDC_CLIENT_ID", "casewise")
    ran = cli("serve", "--host", "0.0.0.0")
    assert ran.code == 2 and "CASEWISE_OIDC_ISSUER" in ran.err


@pytest.mark.parametrize("kind", ["dataset", "agent"])
def test_what_is_private_hides_its_runs_and_decisions_until_it_is_granted(ws, kind):
    datasets.import_dataset(ws, Source("d.csv", CASES), "dataset")
    agents.save_agent(ws, "agent", AGENT)
    for name in ("old", "new"):
        store(ws, name, passing(40), **{kind: kind})
    decide(ws, "new", "keep")
    jun = acting(ws, "jun", "analyst")
    stored_pair(jun)  # now it is in the cache
    sharing.share(ws, kind, kind, False)
    assert (library.entries(jun, kind), runs.run_names(jun), Board.of(jun, Scope()).decisions) == ([], [], [])
    with pytest.raises(NotFoundError) as refusal:
        runs.open_run(jun, "old")
    assert "new" not in str(refusal.value)
    sharing.share(ws, kind, kind, False, ["jun"])
    assert runs.run_names(jun) == ["new", "old"]


def test_a_policy_of_ones_own_does_not_get_round_the_override(ws):
    (
        store(ws, "old", passing(40, tier="golden")),
        store(ws, "new", failing(1, tier="golden") | passing(39, "ok0")),
    )
    store(ws, "same", failing(1, tier="golden") | passing(39, "ok0"))
    loose, jun = Policy(conditions={"golden_set": 0}), acting(ws, "jun", "analyst")
    compared = stored_pair(jun, "same", "new", policy=loose)
    ticked = [item.id for item in compared.comparison.items]
    assert compared.comparison.verdict == "pass"
    with pytest.raises(ForbiddenError):
        deciding.decide(jun, compared, "keep", "why", ticked)
    policies.save_policy(ws, Policy())
    decision = deciding.decide(ws, compared, "keep", "why", ticked)
    assert (decision.verdict, decision.override) == ("block", True)


def test_a_case_that_becomes_a_holdout_is_hidden_in_its_trace_and_on_the_dashboard(ws):
    add_example(ws)
    analyst, seen = acting(ws, "ana", "analyst"), datasets.open_dataset(ws, "example-refunds")
    trace_id = trail_of(analyst, "fix-1", seen.name).item.trace_id

    def title():
        return next(r.title for r in Loop(Board.of(analyst, Scope())).recurrences if r.case_id == "fix-1")

    assert title() and traces.open_trace(analyst, trace_id)[0].question
    datasets.save_case(ws, seen, datasets.case_of(seen, "fix-1").stated | {"holdout": True})
    assert not title()
    with pytest.raises(ForbiddenError):
        traces.open_trace(analyst, trace_id)
    datasets.save_case(ws, datasets.open_dataset(ws, seen.name), datasets.case_of(seen, "fix-1").stated)
    assert title() and traces.open_trace(analyst, trace_id)


def test_a_case_that_becomes_a_holdout_is_hidden_in_earlier_versions_and_runs(ws):
    case, viewer = {"id": "h", "question": "the secret", "reference_answer": "a"}, acting(ws, "v", "viewer")
    datasets.import_dataset(ws, Source("d.json", json.dumps({"cases": [case]}).encode()), "d")
    store(ws, "run", {"h": {"score": 1, "question": "the secret"}}, dataset="d")
    datasets.import_dataset(
        ws, Source("d.json", json.dumps({"cases": [case | {"holdout": True}]}).encode()), "d"
    )
    importing.import_files(
        ws, [Source("flagged.csv", b"id,question,holdout,score\nh,the secret,yes,1")], Reading()
    )
    for who, sees in ((viewer, False), (ws, True)):
        files = [
            runs.export_run(runs.open_run(who, name)) for name in ("run", "flagged")
        ] + datasets.export_dataset(who, "d@1", "d.json")
        assert [b"the secret" in file for file in files] == [sees] * 3
    datasets.import_dataset(ws, Source("d.csv", b"id,question\nh,another"), "d")
    assert b"the secret" not in runs.export_run(runs.open_run(viewer, "run"))


def test_a_private_datasets_proposals_are_private(ws):
    datasets.import_dataset(ws, Source("d.csv", CASES), "d")
    proposal, jun = Proposal(name="p", component="c", reason="r", slice="s"), acting(ws, "jun", "analyst")
    proposals.save_proposal(ws, proposal.model_copy(update={"dataset": "d"}))
    sharing.share(ws, "dataset", "d", False)
    assert proposals.all_proposals(jun) == {}
    with pytest.raises(CasewiseError, match="taken"):
        proposals.save_proposal(jun, proposal)


def test_a_holdout_stays_hidden_in_a_run_that_was_graded_again_and_out_of_triage(ws):
    add_example(ws)
    datasets.import_dataset(ws, Source("d.csv", CASES), "mine")
    grading.grade_again(ws, runs.open_run(ws, "baseline"), "again", None, datasets.dataset_to_use(ws, "mine"))
    seen = datasets.open_dataset(ws, "example-reports")
    datasets.save_case(ws, seen, datasets.case_of(seen, "seoul-payroll").stated | {"holdout": True})
    [result] = runs.open_run(acting(ws, "v", "viewer"), "again").results(["seoul-payroll"])
    assert result.question is None
    with pytest.raises(CasewiseError, match="stays out of triage"):
        traces.send_result(ws, runs.open_run(ws, "baseline"), "seoul-payroll", 0)


def test_the_trace_behind_a_private_datasets_case_is_private(ws):
    add_example(ws)
    analyst = acting(ws, "ana", "analyst")
    trace_id = trail_of(analyst, "fix-1", "example-refunds").item.trace_id
    sharing.share(ws, "dataset", "example-refunds", shared=False)
    with pytest.raises(ForbiddenError):
        traces.open_trace(analyst, trace_id)
