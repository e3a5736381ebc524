import html
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.helpers import CASEWISE, HOSTILE, called, failing, passing, write

OK = passing(100)


@pytest.mark.parametrize(("new", "code"), [(OK, 0), (OK | failing(20), 1), (OK | failing(1), 3)])
def test_gate_on_files_exits_by_the_verdict_and_stores_nothing(cli, new, code):
    files = write("old.json", OK), write("new.json", new)
    assert (cli("gate", *files, "--junit", "out/j.xml").code, cli("compare", *files).code) == (code, 0)
    assert bool(ElementTree.parse("out/j.xml").findall(".//failure")) == bool(code)
    assert not Path("data").exists()


def test_the_way_out_of_a_hold_is_about_the_same_comparison(cli):
    for name, cases in (("old", OK), ("new", OK | failing(1))):
        cli("import", write(f"{name}.json", cases))
    Path("p.yaml").write_text("{component: prompt, reason: shorter, targets: [ok1]}")
    assert "accept old new --proposal=p.yaml --check" in cli("gate", "old", "new", "--proposal", "p.yaml").err
    checks = cli("confirm", "old", "new", "--proposal=p.yaml", "--json").json["checks"]
    assert {check["id"]: check["status"] for check in checks}["targeted"] == "hold"


def test_gate_with_no_baseline_and_a_policy(cli):
    Path("policy.yaml").write_text("evaluation: {conditions: {pass_rate: 0.9}}")
    ran = cli(
        "gate", write("new.json", OK | failing(11)), "--policy", "policy.yaml", "--json", "--markdown", "m.md"
    )
    assert (ran.code, ran.json["baseline"]) == (1, None)
    assert "89%" in cli("gate", "new.json", "--policy", "policy.yaml").out


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", "nothing"],
        ["gate"],
        ["import", "gone.csv"],
        ["export", "r.json", "-o", "r.pdf"],
        ["show", "r.json", "--map", "x"],
        ["serve", "--host", "0.0.0.0"],
    ],
)
def test_bad_input_exits_2_with_nothing_on_standard_output(cli, arguments):
    write("r.json", OK)
    ran = cli(*arguments)
    assert (ran.code, ran.out, bool(ran.err)) == (2, "", True)


def test_a_malformed_row_is_refused_by_line_and_nothing_is_stored(cli):
    Path("r.csv").write_text(
        "id,score\n" + "".join(f"c{i},{'oops' if i == 900 else 1}\n" for i in range(2, 1000))
    )
    assert "line 900" in cli("import", "r.csv").err
    assert cli("runs", "--json").json == []


def test_the_same_content_gives_the_run_already_stored(cli):
    write("a.json", OK), write("b.json", OK)
    names = [
        cli("import", *more, "--json").json["name"]
        for more in (
            ["a.json", "--name", "x"],
            ["a.json", "--name", "x"],
            ["b.json"],
            ["a.json", "--name", "y"],
        )
    ]
    assert names == ["x", "x", "x", "y"]
    cli("export", "y", "-o", "out.json")
    assert cli("import", "out.json", "--json").json["name"] == "y"
    assert cli("import", write("c.json", {"a": 0}), "--name", "x").code == 2
    assert cli("import", write("x.json", {"a": 0}), "--json").json["name"] == "x-2"


def test_into_adds_a_round_or_follow_ups_and_mends_errors(cli):
    cli("import", write("run.json", {"a": 0, "b": 1, "c": None}))
    part = cli("import", write("part.json", {"a": 1, "c": 1}), "--into", "run", "--json").json
    assert (part["results"], part["follow_ups"], part["passed"]) == (5, 1, 2)
    cli("import", write("all.json", dict.fromkeys("abc", 1)), "--into", "run")
    added = [
        (r["case_id"], r["trial"], r["round"], r["follow_up"])
        for r in cli("export", "run").json["results"][3:]
    ]
    assert added == [
        ("a", 1, 0, True),
        ("c", 1, 0, False),
        ("a", 2, 1, False),
        ("b", 1, 1, False),
        ("c", 2, 1, False),
    ]


def test_into_refuses_another_model_or_an_edited_case(cli):
    cli("import", write("run.json", {"a": {"score": 1, "question": "x"}}, model="m1"))
    assert "m1 → m2" in cli("import", write("o.json", {"a": 1}, model="m2"), "--into", "run").err
    assert cli("import", write("o.json", {"a": {"score": 1, "question": "y"}}), "--into", "run").code == 2


def test_accept_and_decide_work_on_paths_too(cli):
    files = write("old.json", OK), write("new.json", OK | failing(1))
    assert cli("accept", *files, "ok0", "--reason", "known").code == 0
    assert cli("gate", *files).code == 0
    assert cli("decide", *files, "keep", "--reason", "fine", "--json").json["override"] is False
    assert "Kept by mina" in cli("compare", *files).out
    assert cli("runs", "--json").json == []


@pytest.mark.parametrize("text", [*HOSTILE, "a|b`c", "#12 www.example.com"])
def test_users_text_is_inert_in_a_comment(cli, text):
    old = write("old.json", {text: {"score": 1, "question": text, "events": called(text)}}, name=text)
    cli("gate", old, write("new.json", {text: {"score": 0, "events": []}}), "--markdown", "m.md")
    page = MarkdownIt("commonmark").enable("table").render(Path("m.md").read_text())
    outside_code = re.sub(r"<code>.*?</code>", "", page)
    assert not re.search(r"<img|<a |<b>|@|\$|#1|www\.|://", outside_code)
    assert text in html.unescape(re.sub(r"</?code>", "", page))


def test_users_text_is_inert_in_a_terminal_and_in_junit(cli):
    name = "\x1b[2J[red]\n::error::x"
    ran = cli("gate", write("old.json", {name: 1}), write("new.json", {name: 0}), "--junit", "j.xml")
    assert ("\x1b" in ran.out, "[red]" in ran.out, re.search(r"^\s*::", ran.out, re.M)) == (False, True, None)
    assert ElementTree.parse("j.xml").findall(".//failure")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_leaves_the_exit_code_the_verdicts(options):
    file = write("a.json", passing(40))
    with subprocess.Popen([*CASEWISE, "gate", file, file, *options], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
