"""A comparison as a pull-request comment."""

import re
from collections.abc import Sequence

from casewise.analysis.checks.finding import SEVERITY
from casewise.i18n import _
from casewise.reports import lines
from casewise.wording import SYMBOLS, clip, term
from casewise.workbench.comparing import Compared
from casewise.workbench.gating import link_of

CASES_SHOWN, TOOLS_SHOWN = 20, 10
COMMENT_LIMIT = 65_536  # GitHub's
_ACTIVE = re.compile(r"[\\`*_\[\]<>@#$~&|]|://|www\.|:[\w+-]+:|GH-\d", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"[-+=]+|\d+[.)]")


def inert(text: str, in_table: bool = False) -> str:
    """Text that shows as typed, links nowhere and mentions nobody: any word that could do so is set as code."""

    def word(token: str) -> str:
        bare = token.rstrip(".,:") or token
        if not _ACTIVE.search(token) and not (token is words[0] and _STARTS_A_BLOCK.fullmatch(token)):
            return token
        fence = "`" * (1 + max(map(len, re.findall(r"`+", bare)), default=0))
        code = bare.replace("|", "\\|") if in_table else bare
        return (f"{fence} {code} {fence}" if "`" in bare else f"{fence}{code}{fence}") + token[len(bare) :]

    words = clip(text, 1000).split()
    return " ".join(map(word, words))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    grid = [header, ["---"] * len(header), *([inert(cell, in_table=True) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in grid) if rows else ""


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>" if body else ""


def markdown_report(compared: Compared) -> str:
    comparison = compared.comparison
    e = comparison.evidence
    runs = [
        [role, re.sub(r"^([0-9a-f]{7})[0-9a-f]{33}$", r"\1", run.name), lines.tally_line(summary)]
        for role, run, summary in lines.sides(comparison)
    ]
    findings: list[list[str]] = []
    others: list[list[str]] = []
    for check in sorted(comparison.checks.values(), key=lambda check: -SEVERITY[check.status]):
        row = [f"{SYMBOLS[check.status]} {term(check.status)}", check.title, check.message]
        (others if check.status in ("ok", "skipped") else findings).append(row)
    figures = [lines.rate_line(comparison), lines.interval_line(comparison)]
    figures += [f"{_('Mean score')} {score}"] if (score := lines.score_figure(comparison)) else []
    if e.baseline:
        figures.append(_("{regressed:,} regressed, {improved:,} improved", **comparison.counts))
    figures.append(compared.trigger and inert(_("Trigger: {name}", name=compared.trigger)))
    check_header = ["", _("Check"), _("Why")]
    remote = compared.candidate.ws.remote
    is_over = comparison.verdict == "pass" and e.baseline and not remote  # nowhere to decide
    step = inert(comparison.next_step)
    if comparison.offers_shared_cases:
        step += " " + _(
            "To go on without the cases that differ, label the pull request `shared-cases` (`--shared-cases`)."
        )
    elif (
        compared.trigger == "pull_request"
        and not remote
        and comparison.verdict == "hold" != comparison.checks["errors"].status
    ):
        step += " " + _(
            "With no server, to accept is to merge all the same: the merge records the next baseline."
        )
    blocks = [
        f"## {SYMBOLS[comparison.verdict]} casewise: {comparison.title} (`{comparison.verdict}`)",
        inert(f"{comparison.why} {comparison.alerts_line}"),
        *map(inert, compared.insights),
        "" if is_over else f"**{_('Next')}:** {step}",
        _("[Open it in casewise]({link})", link=link_of(compared)) if remote else "",
        _table(["", _("Run"), _("Results")], runs),
        " · ".join(figure for figure in figures if figure),
        _table(check_header, findings),
        _folded(_("Worst cases"), _table(*lines.case_table(compared, CASES_SHOWN))),
        _folded(_("Tools"), _table(*lines.tool_table(e.tools[:TOOLS_SHOWN]))),
        _folded(_("Other checks"), _table(check_header, others)),
    ]
    while len((text := "\n\n".join(filter(None, blocks)) + "\n").encode()) > COMMENT_LIMIT:
        blocks.pop()
    return text
