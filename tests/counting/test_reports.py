"""The reports of DeepEval, JUnit and SWE-bench, and the files that are no results at all. All are made up."""

import gzip
import json
from collections import Counter

import pytest
from world import ROWS, E, assessed, edit, refused

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table, recognise
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.fixture
def read(engine, tmp_path):
    """Gives what was loaded, and the rows' cells in these columns."""

    def read(name, content, *columns, record_format=3, **keys):
        path = tmp_path / name
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        wanted = Wanted({f"c{index}": column for index, column in enumerate(columns or ["outcome"])})
        loaded = read_table(engine, path, Rows.model_construct(path=name, **keys).as_read_for(record_format), wanted)
        cells = engine.all(f"SELECT {', '.join(wanted.columns)} FROM {loaded.view} ORDER BY row")
        return loaded, [row if len(row) > 1 else row[0] for row in cells]

    return read


def fault(read, *arguments, **keys):
    """The message with which reading refuses the file, or a new release would."""
    try:
        return read(*arguments, **keys)[0].run.unfinished.message
    except Refusal as refusal:
        return refusal.problems[0].message


def counted(folder, name, content, changes=None, **rows):
    bundle = edit(ROWS, {E + "rows": {"path": name, **rows}} | (changes or {}))
    content = json.dumps(content) if isinstance(content, dict) else content
    found = assessed(folder, bundle, **{name: content}).to_json()
    return found["verdict"], found["evaluations"]["e"]["counts"], found["bundle"]["evaluations"]["e"]


def metric(name="Truth", success=True, **fields):
    return {"name": name, "success": success, "score": 0.9 if success else 0.1, "evaluationModel": "judge-1"} | fields


CRASHED = metric(success=False, error="Rate limit")
EXACT = metric("Exact", evaluationModel=None)


def case(name, *metrics, **fields):
    return {"name": name, "success": all(one["success"] for one in metrics), "metricsData": list(metrics)} | fields


def deepeval(cases, conversations=(), **totals):
    passed = sum(one["success"] for one in [*cases, *conversations])
    totals = {"testPassed": passed, "testFailed": len(cases) + len(conversations) - passed} | totals
    return {"testRunData": {"testCases": cases, "conversationalTestCases": list(conversations), **totals}}


@pytest.mark.parametrize(
    ("one", "outcome"),
    [
        (case("a", metric()), "true"),
        (case("a", metric(success=False)), "false"),
        (case("a", CRASHED, EXACT), ""),
        (case("a", CRASHED, metric("Tone", False)), "false"),
        (case("a"), ""),
        (case("a", trace={"llmSpans": [{"metricsData": [metric()]}]}), "true"),
        (case("a", EXACT, turns=[{"metricsData": [CRASHED]}]), ""),
    ],
)
def test_a_deepeval_case(read, one, outcome):
    assert read("run.json", deepeval([one]), "outcome", "success")[1] == [(outcome, outcome)]


def test_each_deepeval_metric_has_its_columns_and_its_judge(read):
    run = deepeval([case("a", metric(), EXACT), case("b", CRASHED, EXACT)])["testRunData"]
    loaded, rows = read("20260102_030405", run, "passed.Truth", "score.Truth", "metricsData.Truth.success")
    assert rows == [("true", "0.9", "true"), ("", "", "")]
    columns = ("passed.Truth", "metricsData.Truth.score", "metricsData.0.score", "passed.Exact", "metricsData.Exact.x")
    assert [loaded.run.judge_of(column) for column in columns] == ["judge-1"] * 3 + [""] * 2


def test_deepeval_namesakes_are_repeats_only_if_they_ask_the_same(read):
    run = deepeval([case("t", metric(), input=asked) for asked in "aba"])
    assert read("run.json", run, "id", "group")[1] == [("t", "t"), ("t#2", "t#2"), ("t#3", "t")]


THROUGH_RECORDS = {"records": "testRunData.testCases", "columns": {"id": "name", "outcome": "success"}}


