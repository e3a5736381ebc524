"""Is the candidate within its operating budget?"""

from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence
from casewise.analysis.figures import MEASURES, Figure
from casewise.i18n import _
from casewise.wording import amount

ALERT_RISE = 0.2
UNFELT_SECONDS = 0.05


def budget(e: Evidence) -> Findings:
    limits = e.policy.conditions.budget.model_dump(exclude_none=True)
    waiting = Figure(_("corrections awaiting review"), "", None, None, e.awaiting_review)
    yield from filter(None, (_over(e, e.figures.get(key, waiting), limit) for key, limit in limits.items()))
    watched = [e.figures[key] for key, measure in MEASURES.items() if measure.watched and key not in limits]
    if risen := sorted(filter(_has_risen, watched), key=lambda figure: -(figure.rise or 0)):
        message = _("Up by a fifth or more: {figures}.", figures=", ".join(figure.text for figure in risen))
        yield Finding(
            "alert", message, _("Decide whether the gain is worth it, or set a limit in the policy.")
        )
    if limits or any(figure.rise is not None for figure in watched):
        yield Finding("ok", _("No measured figure passes its limit, or rose enough to matter."))
    yield Finding("skipped", _("There is no latency, token count or cost to compare."))


def _has_risen(figure: Figure) -> bool:
    unfelt = figure.unit == "s" and (figure.after or 0) - (figure.before or 0) < UNFELT_SECONDS
    return (figure.rise or 0) >= ALERT_RISE - 1e-9 and not unfelt


def _over(e: Evidence, figure: Figure, limit: float | str) -> Finding | None:
    if isinstance(limit, str):
        if not e.baseline:
            return None
        value, bound, shown, stated = figure.rise, float(limit[:-1]) / 100, figure.text, limit
    else:
        value, bound = figure.own, limit
        shown, stated = f"{figure.label} {amount(value, figure.unit)}", amount(limit, figure.unit)
    if value is not None and value > bound + 1e-9:
        message = _("Over the limit of {limit}: {figure}.", limit=stated, figure=shown)
        return Finding("block", message, _("Bring it down, or have a lead raise the limit."))
    if value is None or not figure.whole:
        message = _("The policy limits {name}, but it is not known for every result.", name=figure.label)
        return Finding("hold", message, _("Record it for every result, or remove the limit."))
    return None
