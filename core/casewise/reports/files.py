"""The reports of a comparison that can be asked for by name. Each is loaded only then."""

from collections.abc import Callable
from importlib import import_module

from casewise.workbench.comparing import Compared


def _made_by(module: str) -> Callable[[Compared], str]:
    return lambda compared: getattr(import_module(f"casewise.reports.{module}"), f"{module}_report")(compared)


REPORTS = {kind: _made_by(kind) for kind in ("junit", "markdown", "html")}
