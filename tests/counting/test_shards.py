"""Rows in several files: a list, a glob or a folder."""

import gzip
import hashlib
import json

import duckdb
import pytest
from world import ROWS, THRESHOLD, E, assessed, counted_with_digests, edit, refused, save, scored_rows

from releaserecord.bundle import limits
from releaserecord.counting.shards import find_files
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.base import FORMAT
from releaserecord.record.documents.record import Record
from releaserecord.workflows.steps.recount import recount

ONE, TWO = "id,outcome\na,1\nb,0\n", "id,outcome\nc,1\nd,1\ne,0\n"


def at(path, **changes):
    return edit(ROWS, {E + "rows.path": path} | {E + key: value for key, value in changes.items()})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def totals(folder, bundle):
    counts = assessed(folder, bundle).bundle.evaluations["e"].counts
    return counts.coverage.eligible, counts.wrong


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("path", ["out", "out/*", "out/**", "out/p-?*.csv", ["out/p-10.csv", "out/p-2.csv"]])
def test_every_way_to_name_them_gives_the_files_in_one_order(tmp_path, path):
    folder = tmp_path / "run[1]"
    write(folder, {"out/p-2.csv": ONE, "out/p-10.csv": TWO, "out/_SUCCESS": "", "out/.p-2.csv.crc": "x"})
    assert [file.name for file in find_files(path, folder).paths] == ["p-2.csv", "p-10.csv"]


def test_only_hidden_files_and_markers_are_passed_over(tmp_path):
    write(tmp_path, {"out/_retried.csv": ONE, "out/_more/a.csv": ONE, "elsewhere/b.csv": TWO})
    (tmp_path / "out/link").symlink_to(tmp_path / "elsewhere")
    assert {file.name for file in find_files("out", tmp_path).paths} == {"_retried.csv", "a.csv", "b.csv"}


@pytest.mark.parametrize("given", ["out", "out/*.csv"])
def test_a_missing_file_is_noticed_where_names_give_their_number(tmp_path, given):
    names = [f"out/run-{number:05}-of-00003.csv" for number in range(3)]
    write(tmp_path, dict.fromkeys(names[::2], "id\n"))
    with pytest.raises(Refusal, match="one of 3 files by its name, but only 2"):
        find_files(given, tmp_path)
    assert len(find_files(names[::2], tmp_path).paths) == 2
    write(tmp_path, {names[1]: "id\n"})
    assert len(find_files(given, tmp_path).paths) == 3


def test_a_real_name_is_no_glob(tmp_path):
    write(tmp_path, {"r[1].csv": ONE, "r1.csv": TWO, "r*.csv": ONE})
    assert [find_files(name, tmp_path) for name in ("r[1].csv", "r*.csv")] == [
        tmp_path / "r[1].csv",
        tmp_path / "r*.csv",
    ]


def test_there_is_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 2)
    write(tmp_path, dict.fromkeys(["a.csv", "b.csv", "c.csv"], ONE))
    with pytest.raises(Refusal, match="limit of 2 files"):
        find_files("*.csv", tmp_path)


def test_split_rows_are_the_same_file_to_a_record(tmp_path):
    header, *lines = [",".join(map(str, row)) + "\n" for row in scored_rows(120)]
    parts = {f"out/p-{n}.csv": header + "".join(lines[10 * n : 10 * n + 10]) for n in range(12)}
    write(tmp_path, parts | {"rows.csv": header + "".join(lines)})
    whole, split = (counted_with_digests(save(tmp_path, edit(at(path), THRESHOLD))) for path in ("rows.csv", "out"))
    assert split.counted == whole.counted
    assert split.sources == [whole.sources[0].but(parts=[sha256(text) for text in parts.values()])]


def test_shards_may_differ_in_order_separator_and_compression(tmp_path):
    write(tmp_path, {"a.csv": ONE, "b.csv.gz": gzip.compress(b"note;Outcome;ID\nx;0;c\n")})
    assert totals(tmp_path, at("*.csv*")) == (3, 2)


def test_a_column_of_errors_in_one_shard_is_noticed_and_can_be_named(tmp_path):
    write(tmp_path, {"a.jsonl": '{"id": 1, "outcome": true}', "b.jsonl": '{"error": "boom", "id": 2, "outcome": true}'})
    (problem,) = refused(tmp_path, at("*.jsonl"))
    assert problem.code == "ignored-column"
    bundle = edit(at("*.jsonl"), {E + "rows.columns": {"error": "error"}})
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.coverage.answered == 1


@pytest.mark.parametrize(
    ("files", "code", "words", "place"),
    [
        ({"b.csv": "id,outcome\nc,1\n\nd,maybe\n"}, "unknown-word", "line 4 of b.csv", ("b.csv", 4)),
        ({"b.csv": "id,outcome\nc,1\na,1\n"}, "repeated-id", "a.csv and line 3 of", ("b.csv", 3)),
        ({"b.csv": "id,result\nc,1\n"}, "missing-column", "no column `outcome`, which a.csv has", ("b.csv", None)),
        ({"b.jsonl": '{"id": "c", "outcome": 1}'}, "bad-table", "not in one format", ("b.jsonl", None)),
        ({"README.md": "id,outcome\nc,1\n"}, "bad-table", "not in one format", ("a.csv", None)),
        ({"b.csv": "id,outcome\n"}, "no-rows", "b.csv has no rows", ("b.csv", None)),
        ({"a.csv.gz": gzip.compress(ONE.encode())}, "repeated-id", "given twice", None),
        (dict.fromkeys(["a.csv", "b.csv"], "outcome\n1\n0\n"), "repeated-id", "byte for byte", ("b.csv", None)),
        ({"b.csv": TWO, "_temporary/c.csv": TWO}, "file-changed", "has not finished", None),
    ],
)
def test_files_that_are_not_one_table_are_refused(tmp_path, files, code, words, place):
    write(tmp_path / "out", {"a.csv": ONE} | files)
    (problem,) = refused(tmp_path, at("out/*"))
    assert problem.code == code
    assert words in problem.message
    assert place is None or (problem.file, problem.line) == (str(tmp_path / "out" / place[0]), place[1])


