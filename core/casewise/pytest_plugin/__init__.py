"""The pytest plugin's options. The rest is loaded only with --casewise, so other suites pay nothing."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("casewise").addoption
    add(
        "--casewise",
        metavar="EVAL.yaml",
        help="Run this evaluation, with a test for each case, and store the run.",
    )
    add("--casewise-name", metavar="NAME", help="The run's name.")
    add(
        "--casewise-baseline",
        metavar="RUN",
        help="A run or file to gate against. The verdict sets the exit status.",
    )
    add("--casewise-policy", metavar="FILE", help="A gate policy, in place of the stored one.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("casewise"):
        # Not a lazy import: pytest reads every name of a plugin, in every project that has it installed.
        from casewise.pytest_plugin.cases import Evaluating

        config.pluginmanager.register(Evaluating(config))
