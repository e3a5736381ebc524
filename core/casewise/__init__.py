"""casewise tells a team whether a change to its AI agent should be kept."""

# Lazily, so that the CLI and the pytest plugin start quickly.
lazy from casewise.errors import CasewiseError
lazy from casewise.python import Comparison, Run, compare, import_runs, list_runs, open_run, run

__all__ = ["CasewiseError", "Comparison", "Run", "compare", "import_runs", "list_runs", "open_run", "run"]
