import csv
import gzip
import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from casewise.errors import CasewiseError
from casewise.formats.sheets import write_sheet
from casewise.workbench.runs import OpenRun, export_run
from casewise.workbench.workspace import local_workspace
from tests.helpers import called, read

TRICKY = ["007", "7", "NA", "null", "true", "1e3", "9007199254740993"]
CLEAN = 'case_id,question,score,latency_seconds\na,환불 기간은?,0.5,1.25\nb,"x, y",1,2\n'


def exported(found, name):
    return export_run(OpenRun(local_workspace(), found.side, found), name)


def fields(found, *names):
    return [tuple(getattr(result, name) for name in names) for result in found.results]


@pytest.mark.parametrize("kind", ["json", "jsonl", "csv", "tsv", "xlsx", "csv.gz"])
def test_ids_and_answers_stay_text(kind):
    found = read("case_id,agent_answer,score\n" + "".join(f"{text},{text},1\n" for text in TRICKY))
    again = read(exported(found, f"x.{kind}"), f"x.{kind}")
    assert fields(again, "case_id", "agent_answer") == [(text, text) for text in TRICKY]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_korean_reads_the_same_in_every_encoding(encoding):
    found = read("질문,정답\n환불 기간은?,7일\n".encode(encoding))
    assert fields(found, "case_id", "question", "reference_answer") == [
        ("q-" + found.results[0].case_id[2:], "환불 기간은?", "7일")
    ]
    assert found.content == read("question,expected\n환불 기간은?,7일\n").content


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Weekly results\n\n" + CLEAN + "\n,,,\n",
        "sep=;\n Case ID ;QUESTION;Score;Latency (seconds)\na;환불 기간은?;0,5;1,250\n\nb;x, y;1;2\n",
        "id\tinput\t점수\tlatency_ms\na\t환불 기간은?\t50%\t1250\nb\tx, y\tPASS\t2000\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,,1.5,3.25\n",
        CLEAN.replace("1.25", "1250 ms").replace(",2\n", ",2s,,\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    assert read(text).content == read(CLEAN).content


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-01-13T18:00:00+09:00",
        "2027/01/13 09:00",
        "13.01.2027 09:00",
        "1/13/2027 9:00 AM",
        "2027. 1. 13. 오전 9:00",
        "Jan 13, 2027 18:00 KST",
        "46400.375",
        "1799830800",
    ],
)
def test_dates(spelling):
    assert read(f'id,created_at\na,"{spelling}"\n').results[0].created_at == datetime(
        2027, 1, 13, 9, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,score\n", "no results"),
        ("foo,bar\n1,2\n", "columns are: foo, bar"),
        ("id,score\na,1\nb,high\nc,1\nd,low\n", r"line 3: score: “high”.*\n.*line 5"),
        ('id,question,score\na,"two\nlines",1\nb,x,1,extra\n', "line 4: There are 4 values"),
        ('id,question,score\na,"open,1\nb,x,1\n', "line 2: A quote"),
        ("id,question,score\na,x,1\nb,cut", "line 3: score: The line ends"),
        ("id,score\n,1\n", "line 2: A result needs"),
        ("id,score\na,4\n", "score_max"),
        ("id,score,tier\na,1,gold\n", "Did you mean “golden”"),
        ('id,cost\na,"1,234"\n', "could mean 1234 or 1.234"),
        ("id,created_at\na,01/02/2027\n", "day and the month"),
        ("id,latency\na,-1\n", "line 2: latency_seconds: -1.0 is less"),
        ('{"id": "a"}\n{"id": "b"}\n{"id": ', "line 3: This is not valid JSON"),
        ('{"a": [{"id": 1}], "b": [{"id": 2}]}', "Several lists"),
        ('[{"id": "a", "events": [{"type": "nap"}]}]', "item 1: events.1.type"),
        ('{"run": {"status": "sucess"}, "results": [{"id": "a"}]}', "Did you mean “success”"),
        ('{"casewise": 99, "results": [{"id": "a"}]}', "newer casewise"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_the_place(text, message):
    with pytest.raises(CasewiseError, match=message):
        read(text)


def test_repeated_rows():
    found = read("id,trial,output,score\na,0,x,1\na,0,x,1\nb,0,x,1\nb,0,y,0\nc,,x,1\nc,,x,1\n")
    assert fields(found, "case_id", "trial") == [("a", 0), ("b", 0), ("b", 1), ("c", 0), ("c", 1)]
    assert ["counts once: a" in found.notices[0], "each counts as a trial: b" in found.notices[1]] == [
        True,
        True,
    ]


def test_one_id_over_two_questions_is_split_the_same_in_any_order():
    one, other = (read("id,question,score\n" + rows) for rows in ("a,x,1\na,y,0\n", "a,y,0\na,x,1\n"))
    assert sorted(fields(one, "case_id", "score")) == sorted(fields(other, "case_id", "score"))
    assert (one.side.summary.cases, "split" in one.notices[0]) == (2, True)


@pytest.mark.parametrize(
    ("header", "expected"),
    [("answer,pred", ("1", "2")), ("expected,answer", ("1", "2")), ("answer,other", (None, None))],
)
def test_answer_is_whichever_no_other_column_holds(header, expected):
    found = read(f"id,score,{header}\na,1,1,2\n")
    assert fields(found, "reference_answer", "agent_answer") == [expected]
    assert bool(found.notices) == (expected[0] is None)


def test_map_and_row_numbers():
    found = read(
        "Frage,Note,x\nq,4,y\nq,2,z\n",
        map={"question": "frage", "score": "Note", "case_id": "#"},
        score_max=5,
        pass_at=4,
    )
    assert fields(found, "case_id", "metadata") == [("1", {"x": "y"}), ("2", {"x": "z"})]
    assert found.side.summary.passed == 1


def test_the_one_list_of_results_is_found_in_any_envelope():
    envelope = {
        "data": {
            "evaluation": {"model": "j-1", "status": "COMPLETED", "score_max": 5, "passed_cases": 1},
            "items": [{"question": "q", "score": 5}],
        }
    }
    run = read(envelope, model_is_judge=True).run
    assert (run.model, run.evaluator.model, run.evaluator.score_max, run.status_assumed, run.totals) == (
        None,
        "j-1",
        5,
        False,
        {"passed": 1},
    )


def test_messages_and_call_names_become_events():
    call = {"id": "1", "function": {"name": "find", "arguments": '{"q": 1}'}}
    chat = [{"role": "user", "content": "hi"}, {"role": "assistant", "tool_calls": [call]}]
    chat += [
        {"role": "tool", "tool_call_id": "1", "content": "found"},
        {"role": "assistant", "content": [{"type": "text", "text": "ok"}]},
    ]
    found = read(
        [
            {"id": "a", "passed": True, "messages": chat},
            {"id": "b", "passed": False, "tool_calls": ["x", "y"]},
        ]
    )
    assert [(e.type, e.name, e.input) for e in found.results[0].events[2:4]] == [
        ("tool_requested", "find", {"q": 1}),
        ("tool_returned", "find", None),
    ]
    assert (fields(found, "agent_answer", "score"), found.side.summary.tool_calls) == (
        [("ok", 1), (None, 0)],
        3,
    )


def test_exact_grading_fails_an_empty_answer_and_never_an_error():
    found = read("id,expected,output,error\na,A, A ,\nb,A,,\nc,A,,timeout\nd,,A,\n", grade="exact")
    assert [outcome.passed for outcome in found.outcomes] == [True, False, None, None]


def test_what_no_database_can_store_is_cleaned():
    found = read(
        r'[{"id": "a", "score": NaN, "output": "x\u0000y\ud800 \\u0000 \ud83d\ude00", "extra": NaN}]'
    )
    assert fields(found, "agent_answer", "score") == [("x\ufffdy\ufffd \\u0000 😀", None)]


def test_files_in_an_archive_are_trials_of_one_run():
    packed, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar, zipfile.ZipFile(zipped, "w") as archive:
        for name in ("1.csv", "2.csv", "README.md", "__MACOSX/._1.csv"):
            member = tarfile.TarInfo(name)
            member.size = len(CLEAN.encode())
            tar.addfile(member, io.BytesIO(CLEAN.encode()))
            archive.writestr(name, CLEAN)
    assert [read(file.getvalue(), "runs").side.summary.results for file in (packed, zipped)] == [4, 4]


def test_formulas_are_inert_in_spreadsheets_and_whole_in_json():
    answers = ["=1+1", "+1+1", "@A1", "-x", "'=1"]
    found = read(
        [{"id": str(i), "agent_answer": text, "score": 1, "delta": -0.5} for i, text in enumerate(answers)]
    )
    rows = list(csv.DictReader(io.StringIO(exported(found, "x.csv").decode("utf-8-sig"))))
    assert [(row["agent_answer"], row["delta"]) for row in rows] == [(f"'{text}", "-0.5") for text in answers]
    book = exported(found, "x.xlsx")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert (
        CalamineWorkbook.from_filelike(io.BytesIO(book))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1][-1]
        == -0.5
    )
    assert [row["agent_answer"] for row in json.loads(exported(found, "x.json"))["results"]] == answers
    assert [result.agent_answer for result in read(exported(found, "x.csv")).results] == answers


def test_a_spreadsheet_with_a_title_and_numeric_ids():
    book = write_sheet(["Results"], [[], ["ID", "Score"], [7, 1.0], [8.0, 0]], "xlsx")
    assert fields(read(book, "x.xlsx"), "case_id", "score") == [("7", 1), ("8", 0)]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
RESULTS = st.fixed_dictionaries(
    {"case_id": st.sampled_from(TRICKY)},
    optional={
        "agent_answer": TEXT,
        "score": st.floats(0, 1),
        "passed": st.booleans(),
        "tags": st.lists(st.sampled_from(["a, b", "한국어"]), max_size=2),
        "time_to_first_token_ms": st.floats(0, 1e4),
        "events": st.sampled_from([[], called("x", n=1)]),
        "unknown": st.one_of(TEXT, st.integers(), st.lists(st.none())),
    },
)


@given(st.lists(RESULTS, min_size=1, max_size=5), st.sampled_from(["x.json", "x.jsonl"]))
def test_exporting_as_json_and_importing_again_loses_nothing(results, name):
    found = read(
        {
            "run": {"name": "r", "config": {"k": [1]}, "owner": "x", "created_at": "2027-01-02T09:00+09:00"},
            "results": results,
        }
    )
    again = read(exported(found, name), name)
    assert (again.run, again.results) == (found.run, found.results)
