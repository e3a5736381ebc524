"""Business policies, such as a refund period: their versions in time, their owners, and the cases that they outdate."""

from casewise.analysis.pinning import is_outdated
from casewise.errors import ForbiddenError
from casewise.i18n import _
from casewise.model.base import now
from casewise.model.triage import BusinessPolicy
from casewise.workbench import conflicts, datasets, library
from casewise.workbench.items import POLICY, policies_in
from casewise.workbench.naming import checked_name
from casewise.workbench.workspace import Workspace


def business_policies(ws: Workspace) -> dict[str, BusinessPolicy]:
    with ws.reading() as db:
        return policies_in(db)


def save_business_policy(
    ws: Workspace, name: str, policy: BusinessPolicy, reason: str = "", based_on: int | None = None
) -> int:
    """A reviewer can add versions as drafts. A lead puts them in force."""
    with ws.writing("review") as db:
        if not ws.user.may("lead"):
            stored = policies_in(db).get(checked_name(name))
            in_force = [version for version in stored.versions if not version.draft] if stored else []
            if stored and (
                policy.model_dump(exclude={"versions"}) != stored.model_dump(exclude={"versions"})
                or any(v not in policy.versions for v in in_force)
            ):
                raise ForbiddenError(_("This takes the lead role."))
            versions = [v if v in in_force else v.model_copy(update={"draft": True}) for v in policy.versions]
            policy = policy.model_copy(update={"versions": versions})
        number = library.save(
            ws, db, POLICY, checked_name(name), policy.model_dump_json(), reason, based_on=based_on
        )
        conflicts.find_conflicts(db)
        return number


def set_version(ws: Workspace, name: str, label: str, in_force: bool) -> None:
    """Put a version in force, or withdraw one that was entered by mistake."""
    ws.require("lead")
    policy = business_policies(ws)[name]
    policy.versions = [version for version in policy.versions if in_force or version.label != label]
    for version in policy.versions:
        version.draft &= version.label != label
    save_business_policy(ws, name, policy)


def outdated_cases(ws: Workspace, policy: BusinessPolicy) -> list[tuple[str, str]]:
    """The dataset and id of each case that still expects an earlier version's answer."""
    found = (datasets.open_dataset(ws, name) for name in library.names(ws, datasets.KIND))
    return [
        (dataset.name, case.id)
        for dataset in found
        for case in dataset.value.cases
        if is_outdated(case, policy, now())
    ]
