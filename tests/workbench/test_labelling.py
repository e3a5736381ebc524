from dataclasses import replace
from pathlib import Path

import pytest

from casewise.errors import CasewiseError
from casewise.model.people import User
from casewise.workbench import grading, labelling
from tests.helpers import status, store, stored_pair
from tests.loopback import judging


@pytest.mark.parametrize(
    ("column", "agreed", "kappa"), [("judge_verdict", 95, 0.8977), ("judge_verdict_swapped", 96, 0.9179)]
)
def test_llmbar(cli, data, column, agreed, kappa):
    found = cli(
        "agreement", data / "llmbar" / "natural_gpt-4_vanilla.csv", "--map", f"judge={column}", "--json"
    ).json
    assert (found["labels"], found["agreed"], round(found["kappa"], 4)) == (100, agreed, kappa)
    assert found["interval"][0] < kappa < found["interval"][1]


def answers(count):
    return {
        f"c{i}": {"question": f"q{i}", "agent_answer": "good" if i % 2 else "bad", "score": 1}
        for i in range(count)
    }


def test_a_new_rubric_is_measured_against_the_labels_already_given(any_ws, cli, endpoint):
    store(any_ws, "raw", answers(40))
    server = endpoint(judging(lambda _material: 2))
    Path("judge.yaml").write_text(f"{{type: judge, url: '{server.url}', model: j-1}}")
    cli("grade", "raw", "--evaluator", "judge.yaml", "--name", "lenient")
    assert status(stored_pair(any_ws, "lenient", "lenient").comparison, "judge") == "alert"
    rows = [f"c{i};{'정답' if i % 2 else 'Partial'}" for i in range(40)]
    for count, expected in ((29, "alert"), (40, "hold")):
        Path("labels.csv").write_text("\n".join(["ID;Label", *rows[:count]]))
        assert cli("labels", "import", "labels.csv", "--run", "lenient", "--json").json == {"labels": count}
        assert status(stored_pair(any_ws, "lenient", "lenient").comparison, "judge") == expected
    assert len(labelling.reports(any_ws, "lenient")[0].disagreements) == 20

    server.answer = judging(lambda material: 2 * (material["answer_under_test"] == "good"))
    Path("judge.yaml").write_text(f"{{type: judge, url: '{server.url}', model: j-2}}")
    assert "40 of 40. Kappa 1, " in cli("grade", "raw", "--evaluator", "judge.yaml", "--name", "strict").err
    assert status(stored_pair(any_ws, "strict", "strict").comparison, "judge") == "ok"
    assert "model j-1 → j-2" in stored_pair(any_ws, "lenient", "strict").comparison.why


def test_labels_for_unknown_cases_are_refused_whole(ws, cli):
    store(ws, "run", answers(2))
    Path("labels.csv").write_text("id,label\nc0,correct\nnobody,correct\n")
    assert "line 3" in cli("labels", "import", "labels.csv", "--run", "run").err
    assert labelling.reports(ws, "run")[0].agreement.labels == 0


def test_the_sample_is_a_tenth_seeded_and_blind(ws):
    judged = {name: row | {"judge_reasoning": "fine"} for name, row in answers(1000).items()}
    store(ws, "one", judged, evaluator={"type": "judge"})
    waiting, size = labelling.queue(ws)
    store(ws, "two", judged, evaluator={"type": "judge", "version": "2"})
    assert 70 < size == labelling.queue(ws)[1] < 130
    blind = labelling.blind_result(ws, waiting[0])
    assert (blind.score, blind.judge_reasoning, bool(blind.agent_answer)) == (None, None, True)


def test_two_reviewers_who_differ_are_both_kept_and_the_second_is_told(any_ws):
    store(any_ws, "run", answers(1), evaluator={"type": "judge", "sample": 1})
    [item], _size = labelling.queue(any_ws)
    for _click in range(2):
        labelling.label_result(any_ws, item, "correct")
    with pytest.raises(CasewiseError, match="mina labelled this differently"):
        labelling.label_result(replace(any_ws, user=User(name="jun", roles=("reviewer",))), item, "incorrect")
    [report] = labelling.reports(any_ws)
    assert (report.conflicts, report.agreement.labels) == (1, 0)


@pytest.mark.parametrize(
    "settings",
    [
        {"type": "python", "function": "os:system"},
        {"type": "all", "graders": [{"type": "python", "function": "os:system"}]},
        {"type": "sql", "database": "casewise.db"},
        {"type": "judge", "url": "http://127.0.0.1:9", "model": "j", "api_key_env": "HOME"},
    ],
)
def test_a_browser_cannot_name_code_files_or_other_variables(ws, settings):
    assert grading.evaluator_from(ws, settings, "file")
    with pytest.raises(CasewiseError):
        grading.evaluator_from(replace(ws, remote=True), settings, "form")
