"""Tables as R, spreadsheets and data engines save them. All the rows are made up."""

import re
import zipfile

import duckdb
import openpyxl
import pytest
from world import ROWS, E, assessed, edit, refused

from releaserecord.bundle.keys.rows import Table
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal

TEXTS = {
    "results.csv": "gold;routed_to\na;a\na;b\nb;b\n",
    "results.txt": "gold\trouted_to\na\ta\na\tb, c\nb\tb\n",
    "unquoted.tsv": 'gold\trouted_to\na\ta\na\t"b" it said\nb\tb\n',
    "write-csv.csv": '"","gold","routed_to"\n"1","a","a"\n"2","a","b"\n"3","b","b"\n',
    "write-table.txt": '"gold" "routed_to"\n"1" "a" "a"\n"2" "a" "b c"\n"3" "b" "b"\n',
}


@pytest.fixture(scope="module")
def read():
    with open_engine() as engine:

        def cells(path, *names):
            wanted = {f"a{index}": name for index, name in enumerate(names)}
            loaded = read_table(engine, path, Table(path=str(path)), Wanted(wanted))
            return engine.all(f"SELECT {', '.join(wanted)} FROM {loaded.view} ORDER BY row")

        yield cells


def text_file(folder, text):
    (folder / "rows.txt").write_text(text)
    return folder / "rows.txt"


def workbook(folder, rows, merges=(), changes=None):
    """`changes` rewrites the XML, as other programs would have saved it."""
    book = openpyxl.Workbook()
    book.active.title = "Test"
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(folder / "plain.xlsx")
    with zipfile.ZipFile(folder / "plain.xlsx") as plain, zipfile.ZipFile(folder / "results.xlsx", "w") as changed:
        for name in plain.namelist():
            xml = plain.read(name).decode()
            for old, new in (changes or {}).items():
                xml = re.sub(old, new, xml)
            changed.writestr(name, xml)
    return folder / "results.xlsx"


def reading(**rows):
    return edit(ROWS, {E + "rows": rows})


@pytest.mark.parametrize(
    "rows",
    [
        *({"path": name} for name in [*TEXTS, "results.parquet"]),
        {"path": "results.txt", "format": "tsv"},
        {"path": "results.xlsx", "sheet": "Test"},
        {"path": "nested.parquet", "columns": {"label": "golds.0", "prediction": "steps.router.output"}},
    ],
    ids=lambda rows: rows["path"],
)
def test_each_shape_gives_the_same_counts(tmp_path, rows):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    workbook(tmp_path, [["gold", "routed_to"], ["a", "a"], [None, "b"], ["b", "b"]], ["A2:A3"])
    duckdb.sql(f"""COPY (FROM '{tmp_path}/results.csv') TO '{tmp_path}/results.parquet';
        COPY (SELECT [gold, 'z'] AS golds,
                     [{{name: 'guard', output: 'z'}}, {{name: 'router', output: routed_to}}] AS steps
              FROM '{tmp_path}/results.csv') TO '{tmp_path}/nested.parquet'""")
    rows = {"columns": {"label": "gold", "prediction": "routed_to"}} | rows
    counts = assessed(tmp_path, reading(**rows)).evaluations["e"].counts
    assert (counts.right, counts.wrong) == (2, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a\tb\n"x\t1\ny\t2\n', [('"x', "1"), ("y", "2")]),
        ('a\tb\n"x" or "y"\t1\n"z"\t2\n', [('"x" or "y"', "1"), ('"z"', "2")]),
        ('a\tb\n"x\t1\ny\t2"\n', [('"x', "1"), ("y", '2"')]),
        ('a\tb\n"x\ny ""z"""\t1\n', [('x\ny "z"', "1")]),
        ("a\tb\n1\tx\t5\n2\ty\t6\n", [("x", "5"), ("y", "6")]),
        ('"a","b"\n"p","x",5\n"q","y",6\n', [("x", "5"), ("y", "6")]),
        ('"a" "b"\n"1" "say \\"x y\\" now" 5\n"2" "c:\\d" 6\n', [('say "x y" now', "5"), ("c:\\d", "6")]),
        ("a\tb\n1\tx\t\n2\ty\t\n", [("1", "x"), ("2", "y")]),
        ("a,b\nRefund,0\nOrder total,1\n", [("Refund", "0"), ("Order total", "1")]),
    ],
)
def test_text_tables(read, tmp_path, text, expected):
    assert read(text_file(tmp_path, text), "a", "b") == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a\tb\n"x\t1\ny\t0\nz"\t1\n', "takes in the rows"),
        ('"a"\t"b"\n"x"\t"1"\n"y"\t"', "not closed"),
        ("a,b\n1,0,95\n2,0,5\n", "has 3 cells"),
        ("a,b\nx,1\nGrand Total,1\n", "is a total"),
        ("a,b\nen,1\nen total,1\n", "is a total"),
        ("a,b\nx,1\nMarch total,\n", "is a total"),
    ],
)
def test_text_tables_that_could_mislead(read, tmp_path, text, words):
    with pytest.raises(Refusal, match=words):
        read(text_file(tmp_path, text), "a", "b")


