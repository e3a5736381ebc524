import json
import random
from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytest

from casewise.formats.source import Source
from casewise.model.triage import Proposal, Triage
from casewise.store import decisions
from casewise.ui.dashboard.charts import trend_chart
from casewise.workbench import deciding, drafts, proposals, runs, traces, trail, triage
from casewise.workbench.dashboard.loop import Loop
from casewise.workbench.dashboard.scope import Board, Scope, evaluator_key
from casewise.workbench.dashboard.trends import series_of, since_kept, totals, troubled_cases
from casewise.workbench.dashboard.waiting import waiting_in
from casewise.workbench.example import add_example
from casewise.workbench.importing import import_into
from tests.helpers import acting, corrected, failing, passing, rows_of, store, stored_pair, take_in

START = datetime(2026, 6, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def decide(ws, old, new, choice="keep", on=None):
    compared = stored_pair(ws, old, new)
    deciding.decide(ws, compared, choice, "because", [item.id for item in compared.comparison.items])
    with ws.writing("lead") as db:
        row = decisions.decisions(db)[0]
        row.decision = row.decision.model_copy(update={"at": on or row.decision.at})


def history(ws, *story, **facts):
    """Each step is the cases of a run and what was decided of it."""
    for i, (cases, choice) in enumerate(story):
        store(ws, f"r{i}", cases, agent="a", created_at=day(i), **facts)
        if choice:
            decide(ws, "r0", f"r{i}", choice)
    board = Board.of(ws, Scope())
    return board, series_of(board)


def random_result(rng, top):
    if rng.random() < 0.1:
        return {"error": "boom", "latency_seconds": 9.0}
    measures = {
        "latency_seconds": rng.random(),
        "time_to_first_token_ms": rng.random() * 99,
        "estimated_cost": rng.random(),
    }
    known = {name: value for name, value in measures.items() if rng.random() < 0.7}
    return {"score": rng.choice([0, top / 2, top, top]), "declined": rng.random() < 0.2} | known


def case_means(export, value):
    by_case = {}
    for result in export["results"]:
        if result.get("suite") != "capability" and value(result) is not None:
            by_case.setdefault(result["case_id"], []).append(value(result))
    return {case: fmean(values) for case, values in by_case.items()}


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_a_recount_of_the_exports_and_no_mean_mixes_evaluators(ws, seed):
    rng, owners = random.Random(seed), {}
    for i in range(40):
        top, owners[f"r{i}"] = rng.choice([1, 5]), rng.choice(["mina", "jun"])
        cases = {
            f"c{n}": [
                random_result(rng, top) | {"suite": "capability" if n == 0 else None}
                for _trial in range(rng.randint(1, 2))
            ]
            for n in range(rng.randint(8, 12))
        }
        facts = {
            "agent": "b" if owners[f"r{i}"] == "jun" else "a",
            "dataset": rng.choice("xxy"),
            "created_at": day(i),
        }
        status = rng.choice(["success"] * 5 + ["cancelled"])
        store(
            acting(ws, owners[f"r{i}"], "lead"),
            f"r{i}",
            cases,
            status=status,
            evaluator={"name": "e", "score_max": top},
            **facts,
        )
        if i and rng.random() < 0.8:
            decide(ws, f"r{i - 1}", f"r{i}", rng.choice(["keep", "keep", "revert"]))
    exports = {name: json.loads(runs.export_run(runs.open_run(ws, name))) for name in owners}
    keys = {row.run.evaluator.score_max: evaluator_key(row.run.evaluator) for row in runs.list_runs(ws)}
    lines = 0
    for _scope in range(15):
        first, last, top = rng.randint(-5, 15), rng.randint(20, 45), rng.choice([None, None, 1, 5])
        scope = Scope(
            rng.random() < 0.3,
            rng.choice([None, None, "a", "b"]),
            rng.choice([None, "x"]),
            keys.get(top),
            day(first),
            day(last),
        )
        wanted = {
            name: export
            for i, (name, export) in enumerate(exports.items())
            if first <= i < last
            and (owners[name] == "mina" or not scope.mine)
            and scope.agent in (None, export["run"]["agent"])
            and scope.dataset in (None, export["run"]["dataset"])
            and top in (None, export["run"]["evaluator"]["score_max"])
        }
        finished = [name for name, export in wanted.items() if export["run"]["status"] == "success"]
        results = [result for name in finished for result in exports[name]["results"]]
        board = Board.of(ws, scope)
        assert [row.name for row in board.runs] == finished
        assert len(board.unfinished) == len(wanted) - len(finished)
        if not finished:
            continue
        figures, latencies = totals(board), [r["latency_seconds"] for r in results if "latency_seconds" in r]
        timed = [r for r in results if r.keys() & {"latency_seconds", "time_to_first_token_ms"}]
        firsts = [r.get("time_to_first_token_ms", r.get("latency_seconds", 0) * 1000) for r in timed]
        assert figures["latency"].value == pytest.approx(fmean(latencies))
        assert figures["first_token"].value == pytest.approx(fmean(firsts))
        assert (
            f"for {sum('time_to_first_token_ms' not in r for r in timed)} of" in figures["first_token"].basis
        )
        assert figures["cost"].value == pytest.approx(sum(r.get("estimated_cost", 0) for r in results))
        declined = fmean(r["declined"] for r in results if "score" in r)
        assert Loop(board).health(board)["declined"].value == pytest.approx(declined)
        for series in series_of(board):
            [top] = {exports[row.name]["run"]["evaluator"]["score_max"] for row in series.runs}
            assert all(board.choice(row) != "revert" for row in series.kept)
            for stretch in series.stretches:
                lines += len(stretch.runs) > 1
                recount_stretch(stretch, [exports[series.kept[i].name] for i in stretch.runs], top)
    assert lines > 5


def recount_stretch(stretch, exports, top):
    values = {
        "share": lambda r: r["score"] == top if "score" in r else None,
        "score": lambda r: r["score"] / top if "score" in r else None,
        "latency_mean": lambda r: r.get("latency_seconds"),
        "estimated_cost": lambda r: r.get("estimated_cost"),
    }
    scored = set.intersection(*(set(case_means(export, values["share"])) for export in exports))
    assert len(stretch.keys) == len(scored)
    for name, value in values.items():
        means = [case_means(export, value) for export in exports]
        shared = scored.intersection(*means)
        recount = [
            pytest.approx(fmean(own[case] for case in shared), rel=1e-5) if shared else None for own in means
        ]
        assert [point[name] for point in stretch.means] == recount


def test_a_reverted_experiment_and_new_hard_cases_are_no_decline(any_ws):
    _board, [series] = history(
        any_ws, (passing(20), None), (failing(20), "revert"), (passing(20) | failing(20, "hard"), "keep")
    )
    assert ([point["share"] for point in series.trend.means], series.trend.direction) == ([1, 1], "same")
    assert [(row.name, note) for row, note in series.changes] == [("r2", "dataset changed")]


@pytest.mark.parametrize(("lost", "direction"), [(4, "same"), (8, "regressed")])
def test_a_decline_is_called_one_only_beyond_chance(ws, lost, direction):
    _board, [series] = history(ws, (passing(20), None), (passing(20) | failing(lost), "keep"))
    assert series.trend.direction == direction


def test_a_line_breaks_where_the_cases_were_rewritten(ws):
    old, new = passing(9, question="old"), failing(9, question="new")
    _board, [series] = history(ws, (old, None), (old | {"x": 1}, "keep"), (new, "keep"))
    assert [list(stretch.runs) for stretch in series.stretches] == [[0, 1], [2]]


def test_recurring_and_unstable_cases_are_named(ws):
    story = [
        ({"a": 0, "b": 1, "c": 0}, None),
        ({"a": 1, "b": [1, 0], "c": 1}, "keep"),
        ({"a": 1, "b": 1, "c": 0}, "revert"),
    ]
    found = troubled_cases(history(ws, *story, ({"a": 0, "b": 1, "c": 1}, None))[1])
    assert {
        name: [(c.case_id, c.times, c.run.name) for c in cases] for name, (_count, cases) in found.items()
    } == {
        "recurring": [("a", 1, "r3")],
        "unstable": [("b", 1, "r1")],
    }


def test_holds_stale_decisions_and_negative_alerts_wait(ws):
    known = {"bad": {"score": 0, "tier": "negative"}}
    history(ws, (passing(30), None), (passing(30) | {"x": 1}, "keep"), (passing(30) | {"x": 0} | known, None))
    import_into(ws, "r1", [Source("more.json", json.dumps(rows_of({"x": 1})).encode())])
    board = Board.of(ws, Scope())
    waiting = waiting_in(board, series_of(board))
    assert [(old.name, new.name, verdict) for old, new, verdict in waiting.verdicts] == [("r1", "r2", "hold")]
    assert [row.decision.candidate for row in waiting.stale] == ["r1"]
    assert [(row.name, count) for row, count in waiting.negative] == [("r2", 1)]


def traffic(ws, prefix, days, failures, total, all_traffic=True):
    events = [
        corrected(
            f"{prefix}-{d}-{i}",
            "How long?",
            "7 days",
            "14 days" if i < failures else None,
            day(d).isoformat(),
        )
        for d in days
        for i in range(total)
    ]
    take_in(ws, [event for trace in events for event in trace], all_traffic=all_traffic)


def fix_the_first_failure(ws):
    item = triage.next_items(ws)[0]
    triage.save_triage(ws, [item], Triage(kind="failure", seconds=120))
    [case] = drafts.approve(ws, item, "d")
    proposals.save_proposal(
        ws, Proposal(name="p", component="prompt", reason="r", targets=[case], minutes=10, found_by="loop")
    )
    store(ws, "old", {case: {"score": 0, "token_input": 100}}, agent="support", created_at=day(4))
    store(
        ws,
        "new",
        {case: [{"score": 1, "token_input": 150}] * 5},
        agent="support",
        proposal="p",
        created_at=day(5),
    )
    decide(ws, "old", "new", on=day(5))


def recurrence(ws):
    [found] = Loop(Board.of(ws, Scope())).recurrences
    return [(spell.count, spell.rate) for spell in (found.before, found.since)]


def test_twice_the_traffic_at_the_same_failure_rate_leaves_recurrence_where_it_was(any_ws):
    traffic(any_ws, "a", [1], 4, 10)
    traffic(any_ws, "a", [9], 1, 10)
    fix_the_first_failure(any_ws)
    assert recurrence(any_ws) == [(4, 0.4), (1, 0.1)]
    traffic(any_ws, "b", [9], 1, 10)
    assert recurrence(any_ws) == [(4, 0.4), (2, 0.1)]
    traffic(any_ws, "picked", [9], 5, 5, all_traffic=False)
    assert recurrence(any_ws) == [(4, 0.4), (7, 0.1)]


def test_failures_alone_give_counts_and_no_rate(ws):
    traffic(ws, "a", [1, 9], 3, 3, all_traffic=False)
    fix_the_first_failure(ws)
    assert recurrence(ws) == [(3, None), (3, None)]


def test_the_loops_figures_by_period_and_by_label(ws):
    traffic(ws, "a", [1], 2, 2)
    fix_the_first_failure(ws)
    board = Board.of(ws, Scope(since=day(0), until=day(10)))
    loop = Loop(board)
    earlier, later = (loop.health(period) for period in loop.periods())
    assert {figure.value for figure in earlier.values()} == {None}
    assert [later[name].value for name in ("converted", "kept", "targets", "minutes", "tokens")] == [
        1,
        1,
        1,
        12,
        150,
    ]
    assert (later["tokens"].basis, [row.name for row in later["converted"].runs]) == ("before: 100", ["old"])
    assert [loop.fixes(board, label)["minutes"].value for label in ("loop", "ad_hoc")] == [12, None]


def test_the_example_fills_every_figure(ws):
    add_example(ws)
    board = Board.of(ws, Scope())
    loop = Loop(board)
    assert all(None not in point.values() for series in series_of(board)[:2] for point in series.trend.means)
    assert [name for name, figure in loop.health(board).items() if figure.value is None] == []
    assert loop.recurrences[0].before.rate > loop.recurrences[0].since.rate > 0


def test_drafts_wait_only_in_the_scope_of_their_agent(ws):
    take_in(ws, corrected("t", "How long?", "7 days", "14 days"))
    triage.save_triage(ws, triage.next_items(ws), Triage(kind="failure"))
    scopes = Scope(), Scope(agent="support"), Scope(agent="other"), Scope(mine=True)
    assert [waiting_in(Board.of(ws, scope), []).items["drafts"] for scope in scopes] == [1, 1, 0, 0]


@pytest.mark.parametrize(("since", "recurring"), [(0, 1), (2, 1), (3, 0)])
def test_a_case_that_comes_back_within_the_dates_counts_whenever_it_was_fixed(ws, since, recurring):
    history(ws, ({"a": 0}, None), ({"a": 1}, "keep"), ({"a": 0}, None), ({"a": 1}, None))
    count, cases = troubled_cases(series_of(Board.of(ws, Scope(since=day(since)))))["recurring"]
    assert (count, [case.run.name for case in cases]) == (recurring, ["r2"] * recurring)


def test_a_fix_is_listed_in_dates_when_it_did_not_come_back_and_names_the_day_that_it_did(ws):
    add_example(ws)
    [kind] = Loop(Board.of(ws, Scope(since=datetime.now(UTC) + timedelta(days=1)))).recurrences
    assert (kind.before, kind.since.count, kind.title) == (None, 0, "Wrong refund_amount in a call of refund")
    [back] = trail.came_back(ws, proposals.open_proposal(ws, "example-amount-as-number"))
    items = traces.open_trace(ws, back.came_back.trace_id)[1]
    assert [found.case_id for found in trail.trails_of_trace(ws, items)] == [kind.case_id]


def test_a_keep_is_followed_into_the_latest_run_that_stands(ws):
    history(
        ws,
        (failing(3, "f") | passing(5, "p"), None),
        (passing(3, "f") | passing(5, "p") | {"p0": [0]}, "keep"),
        (passing(3, "f") | passing(5, "p") | {"f1": [0]}, None),
        (failing(3, "f") | failing(5, "p"), "revert"),
    )
    decide(ws, "r1", "r3", "revert")
    assert since(Board.of(ws, Scope())) == [
        ("fixed", "r2", 3, ["f1"]),
        ("fixed", "r3", 3, ["f0", "f1", "f2"]),
        ("broke", "r2", 1, []),
    ]


def since(board):
    [found] = since_kept(board, board.decisions).values()
    return [(moved, run.name, cases, failing) for moved, run, cases, failing, _unscored in found]


def test_neither_a_sibling_nor_an_outage_speaks_for_a_fix(ws):
    old, outage = failing(3, "f") | passing(30), dict.fromkeys(failing(3, "f")) | passing(30)
    for i, cases in enumerate(
        [old, old | passing(3, "f"), old, old | passing(3, "f") | {"f0": None}, outage]
    ):
        store(ws, f"r{i}", cases, agent="a", dataset="d", created_at=day(i))
    deciding.decide(ws, stored_pair(ws, "r0", "r2"), "revert", "no gain", [])
    decide(ws, "r0", "r1")
    board = Board.of(ws, Scope())
    [[found]] = since_kept(board, board.decisions).values()
    assert (found.run.name, found.cases, found.failing, found.unscored) == ("r3", 2, [], 1)


def test_a_fix_that_failed_for_a_while_is_not_said_to_have_held(ws):
    well = passing(3, "f")
    history(ws, (failing(3, "f"), None), (well, "keep"), (well, None), (well | {"f1": 0}, None), (well, None))
    assert since(Board.of(ws, Scope())) == [("fixed", "r4", 3, []), ("fixed", "r3", 3, ["f1"])]


@pytest.mark.parametrize(("trials", "direction"), [(1, "same"), (3, "improved")])
def test_a_trend_is_better_where_its_comparison_is(ws, trials, direction):
    old, new = ({f"f{i}": [score] * trials for i in range(3)} | passing(57) for score in (0, 1))
    history(ws, (old, None), (new, "keep"))
    assert series_of(Board.of(ws, Scope()))[0].trend.direction == direction
    assert stored_pair(ws, "r0", "r1").comparison.evidence.noise.better == (direction == "improved")


def test_a_deleted_run_leaves_the_trend_and_its_decision(ws):
    for i in range(3):
        store(ws, f"r{i}", {"a": 1}, agent="a", dataset="d", created_at=day(i))
    decide(ws, "r0", "r1")
    decide(ws, "r1", "r2")
    runs.delete_run(ws, "r1")
    board = Board.of(ws, Scope(dataset="d"))
    assert ([row.name for row in series_of(board)[0].kept], len(board.decisions)) == (["r0", "r2"], 2)


@pytest.mark.parametrize(("prompt", "failed"), [("old", []), ("new", ["f0"]), (None, ["f0"])])
def test_an_undecided_run_speaks_for_a_fix_unless_its_settings_lack_it(ws, prompt, failed):
    configs = [{"prompt": "old"}, {"prompt": "new"}, {"prompt": prompt, "temperature": 1} if prompt else {}]
    for i, (score, config) in enumerate(zip((0, 1, 0), configs, strict=True)):
        store(ws, f"r{i}", {"f0": score} | passing(30), agent="a", created_at=day(i), config=config)
    decide(ws, "r0", "r1")
    assert [*found[3] for found in since(Board.of(ws, Scope()))] == failed


def test_a_run_with_the_kept_runs_results_sits_on_the_line_whatever_else_it_has(ws):
    hard = failing(10, "new")
    _board, [series] = history(
        ws, (passing(30), None), (passing(30), "keep"), (passing(30) | hard, None), (passing(20) | hard, None)
    )
    assert [value for _row, value in trend_chart(series, "share").others] == pytest.approx([1, 2 / 3])


def test_a_kept_proposal_stays_kept_when_it_is_run_again(ws):
    proposals.save_proposal(ws, Proposal(name="p", component="prompt", reason="r", targets=("f0",)))
    history(ws, (failing(1, "f"), None), (passing(1, "f"), "keep"), (passing(1, "f"), None), proposal="p")
    board = Board.of(ws, Scope())
    assert Loop(board).fixes(board)["kept"].value == 1


def test_keeping_a_fix_again_hides_none_of_its_returns(ws):
    add_example(ws)

    def returns():
        [found] = [r for r in Loop(Board.of(ws, Scope())).recurrences if r.fix]
        return (
            found.since.count,
            found.is_watched,
            bool(trail.trail_of(ws, found.case_id, found.dataset).came_back),
        )

    assert returns() == (1, True, True)
    decide(ws, "refunds-first", "refunds-amount-as-number")
    assert returns() == (1, True, True)
