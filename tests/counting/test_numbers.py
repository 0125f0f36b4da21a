"""Numbers as people's programs write them. All the files here are made up."""

import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from world import ROWS, E, assessed, edit, refused, run, save

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal

TIMED = edit(ROWS, {E + "measures": {"latency": {"column": "ms", "unit": "ms"}}})
JOINED = edit(ROWS, {E + "rows.join": "drawn.csv"})


@pytest.fixture(scope="module")
def engine():
    with open_engine() as opened:
        yield opened


@pytest.fixture(scope="module")
def read(engine, tmp_path_factory):
    """The numbers in a column of these cells. `form` is a separator, `json` or `xlsx`."""
    folder = tmp_path_factory.mktemp("numbers")

    def numbers(form, cells, decimal=None, alias="x", record_format=3):
        path = write(folder, form, cells)
        table = Rows.model_construct(path=path.name, decimal=decimal).as_read_for(record_format)
        loaded = read_table(engine, path, table, Wanted({"r_id": "id", alias: "ms"}, [alias]))
        return [number for (number,) in engine.all(f"SELECT {alias}_number FROM {loaded.view} ORDER BY row")]

    return numbers


def write(folder, form, cells):
    path = folder / f"rows.{form if form.isalpha() else 'csv'}"
    rows = [["id", "ms"], *([f"q{n}", cell] for n, cell in enumerate(cells))]
    if form == "json":
        path.write_text(json.dumps([{"id": name, "ms": cell} for name, cell in rows[1:]]))
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        path.write_text("".join(f'{name}{form}"{cell}"\n' for name, cell in rows), encoding="utf-8")
    return path


@pytest.mark.parametrize("form", [",", ";", "\t", "json"])
def test_a_cell_with_one_reading_has_it_in_any_file(read, form):
    cells = {
        "0,500": 0.5,
        "0.900": 0.9,
        "1234.567": 1234.567,
        "1.234,5": 1234.5,
        "-1,234.5": -1234.5,
        "1.234.567": 1234567,
        "1,234,567": 1234567,
        "1\u202f234,500": 1234.5,
        "12 345": 12345,
        "1'234.5": 1234.5,
        "1,5e3": 1500,
        "1,2,3": None,
        "12 34": None,
        "1.234,5.6": None,
        "1,234.567,8": None,
        "slow": None,
        "": None,
    }
    assert read(form, cells) == list(cells.values())


@pytest.mark.parametrize(
    ("form", "cells", "decimal", "wanted"),
    [
        (";", ["900,5", "2.500", "2,500"], None, [900.5, 2500, 2.5]),
        (";", ["900.0", "2.500", "2,500"], None, [900, 2.5, 2500]),
        (";", ["1.000.000", "2.500"], None, [1e6, 2500]),
        (";", ["900", " -2.500 "], "comma", [900, -2500]),
        (";", ["900", "2.500"], "point", [900, 2.5]),
        (";", ["900", "2.500", "0,5"], None, [900, 2500, 0.5]),
        (";", ["900", "2.500", "0.5"], "point", [900, 2.5, 0.5]),
        (";", ["1,5", "2.25", "2.500"], "comma", [1.5, 2.25, 2500]),
        (",", ["900", "2.500"], None, [900, 2.5]),
        (",", ["900", "2.500"], "comma", [900, 2500]),
        (",", ["900,5", "2.500"], None, [900.5, 2500]),
        (",", ["0.900", "2.500"], "comma", [0.9, 2.5]),
        (",", ["0.5", "2,500"], None, [0.5, 2500]),
        ("\t", ["0,900", "2,500"], None, [0.9, 2.5]),
        ("\t", ["1.125", "2.500"], None, [1.125, 2.5]),
        ("\t", ["1", "2.125"], None, [1, 2.125]),
        ("json", [900, 2.125], "comma", [900, 2.125]),
        ("json", [2.125, "1 000"], "comma", [2.125, 1000]),
        ("json", [2.125, "2,500"], "point", [2.125, 2500]),
        ("xlsx", [900, 2.125], "comma", [900, 2.125]),
        ("xlsx", [0.5, "2,500"], "comma", [0.5, 2.5]),
    ],
)
def test_a_two_way_cell_is_read_as_its_column_or_the_bundle_says(read, form, cells, decimal, wanted):
    assert read(form, cells, decimal) == wanted


