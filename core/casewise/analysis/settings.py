"""Which settings differ between two runs."""

from dataclasses import dataclass
from typing import Any

from casewise.i18n import _
from casewise.model.base import canonical
from casewise.model.run import Run


@dataclass(frozen=True)
class SettingChange:
    name: str
    before: Any
    after: Any

    @property
    def short(self) -> str:
        """The name, with both values where they are brief."""
        before, after = (
            canonical(value) if value is not None else _("none") for value in (self.before, self.after)
        )
        return f"{self.name} {before} → {after}" if len(before) + len(after) <= 70 else self.name


def setting_changes(baseline: Run, candidate: Run) -> list[SettingChange]:
    """A setting that only one run could have stated is unknown, not changed."""
    pairs: dict[str, tuple[Any, Any]] = {}
    if baseline.config and candidate.config:
        names = baseline.config | candidate.config
        pairs = {name: (baseline.config.get(name), candidate.config.get(name)) for name in names}
    if baseline.model and candidate.model and baseline.model != candidate.model:
        pairs = {"model": (baseline.model, candidate.model)} | {
            k: v for k, v in pairs.items() if k != "model"
        }
    changes = [
        SettingChange(name, *both) for name, both in pairs.items() if canonical(both[0]) != canonical(both[1])
    ]
    old, new = (run.metadata.get("agent_address") for run in (baseline, candidate))
    # Two versions often answer at two addresses, so that is told only where nothing else is.
    return changes or [SettingChange("address", old, new)] * bool(old and new and old != new)
