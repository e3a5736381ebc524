"""What a check returns."""

from collections.abc import Sequence
from typing import NamedTuple

from casewise.model.decision import CheckStatus

SEVERITY: dict[CheckStatus, int] = {"skipped": 0, "ok": 1, "alert": 2, "hold": 3, "block": 4}


class Finding(NamedTuple):
    """`message` says why in plain words; `detail` holds the statistics, for those who ask."""

    status: CheckStatus
    message: str
    next_step: str = ""
    cases: Sequence[str] = ()
    detail: str = ""
    firm: bool = False  # a hold that no one can accept


def joined(findings: Sequence[Finding], otherwise: Finding) -> Finding:
    """Several findings of one check as one, the worst first."""
    if not findings:
        return otherwise
    worst_first = sorted(findings, key=lambda finding: -SEVERITY[finding.status])
    cases = list(dict.fromkeys(case for finding in worst_first for case in finding.cases))
    return worst_first[0]._replace(message=" ".join(finding.message for finding in worst_first), cases=cases)
