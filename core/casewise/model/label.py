"""People's re-checks of a judge."""

from typing import NamedTuple

from casewise.i18n import _
from casewise.model.base import Model, Time
from casewise.model.case import Grade


class Label(Model):
    label: Grade
    reason: str = ""
    by: str
    at: Time


class Agreement(Model):
    """Between people and a judge. `confusion` counts by the person's label, then by the judge's."""

    labels: int
    agreed: int
    kappa: float | None
    interval: tuple[float, float] | None
    confusion: dict[str, dict[str, int]]

    @property
    def kappa_text(self) -> str:
        low, high = self.interval or (0, 0)
        return _("Kappa {kappa:.4g}, 95% CI {low:.2f} to {high:.2f}.", kappa=self.kappa, low=low, high=high)

    @property
    def text(self) -> str:
        agreed = _("Agrees on {agreed:,} of {labels:,}.", agreed=self.agreed, labels=self.labels)
        return (
            f"{agreed} {self.kappa_text}" if self.interval else agreed if self.labels else _("No labels yet.")
        )


class Graded(NamedTuple):
    run_id: int
    case_id: str
    trial: int
    question_hash: int | None
    response_hash: int | None
    passed: bool
    broken: str | None  # if so, an assertion failed it, whatever the evaluator said

    @property
    def subject(self) -> str:
        """What a label is about: a response to a question, whichever run holds it and whoever graded it."""
        return f"{self.question_hash or self.case_id} {self.response_hash or (self.run_id, self.case_id, self.trial)}"
