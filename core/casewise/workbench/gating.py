"""A gate is a comparison that is put on record, and that the policy's people hear of."""

from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.store.tables import RunRow
from casewise.wording import term, unknown
from casewise.workbench import audit
from casewise.workbench.comparing import Compared
from casewise.workbench.notifying import inert, link_to, notify


def link_of(compared: Compared) -> str | None:
    """None unless its runs are stored."""
    if not all(isinstance(run.source, RunRow) for run in compared.runs):
        return None
    if not compared.baseline:
        return link_to("runs", run=compared.candidate.run.name)
    shared = "1" if compared.comparison.evidence.shared_cases else None
    return link_to(baseline=compared.baseline.run.name, candidate=compared.candidate.run.name, shared=shared)


def gate(compared: Compared) -> list[str]:
    """Returns the deliveries that failed. They change no verdict."""
    comparison, ws = compared.comparison, compared.candidate.ws
    policy, trigger = comparison.evidence.policy, compared.trigger
    if trigger is not None and trigger not in policy.triggers:
        raise CasewiseError(unknown(trigger, policy.triggers, "trigger"))
    names = " → ".join(run.run.name for run in compared.runs)
    if isinstance(compared.candidate.source, RunRow):
        with ws.writing("analyse") as db:
            audit.record(ws, db, "gate", names, " ".join(filter(None, [comparison.verdict, trigger])))
    people = policy.notifications.on_failure * (comparison.verdict != "pass")
    people += policy.notifications.on_negative_alert * (comparison.checks["negative"].status == "alert")
    raised = [c for c in comparison.checks.values() if c.status not in ("ok", "skipped")]
    lines = [
        inert(names),
        trigger and _("Trigger: {name}", name=inert(trigger)),
        *(f"{term(check.status)}: {check.title}" for check in raised),
        link_of(compared),
    ]
    return notify(people, f"casewise: {comparison.title}", "\n".join(filter(None, lines)))
