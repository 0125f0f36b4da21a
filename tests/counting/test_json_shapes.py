"""The shapes in which JSON holds rows. All data is made up."""

import json
import math
import re
from pathlib import Path

import pytest
import yaml

from releaserecord.bundle import limits
from releaserecord.bundle.keys.rows import Rows, Table
from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose.contents import look_into
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.json import values
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal

MANUAL = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text()
EXAMPLES = re.findall(r"```json\n(.*?)```\n```yaml\n(.*?)```", MANUAL, re.DOTALL)
REPORT = {"run": {"scores": [{"metric": "m"}], "v1.2": {"cases": [{"ok": "a"}, {"ok": "b"}]}, "size": 2}}


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.fixture
def column(engine, tmp_path):
    def column(content, name="ok", path="rows.json", model=Rows, **keys):
        (tmp_path / path).write_text(content if isinstance(content, str) else json.dumps(content))
        loaded = read_table(engine, tmp_path / path, model.model_construct(path=path, **keys), Wanted({"cell": name}))
        return [cell for (cell,) in engine.all(f"SELECT cell FROM {loaded.view} ORDER BY row")]

    return column


def refusal_of(action, *arguments, **keys):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **keys)
    (problem,) = caught.value.problems
    return f"{problem.message}; {problem.fix}"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_every_example_of_the_manual_is_run():
    assert len(EXAMPLES) == MANUAL.count("```json") > 0


@pytest.mark.parametrize(("content", "bundle"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_manual(column, content, bundle):
    rows = yaml.safe_load(bundle)["rows"]
    assert column(content, rows["columns"]["outcome"], **rows) == ["true", "false"]
    assert column(content, "id", **rows) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('{"result": {"ok": true}}\n{"result": {"ok": false}}', "result.ok"),
        ({"columns": ["id", "ok"], "data": [["a", True], ["b", False]]}, "ok"),
        ({"id": ["a", "b"], "ok": [True, False]}, "ok"),
        ([{"metrics": [{"name": "Judge v1.2", "ok": ok}]} for ok in (True, False)], "metrics.Judge v1.2.ok"),
        ([{"grades": [{"ok": True}, {"ok": False}]}, {"grades": [{"ok": False}]}], "grades.0.ok"),
    ],
)
def test_shapes_and_dotted_names(column, content, name):
    assert column(content, name) == ["true", "false"]


@pytest.mark.parametrize("index", [[0, 1, 2], [9, 3, 5], ["x", "y", "z"]])
@pytest.mark.parametrize("orient", ["columns", "split", "index", "table", "records"])
def test_what_pandas_writes(column, orient, index):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"ok": ["a", None, "c"], "n": [1, 2, 3], "more": [{"k": "v"}] * 3}, index=index)
    assert column(frame.to_json(orient=orient)) == ["a", "", "c"]
    assert column(frame.to_json(orient=orient, indent=2), "more.k") == ["v"] * 3


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ({"columns": ["id", "ok"], "data": [[1, 1], [2]]}, "row 2 of `data`"),
        ({"columns": ["ok", "ok"], "data": [[1, 0]]}, "appears twice"),
        ({"columns": ["ok"], "index": [0, 1], "data": [[1]]}, "`index` has 2 rows"),
        ({"ok": {"ok": 1, "b": 0}, "b": {"ok": 1, "b": 1}}, "cannot be told"),
        (REPORT | {"ok": True}, "`run.v1.2.cases` (2), `run.scores` (1)"),
    ],
)
def test_a_doubtful_table_is_refused(column, content, says):
    assert says in refusal_of(column, content)


def test_records_lead_through_dotted_keys_and_lists_and_to_tables(column):
    assert column(REPORT, records="run.v1.2.cases") == ["a", "b"]
    assert column({"runs": [{}, {"cases": [{"ok": "a"}]}]}, records="runs.1.cases") == ["a"]
    assert column({"table": {"columns": ["ok"], "data": [["a"]]}}, records="table") == ["a"]


@pytest.mark.parametrize("records", ["run.case", "run", "run.size"])
def test_a_wrong_path_lists_those_with_rows(column, records):
    assert "`run.v1.2.cases` (2), `run.scores` (1)" in refusal_of(column, REPORT, records=records)


@pytest.mark.parametrize("end", [', "cases": [{"ok": 0}]}', ', "more": [1', '}{"cases": [{"ok": 0}]}'])
def test_what_follows_the_rows_is_checked(column, end):
    assert re.search("twice|not valid JSON", refusal_of(column, '{"cases": [{"ok": 1}]' + end, records="cases"))


def test_a_report_is_streamed(column, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_BYTES", 100)
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", 10)
    assert column({"other": ["x"] * 99, "run": {"cases": [{"ok": "a"}] * 99}}, records="run.cases") == ["a"] * 99


@pytest.mark.parametrize(
    ("content", "places"),
    [
        (REPORT, ["run.v1.2.cases", "run.scores"]),
        ([REPORT], []),
        ({"rows": [{"ok": 1}]}, []),
        ({"columns": ["ok"], "data": [[1]]}, []),
    ],
)
def test_where_a_file_holds_rows(engine, tmp_path, content, places):
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert look_into(engine, tmp_path / "a.json", None, None).records == places


def test_items_with_one_name_are_refused_only_where_used(column, engine, tmp_path):
    rows = [{"m": [{"name": "a", "ok": None}, {"name": "A", "ok": "y"}, {"name": "a.b", "ok": "z"}]}]
    assert "`m.a.ok` twice" in refusal_of(column, rows, "m.a.ok")
    assert column(rows, "m.a.b.ok") == ["z"]
    assert column(rows, "m.1.ok") == ["y"]
    header = read_table(engine, tmp_path / "rows.json", Rows(path="rows.json"), Wanted({})).header
    assert header == ["m", "m.a.b.name", "m.a.b.ok"]


@pytest.mark.parametrize("text", ['{"ok": 1}{"ok": 2}\n', '{\n"ok": 1\n}\n{\n"ok": 2\n}', '[{"ok": 1}, {"ok": 2}]'])
def test_lines_that_are_not_one_object_each(column, text):
    assert column(text, path="rows.jsonl") == ["1", "2"]


def test_a_queue_log_keeps_a_long_action_whole(column):
    action = "Refund THE order. " * 500 + "End"
    assert column(lines([{"action": action}]), "action", "log.jsonl", Table) == [action]


@pytest.mark.parametrize(("metric", "score"), [("acc", 0.75), ("acc_mutual_info", 0.25)])
def test_unconditional_likelihoods_are_no_options(column, metric, score):
    responses = [[str(math.log(chance)), "False"] for chance in (0.3, 0.1, 0.9, 0.01)]
    sample = {"doc_id": 0, "doc": {}, "doc_hash": "", "filtered_resps": responses, "acc": 1, "acc_mutual_info": 0}
    (found,) = column(lines([sample]), "score", "samples.jsonl", format="lm_eval", metric=metric)
    assert float(found) == pytest.approx(score)


def test_promptfoo_repeats_go_by_their_group(column):
    def groups(*results):
        common = {"provider": {"id": "made-up"}, "success": True}
        rows = [common | {"repeatGroupId": group, "vars": {"q": asked}} for group, asked in results]
        return column(lines(rows), "group", "out.jsonl", format="promptfoo")

    first, repeat, other = groups(("g1", "a"), ("g1", "a, reworded"), ("g2", "a"))
    assert first == repeat != other
    assert groups(("of another run", "a")) == [first]
