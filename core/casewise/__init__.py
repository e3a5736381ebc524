"""casewise tells a team whether a change to its AI agent should be kept."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["CasewiseError", "Comparison", "Run", "compare", "import_runs", "list_runs", "open_run", "run"]

if TYPE_CHECKING:
    from casewise.errors import CasewiseError
    from casewise.python import Comparison, Run, compare, import_runs, list_runs, open_run, run
else:

    def __getattr__(name: str) -> object:
        """Loaded on first use, so that the CLI and the pytest plugin start quickly."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(
            import_module("casewise.errors" if name == "CasewiseError" else "casewise.python"), name
        )
