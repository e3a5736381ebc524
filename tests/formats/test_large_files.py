"""A file that is read a piece at a time gives what it gives when it is read whole."""

import gzip
import json
import random
from pathlib import Path

import pandas as pd
import pytest

from casewise.formats import pieces
from casewise.workbench import large_imports, runs


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 30_000)
    monkeypatch.setattr(large_imports, "READ_WHOLE_UP_TO", 0)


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
def test_pieces_give_the_same_run_and_store_it_once(any_ws, cli, name, numbered):
    Path(name).write_bytes(FILES[name](rows(numbered)))
    assert len(list(pieces.pieces_of(Path(name)))) > 4
    assert cli("import", name, "--json").json == cli("show", name, "--json").json
    assert cli("export", "a").json == cli("export", name).json
    assert "already stored" in cli("import", name).err and runs.run_names(any_ws) == ["a"]


@pytest.mark.parametrize(("name", "line"), [("a.jsonl", 1902), ("a.csv", 3802)])
def test_a_late_fault_is_named_by_its_line_and_nothing_is_stored(ws, cli, name, line):
    made = rows(False)
    made[1900]["score"] = "many"
    Path(name).write_bytes(FILES[name](made))
    assert f"line {line}: score" in cli("import", name).err and runs.run_names(ws) == []


def test_a_trial_that_comes_again_in_a_later_piece_is_never_dropped(cli, monkeypatch):
    Path("a.jsonl").write_bytes(as_lines([*rows(True), rows(True)[0] | {"reason": "another"}]))
    assert "comes again" in cli("import", "a.jsonl").err
    monkeypatch.setattr(large_imports, "READ_WHOLE_UP_TO", 2**30)
    assert cli("import", "a.jsonl", "--json").json["results"] == 2001
