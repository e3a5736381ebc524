"""What a person says of a comparison: accepting, noting a cause, and the decision."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np

from casewise.analysis.checks import CHECKS, evidence_of
from casewise.analysis.comparison import Comparison
from casewise.analysis.outcomes import Numbers
from casewise.errors import CasewiseError, ConflictError, NotFoundError
from casewise.i18n import _
from casewise.model.base import now, plain
from casewise.model.decision import Choice, Decision, Remark, Verdict
from casewise.store import decisions
from casewise.store.database import Session
from casewise.store.runs import run_named
from casewise.store.tables import DecisionRow, RemarkRow
from casewise.wording import clip, listing, term, unknown
from casewise.workbench import audit
from casewise.workbench.comparing import Compared
from casewise.workbench.policies import stored_policy
from casewise.workbench.proposals import proposals_in
from casewise.workbench.workspace import Workspace

Said = tuple[Literal["case", "check", "cause"], str, str]  # a remark's kind, subject and evidence


def checked_reason(reason: str) -> str:
    if not reason.strip():
        raise CasewiseError(_("Give a reason: whoever reads this later will need it."))
    return reason.strip().replace("\0", "")


def blocking_cases(comparison: Comparison) -> set[str]:
    blocks = (check for check in comparison.checks.values() if check.status == "block")
    return {*check.cases for check in blocks if check.id != "pass_rate"}


def acceptable_cases(comparison: Comparison, among: Numbers | None = None) -> list[str]:
    """The regressed cases that no one has accepted and that are no part of a block, worst first."""
    e, among = comparison.evidence, comparison.worst_first if among is None else among
    blocking = comparison.mask(list(blocking_cases(comparison)))
    open_cases = (e.pairs.regressed | e.noise.undecided) & ~e.accepted & ~blocking
    return [e.pairs.ids[i] for i in among[open_cases[among]].tolist()]


def accept(
    ws: Workspace, compared: Compared, reason: str, cases: Sequence[str] = (), checks: Sequence[str] = ()
) -> None:
    """Turn these regressed cases, or these checks' holds, into alerts, for as long as the evidence stands."""
    ws.require("analyse")
    comparison, pairs = compared.comparison, compared.comparison.pairs
    if not cases and not checks:
        raise CasewiseError(_("Name the cases to accept, or a check."))
    indexes = [_case_index(compared, case_id) for case_id in cases]
    if blocked := sorted(blocking_cases(comparison).intersection(pairs.ids[i] for i in indexes)):
        raise ConflictError(
            _("A block cannot be accepted, and these cases are part of one: {ids}.", ids=listing(blocked))
        )
    worse = pairs.regressed | comparison.evidence.noise.undecided
    if others := [pairs.ids[i] for i in indexes if not worse[i]]:
        raise ConflictError(_("These cases did not regress: {ids}.", ids=listing(others)))
    said: list[Said] = [("case", pairs.ids[i], pairs.evidence(i)) for i in indexes]
    said += [("check", check, _hold_evidence(comparison, check)) for check in checks]
    _remark(ws, compared, reason, said)


def note_cause(ws: Workspace, compared: Compared, case_id: str, cause: str) -> None:
    """A person's own view of why a case changed. The checks keep using the computed cause."""
    evidence = compared.comparison.pairs.evidence(_case_index(compared, case_id))
    _remark(ws, compared, cause, [("cause", case_id, evidence)])


def decide(
    ws: Workspace, compared: Compared, choice: Choice, reason: str, ticked: Collection[str] = ()
) -> Decision:
    """To keep, each checklist item with an alert, or with nothing checked, must be ticked."""
    ws.require("analyse")
    comparison, (baseline_key, candidate_key) = compared.comparison, _keys(compared)
    verdict = _standing_verdict(ws, compared) if choice == "keep" else comparison.verdict
    if override := choice == "keep" and verdict != "pass":
        ws.require("lead")
    needed = [item for item in comparison.items if item.needs_tick and choice == "keep"]
    if unticked := [item.title for item in needed if item.id not in ticked]:
        raise CasewiseError(
            _(
                "To keep the change, first tick that you have read the checklist on: {items}.",
                items=", ".join(unticked),
            )
        )
    old, new = (run.side for run in compared.runs)
    decision = Decision(
        choice=choice,
        reason=checked_reason(reason),
        by=ws.user.name,
        at=now(),
        baseline=old.run.name,
        candidate=new.run.name,
        agent=new.run.agent,
        verdict=verdict,
        override=override,
        shared_cases=comparison.evidence.shared_cases,
        ticked=[item.id for item in needed],
        policy=comparison.evidence.policy.model_dump(exclude_none=True),
        evidence=(old.summary.evidence, new.summary.evidence),
        figures=_figures(comparison),
    )
    with ws.writing("analyse") as db:
        _link_proposal(ws, db, compared)
        for latest in decisions.on(db, baseline_key, candidate_key)[:1]:
            if latest == decision.model_copy(update={"at": latest.at}):
                return latest  # a double click
        db.add(DecisionRow(baseline_key=baseline_key, candidate_key=candidate_key, decision=decision))
        audit.record(
            ws, db, "decided", f"{decision.baseline} → {decision.candidate}", choice + " override" * override
        )
    return decision