@pytest.mark.parametrize(
    ("form", "cells", "decimal", "words"),
    [
        (";", ["900", "2.500"], None, "no other cell shows"),
        (";", ["1 000", "2,500"], None, "no other cell shows"),
        (",", ["900", "2,500"], None, "`rows.decimal`"),
        ("\t", ["900", "2.500"], None, "no other cell shows"),
        (";", ["1,5", "2.500", "2.25"], None, "`2.25` in line 4 shows a decimal point, and `1,5` in line 2"),
        (";", ["900", "2.500", "0.5"], None, "whole numbers that are not padded"),
        (";", ["900", "2,500", "0,5"], None, "whole numbers that are not padded"),
        (";", ["1.5", "2.500"], "comma", "`decimal` is `comma`"),
        ("xlsx", [0.5, "2,500"], None, "no other cell shows"),
        ("xlsx", ["900,5", "2.500"], None, "store the whole column as numbers"),
        ("xlsx", ["900", "2.500"], "comma", "store the whole column as numbers"),
    ],
)
def test_a_two_way_cell_that_nothing_settles_is_refused(read, form, cells, decimal, words):
    with pytest.raises(Refusal) as refusal:
        read(form, cells, decimal)
    (problem,) = refusal.value.problems
    assert (problem.code, problem.line) == ("unclear-number", 3)
    assert f"`ms` holds `{cells[1]}`" in problem.message
    assert words in f"{problem.message} {problem.help}"


def test_a_count_to_three_places_is_in_doubt_in_any_file(read):
    with pytest.raises(Refusal, match="units or thousands"):
        read(",", ["7", "1.000"], alias="r_count")
    assert read(",", ["7", "1.000"], "comma", alias="r_count") == [7, 1000]


@settings(max_examples=25)
@given(
    st.lists(st.integers(-(10**10), 10**10) | st.integers(1, 999).map(lambda n: n * 10**4), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from([",", ";", "\t"]),
)
def test_what_a_locale_writes_is_read_back_once_its_mark_is_given(read, thousandths, marks, form):
    values = [n / 1000 for n in thousandths]
    cells = [f"{value:,.3f}".removesuffix(".000").translate(str.maketrans(",.", marks)) for value in values]
    assert read(form, cells, "point" if marks[1] == "." else "comma") == values


def test_an_older_records_numbers_are_read_as_they_were(read):
    assert read(";", ["900", "2.500", "2,500", "1.234,5"], "comma", record_format=2) == [900, 2.5, 2.5, None]
    assert read(",", ["2.500", "2,500"], record_format=1) == [2.5, None]


def test_the_mark_reaches_a_joined_file_and_a_baseline_and_the_record_gives_it(tmp_path):
    bundle = edit(TIMED, {E + "rows.join": "times.csv", E + "baseline": {"name": "old", "rows": "old.csv"}})
    files = {
        "rows": "id,outcome\na,1\nb,1\n",
        "times": "id;ms\na;900\nb;2.500\n",
        "old": "id;outcome;ms\na;0;1.100\nb;1;7\n",
    }
    assert refused(tmp_path, bundle, **files)[0].file.endswith("times.csv")
    evaluation = assessed(tmp_path, edit(bundle, {E + "rows.decimal": "comma"})).bundle.evaluations["e"]
    assert evaluation.counts.measures["latency"].bins[-1].greatest == 2500
    assert evaluation.baseline.counts.measures["latency"].bins[-1].greatest == 1100
    assert evaluation.reading.mapping.options == {"decimal": "comma"}


@pytest.mark.parametrize(
    ("drawn", "code"),
    [("1,000", "unclear-number"), ("1 000", "bad-join"), ("1E+03", "bad-join")]
    + [(cell, "bad-number") for cell in ("many", "#VALUE!", "", "nan", "0", "1.5", "1e30")],
)
def test_no_spelling_of_rows_drawn_switches_its_guard_off(tmp_path, drawn, code):
    sample = [["id", "rows_drawn"], ["a", drawn], ["b", drawn]]
    (problem,) = refused(tmp_path, JOINED, rows="id,outcome\na,1\nb,1\n", drawn=sample)
    assert problem.code == code


def test_init_takes_grouped_numbers_for_numbers(tmp_path):
    save(tmp_path, ROWS, rows="id;outcome;latency_ms\na;1;1.234,5\nb;0;900,5\nc;1;2.500\n")
    assert run("init", tmp_path / "bundle.yaml", "--from", tmp_path / "rows.csv").code == 0
    assert "measures:" in (tmp_path / "bundle.yaml").read_text().replace("# measures:", "")
