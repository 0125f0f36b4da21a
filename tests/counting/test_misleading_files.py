"""Made-up workbooks and folders whose cells could be read as something else."""

import zipfile

import openpyxl
import pytest

from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.load import load
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal


@pytest.fixture(scope="module")
def engine():
    with open_engine() as opened:
        yield opened


def read(engine, path, *names):
    loaded = read_table(engine, path, load({"path": str(path)}, Rows), Wanted({f"r_{name}": name for name in names}))
    return engine.all(f"SELECT {', '.join(f'r_{name}' for name in names)} FROM {loaded.view} ORDER BY row")


def save_sheet(path, rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)
    return path


def save_part(engine, path):
    path.parent.mkdir(parents=True)
    engine.connection.sql("SELECT 'wrong' AS outcome").write_parquet(str(path))


def test_an_error_cell_reads_as_its_text(engine, tmp_path):
    path = save_sheet(tmp_path / "r.xlsx", [["id", "outcome"], [1, "#N/A"], [2, "#DIV/0!"], [3]])
    assert b't="e"' in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert read(engine, path, "outcome") == [("#N/A",), ("#DIV/0!",), ("",)]


def test_notes_beside_the_table_are_no_rows(engine, tmp_path):
    path = save_sheet(tmp_path / "r.xlsx", [["id", "outcome"], [1, "right"]], E2="a note", XFD100000="far away")
    assert read(engine, path, "id", "outcome") == [("1", "right")]


def test_folders_never_override_a_column(engine, tmp_path):
    table = tmp_path / "outcome=right" / "run=1" / "table"
    save_part(engine, table / "lang=a%2Fb" / "Outcome=right" / "0.parquet")
    save_part(engine, table / "lang=__HIVE_DEFAULT_PARTITION__" / "Outcome=right" / "0.parquet")
    assert read(engine, table, "outcome", "lang") == [("wrong", ""), ("wrong", "a/b")]
    assert read(engine, next(table.rglob("*.parquet")), "outcome") == [("wrong",)]


@pytest.mark.parametrize("given", ["table", "table/data", "."])
@pytest.mark.parametrize(("name", "sign"), [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json")])
def test_a_table_that_keeps_deleted_rows_is_refused(engine, tmp_path, name, sign, given):
    save_part(engine, tmp_path / "table" / "data" / "0.parquet")
    (tmp_path / "table" / sign).parent.mkdir()
    (tmp_path / "table" / sign).write_text("{}")
    with pytest.raises(Refusal) as caught:
        read(engine, tmp_path / given, "outcome")
    (problem,) = caught.value.problems
    assert name in problem.message
    assert "export" in problem.fix
