"""The gate policy in force, an agent's own or else the workspace's, and what has been loosened of late."""

from pathlib import Path

from casewise.analysis import loosening
from casewise.example.daily_report import AGENT
from casewise.formats.source import read_file
from casewise.formats.written import read_policy
from casewise.i18n import N_, _
from casewise.model.policy import Conditions, Policy
from casewise.model.run import Run
from casewise.store import decisions, versions
from casewise.store.database import Session
from casewise.workbench import library
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace

KIND = "gate_policy"
WORKSPACE = ""
LOOSENED = {
    KIND: N_("{who} loosened the policy ({what}): {reason}"),
    "dataset": N_("{who} loosened the dataset ({what}): {reason}"),
    "evaluator": N_("{who} loosened the evaluator ({what}): {reason}"),
}


def _stored(db: Session, agent: str | None) -> Version[Policy] | None:
    row = versions.version_of(db, KIND, agent or WORKSPACE) or versions.version_of(db, KIND, WORKSPACE)
    return Version(row.name, row.number, Policy.model_validate_json(row.body)) if row else None


def policy_for(db: Session, run: Run, given: Policy | None) -> tuple[Policy, list[str]]:
    """The policy to judge the run by, and how a given one is looser than the stored one."""
    stored = _stored(db, run.agent)
    if given and stored and (looser := loosening.of_policy(stored.value, given)):
        return given, [_("This policy is looser than the stored one ({what}).", what=", ".join(looser))]
    if policy := given or (stored.value if stored else None):
        return policy, []
    # The example has a policy of its own, which no real agent of the same name inherits.
    return Policy(conditions=Conditions(pass_rate=0.9 if run.simulated and run.agent == AGENT else None)), []


def stored_policy(ws: Workspace, agent: str = WORKSPACE) -> Version[Policy]:
    with ws.reading() as db:
        return _stored(db, agent) or Version(WORKSPACE, None, Policy())


def save_policy(ws: Workspace, policy: Policy, agent: str = WORKSPACE, reason: str = "") -> int:
    with ws.writing("lead") as db:
        before = _stored(db, agent)
        looser = loosening.of_policy(before.value if before else Policy(), policy)
        return library.save(ws, db, KIND, agent, policy.model_dump_json(), reason, looser)


def policy_from_file(path: Path) -> Policy:
    return read_policy(read_file(path))


def loosened_for(db: Session, run: Run, key: str) -> list[str]:
    """Each loosening that bears on the run shows until a decision on another run of its agent has seen it."""
    bearing = {
        (KIND, WORKSPACE),
        (KIND, run.agent),
        ("dataset", run.dataset),
        ("evaluator", run.evaluator.name),
    }
    rows = [row for row in versions.loosenings(db) if (row.kind, row.name) in bearing]
    decided = [row for row in decisions.decisions(db) if row.decision.agent == run.agent] if rows else []
    own = min((row.decision.at for row in decided if row.candidate_key == key), default=None)
    seen = max(
        (r.decision.at for r in decided if r.candidate_key != key and (not own or r.decision.at < own)),
        default=None,
    )
    return [
        _(LOOSENED[r.kind], who=r.by, what=r.what, reason=r.reason) for r in rows if not seen or r.at > seen
    ]