@pytest.mark.parametrize("rows", [{}, THROUGH_RECORDS, THROUGH_RECORDS | {"format": "json"}])
def test_deepeval_has_its_guards_however_it_is_read(tmp_path, rows):
    cases = [case(f"t{n}", metric()) for n in range(200)]
    run = deepeval([*cases, case("x", CRASHED)], [case("c", metric(success=False))])
    verdict, counts, stored = counted(tmp_path, "run.json", run, **rows)
    assert (verdict, counts["eligible"], counts["wrong"], counts["unlabelled"]) == ("unproven", 202, 1, 1)
    assert stored["reading"]["judge"] == "judge-1"
    assert not stored["counts"].get("groups")


def test_a_bundle_may_compare_deepevals_answers_for_itself(tmp_path):
    cases = [case(f"t{n}", metric(), actualOutput="a", expectedOutput="ab"[n < 2]) for n in range(200)]
    columns = {"label": "expectedOutput", "prediction": "actualOutput"}
    _, counts, stored = counted(tmp_path, "run.json", deepeval(cases), columns=columns)
    assert (counts["wrong"], stored["reading"].get("judge")) == (2, None)


def test_an_older_record_reads_deepeval_as_plain_json(read):
    run = deepeval([case("a", CRASHED)], [case("c", metric())])
    loaded, rows = read("run.json", run, "success", records="testRunData.testCases", record_format=2)
    assert (loaded.reader.name, rows) == ("json", ["false"])


def test_deepevals_totals(read):
    right, wrong = case("a", metric()), case("b", metric(success=False))
    assert "only the failures" in fault(read, "run.json", deepeval([wrong], testPassed=9))
    assert "1 of the 2 cases" in fault(read, "run.json", deepeval([right], testFailed=1))
    assert "0 of the 1 failures" in fault(read, "run.json", deepeval([right], testPassed=0, testFailed=1))
    assert read("run.json", deepeval([right], testPassed=None))[0].run.extent == "unknown"


