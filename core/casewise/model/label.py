"""People's re-checks of a judge."""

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
