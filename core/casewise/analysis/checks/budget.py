"""Is the candidate within its operating budget?"""

from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence
from casewise.analysis.figures import MEASURES, Figure
from casewise.i18n import _
from casewise.wording import amount

ALERT_RISE = 0.2
UNFELT_SECONDS = {"latency_mean": 0.05, "latency_p95": 0.25}  # the slowest few calls vary the most


def budget(e: Evidence) -> Findings:
    limits = e.policy.conditions.budget.model_dump(exclude_none=True)
    waiting = Figure(_("corrections awaiting review"), "", None, None, e.awaiting_review)
    yield from filter(None, (_over(e, e.figures.get(key, waiting), limit) for key, limit in limits.items()))
    watched = {
        key: e.figures[key] for key, measure in MEASURES.items() if measure.watched and key not in limits
    }
    risen = [figure for key, figure in watched.items() if _has_risen(figure, UNFELT_SECONDS.get(key, 0))]
    if risen := sorted(risen, key=lambda figure: -(figure.rise or 0)):
        message = _("Up by a fifth or more: {figures}.", figures=", ".join(figure.text for figure in risen))
        if e.pairs.new.errors.sum() > e.pairs.old.errors.sum():
            message += " " + _("That counts the results with errors, such as timeouts.")
        way_out = _("Decide whether the change is worth it, or set a limit in the policy.")
        yield Finding("alert", message, way_out)
    if limits or any(figure.rise is not None for figure in watched.values()):
        yield Finding("ok", _("No measured figure passes its limit, or rose enough to matter."))
    if not e.baseline:
        yield Finding("skipped", _("The policy sets no limit, and there is no baseline."))
    yield Finding("skipped", _("There is no latency, token count or cost to compare."))


def _has_risen(figure: Figure, unfelt: float) -> bool:
    return (figure.rise or 0) >= ALERT_RISE - 1e-9 and (figure.after or 0) - (figure.before or 0) >= unfelt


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
