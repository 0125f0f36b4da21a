"""The header is found whichever of its cells are empty, with or without a title. All the rows are made up."""

import json

import openpyxl
import pytest

from releaserecord.bundle.keys.rows import Table
from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose.contents import look_into
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal

ROWS = range(1, 13)
TABLES = {
    "numbered rows": [["", "obs", "pred"], *([str(n), "a", "ab"[n % 2]] for n in ROWS)],
    "named rows": [["", "obs", "pred"], *([f"case {n}", "ab"[n % 2], "a"] for n in ROWS)],
    "nothing but distinct text": [["", "obs", "pred"], *([f"case {n}", f"x{n}", f"y{n}"] for n in ROWS)],
    "numbers": [["", "obs", "pred"], *([str(n), n + 0.5, n + 0.25] for n in ROWS)],
    "one column": [["", "obs"], *([str(n), n + 0.5] for n in ROWS)],
    "one column of text": [["", "obs"], *([f"case {n}", f"x{n}"] for n in ROWS)],
    "a rare class first": [["", "obs", "pred"], ["1", "z", "a"], *([str(n + 1), "a", "a"] for n in ROWS)],
    "a gap in the first row": [["", "obs", "pred"], ["1", "a", ""], *([str(n + 1), "a", "b"] for n in ROWS)],
    "a class called like a role": [["", "obs", "pred"], *([str(n), "ab"[n % 2], ["label", "b"][n % 2]] for n in ROWS)],
    "two levels of index": [["", "", "obs", "pred"], *(["xy"[n % 2], str(n), "a", "b"] for n in ROWS)],
    "gaps between names": [["obs", "", "pred", ""], *(["a", n, "b", f"note {n}"] for n in ROWS)],
    "every name": [["case", "obs", "pred"], *([f"case {n}", f"x{n}", f"y{n}"] for n in ROWS)],
    "years for names": [["obs", "2023", "2024"], *([f"x{n}", n, n] for n in ROWS)],
}
TITLES = [[], ["Results of a made-up run"]]


def as_pandas(table, title):
    padded = [[line, *[""] * (len(table[0]) - 1)] for line in title]
    return "".join(",".join(map(str, row)) + "\n" for row in padded + table)


def as_r(table, title, separator=",", decimal="."):
    def cell(value):
        return json.dumps(value) if isinstance(value, str) else str(value).replace(".", decimal)

    return "".join(line + "\n" for line in [*title, *(separator.join(map(cell, row)) for row in table)])


def as_write_table(table, title, separator):
    header = table[0][1:] if table[0][:2] == ["", "obs"] else table[0]
    return as_r([header, *table[1:]], title, separator)


TEXTS = {
    "pandas": as_pandas,
    "write.csv": as_r,
    "write.csv2": lambda table, title: as_r(table, title, ";", ","),
    "write.table": lambda table, title: as_write_table(table, title, " "),
    "write.table with tabs": lambda table, title: as_write_table(table, title, "\t"),
}


def saved(folder, writer, table, title):
    if writer in TEXTS:
        (folder / "rows.csv").write_text(TEXTS[writer](table, title))
        return folder / "rows.csv"
    book = openpyxl.Workbook()
    margin = [None] * (writer == "xlsx with a margin")
    for row in [[line] for line in title] + table:
        book.active.append(margin + [cell or None for cell in row])
    book.save(folder / "rows.xlsx")
    return folder / "rows.xlsx"


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.mark.parametrize("writer", [*TEXTS, "xlsx", "xlsx with a margin"])
@pytest.mark.parametrize("name", TABLES)
def test_init_and_check_find_the_same_header(engine, tmp_path, name, writer):
    table = TABLES[name]
    for title in TITLES:
        path = saved(tmp_path, writer, table, title)
        contents = look_into(engine, path, None, None)
        assert (contents.header, contents.rows) == (list(filter(None, table[0])), len(table) - 1), title
        loaded = read_table(engine, path, Table(path=str(path)), Wanted({"obs": "obs", "role": "label"}))
        cells = engine.all(f"SELECT replace(obs, ',', '.') FROM {loaded.view} ORDER BY row")
        assert cells == [(str(row[table[0].index("obs")]),) for row in table[1:]], title
        assert loaded.title_rows == bool(title)


@pytest.mark.parametrize("title", [",,Page 1", ",Model A,Model B", "Exported,2026-01-02,", "Model,made-up,\nRows,12,"])
def test_a_title_is_no_header_wherever_its_cells_are(engine, tmp_path, title):
    (tmp_path / "rows.csv").write_text(f"{title}\ncase,obs,pred\n" + "".join(f"{n},a,b\n" for n in ROWS))
    assert look_into(engine, tmp_path / "rows.csv", None, None).header == ["case", "obs", "pred"]


@pytest.mark.parametrize("writer", ["pandas", "write.table", "xlsx with a margin"])
@pytest.mark.parametrize("last_row", [["Total", 1.5, 1.5], ["13", "Total", 1.5]])
def test_a_total_is_refused_with_or_beside_the_rows_names(engine, tmp_path, writer, last_row):
    path = saved(tmp_path, writer, [*TABLES["numbers"], last_row], [])
    with pytest.raises(Refusal, match="is a total"):
        read_table(engine, path, Table(path=str(path)), Wanted({"pred": "pred"}))


def test_an_older_record_keeps_the_rows_that_it_counted(engine, tmp_path):
    path = saved(tmp_path, "pandas", [*TABLES["numbers"], ["Total", 1.5, 1.5]], [])
    loaded = read_table(engine, path, Table(path=str(path)).as_read_for(2), Wanted({"pred": "pred"}))
    assert engine.value(f"SELECT count(*) FROM {loaded.view}") == len(ROWS) + 1
