"""The commands and files in the manual work as they are written."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import uuid
import zipfile
from importlib.resources import files
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from casewise.cli import app
from casewise.formats.source import Source
from casewise.formats.written import read_policy
from casewise.workbench import ci, datasets, runs
from casewise.workbench.workspace import local_workspace
from tests.helpers import ROOT, acting, evaluation, read
from tests.loopback import Reply

PAGES = [ROOT / "README.md", ROOT / "README.ko.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", (ROOT / "docs" / page).read_text())


@pytest.fixture(autouse=True)
def _the_files_that_the_manual_names():
    for name, lost in {"before": None, "after": 7}.items():
        Path(f"{name}.csv").write_text(
            "case_id,score,output\n" + "".join(f"refund-{i},{int(i != lost)},7 days\n" for i in range(40))
        )
    Path("questions.csv").write_text("question,answer\nHow long do refunds take?,7 days\n")
    Path("traces.jsonl").write_text(blocks("triage.md", "json")[0])


@pytest.mark.parametrize("page", [page.name for page in PAGES if "```console" in page.read_text()])
def test_each_session_runs(cli, page):
    for line in "".join(blocks(page, "console")).splitlines():
        command = shlex.split(line.removeprefix("$ casewise "), comments=True)
        ran = cli(*command)
        assert ran.code in ((0, 1, 3) if command[0] in ("gate", "confirm") else (0,)), (line, ran.err)


def test_the_sample_files_are_read(ws, cli):
    assert read(blocks("formats.md", "json")[0], "run.json").side.summary.passed == 1
    assert datasets.import_dataset(ws, Source("d.yaml", blocks("datasets.md", "yaml")[0].encode()), "d")[
        0
    ].value.cases
    for page in ("verdict.md", "dashboard.md"):
        assert read_policy(Source("p.yaml", blocks(page, "yaml")[0].encode())).triggers
    exec(blocks("python.md", "python")[0], {})


def test_every_command_is_in_the_reference_and_every_link_leads_somewhere():
    reference = (ROOT / "docs" / "cli.md").read_text()
    for name, command in get_command(app).commands.items():
        assert all(
            re.search(rf"[`| ]{word}\b", reference) for word in (name, *getattr(command, "commands", ()))
        ), name
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower(), (
                page.name,
                anchor,
            )


def job(trigger, evaluation, labelled=False):
    """The workflow's own scripts, in a fresh database. Returns the gate's exit code."""
    steps = {
        step.get("name"): step.get("run")
        for step in yaml.safe_load(blocks("ci.md", "yaml")[0])["jobs"]["evaluate"]["steps"]
    }
    Path("eval.yaml").write_text(evaluation)
    settings = {
        "TRIGGER": trigger,
        "SHARED": str(labelled).lower(),
        "GITHUB_SHA": "0123abc",
        "GITHUB_STEP_SUMMARY": "summary.md",
        "CASEWISE_DB": f"sqlite:///{uuid.uuid4().hex}.db",
    }
    settings["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    names = [
        "Run the agent",
        "Gate",
        "Write the job summary",
        *["Record the next baseline"] * (trigger == "merge_to_main"),
    ]
    codes = [
        subprocess.run(
            ["bash", "-e", "-c", steps[name]], env=os.environ | settings, capture_output=True
        ).returncode
        for name in names
    ]
    assert not any(codes[:1] + codes[2:])
    return codes[1]


def test_the_ci_recipe_records_a_baseline_and_blocks_a_worse_agent(cli):
    cli("init")
    good, bad = (Path(name).read_text() for name in ("eval.yaml", "candidate.yaml"))
    assert job("merge_to_main", good) in (0, 1)
    assert job("pull_request", bad) == 1
    assert (
        "check_permission" in Path("summary.md").read_text()
        and "<failure" in Path("casewise.xml").read_text()
    )


def test_the_ci_recipe_keeps_its_baseline_through_an_outage(endpoint, cli):
    Path("policy.yaml").write_text("evaluation: {}")
    replies = {"c0": {"answer": "ok"}, "c1": {"answer": "ok"}}
    url = endpoint(lambda request: replies.get(request["case_id"]) or Reply(status=500)).url
    stated = Path(evaluation(url, 2, evaluator={"type": "exact"})).read_text()
    assert job("merge_to_main", stated) == 0
    baseline = Path("baseline.json").read_bytes()
    del replies["c0"]
    assert job("merge_to_main", stated) == 3 and Path("baseline.json").read_bytes() == baseline


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_ci_recipe_passes_actionlint():
    linted = subprocess.run(
        ["actionlint", "-"], input=blocks("ci.md", "yaml")[0], text=True, capture_output=True
    )
    assert linted.returncode == 0, linted.stdout


def test_the_workflow_that_a_run_offers_is_the_ci_recipe():
    assert files("casewise.example").joinpath("workflow.yaml").read_text() == blocks("ci.md", "yaml")[0]


def test_the_files_for_ci_gate_the_first_pull_request(endpoint, cli, monkeypatch):
    monkeypatch.setenv("CASEWISE_SECRET_BOT", "k" * 20)
    answer = {"answer": "ok"}
    agent = {
        "kind": "http",
        "url": endpoint(lambda _request: answer).url,
        "api_key_env": "CASEWISE_SECRET_BOT",
    }
    Path("asked.csv").write_text("question,answer\n" + "".join(f"Question {n}?,ok\n" for n in range(40)))
    Path("first.yaml").write_text(
        yaml.safe_dump({"dataset": "asked.csv", "agent": agent, "evaluator": "exact"})
    )
    cli("run", "first.yaml", "--name", "first")
    run = runs.open_run(local_workspace(), "first")
    zipfile.ZipFile(io.BytesIO(ci.archive_for_ci(run, ci.plan_for_ci(run)))).extractall()
    variables = yaml.safe_load(Path(".github/workflows/casewise.yaml").read_text())["jobs"]["evaluate"]["env"]
    assert (
        variables["CASEWISE_SECRET_BOT"] == "${{ secrets.CASEWISE_SECRET_BOT }}"
        and "AGENT_KEY" not in variables
    )
    evaluation, cases = Path("eval.yaml").read_text(), Path("cases.yaml")
    assert job("pull_request", evaluation) == 0
    cases.write_text(cases.read_text().replace("Question 7?", "Reworded?"))
    assert [job("pull_request", evaluation, labelled) for labelled in (False, True)] == [3, 0]
    answer["answer"] = "wrong"
    assert job("pull_request", evaluation, labelled=True) == 1


def test_an_analysts_files_for_ci_have_a_baseline_and_no_holdout(endpoint, cli):
    cases = [{"id": "a", "question": "Open?"}, {"id": "b", "question": "Hidden?", "holdout": True}]
    Path("held.yaml").write_text(yaml.safe_dump([case | {"answer": "ok"} for case in cases]))
    agent = {"kind": "http", "url": endpoint(lambda _request: {"answer": "ok"}).url}
    Path("first.yaml").write_text(yaml.safe_dump({"dataset": "held.yaml", "agent": agent}))
    cli("run", "first.yaml", "--name", "first")
    run = runs.open_run(acting(local_workspace(), "ana", "analyst"), "first")
    archive = zipfile.ZipFile(io.BytesIO(ci.archive_for_ci(run, ci.plan_for_ci(run))))
    assert not any(b"Hidden" in archive.read(name) for name in archive.namelist())
    baseline = read(archive.read("baseline.json"), "baseline.json")
    assert (baseline.run.total_cases, baseline.side.summary.passed) == (1, 1)