def test_three_thousand_columns(read, tmp_path):
    lines = [",".join(f"{start}{index}" for index in range(3_000)) for start in "cxy"]
    assert read(text_file(tmp_path, "\n".join(lines)), "c7", "c2999") == [("x7", "x2999"), ("y7", "y2999")]


def test_a_logs_long_cell_stays_whole(read, tmp_path):
    action = "Refund É " * 300_000 + "now"
    assert read(text_file(tmp_path, f"A title\na,b\n{action},1\n"), "a", "b") == [(action, "1")]


@pytest.mark.parametrize("title", ["", "A title\n"])
@pytest.mark.parametrize(("match", "right"), [("exact", 1), ("loose", 2)])
def test_long_answers_compare_as_short_ones(tmp_path, title, match, right):
    label = "Some words " * 500 + "end"
    predictions = [label.replace(" ", "  "), label.upper(), label + " more"]
    text_file(tmp_path, title + "label,prediction\n" + "".join(f"{label},{text}\n" for text in predictions))
    counts = assessed(tmp_path, reading(path="rows.txt", match=match)).evaluations["e"].counts
    assert (counts.right, counts.wrong) == (right, 3 - right)


FORMULAS = [["id", "outcome", "unused"], [1, "=1*1", "=2"], [2, "=1*1", "=2"]]
NO_VALUE = r"<v ?/>|<v></v>"


@pytest.mark.parametrize("changes", [{}, {NO_VALUE: "<v>0</v>"}], ids=["openpyxl", "XlsxWriter"])
def test_uncomputed_formulas_are_refused(tmp_path, changes):
    workbook(tmp_path, FORMULAS, changes=changes)
    (problem,) = refused(tmp_path, reading(path="results.xlsx"))
    assert "`outcome` has formulas that were never computed" in problem.message


@pytest.mark.parametrize(
    ("changes", "right"),
    [({rf"1</f>({NO_VALUE})": "1</f><v>1</v>"}, 2), ({NO_VALUE: "<v>0</v>", 'fullCalcOnLoad="1"': ""}, 0)],
)
def test_computed_formulas_are_read(tmp_path, changes, right):
    workbook(tmp_path, FORMULAS, changes=changes)
    counts = assessed(tmp_path, reading(path="results.xlsx")).evaluations["e"].counts
    assert (counts.right, counts.wrong) == (right, 2 - right)


@pytest.mark.parametrize("cell", ['t="n"><v>NaN</v>', 't="d"><v>soon</v>', 't="b"><v>true</v>', 't="s"><v>999</v>'])
def test_an_unused_cell_cannot_stop_the_read(read, tmp_path, cell):
    path = workbook(tmp_path, [["a", "unused"], ["x", 777]], changes={'t="n"><v>777</v>': cell})
    assert read(path, "a") == [("x",)]


def test_a_far_cell_is_a_note(read, tmp_path):
    moved = {'r="A3"': 'r="XFD1048576"', 'row r="3"': 'row r="1048576"'}
    assert read(workbook(tmp_path, [["a", "b"], ["x", 1], ["note"]], changes=moved), "a", "b") == [("x", "1")]


def test_a_tall_row_is_one_request(read, tmp_path):
    path = workbook(tmp_path, [["a", "b"], [], ["x", 1], [], ["y", 0]], ["A1:A2", "B1:B2", "A3:A4", "B3:B4"])
    assert read(path, "a", "b") == [("x", "1"), ("y", "0")]


def test_parts_keep_their_own_precision(read, tmp_path):
    for number, score in enumerate(["0.7::FLOAT", "0.7::DOUBLE", "0.7::FLOAT::DOUBLE"]):
        duckdb.sql(f"COPY (SELECT {score} AS score, {number} = 0 AS ok) TO '{tmp_path}/{number}.parquet'")
    assert read(tmp_path, "score", "ok") == [("0.7", "true"), ("0.7", "false"), ("0.699999988079071", "false")]


def test_two_items_of_one_name_are_refused(read, tmp_path):
    duckdb.sql(f"COPY (SELECT [{{name: 'm', ok: 1}}, {{name: 'm', ok: 0}}] AS ms) TO '{tmp_path}/r.parquet'")
    assert read(tmp_path / "r.parquet", "ms.1.ok") == [("0",)]
    with pytest.raises(Refusal, match="two items"):
        read(tmp_path / "r.parquet", "ms.m.ok")


def test_a_sheet_of_nothing_but_uncomputed_formulas(tmp_path):
    workbook(tmp_path, [["outcome"], ["=1*1"]])
    (problem,) = refused(tmp_path, reading(path="results.xlsx"))
    assert "never computed" in problem.message
