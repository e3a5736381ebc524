from pathlib import Path

import pytest

from casewise.errors import CasewiseError
from casewise.reports.as_json import comparison_json
from casewise.workbench import backups, datasets, keys, masking, runs, traces, triage
from casewise.workbench.dashboard.scope import Board, Scope
from casewise.workbench.dashboard.trends import series_of
from casewise.workbench.example import add_example
from casewise.workbench.workspace import local_workspace
from tests.helpers import corrected, store, stored_pair, take_in


def everything(ws):
    board = Board.of(ws, Scope())
    return (
        {name: runs.export_run(runs.open_run(ws, name)) for name in runs.run_names(ws)},
        [
            comparison_json(stored_pair(ws, row.decision.baseline, row.decision.candidate))
            for row in board.decisions
        ],
        [series.trend for series in series_of(board)],
        datasets.export_dataset(ws, "example-refunds", "d.yaml"),
        triage.counts(ws),
    )


def test_a_backup_gives_the_same_in_the_other_kind_of_database_and_back(ws, postgres, cli, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd()))
    add_example(ws)
    masking.redact(ws, "Zanzibar")
    before = everything(ws)
    for source, file, url in ((ws, "a.db", postgres.new_database()), (None, "b.db", "sqlite:///again.db")):
        backups.back_up(source or local_workspace(), Path(file))
        monkeypatch.setenv("CASEWISE_DB", url)
        assert cli("restore", file, "--json").json["run"] == len(before[0])
        restored = local_workspace()
        assert everything(restored) == before
        assert "not empty" in cli("restore", file).err
        take_in(restored, corrected(file, "Is Zanzibar there?", "No", None))
        assert "Zanzibar" not in traces.open_trace(restored, file)[0].question
        assert store(restored, "more", {"a": 1}).id > len(before[0])
        runs.delete_run(restored, "more")
    assert "exist" in cli("backup", "a.db").err


def test_what_is_no_backup_is_refused_and_left_alone(cli):
    assert "no database" in cli("backup", "b.db").err
    Path("x.db").write_text("id,score")
    assert all("not a backup" in cli("restore", name).err for name in ("x.db", "missing.db"))
    assert Path("x.db").read_text() == "id,score" and not Path("missing.db").exists()


def test_traces_are_refused_under_another_key_until_it_is_adopted(ws, cli):
    take_in(ws, corrected("a", "q", "a", None))
    keys.file_of(ws.database).unlink()
    with pytest.raises(CasewiseError, match="another key"):
        take_in(ws, corrected("b", "q", "a", None))
    cli("traces", "new-key")
    assert take_in(ws, corrected("b", "q", "a", None)).traces == 1
