import io
import json
import zipfile
from compression import zstd
from pathlib import Path

import pandas as pd
import pytest

from casewise.errors import CasewiseError
from casewise.model.event import calls_of
from tests.helpers import SHARED, read

KEYS = "status total_cases results passed errors tokens estimated_cost tool_calls".split()
SAMPLES = {
    "inspect/epochs2.eval": [("success", 2, 4, 3, 0, 258, None, 0)],
    "inspect/zstandard.eval": [("success", 1, 1, 0, 1, None, None, 0)],
    "inspect/cancelled.json": [("cancelled", 3, 3, 2, 0, 198, None, 0)],
    "inspect/tools.json": [("success", 2, 2, 2, 0, 2091, None, 2)],
    "promptfoo/two-providers.json": [
        ("success", 2, 2, 0, 0, 384, 0.0031575, None),
        ("success", 2, 2, 0, 0, 480, 0.0008235, None),
    ],
    "promptfoo/two-prompts-cached.json": [
        ("success", 4, 4, 4, 0, 87, 2.52e-05, None),
        ("success", 4, 4, 4, 0, 103, 3.48e-05, None),
    ],
    "deepeval/latest_test_run.json": [("success", 2, 2, 2, 0, None, None, None)],
    "deepeval/traced-agent.json": [("success", 2, 2, 1, 0, 351, None, 2)],
    "langsmith-experiment/experiment.csv": [("success", 10, 10, 6, 1, 645, 0.0002724, None)],
    "braintrust/with-error.json": [("success", 10, 10, 6, 1, 645, 0.0002724, 10)],
    "braintrust/two-trials.json": [("success", 3, 6, 2, 0, 0, None, 0)],
    "lm-eval": [("success", 3, 3, 1, 0, None, None, None), ("success", 3, 3, 2, 0, None, None, None)],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_gives_its_right_values(cli, data, name):
    found = cli("import", SHARED / "formats" / name, "--json").json
    assert [
        tuple(run[key] for key in KEYS) for run in (found if isinstance(found, list) else [found])
    ] == SAMPLES[name]


def test_the_harness_pair_has_one_regression(cli, data):
    tuned, base = sorted((SHARED / "formats" / "lm-eval").iterdir())
    changed = [
        case for case in cli("compare", base, tuned, "--json").json["cases"] if case["change"] != "same"
    ]
    assert [(case["case_id"], case["change"]) for case in changed] == [("gsm8k/18", "regressed")]


def outcomes(draft):
    return [outcome.passed for outcome in draft.outcomes]


def inspect_sample(number, value="C", **more):
    scores = {"rubric": {"value": {"tone": 3}}, "match": {"value": value}}
    return {
        "id": number,
        "epoch": 1,
        "input": "attachment://h",
        "attachments": {"h": f"q{number}"},
        "target": "a",
        "scores": scores,
    } | more


def test_an_unfinished_inspect_log_in_several_zstandard_frames():
    usage = {"input_tokens": 10, "output_tokens": 2}
    judged = {
        "model_usage": {"m": {"input_tokens": 30, "input_tokens_cache_read": 5, "output_tokens": 3}},
        "events": [
            {"event": "span_begin", "type": "scorers"},
            {"event": "model", "output": {"usage": usage}},
        ],
    }
    members = [
        (
            "_journal/start.json",
            {"eval": {"model": "m", "dataset": {"sample_ids": [1, 2, 3, 4]}, "scorers": [{"name": "match"}]}},
        ),
        ("samples/2_epoch_1.json", inspect_sample(2, error={"message": "down"}, scores=None)),
        ("samples/1_epoch_1.json", inspect_sample(1, "I")),
        ("samples/1_epoch_1.json", inspect_sample(1, **judged)),
        ("samples/3_epoch_1.json", inspect_sample(3, float("nan"))),
    ]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        for name, value in members:
            text = json.dumps(value).encode()
            archive.writestr(name, zstd.compress(text[:9]) + zstd.compress(text[9:]))
            archive.filelist[-1].compress_type = zipfile.ZIP_ZSTANDARD
    draft = read(file.getvalue(), "a.eval")
    first = draft.results[0]
    assert (draft.run.status, draft.run.total_cases, outcomes(draft)) == ("error", 4, [True, None, None])
    assert (first.question, first.token_input, first.token_output, first.scores["rubric.tone"]) == (
        "q1",
        25,
        1,
        3,
    )
    assert read(file.getvalue(), "a.eval", map={"score": "rubric.tone"}, score_max=3).side.summary.passed == 2
    with pytest.raises(CasewiseError, match="Did you mean “match”"):
        read(file.getvalue(), "a.eval", map={"score": "mach"})


def promptfoo_row(word, reason, index=0, grading="no", score=0.9):
    graded = (
        {}
        if reason == 2
        else {
            "gradingResult": {"reason": grading},
            "response": {"output": word, "metadata": {"headers": "s3cret"}},
        }
    )
    row = {
        "promptIdx": 0,
        "testIdx": index,
        "vars": {"word": word},
        "success": reason == 0,
        "score": score,
        "failureReason": reason,
    }
    return row | graded | ({"error": grading} if reason else {})


def test_promptfoo_errors_failures_and_repeats_are_told_apart_whatever_the_order():
    rows = [("a", 0), ("a", 0), ("b", 1), ("c", 2)]
    lines = [promptfoo_row(*row, i) for i, row in enumerate(rows)] + [
        promptfoo_row("d", 1, 4, "Custom function threw error: x")
    ]
    draft = read("\n".join(map(json.dumps, lines)), "a.jsonl")
    assert (outcomes(draft), draft.side.summary.cases) == ([True, True, False, None, None], 4)
    assert "s3cret" not in repr(draft.results)
    assert read([promptfoo_row("b", 0, 7, score=12)], "b.json").results[0].case_id == draft.results[2].case_id


def test_deepeval_turns_bias_round_and_keeps_a_metrics_error_an_error():
    def case(question, score, passed, **more):
        metric = {"name": "Bias", "threshold": 0.5, "score": score, "success": passed} | more
        flaky = {"name": "Other", "flaky": True, "error": "down"}
        return {"name": "test_case_0", "input": question, "success": passed, "metricsData": [metric, flaky]}

    cases = [case("a", 0.1, True), case("b", 0.9, False), case("c", None, False, error="down")]
    draft = read({"testCases": cases, "testPassed": 1}, "a.json")
    assert (outcomes(draft), [result.score for result in draft.results[:2]]) == (
        [True, False, None],
        [0.9, 0.1],
    )


def test_braintrust_spans_and_csv_give_the_same_case():
    def span(name, parent, kind, **more):
        return {
            "span_id": name,
            "root_span_id": "r",
            "span_parents": parent,
            "span_attributes": {"type": kind, "name": name},
        } | more

    events = [
        span("judge", ["s"], "llm", metrics={"prompt_tokens": 99}),
        span("s", ["r"], "score", scores={"exact": 1}),
        span("find", ["r"], "tool"),
        span("m", ["r"], "llm", metrics={"prompt_tokens": 5}),
        span("r", None, "eval", input="007", output="a"),
    ]
    [result] = read({"events": events, "cursor": "c"}, "a.json").results
    assert (result.score, result.token_input, [call.name for call in calls_of(result.events)]) == (
        1,
        5,
        ["find"],
    )
    table = pd.DataFrame([{"input": '"007"', "output": '"a"', "scores": '{"exact": 0}', "metrics": "{}"}])
    assert [(r.case_id, r.score) for r in read(table.to_csv(index=False)).results] == [(result.case_id, 0)]


def test_phoenix_as_json_and_as_csv():
    notes = [{"label": "correct", "score": None}, {"score": 0}, {"error": "judge down"}]
    rows = [
        {
            "example_id": f"e{i}",
            "repetition_number": 1,
            "input": '{"q": "x"}',
            "reference_output": "{}",
            "output": "a",
        }
        for i in range(3)
    ]
    nested = [
        row | {"annotations": [{"name": "right"} | note]} for row, note in zip(rows, notes, strict=True)
    ]
    flat = [
        row | {f"annotation_right_{key}": value for key, value in note.items()}
        for row, note in zip(rows, notes, strict=True)
    ]
    for draft in (read(nested, "a.json"), read(pd.DataFrame(flat).to_csv(index=False))):
        assert (outcomes(draft), draft.results[2].grading_failed) == ([True, False, None], True)


def test_mlflow_aligns_on_the_request_and_a_reference_is_no_score():
    def table(prefix):
        expectation = [{"assessment_name": "answer", "expectation": {"value": "1"}}]
        common = {"answer/value": "1", "assessments": expectation, "response": "1"}
        graded = [("OK", "yes"), ("OK", "no"), ("ERROR", None)]
        return pd.DataFrame(
            {"trace_id": f"{prefix}{i}", "request": {"q": i}, "state": state, "safe/value": value} | common
            for i, (state, value) in enumerate(graded)
        )

    one, other = read(table("a").to_csv(index=False)), read(table("b").to_json(orient="records"), "b.json")
    assert outcomes(one) == outcomes(other) == [True, False, None]
    assert [(r.case_id, r.reference_answer) for r in one.results] == [(r.case_id, "1") for r in other.results]


def test_the_harness_filters_are_scores_and_its_tasks_one_run(cli):
    Path("m").mkdir()
    row = {"doc_id": 0, "doc": {"question": "q"}, "resps": [["a"]], "filtered_resps": ["a"]}
    files = {
        "samples_a": [
            row | {"filter": name, "metrics": ["em"], "em": score}
            for name, score in (("strict", 0), ("loose", 1))
        ],
        "samples_b": [row | {"resps": [[["-9", "False"]], [["-1", "True"]]], "acc": 1.0}],
        "results": [{"results": {}, "configs": {}, "n-shot": {}, "model_name": "m-1"}],
    }
    for name, rows in files.items():
        Path(f"m/{name}_2027-01-02T09-00-00.1.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = cli("export", "m").json
    assert run["run"]["model"] == "m-1"
    assert [(r["case_id"], r["score"], r["agent_answer"]) for r in run["results"]] == [
        ("a/0", 0, "a"),
        ("b/0", 1, "1"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"uid": 1, "mark": 1}], "The columns are: uid, mark. Rename the one"),
        ({"datasetRunItems": []}, "only links"),
    ],
)
def test_an_unknown_file_is_told_what_was_seen(content, message):
    with pytest.raises(CasewiseError, match=message):
        read(content, "a.json")


