"""HTML from templates that escape every value. The screens and the reports share them."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from casewise.analysis.diffs import align_steps, word_diff
from casewise.analysis.outcome import passes, why_unusable
from casewise.formats.cells import as_text
from casewise.i18n import _, language, n_
from casewise.model.base import now
from casewise.model.values import json_or_text
from casewise.reports import lines
from casewise.wording import SYMBOLS, amount, clip, listing, percent, points, term, when
from casewise.workbench.comparing import Compared

CASES_IN_FULL = 20
STYLE = (Path(__file__).parent / "templates" / "style.css").read_text("utf-8")


def readable(value: Any, indent: str = "") -> str:
    """Text as it is, and JSON as indented `key: value` lines."""
    value = value if indent else json_or_text(value)
    if value is None and not indent:
        return ""
    if not isinstance(value, dict | list) or not value:
        return as_text(value)
    if isinstance(value, dict):
        entries = [(f"{key}:", item) for key, item in value.items()]
    elif indent and all(isinstance(item, str) and re.fullmatch(r"[\w.-]+", item) for item in value):
        return ", ".join(value)
    else:
        entries = [("-", item) for item in value]
    rows = []
    for label, item in entries:
        shown = readable(item, indent + "  ")
        nested = isinstance(item, dict | list) and shown.startswith(" ") and label != "-"
        rows.append(f"{indent}{label}\n{shown}" if nested else f"{indent}{label} {shown.lstrip(' ')}")
    return "\n".join(rows)


def link(**changes: Any) -> Markup:
    """The attribute that makes an element change these parameters of the address."""
    return Markup('data-link="{}"').format(json.dumps(changes))


@cache
def environment(*packages: str) -> Environment:
    loaders = [PackageLoader(package) for package in (*packages, "casewise.reports")]
    templates = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (_, n_, link, readable, word_diff, align_steps, passes, why_unusable, zip)
    words = (term, percent, points, amount, clip, listing, when)
    templates.globals |= {helper.__name__: helper for helper in helpers + words}
    templates.globals |= {"lines": lines, "SYMBOLS": SYMBOLS}
    return templates


def html_report(compared: Compared, template: str = "report.html") -> str:
    """One file that needs nothing else, and can load nothing."""
    comparison = compared.comparison
    failing = comparison.mask([*check.cases for check in comparison.reasons])
    order = comparison.worst_in_scope
    worst = comparison.cases(order[(comparison.pairs.regressed | failing)[order]])
    page = environment().get_template(template)
    return page.render(
        compared=compared,
        comparison=comparison,
        details=[compared.detail(case.case_id) for case in worst[:CASES_IN_FULL]],
        others=worst[CASES_IN_FULL:],
        language=language.get(),
        style=Markup(STYLE),
        made=now(),
    )
