"""Comparing two runs, and looking into their cases."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial

import numpy as np

from casewise.analysis.comparison import CaseChange, Comparison
from casewise.analysis.evidence import Evidence
from casewise.analysis.outcomes import Numbers
from casewise.formats.identity import CONTENT_ID
from casewise.i18n import _, language
from casewise.memory import remembered
from casewise.model.base import digest
from casewise.model.case import Dataset
from casewise.model.decision import Decision, Remark
from casewise.model.policy import Policy
from casewise.model.result import Result
from casewise.model.triage import Fix, Proposal
from casewise.store import decisions, traces, versions
from casewise.wording import clip
from casewise.workbench.assembling import whole_dataset
from casewise.workbench.labelling import agreement_for
from casewise.workbench.policies import loosened_for, policy_for
from casewise.workbench.proposals import proposals_in
from casewise.workbench.runs import OpenRun, first_error
from casewise.workbench.workspace import Workspace


@dataclass(frozen=True)
class CaseFilter:
    change: str | None = None
    cause: str | None = None
    tier: str | None = None
    tag: str | None = None
    check: str | None = None
    tool: str | None = None
    outcome: str | None = None  # of the candidate
    search: str | None = None


@dataclass(frozen=True)
class CaseDetail:
    change: CaseChange
    baseline: list[Result]
    candidate: list[Result]
    telling: tuple[Result | None, Result | None]
    remarks: list[Remark]

    @property
    def longest(self) -> int:
        """About the length of the longest text in the trials shown, or ten for each step if that is more."""
        results = [result for result in self.telling if result]
        events = [event for result in results for event in result.events or []]
        names = ("question", "reference_answer", "agent_answer", "judge_reasoning", "error", "metadata")
        texts = [getattr(result, name) for result in results for name in names]
        texts += [value for event in events for value in (event.input, event.output)]
        return max(5 * len(events), *(len(str(text)) for text in texts))


@dataclass(frozen=True)
class Compared:
    """A comparison, with the runs behind it and the decisions on it, the latest first."""

    baseline: OpenRun | None
    candidate: OpenRun
    comparison: Comparison
    decisions: list[Decision] = field(default_factory=list)
    proposal: Proposal | None = None
    trigger: str | None = None  # why a gate ran

    @cached_property
    def runs(self) -> list[OpenRun]:
        return [run for run in (self.baseline, self.candidate) if run]

    @property
    def evidence(self) -> str:
        return digest(*(run.key + run.side.summary.evidence for run in self.runs))

    @cached_property
    def insights(self) -> list[str]:
        """The comparison's, and what the first error says if errors hold it."""
        held = self.comparison.checks["errors"].status == "hold"
        error = held and first_error(self.candidate, holdout=False)
        if not error or error.upper() == "ERROR":
            return self.comparison.insights
        return [
            *self.comparison.insights,
            _("Among the cases with errors, the first says: {error}", error=clip(error, 300)),
        ]

    @property
    def more_trials_may_help(self) -> bool:
        held = self.comparison.verdict == "hold"
        return held and any(check.id in ("explained", "regression") for check in self.comparison.reasons)

    def again(self, own_policy: bool = True) -> Compared:
        """The same comparison, with the trials that were added and all that has been said since."""
        e, ws = self.comparison.evidence, self.candidate.ws
        old, new = self.baseline and self.baseline.again(), self.candidate.again()
        policy = e.policy if own_policy else None
        return compare(ws, old, new, shared_cases=e.shared_cases, policy=policy, proposal=self.proposal)

    @property
    def is_decided(self) -> bool:
        return bool(self.decisions) and not self.is_stale(self.decisions[0])

    def is_stale(self, decision: Decision) -> bool:
        return list(decision.evidence) != [run.side.summary.evidence for run in self.runs]

    def find(self, wanted: CaseFilter) -> Numbers:
        """The cases that pass the filter, worst first. A check's own cases show even if they are out of scope."""
        comparison, pairs = self.comparison, self.comparison.pairs
        check = comparison.checks.get(wanted.check or "")
        keep = comparison.mask(check.cases) if check else comparison.in_scope.copy()
        for name in ("change", "cause", "tier"):
            if value := getattr(wanted, name):
                keep &= getattr(pairs, name) == value
        if wanted.outcome:
            new = pairs.new
            kinds = {"passed": new.share == 1, "failed": new.share < 1, "error": new.errors > 0}
            keep &= kinds.get(wanted.outcome, new.unstable)
        if wanted.tag:
            keep &= np.isin(np.arange(len(keep)), pairs.slices.get(wanted.tag, []))
        if wanted.tool:
            tools = [tool for tool in comparison.evidence.tools if tool.name == wanted.tool]
            affected = [case for t in tools for case in (*t.dropped, *t.added, *t.other_replies)]
            keep &= comparison.mask(affected)
        if wanted.search:
            keep &= comparison.mask([*run.search(wanted.search) for run in self.runs])
        ids_are_made_up = CONTENT_ID.fullmatch(next(iter(pairs.ids), ""))
        order = comparison.as_listed if ids_are_made_up else comparison.worst_first
        return order[keep[order]]

    def questions(self, cases: Sequence[CaseChange]) -> dict[str, str]:
        ids = [case.case_id for case in cases]
        return {case_id: text for run in self.runs for case_id, text in run.questions(ids).items()}

    def worded(self, message: str) -> str:
        return _by_question(message, self.runs)

    def detail(self, case_id: str, baseline_trial: str = "", candidate_trial: str = "") -> CaseDetail:
        """With the trials of these numbers side by side, or else the most telling ones."""
        comparison, pairs = self.comparison, self.comparison.pairs
        case = pairs.index[case_id]
        old, new = (
            sorted(run.results([case_id]), key=lambda result: result.trial) if run else []
            for run in (self.baseline, self.candidate)
        )
        sides = zip(pairs.sides, pairs.telling_rows(case), strict=True)
        telling = [None if row is None else side.outcomes["trial"][row] for side, row in sides]
        before, after = map(_trial, (old, new), (baseline_trial, candidate_trial), telling, strict=True)
        remarks = [r for kind in ("case", "cause") if (r := comparison.evidence.standing(kind).get(case))]
        return CaseDetail(comparison.cases([case])[0], old, new, (before, after), remarks)


