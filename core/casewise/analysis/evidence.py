"""All that the checks may look at."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from casewise.analysis.counting import summarize
from casewise.analysis.figures import MEASURES, Figure, compare_dimensions, compare_figure
from casewise.analysis.noise import Noise
from casewise.analysis.outcomes import Mask, Outcomes
from casewise.analysis.pairs import Pairs
from casewise.analysis.settings import SettingChange, setting_changes, side_by_side
from casewise.analysis.tools import ToolChange, tool_changes
from casewise.i18n import _
from casewise.model.decision import Remark
from casewise.model.label import Agreement
from casewise.model.policy import Policy
from casewise.model.run import Run, Summary
from casewise.model.triage import Fix


@dataclass(frozen=True)
class Side:
    run: Run
    outcomes: Outcomes
    summary: Summary

    @classmethod
    def of(cls, run: Run, outcomes: Outcomes) -> Side:
        return cls(run, outcomes, summarize(outcomes, run.evaluator))


@dataclass
class Evidence:
    baseline: Side | None
    candidate: Side
    policy: Policy = field(default_factory=Policy)
    shared_cases: bool = False
    remarks: Sequence[Remark] = ()
    agreement: Agreement | None = None  # of the candidate's evaluator with people
    loosened: Sequence[str] = ()
    fix: Fix | None = None
    awaiting_review: int | None = None  # corrections of the candidate's agent

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.baseline, self.candidate) if side]

    @cached_property
    def pairs(self) -> Pairs:
        old = self.baseline or Side.of(Run(), Outcomes.of([]))
        return Pairs(*((side.outcomes, side.run.evaluator) for side in (old, self.candidate)))

    @cached_property
    def noise(self) -> Noise:
        return Noise(self.pairs, self.policy.conditions.margin, same_scale=not self.evaluator_changes)

    @cached_property
    def tools(self) -> list[ToolChange]:
        return tool_changes(self.pairs)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {key: compare_figure(self.pairs, measure) for key, measure in MEASURES.items()}

    @cached_property
    def dimensions(self) -> list[Figure]:
        return compare_dimensions(self.pairs)

    @cached_property
    def settings(self) -> list[SettingChange]:
        return setting_changes(self.baseline.run, self.candidate.run) if self.baseline else []

    @cached_property
    def evaluator_changes(self) -> list[str]:
        """What differs between the evaluators, among the things that both runs state."""
        if not self.baseline:
            return []
        old, new = self.baseline.run.evaluator, self.candidate.run.evaluator
        if old.settings and new.settings:  # then names and numbers say nothing more
            return [s.short for s in side_by_side(old.settings, new.settings) if s.before != s.after]
        stated = {
            _("name"): (old.name, new.name),
            _("type"): (old.type, new.type),
            _("version"): (old.version, new.version),
            _("judge model"): (old.model, new.model),
            _("range"): (f"{old.score_min:g}–{old.score_max:g}", f"{new.score_min:g}–{new.score_max:g}"),
            _("pass mark"): (f"{old.pass_mark:g}", f"{new.pass_mark:g}"),
        }
        return [
            f"{what} {before} → {after}"
            for what, (before, after) in stated.items()
            if before and after and before != after
        ]

    def standing(self, kind: str) -> dict[int, Remark]:
        """The latest remark of this kind on each case whose evidence is still what the person saw."""
        index = self.pairs.index if self.remarks else {}
        about = [(index[r.subject], r) for r in self.remarks if r.kind == kind and r.subject in index]
        return {case: remark for case, remark in about if remark.evidence == self.pairs.evidence(case)}

    @cached_property
    def accepted(self) -> Mask:
        return self.pairs.mask(list(self.standing("case")))
