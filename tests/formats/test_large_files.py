"""A file that is read a piece at a time gives what it gives when it is read whole."""

import gzip
import json
import random
from pathlib import Path

import pandas as pd
import pytest

from casewise.formats import pieces
from casewise.formats.source import Source
from casewise.workbench import reading, runs
from casewise.workbench.importing import import_runs


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 30_000)
    monkeypatch.setattr(reading, "READ_WHOLE_UP_TO", 0)


def rows(numbered):
    rng = random.Random(1)
    return [
        {
            "case_id": f"c{i % 700}",
            "question": f'질문 "{i % 700}",\nline',
            "output": "x" * rng.randrange(200),
            "score": rng.randrange(2),
        }
        | ({"trial": i // 700} if numbered else {})
        for i in range(2000)
    ]


def as_lines(made):
    return "\n".join(
        map(json.dumps, [{"run": {"agent": "a", "evaluator": {"score_max": 2}}}, *made])
    ).encode()


FILES = {
    "a.jsonl": as_lines,
    "a.jsonl.gz": lambda made: gzip.compress(as_lines(made), 0),
    "a.csv": lambda made: (
        pd.DataFrame(made).to_csv(index=False, sep=";", lineterminator="\r\n").encode("cp949")
    ),
}


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_pieces_give_the_same_run_and_store_it_once(any_ws, cli, monkeypatch, name, numbered):
    Path(name).write_bytes(FILES[name](rows(numbered)))
    assert len(list(pieces.pieces_of(Path(name)))) > 4
    shown, exported = cli("import", name, "--json").json, cli("export", "a").json
    assert (cli("show", name, "--json").json, cli("export", name).json) == (shown, exported)
    assert "already stored" in cli("import", name).err and runs.run_names(any_ws) == ["a"]
    monkeypatch.setattr(pieces, "FROM_PIECES", 1000)
    assert (cli("show", name, "--json").json, cli("export", name).json) == (shown, exported)


@pytest.mark.parametrize("name", FILES)
def test_an_upload_is_read_in_pieces_too_and_leaves_no_scratch_file(ws, cli, name):
    Path(name).write_bytes(FILES[name](rows(False)))
    [draft] = reading.read_files(ws, [Source(name, Path(name).read_bytes())])
    scratch = draft.staged.file
    assert len(draft.results) < 500 and import_runs(ws, [draft])[0].row.summary.results == 2000
    del draft
    assert not scratch.parent.exists()
    assert cli("import", name, "--into", "a", "--json").json["results"] == 4000


@pytest.mark.parametrize(("name", "line"), [("a.jsonl", 1902), ("a.csv", 3802)])
def test_a_late_fault_is_named_by_its_line_and_nothing_is_stored(ws, cli, name, line):
    made = rows(False)
    made[1900]["score"] = "many"
    Path(name).write_bytes(FILES[name](made))
    assert f"line {line}: score" in cli("import", name).err and runs.run_names(ws) == []


def test_a_trial_that_comes_again_in_a_later_piece_is_never_dropped(cli, monkeypatch):
    Path("a.jsonl").write_bytes(as_lines([*rows(True), rows(True)[0] | {"reason": "another"}]))
    assert "comes again" in cli("import", "a.jsonl").err
    monkeypatch.setattr(reading, "READ_WHOLE_UP_TO", 2**30)
    assert cli("import", "a.jsonl", "--json").json["results"] == 2001


def test_pieces_never_read_one_column_in_two_ways(cli, monkeypatch):
    marks = [""] * 3000 + ["PASS"] * 4000
    Path("a.csv").write_text(
        "id,question,score,result\n" + "".join(f"{i},question {i},0.5,{m}\n" for i, m in enumerate(marks))
    )
    assert "differ in what “result” holds" in cli("show", "a.csv").err
    monkeypatch.setattr(reading, "READ_WHOLE_UP_TO", 2**30)
    assert cli("show", "a.csv", "--json").json["passed"] == 4000


@pytest.mark.parametrize("by_model", [False, True])
def test_pieces_never_pool_or_lose_the_runs_of_one_file(cli, monkeypatch, by_model):
    made = [(case, model) for case in range(3000) for model in "ab"]
    lines = [f"{case},question {case},{model},1\n" for case, model in sorted(made, key=lambda m: m[by_model])]
    Path("all.csv").write_text("id,question,model,score\n" + "".join(lines))
    assert "“model” must have one value" in cli("import", "all.csv").err
    monkeypatch.setattr(reading, "READ_WHOLE_UP_TO", 2**30)
    cli("import", "all.csv")
    assert [cli("show", name, "--json").json["results"] for name in ("all-a", "all-b")] == [3000, 3000]


def test_an_agent_that_routes_between_models_is_read_in_pieces(cli):
    lines = [f"{case},question {case},{'ab'[case % 2]},1\n" for case in range(6000)]
    Path("all.csv").write_text("id,question,model,score\n" + "".join(lines))
    assert cli("show", "all.csv", "--json").json["results"] == 6000
