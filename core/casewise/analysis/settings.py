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


def side_by_side(old: dict[str, Any], new: dict[str, Any]) -> list[SettingChange]:
    """Every setting of either, changed or not."""
    return [SettingChange(name, old.get(name), new.get(name)) for name in old | new]


def setting_changes(baseline: Run, candidate: Run) -> list[SettingChange]:
    """A setting that only one run could have stated is unknown, not changed."""
    settings = side_by_side(baseline.config, candidate.config) if baseline.config and candidate.config else []
    if baseline.model and candidate.model and baseline.model != candidate.model:
        others = [setting for setting in settings if setting.name != "model"]
        settings = [SettingChange("model", baseline.model, candidate.model), *others]
    changes = [setting for setting in settings if canonical(setting.before) != canonical(setting.after)]
    old, new = (run.metadata.get("agent_address") for run in (baseline, candidate))
    # Two versions often answer at two addresses, so that is told only where nothing else is.
    return changes or [SettingChange("address", old, new)] * bool(old and new and old != new)