def suite(*cases, **attributes):
    attributes = {"name": "s", "tests": len(cases)} | attributes
    written = " ".join(f'{key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<testsuite {written}>{''.join(cases)}</testsuite>"


def one_test(name="t", inside="", attributes=""):
    return f'<testcase classname="c" name="{name}" time="1.5" {attributes}>{inside}</testcase>'


@pytest.mark.parametrize(
    ("inside", "attributes", "outcome"),
    [
        ("<system-out>failure</system-out>", "", "right"),
        ("<failure/>", "", "wrong"),
        ("<error/>", "", "errored"),
        ("<skipped/>", "", "unlabelled"),
        ("<error/><failure/>", "", "wrong"),
        ('<skipped type="pytest.xfail"/>', "", "wrong"),
        ("<flakyFailure/>", "", "flaky"),
        ("<flakyError/>", "", "errored"),
        ("<failure/><rerunFailure/>", "", "wrong"),
        ("", 'status="notrun"', "unlabelled"),
    ],
)
def test_a_junit_case(read, inside, attributes, outcome):
    rows = read("r.xml", suite(one_test("t", inside, attributes)), "id", "outcome", "time")[1]
    assert rows == [("c::t", outcome, "" if outcome == "unlabelled" else "1.5")]


def test_pytest_writes_one_test_several_times(read):
    cases = [one_test("a"), one_test("a"), one_test("b", "<failure/>"), one_test("c"), one_test("b", "<error/>")]
    loaded, rows = read("r.xml", suite(*cases, name="pytest", tests=3, failures=1, errors=1), "name", "outcome")
    assert (rows, loaded.run.extent) == ([("a", "flaky"), ("b", "wrong"), ("c", "right")], "whole")


def test_jests_namesakes_form_a_group(read):
    rows = read("r.xml", suite(one_test(), one_test(inside="<failure/>")), "id", "group", "outcome")[1]
    assert rows == [("c::t", "c::t", "right"), ("c::t#2", "c::t", "wrong")]


@pytest.mark.parametrize(
    ("report", "extent"),
    [
        (suite(suite(one_test("a"), one_test("b")), one_test("c"), tests=3), "whole"),
        (suite(suite(one_test(), tests=None), tests=1), "whole"),
        (suite(one_test(), tests=0), "whole"),
        (suite(one_test(inside="<failure/><rerunFailure/>"), tests=2, failures=2), "whole"),
        (suite(one_test(), tests=None), "unknown"),
        (suite(one_test(), name="pytest", tests=4), "unknown"),
    ],
)
def test_junit_totals_that_honest_runners_write(read, report, extent):
    run = read("r.xml", report)[0].run
    assert (run.extent, run.unfinished) == (extent, None)


@pytest.mark.parametrize(
    ("report", "message"),
    [
        (suite(one_test(), tests=2), "1 of the 2 cases"),
        (f'<testsuites tests="2">{suite(one_test())}</testsuites>', "1 of the 2 cases"),
        (suite(one_test(), name="pytest", tests=2, failures=1), "0 of the 1 failures"),
        (suite(one_test(inside="<failure/>"), name="pytest", tests=9), "only the failures"),
        (suite(tests=9), "summary of 9 cases"),
        (suite(one_test(), "<testcase/>", name="pytest"), "interrupted"),
        (suite(one_test(inside='<error message="collection failure"/>')), "could not load"),
        (suite(one_test(), "<error/>", tests=1), "outside any of its tests"),
        (suite(one_test())[:-5], "cut short"),
        ('<?xml version="1.0" encoding="made-up"?><testsuite/>', "damaged"),
        ("<coverage/>", "no JUnit report: its outer element is `coverage`"),
        ('<!DOCTYPE testsuite [<!ENTITY a "b">]>' + suite(one_test("&a;")), "DOCTYPE"),
    ],
)
def test_junit_that_is_refused(read, report, message):
    assert message in fault(read, "r.xml", report)


def test_junit_reads_no_other_file(read, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ATTLIST testcase status CDATA "failed">')
    assert read("r.xml", f'<!DOCTYPE testsuite SYSTEM "{tmp_path}/own.dtd">' + suite(one_test()))[1] == ["right"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_junit_in_the_encoding_that_it_names(read, encoding):
    report = f'<?xml version="1.0" encoding="{encoding}"?>' + suite(one_test("é"))
    assert read("r.xml.gz", gzip.compress(report.encode(encoding)), "name")[1] == ["é"]


def test_junit_with_a_measure_a_slice_and_a_flaky_test(tmp_path):
    topic = '<properties><property name="topic" value="tax"/></properties>'
    report = suite(*(one_test(n, topic + "<flakyFailure/>" * (n < 2)) for n in range(300)))
    changes = {E + "measures": {"time": {"unit": "s"}}, E + "no_slices": None}
    _, counts, stored = counted(tmp_path, "r.xml", report, changes, slices=["properties.topic"])
    assert (counts["wrong"], list(stored["slices"]["properties.topic"])) == (2, ["tax"])
    assert "time" in stored["counts"]["measures"]
    assert counted(tmp_path, "r.xml", report, values={"right": ["flaky"]})[1]["wrong"] == 0


SWE = {"total_instances": 5, "resolved_instances": 1, "submitted_ids": ["a__b-0"]} | {
    f"{name}_ids": [f"a__b-{n}"]
    for n, name in enumerate(["resolved", "unresolved", "empty_patch", "error", "incomplete"])
}


def test_swe_bench(read):
    loaded, rows = read("model.run.json", SWE, "outcome", "repo")
    assert Counter(rows) == {("right", "a/b"): 1, ("wrong", "a/b"): 1, ("escalated", "a/b"): 1, ("errored", "a/b"): 2}
    assert (loaded.run.extent, recognise(loaded.path, None).name) == ("whole", "swe_bench")
    assert read("r.json", {"resolved_ids": ["a"], "unresolved_ids": ["b"]})[0].run.extent == "unknown"


LM_EVAL = {"results": {"sums": {"acc,none": 0.9, "acc_stderr,none": 0.1}}, "configs": {"sums": {"metric_list": [{}]}}}
EVALS = [{"spec": {"eval_name": "sums"}}, {"sample_id": "s.0", "type": "match", "data": {"correct": True}}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SWE | {"error_ids": ["a__b-0"]}, "is in `resolved_ids`, and again in `error_ids`"),
        (SWE | {"total_instances": 6}, "holds 5 instances, but the run was to have 6"),
        (SWE | {"total_instances": 4}, "the lists hold 5"),
        (SWE | {"resolved_instances": 2}, "`resolved_ids` lists 1"),
        (SWE | {"error_ids": 1}, "not a list of ids"),
        ({"total_instances": 5, "resolved_instances": 1}, "summary of a SWE-bench run"),
        ({"accuracy": 0.9, "f1": 0.8, "by_class": {"a": 1}}, "is a summary"),
        (LM_EVAL, "results file of lm-evaluation-harness"),
        ({"total": 9, "failed_cases": [{"id": 1, "outcome": 0}]}, "only the failures"),
        ("\n".join(map(json.dumps, EVALS)), "OpenAI Evals"),
    ],
)
def test_json_that_is_refused_as_what_it_is(read, content, message):
    assert message in fault(read, "r.json", content)


def test_the_ways_on_from_those_refusals(read):
    assert read("r.json", {"failures": [{"outcome": 0}]}, records="failures")[1] == ["0"]
    assert read("r.json", {"id": "a", "outcome": 1})[1] == ["1"]
    assert read("r.jsonl", json.dumps(EVALS[1]), "data.correct")[1] == ["true"]
    assert len(read("r.jsonl", "\n".join(map(json.dumps, EVALS)), "type", where={"type": ["match"]})[1]) == 2


def test_a_file_of_only_the_failures(tmp_path):
    rows = [["id", "outcome"], *([n, "wrong"] for n in range(9))]
    (problem,) = refused(tmp_path, edit(ROWS, {E + "rows.path": "run_failures.csv"}), run_failures=rows)
    assert "only the failures" in problem.message
    assert counted(tmp_path, "run.csv", rows)[1]["wrong"] == 9
    assert counted(tmp_path, "failures.csv", [*rows, [9, "right"]])[1]["wrong"] == 9


def test_a_frame_of_mlflow_traces_needs_its_size(tmp_path, read):
    rows = [["trace_id", "exact/value"], *([f"tr-{n}", "yes"] for n in range(300))]
    columns = {"outcome": "exact/value"}
    assert counted(tmp_path, "r.csv", rows, columns=columns)[0] == "unproven"
    assert counted(tmp_path, "r.csv", rows, {E + "dataset.size": 300}, columns=columns)[0] != "unproven"
    assert read("r.csv", "trace_id,a/value\n1,yes\n", "a/value", record_format=2)[0].run.extent is None
    assert read("r.csv", "trace_id,outcome\n1,yes\n")[0].run.extent is None


PRICES = "a,10,11\nb,12,12\nc,9,9\n"


@pytest.mark.parametrize("above", ["", "Prices\n"])
@pytest.mark.parametrize("units", [",EUR,EUR", "unit,[€],widgets", "-,,(ms)"])
def test_a_row_of_units_is_skipped(read, above, units):
    content = f"{above}id,label,prediction\n{units}\n{PRICES}"
    loaded, rows = read("r.csv", content, "id", "label")
    assert (len(rows), loaded.title_rows, loaded.lines([0])) == (3, 1 + bool(above), [3 + bool(above)])
    assert len(read("r.csv", content, "id", "label", record_format=2)[1]) == 4


@pytest.mark.parametrize("first", [",NA,timeout", "z,m,s", ",10,EUR"])
def test_a_first_request_is_no_row_of_units(read, first):
    assert len(read("r.csv", f"id,label,prediction\n{first}\n{PRICES}", "id", "label")[1]) == 4


def test_a_row_that_may_be_units_is_named(read):
    assert "row of units" in fault(read, "r.csv", "id,outcome,time\n,yes/no,ms\na,yes,3\nb,no,4\n")


def outcomes(*words):
    return [["id", "outcome"], *enumerate(words)]


def test_pass_and_fail_are_outcomes(tmp_path):
    counts = counted(tmp_path, "r.csv", outcomes("PASS", "passed", "fail", "Failed", "errored"))[1]
    assert (counts["answered"], counts["wrong"]) == (4, 2)


@pytest.mark.parametrize(("word", "meaning"), [("pass", "right"), ("failed", "errored")])
def test_but_not_beside_another_word_for_the_same(tmp_path, word, meaning):
    rows = outcomes("correct", "incorrect", word)
    (problem,) = refused(tmp_path, ROWS, rows=rows)
    assert f"holds `{word}` beside" in problem.message
    assert counted(tmp_path, "r.csv", rows, values={meaning: [word]})[1]["wrong"] == 1
