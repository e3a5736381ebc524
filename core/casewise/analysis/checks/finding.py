"""What a check yields: each way in which it falls short, and last what to say if there is none."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from casewise.model.decision import CheckStatus

SEVERITY: dict[CheckStatus, int] = {"skipped": 0, "ok": 1, "alert": 2, "hold": 3, "block": 4}


@dataclass(frozen=True)
class Finding:
    """`message` says why in plain words; `detail` holds the statistics, for those who ask."""

    status: CheckStatus
    message: str
    next_step: str = ""
    cases: list[str] = field(default_factory=list)
    detail: str = ""
    firm: bool = False  # a hold that no one can accept


Findings = Iterator[Finding]


def joined(findings: Findings) -> Finding:
    """All that falls short, as one finding, the worst first. Where nothing does, the first."""
    every = list(findings)
    short = sorted(
        (f for f in every if SEVERITY[f.status] > SEVERITY["ok"]), key=lambda f: -SEVERITY[f.status]
    )
    if not short:
        return every[0]
    cases = list(dict.fromkeys(*finding.cases for finding in short))
    return replace(short[0], message=" ".join(finding.message for finding in short), cases=cases)
