"""A comparison as JUnit XML. It has a failure exactly when the verdict is not a pass."""

import io
import re

from junitparser import Failure, JUnitXml, Skipped, TestCase, TestSuite

from casewise.reports.lines import change_line
from casewise.wording import term
from casewise.workbench.comparing import Compared

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def junit_report(compared: Compared) -> str:
    comparison = compared.comparison
    checks, cases = [], []
    failing: dict[str, str] = {}
    for check in comparison.checks.values():
        test = TestCase(check.id, "casewise.checks")
        if check.status in ("block", "hold"):
            test.result = [Failure(_xml(f"{check.message} {check.next_step}"), check.status)]
            failing = dict.fromkeys(check.cases, check.title) | failing
        elif check.status == "skipped":
            test.result = [Skipped(_xml(check.message))]
        else:
            test.system_out = _xml(f"{term(check.status)}: {check.message}")
        checks.append(test)
    for case in comparison.cases():
        test = TestCase(_xml(case.case_id), "casewise.cases")
        story = f"{term(case.change)}: {change_line(case)} {term(case.cause)}".strip()
        if case.case_id in failing:
            test.result = [Failure(f"{failing[case.case_id]}. {story}", case.change)]
        elif case.change == "not_comparable":
            test.result = [Skipped(story)]
        cases.append(test)
    report = JUnitXml("casewise")
    for name, tests in {"checks": checks, "cases": cases}.items():
        suite = TestSuite(name)
        suite.add_testcases(tests)
        report.add_testsuite(suite)
    report.update_statistics()
    file = io.BytesIO()
    report.write(file)
    return file.getvalue().decode()
