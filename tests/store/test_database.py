from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from casewise.errors import CasewiseError
from casewise.store.database import Database, migrate
from casewise.store.tables import Row
from casewise.workbench import runs
from casewise.workbench.importing import import_runs
from tests.helpers import called, draft, store


def test_the_migrations_build_exactly_the_tables(any_ws):
    if any_ws.database.is_sqlite:
        any_ws.database.file.parent.mkdir()
    with any_ws.database.engine.connect() as connection:
        migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []


def test_a_run_comes_back_as_it_went_in(any_ws):
    cases = {
        "한글": {"score": 0.1, "question": "50% ÉTÉ", "events": called("x", n=None), "tags": ["t"]},
        "b": [None, 1],
    }
    store(any_ws, "run", cases)
    opened = runs.open_run(any_ws, "run")
    assert list(opened.results()) == draft(cases).results
    assert opened.side.outcomes.evidence() == opened.side.summary.evidence
    assert [opened.search(words) for words in ("% été", "_", "한")] == [["한글"], [], ["한글"]]
    runs.delete_run(any_ws, "run")
    assert runs.list_runs(any_ws) == []


def test_an_import_of_several_runs_is_one_transaction(any_ws):
    store(any_ws, "taken", {"a": 1})
    with pytest.raises(CasewiseError, match="Another run is named"):
        import_runs(any_ws, [draft({"a": 1}, "fresh"), draft({"a": 0}, "taken")])
    assert runs.run_names(any_ws) == ["taken"]


def test_the_same_import_from_many_threads_gives_one_run(any_ws):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _n: store(any_ws, "run", {"a": 1}).id, range(8)))) == 1


def test_a_newer_database_is_refused_in_plain_words(ws):
    with ws.writing("lead") as db:
        db.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CasewiseError, match="newer casewise"), Database(str(ws.database.url)).reading():
        pass