@pytest.mark.parametrize(
    ("path", "words"),
    [("*.tsv", "no file matches"), (["a.csv", "*.csv"], "given twice"), ([], "empty list"), (["a.csv", "z"], "cannot")],
)
def test_names_that_lead_nowhere_or_twice_are_refused(tmp_path, path, words):
    (problem,) = refused(tmp_path, at(path), a=ONE)
    assert words in problem.message


def test_a_harness_that_picks_among_runs_is_never_pooled(tmp_path):
    for name in "ab":
        write(tmp_path, {f"{name}.jsonl": json.dumps({"doc_id": 0, "doc": {}, "doc_hash": name, "acc": 1})})
    (problem,) = refused(tmp_path, edit(at("*.jsonl"), {E + "rows.format": "lm_eval"}))
    assert (problem.code, "`lm_eval`" in problem.message) == ("several-runs", True)


def test_reports_are_pooled_but_cannot_show_that_they_are_all_there(tmp_path):
    for name, inside in (("A", ""), ("B", "<failure/>")):
        case = f'<testcase classname="{name}" name="t">{inside}</testcase>'
        write(tmp_path, {f"TEST-{name}.xml": f'<testsuite tests="1">{case}</testsuite>'})
    one, both = (assessed(tmp_path, at(path)).bundle.evaluations["e"] for path in ("TEST-A.xml", "TEST-*.xml"))
    assert (one.reading.extent, both.reading.extent, both.counts.wrong) == ("whole", "unknown", 1)


def test_reports_keep_their_judge_and_must_agree_on_it(tmp_path):
    def report(name, judge):
        metric = {"name": "Tone", "success": True, "score": 1, "threshold": 0.5, "evaluationModel": judge}
        case = {"name": name, "input": name, "actualOutput": "x", "success": True, "metricsData": [metric]}
        return json.dumps({"testCases": [case], "conversationalTestCases": []})

    write(tmp_path, {"out/a.json": report("a", "made-up"), "out/b.json": report("b", "made-up")})
    assert assessed(tmp_path, at("out")).bundle.evaluations["e"].reading.judge == "made-up"
    write(tmp_path, {"out/b.json": report("b", "another")})
    assert [problem.code for problem in refused(tmp_path, at("out"))] == ["several-runs"]


def test_parquet_is_one_table_as_a_folder_and_shards_as_a_glob(tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("a", "b"):
        duckdb.sql(f"COPY (SELECT '{name}' AS id, false AS outcome) TO '{tmp_path}/out/{name}.parquet'")
    assert find_files("out", tmp_path) == tmp_path / "out"
    assert totals(tmp_path, at("out/*.parquet")) == (2, 2)
    (tmp_path / "out/b.parquet").rename(tmp_path / "out/_b.parquet")
    assert "_b.parquet" in refused(tmp_path, at("out"))[0].message
    (tmp_path / "out/_delta_log").mkdir()
    assert "Delta" in refused(tmp_path, at("out/*.parquet"))[0].message


@pytest.mark.parametrize("baseline", ["whole.csv", "renamed", "new/a.csv"])
def test_a_release_is_not_its_own_baseline_however_it_is_split(tmp_path, baseline):
    whole = ONE + TWO.removeprefix("id,outcome\n")
    write(
        tmp_path, {"new/a.csv": ONE, "new/b.csv": TWO, "renamed/b.csv": ONE, "renamed/a.csv": TWO, "whole.csv": whole}
    )
    problems = refused(tmp_path, at("new", baseline={"name": "before", "rows": baseline}))
    assert "baseline-is-candidate" in [problem.code for problem in problems]


def test_a_recount_needs_every_file_and_no_other(tmp_path):
    write(tmp_path, {"new/a.csv": ONE, "new/b.csv": TWO, "old/a.csv": ONE, "old/b.csv": TWO.replace("c,1", "c,0")})
    write(tmp_path, {"dev/a.csv": "id\nx\n", "dev/b.csv": "id\ny\n"})
    others = {"baseline": {"name": "before", "rows": "old/*.csv"}, "development": {"rows": ["dev/a.csv", "dev/b.csv"]}}
    bundle = save(tmp_path, at("new", **others))
    found = counted_with_digests(bundle)
    assert [len(source.parts) for source in found.sources] == [2, 2, 2]
    record = Record.model_construct(format=FORMAT, bundle=found.counted, evidence=found.sources)
    recount(record, bundle, None)

    write(tmp_path, {"old/c.csv": ONE})
    with pytest.raises(NotAuthentic, match=r"baseline of `e` are not the 2 .* 0 missing, 1 added"):
        recount(record, bundle, None)
    (tmp_path / "new/b.csv").unlink()
    with pytest.raises(NotAuthentic, match=r"rows of `e` are not the 2 .* 1 missing, 0 added"):
        recount(record, bundle, None)
