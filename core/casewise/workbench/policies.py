"""The gate policy in force: an agent's own, or else the workspace's."""

from pathlib import Path

from casewise.formats.source import read_file
from casewise.formats.written import read_policy
from casewise.model.policy import Conditions, Policy
from casewise.model.run import Run
from casewise.store import versions
from casewise.store.database import Session

KIND = "gate_policy"
WORKSPACE = ""


def policy_in_force(db: Session, run: Run) -> Policy:
    """The example has a policy of its own, which no real agent of the same name inherits."""
    row = versions.version_of(db, KIND, run.agent or WORKSPACE) or versions.version_of(db, KIND, WORKSPACE)
    if row:
        return Policy.model_validate_json(row.body)
    return Policy(conditions=Conditions(pass_rate=0.9)) if run.simulated else Policy()


def policy_from_file(path: Path) -> Policy:
    return read_policy(read_file(path))
