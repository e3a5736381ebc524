"""A dataset's cases as tests. They are run together, as one stored run, when the first of them is reached."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from casewise.analysis.outcome import passes, why_unusable
from casewise.errors import EXIT_CODES, CasewiseError
from casewise.i18n import _
from casewise.model.result import Result
from casewise.reports.lines import tally_line
from casewise.wording import clip
from casewise.workbench import baselines, comparing, datasets, policies, running, runs
from casewise.workbench.workspace import local_workspace

EVALUATING = pytest.StashKey["Evaluating"]()


class Evaluating:
    def __init__(self, config: pytest.Config) -> None:
        if config.getoption("numprocesses", None):
            raise pytest.UsageError(_("--casewise runs its cases concurrently itself. Leave out -n."))
        self.ws = local_workspace()
        self.option = config.option
        self.file = Path(config.option.casewise).resolve()
        try:
            self.evaluation = running.evaluation_in(self.file, name=self.option.casewise_name)
            self.dataset = datasets.dataset_to_use(self.ws, self.evaluation.dataset, self.file.parent)
            policy_file = self.option.casewise_policy
            self.policy = policies.policy_from_file(Path(policy_file)) if policy_file else None
            # Before any call is paid for.
            if self.option.casewise_baseline not in (None, baselines.LAST_KEPT):
                runs.open_one(self.ws, self.option.casewise_baseline)
        except CasewiseError as error:
            raise pytest.UsageError(str(error)) from error
        config.args = [*(config.args if config.args_source == config.ArgsSource.ARGS else []), str(self.file)]
        self.run: runs.OpenRun | None = None
        self.compared: comparing.Compared | None = None
        self.results: dict[str, list[Result]] = {}
        self.others_failed = False
        config.stash[EVALUATING] = self

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return Cases.from_parent(parent, path=file_path) if file_path == self.file else None

    def carry_out(self, session: pytest.Session) -> runs.OpenRun:
        if self.run:
            return self.run
        chosen = {item.name for item in session.items if isinstance(item, Case)}
        try:
            row = running.start(self.ws, self.evaluation, folder=self.file.parent, only=chosen)
            self.run = runs.open_run(self.ws, running.follow(self.ws, row.name).name)
            if baseline := self.option.casewise_baseline:
                old = runs.open_one(self.ws, baselines.baseline_named(self.run, baseline))
                self.compared = comparing.compare(self.ws, old, self.run, policy=self.policy)
        except CasewiseError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        if self.run.run.status == "cancelled":
            raise KeyboardInterrupt
        for result in self.run.results():
            self.results.setdefault(result.case_id, []).append(result)
        return self.run

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.others_failed |= report.failed and "casewise_case" not in report.keywords

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        ended = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if self.compared and ended and not self.others_failed:
            session.exitstatus = EXIT_CODES[self.compared.comparison.verdict]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.run:
            terminalreporter.section("casewise")
            terminalreporter.line(f"{self.run.run.name}: {tally_line(self.run.side.summary)}")
        if self.compared:
            comparison = self.compared.comparison
            terminalreporter.line(
                f"{comparison.verdict.upper()}  {comparison.sentence} {comparison.next_step}"
            )


class Cases(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        for case in self.config.stash[EVALUATING].dataset.value.cases:
            item = Case.from_parent(self, name=case.id)
            item.keywords["casewise_case"] = True
            item.extra_keyword_matches.update(case.tags, filter(None, [case.tier]))
            yield item


class Case(pytest.Item):
    def setup(self) -> None:
        """A case with no usable result is an error to pytest too, never a failure."""
        self.evaluating = self.config.stash[EVALUATING]
        run = self.evaluating.carry_out(self.session).run
        self.results, self.scale = self.evaluating.results.get(self.name, []), run.evaluator
        if all(passes(result, self.scale) is None for result in self.results):
            why = why_unusable(self.results[0], self.scale) if self.results else run.error
            pytest.fail(why or run.status, pytrace=False)

    def runtest(self) -> None:
        """With a baseline, a failure that the verdict does not hold against the change is an expected one."""
        if not (failed := [result for result in self.results if passes(result, self.scale) is False]):
            return
        first, compared = failed[0], self.evaluating.compared
        lines = [
            f"{_('Question')}: {clip(first.question, 500)}",
            f"{_('Reference answer')}: {clip(first.reference_answer, 500)}",
            f"{_('Answer')}: {clip(first.agent_answer, 500)}",
            *(violation.text for violation in first.violations or []),
            first.judge_reasoning or "",
        ]
        if compared and not any(self.name in check.cases for check in compared.comparison.reasons):
            pytest.xfail(_("The verdict does not hold this against the change."))
        pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