def test_our_own_columns_win_over_a_likeness_to_another_format():
    row = {"case_id": "a", "input": "q", "score": 0, "scores": {"tone": 1}, "metrics": {}}
    assert (
        outcomes(read([row], "a.json"))
        == outcomes(read(pd.DataFrame([row | {"scores": None}]).to_csv(index=False)))
        == [False]
    )


def test_correctness_decides_before_toxicity_whatever_its_range():
    table = "id,inputs,session_name,toxicity,correctness\na,q,s,0,2"
    assert read(table, score_max=5).run.evaluator.name == "correctness"
    with pytest.raises(CasewiseError, match="--score-max"):
        read(table)


def test_a_key_in_a_runs_settings_is_never_stored():
    run = {
        "run": {"config": {"client": {"api_key": "sk-simulated"}, "max_tokens": 9}},
        "results": [{"id": "a", "score": 1}],
    }
    assert read(run, "a.json").run.config == {"client": {"api_key": "[SECRET]"}, "max_tokens": 9}


def test_deepeval_conversations_that_open_alike_are_separate_cases():
    def talk(words):
        turns = [{"role": "user", "content": text} for text in ("hi", words)]
        return {"name": words, "success": True, "turns": turns, "metricsData": []}

    file = {"testCases": [], "conversationalTestCases": [talk("refund"), talk("cancel")], "metricsScores": []}
    assert read(file, "test_run.json").side.summary.cases == 2


def test_lm_eval_is_not_decided_by_a_perplexity():
    row = {"doc_id": 0, "doc": {"question": "q"}, "filtered_resps": ["a"], "metrics": ["perplexity", "acc"]}
    assert read(row | {"perplexity": -3.2, "acc": 1}, "samples.jsonl").side.summary.passed == 1