def _trial(results: list[Result], asked: str, telling: float | None) -> Result | None:
    return min(
        results, key=lambda result: (str(result.trial) != asked, result.trial != telling), default=None
    )


def compare(
    ws: Workspace,
    baseline: OpenRun | None,
    candidate: OpenRun,
    *,
    shared_cases: bool = False,
    policy: Policy | None = None,
    proposal: Proposal | None = None,
) -> Compared:
    """Under the policy given, or the stored one. With files alone, no database is needed or made."""
    ws.require("read")
    old = baseline.side if baseline else None
    e = Evidence(old, candidate.side, policy or Policy(), shared_cases and bool(old))
    decided: list[Decision] = []
    dataset = edits = None
    if ws.database.exists:
        with ws.reading() as db:
            e.policy, looser = policy_for(db, candidate.run, policy)
            e.loosened = looser + loosened_for(db, candidate.run, candidate.key)
            edits = versions.last_edit(db)  # a question may since have been masked, or held out
            e.agreement = agreement_for(db, candidate.run)
            if not proposal and candidate.run.proposal:
                proposal = proposals_in(ws, db).get(candidate.run.proposal)
            if proposal and proposal.dataset and not candidate.run.dataset_version:
                dataset = whole_dataset(ws, db, proposal.dataset).value
            if e.policy.conditions.budget.awaiting_review is not None:
                states = traces.count_items(db, candidate.run.agent)
                e.awaiting_review = sum(count for state, count in states.items() if state != "done")
            if baseline:
                e.remarks = decisions.remarks_on(db, baseline.key, candidate.key)
                decided = decisions.on(db, baseline.key, candidate.key)
    e.fix = _fix(proposal, dataset, candidate) if proposal else None
    runs = [run for run in (baseline, candidate) if run]
    seen = [run.key + run.side.summary.evidence + run.run.model_dump_json() for run in runs]
    rest = [getattr(e, given.name) for given in fields(e) if given.name not in ("baseline", "candidate")]
    key = digest(language.get(), *seen, repr(rest))
    comparison = remembered((key, edits), lambda: Comparison(e, partial(_by_question, runs=runs)))
    return Compared(baseline, candidate, comparison, decided, proposal)


def _by_question(message: str, runs: list[OpenRun]) -> str:
    """An id that casewise made up means nothing to a reader, so a sentence names that case by its question."""
    if not (ids := set(CONTENT_ID.findall(message))):
        return message
    asked = {
        i: f"“{clip(text, 50)}”" for run in runs for i, text in run.questions(ids, holdout=False).items()
    }
    return CONTENT_ID.sub(lambda found: asked.get(found[0], found[0]), message)


def _fix(proposal: Proposal, dataset: Dataset | None, candidate: OpenRun) -> Fix:
    """By the marks on the cases as they were run; or, for a run from elsewhere, by those in the proposal's dataset."""
    if dataset:
        return Fix.of(proposal, {case.id: case for case in dataset.cases})
    return remembered(
        (candidate.key, candidate.side.summary.evidence, proposal.model_dump_json()),
        lambda: Fix.of(proposal, {result.case_id: result for result in candidate.whole_results()}),
    )
