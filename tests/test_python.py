import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import casewise
from tests.helpers import HOSTILE, evaluation, passing, write


def test_a_data_frame_goes_in_and_comes_back():
    frame = pd.DataFrame({"id": ["007", "7", "NA"], "점수": [5, 1, None], "output": HOSTILE[:3]}).set_index(
        "id"
    )
    [run] = casewise.import_runs(frame, "one", score_max=5)
    assert run.results[["case_id", "agent_answer"]].to_numpy().tolist() == [
        list(row) for row in zip(frame.index, HOSTILE, strict=False)
    ]
    assert run.results["passed"].tolist() == [True, False, pd.NA]
    comparison = casewise.compare(
        "one", frame.assign(점수=1), score_max=5, policy={"conditions": {"pass_rate": 0.5}}
    )
    assert (comparison.verdict, comparison.cases["change"][0]) == ("block", "regressed")
    assert "pass_rate" in comparison.checks.query("status == 'block'")["id"].tolist()
    assert "Do not keep" in comparison._repr_html_() and "<b>bold" not in comparison._repr_html_()
    assert casewise.list_runs()["name"].tolist() == ["one"]
    with pytest.raises(casewise.CasewiseError, match="Did you mean “one”"):
        casewise.open_run("once")


def test_a_redefined_function_is_run_and_confirmed_as_each_run_had_it():
    Path("q.csv").write_text("question,answer\n" + "".join(f"q{i},a\n" for i in range(30)))
    before = casewise.run(lambda _request: "a", "q.csv")
    after = casewise.run(lambda request: "b" if request["question"] == "q3" else "a", "q.csv")
    comparison = casewise.compare(before, after)
    assert (after.summary["passed"], comparison.verdict, comparison.confirm().verdict) == (
        29,
        "hold",
        "block",
    )


AGENT = """
def agent(request):
    if request["case_id"] == "c1":
        raise RuntimeError("down")
    return "no" if request["case_id"] == "c0" else "ok"
"""


def pytest_run(*arguments):
    ran = subprocess.run([sys.executable, "-m", "pytest", "-q", *arguments], capture_output=True, text=True)
    return ran.returncode, ran.stdout.strip().splitlines()[-1].partition(" in ")[0]


def test_cases_become_tests_and_the_verdict_sets_the_exit_status():
    Path("mine.py").write_text(AGENT)
    Path("test_other.py").write_text("def test_other():\n    assert False\n")
    plugin = ["--casewise", evaluation({"kind": "python", "function": "mine:agent"}, 40)]
    assert pytest_run(*plugin, "--casewise-name", "first") == (1, "1 failed, 38 passed, 1 error")
    assert casewise.open_run("first").summary["passed"] == 38
    assert pytest_run(*plugin, "--casewise-baseline", "first") == (0, "38 passed, 1 xfailed, 1 error")
    assert pytest_run(*plugin, "--casewise-baseline", write("better.json", passing(40, "c")))[0] == 3
    assert pytest_run(*plugin, "--casewise-baseline", "first", "test_other.py")[0] == 1
    assert pytest_run(*plugin, "-k", "c39", "--casewise-name", "some") == (0, "1 passed, 39 deselected")
    assert (casewise.open_run("some").summary["results"], casewise.compare(None, "some").verdict) == (
        1,
        "hold",
    )


def test_the_plugin_loads_nothing_else_for_other_suites():
    loaded = "{name for name in sys.modules if name.startswith(('casewise', 'pydantic', 'numpy'))}"
    Path("test_light.py").write_text(
        f"import sys\ndef test():\n    assert {loaded} == {{'casewise', 'casewise.pytest_plugin'}}"
    )
    assert pytest_run("-p", "no:hypothesispytest") == (0, "1 passed")


def test_frames_as_people_have_them():
    frame = pd.DataFrame(
        {"case_id": ["a"], "score": [1], "latency": pd.to_timedelta([2], unit="s")}
    ).set_index("case_id", drop=False)
    assert casewise.import_runs(frame, "r")[0].summary["latency_seconds"] == 2
    with pytest.warns(UserWarning, match="new round"):
        assert casewise.import_runs(frame, into="r")[0].summary["results"] == 2
    with pytest.raises(casewise.CasewiseError, match="score_max"):
        casewise.open_run(frame, scoremax=5)


def test_a_narrow_float_reaches_the_mark_that_it_shows():
    table = pd.DataFrame({"id": ["a"], "score": [0.7]}).astype({"score": "float32"})
    assert casewise.open_run(table, pass_at=0.7).summary["passed"] == 1


def test_the_database_may_be_named_by_its_path(monkeypatch, tmp_path):
    monkeypatch.setenv("CASEWISE_DB", str(tmp_path / "plain.db"))
    casewise.import_runs(pd.DataFrame({"id": ["a"], "score": [1]}), "r")
    assert (tmp_path / "plain.db").exists()