def _link_proposal(ws: Workspace, db: Session, compared: Compared) -> None:
    """An imported run that is decided on under a stored proposal becomes a run of it, so that its fix is followed."""
    name, row = compared.proposal and compared.proposal.name, run_named(db, compared.candidate.run.name)
    if row and row.key == compared.candidate.key and not row.run.proposal and name in proposals_in(ws, db):
        row.run = row.run.model_copy(update={"proposal": name})


def _standing_verdict(ws: Workspace, compared: Compared) -> Verdict:
    """A policy file cannot make a pass of what the stored policy stops. Where none is stored, a lead's file stands."""
    own_stands = ws.user.may("lead") and not stored_policy(ws, compared.candidate.run.agent or "").number
    if compared.comparison.verdict == "pass" and not own_stands:
        compared = compared.again(own_policy=False)
    return compared.comparison.verdict


def _figures(comparison: Comparison) -> dict[str, Any]:
    suite = comparison.evidence.noise.suite
    return {
        "counts": comparison.counts,
        "pass_rates": list(comparison.pass_rates),
        "interval": suite and [suite.low, suite.high],
        "p_drop": suite and suite.p_drop,
        "regressed": comparison.pairs.named(comparison.pairs.regressed),
        "checks": {
            check.id: {"status": check.status, "cases": check.cases} for check in comparison.checks.values()
        },
        "accepted": [r.model_dump(mode="json") for r in comparison.evidence.standing("case").values()]
        + [check.accepted.model_dump(mode="json") for check in comparison.checks.values() if check.accepted],
    }


def _case_index(compared: Compared, name: str) -> int:
    """By its id; or, for a regressed case, by its question, whole or as it is printed."""
    comparison, pairs = compared.comparison, compared.comparison.pairs
    if name in pairs.index:
        return pairs.index[name]
    asked = compared.questions(comparison.cases(np.flatnonzero(pairs.regressed)))
    found = [
        case_id for case_id, text in asked.items() if plain(name) in (plain(text), clip(text, len(name)))
    ]
    if len(found) != 1:
        raise NotFoundError(compared.worded(unknown(name, pairs.named(pairs.regressed), "case")))
    return pairs.index[found[0]]


def _hold_evidence(comparison: Comparison, check_id: str) -> str:
    acceptable = [name for name, rule in CHECKS.items() if rule.acceptable]
    if check_id not in acceptable:
        raise CasewiseError(unknown(check_id, acceptable, "check"))
    check = comparison.checks[check_id]
    if check.firm:
        raise ConflictError(f"{check.message} {check.next_step}")
    if not check.acceptable and not check.accepted:
        message = _(
            "Only a hold can be accepted, and “{name}” is at: {status}.",
            name=check_id,
            status=term(check.status),
        )
        raise ConflictError(message)
    return evidence_of(check, comparison.evidence)


def _keys(compared: Compared) -> tuple[str, str]:
    if not compared.baseline:
        raise CasewiseError(_("This needs a baseline."))
    return compared.baseline.key, compared.candidate.key


def _remark(ws: Workspace, compared: Compared, reason: str, said: list[Said]) -> None:
    baseline_key, candidate_key = _keys(compared)
    reason = checked_reason(reason)
    with ws.writing("analyse") as db:
        for kind, subject, evidence in said:
            remark = Remark(
                kind=kind, subject=subject, evidence=evidence, reason=reason, by=ws.user.name, at=now()
            )
            db.add(RemarkRow(baseline_key=baseline_key, candidate_key=candidate_key, remark=remark))
        if accepted := [subject for kind, subject, _evidence in said if kind != "cause"]:
            audit.record(
                ws, db, "accepted", " → ".join(run.run.name for run in compared.runs), listing(accepted, 10)
            )
