"""DuckDB and Python read a file of JSON Lines alike, or DuckDB declines it. All data is made up."""

import gzip
import json
import random

import pytest

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.json import lines, shapes
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.problems import Refusal

NUMBERS = ["1", "0", "-7", "1.0", "1.10", "2.500", "-0.0", "1e-7", "1E+5", "1e400", "0.1234567890123456789", "9" * 40]
WORDS = ["", " a ", "1.10", "NaN", "null", "Zürich 😀", 'say "x", \\ /', "two\nlines\r", "\0", '"score": 3.0', "-"]
VALUES = [
    *NUMBERS,
    *["true", "false", "null", "NaN", "Infinity", "-Infinity"],
    *(json.dumps(word, ensure_ascii=escaped) for word in WORDS for escaped in (True, False)),
]
WANTED = Wanted(
    {
        "id": "id",
        "r_label": "label",
        "score": "SCORE",
        "as_number": "score",
        "nested": "out.score",
        "dotted": "v1.2",
        "odd": "é/~ x",
        "late": "late",
        "absent": "absent",
    },
    numeric=["as_number"],
)
ODD_LINES = {
    "a late key": ('{"id": 1, "late": 1.50}', True),
    "a late key that is not wanted": ('{"new": {"a": [1]}, "id": 1}', True),
    "an empty object": ('{"id": 1, "out": {}}', True),
    "null for an object": ('{"id": 1, "out": null}', True),
    "a long answer": (f'{{"id": 1, "label": "{"Long. " * 500}"}}', True),
    "none of the wanted fields": ('{"n": 5}', True),
    "a long cell": (f'{{"id": "{"Long. " * 500}"}}', False),
    "a wanted list": ('{"id": 1, "label": [1.10, "a"]}', False),
    "a wanted object": ('{"id": 1, "label": {"b": 1, "a": 2.0}}', False),
    "named items": ('{"id": 1, "steps": [{"name": "a", "ok": 1}]}', False),
    "another letter case": ('{"id": 1, "Label": "a"}', False),
    "both letter cases": ('{"id": 1, "label": "a", "Label": "b"}', False),
    "a dotted key like a nested one": ('{"id": 1, "out.score": 2}', False),
    "an escaped key": (r'{"\u0069d": 1}', False),
    "another order": ('{"label": "a", "id": 1}', False),
    "a repeated key": ('{"id": 1, "id": 2}', False),
    "a repeated key that is not wanted": ('{"id": 1, "steps": [{"ok": 1, "ok": 2}]}', False),
    "minus zero": ('{"id": -0}', False),
    "half an emoji": (r'{"id": "\ud83d"}', False),
    "no fields": ("{}", False),
    "only empty fields": ('{"id": null, "label": ""}', False),
    "two objects": ('{"id": 1}{"id": 2}', False),
    "a lone carriage return": ('{"id": 1}\r{"id": 2}', False),
    "an object on two lines": ('{"id":\n1}', False),
    "a list of rows": ('[{"id": 1}]', False),
    "a bare value": ("null", False),
    "a cut line": ('{"id": 1, "label": "a', False),
    "a trailing comma": ('{"id": 1,}', False),
    "a leading comma": ('{,"id": 1}', False),
    "no comma": ('{"id": 1 "label": 2}', False),
    "no comma in a list": ('{"id": 1, "steps": [1 2]}', False),
    "a bad escape": (r'{"id": 1, "label": "\x"}', False),
    "a raw tab": ('{"id": 1, "label": "\t"}', False),
    "a byte that is not UTF-8": ('{"id": 1, "steps": ["\udce9"]}', False),
    **{f"the number {text}": (f'{{"id": {text}}}', False) for text in ["01", "1.", "1.e3", "+1", "1e", "nan", "inf"]},
}
"""Each with whether DuckDB still reads the file."""


def made_up_line(rng, number):
    def members(pairs):
        colon, comma = rng.choice([(":", ","), (": ", ", "), (" :\t", " , ")])
        return "{" + comma.join(f"{key}{colon}{value}" for key, value in pairs) + "}"

    def some(*keys):
        return [(key, rng.choice(VALUES)) for key in keys if rng.random() < 0.8]

    odd_key = rng.choice(['"é/~ x"', r'"\u00e9\/~ x"'])
    steps = ", ".join(rng.choice([members(some('"ok"', '"score"')), "[1]", '"a"']) for _ in range(rng.randrange(3)))
    pairs = [('"n"', number), *some('"id"', '"label"', '"score"'), ('"out"', members(some('"note"', '"score"')))]
    return members([*pairs, *some('"v1.2"', odd_key), ('"steps"', f"[{steps}]")])


def made_up_lines(seed, count=80):
    rng = random.Random(seed)
    return [made_up_line(rng, number) + rng.choice(["", "", "", " ", "\n", "\n \t"]) for number in range(count)]


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.fixture
def duckdb_reads(engine, tmp_path, monkeypatch):
    """Asserts that both ways give the same, and says whether DuckDB had the file."""
    monkeypatch.setattr(lines, "_LINES_TO_LEARN_FROM", 40)

    def everything(path, wanted, keys):
        try:
            loaded = read_table(engine, path, Rows(path=path.name, **keys), wanted)
        except Refusal as refusal:
            return refusal.problems
        columns = ", ".join(sorted([*loaded.found, *(f"{alias}_number::VARCHAR" for alias in wanted.numeric)]))
        cells = engine.all(f"SELECT row, {columns} FROM {loaded.view} ORDER BY row")
        return cells, loaded.header, loaded.found, loaded.blank_rows, loaded.lines([row[0] for row in cells])

    def compare(data, name="rows.jsonl", wanted=WANTED, **keys):
        path = tmp_path / name
        path.write_bytes(data if isinstance(data, bytes) else "\n".join(data).encode(errors="surrogateescape"))
        by_duckdb = []

        def watched(job):
            by_duckdb.append(lines.load_with_duckdb(job))
            return by_duckdb[0]

        monkeypatch.setattr(shapes, "load_with_duckdb", watched)
        quickly = everything(path, wanted, keys)
        monkeypatch.setattr(shapes, "load_with_duckdb", lambda job: None)
        assert quickly == everything(path, wanted, keys)
        return any(by_duckdb)

    return compare


@pytest.mark.parametrize("seed", range(8))
def test_awkward_values(duckdb_reads, seed):
    assert duckdb_reads(made_up_lines(seed, 300))


@pytest.mark.parametrize("name", ODD_LINES)
def test_one_odd_line_far_down(duckdb_reads, name):
    line, is_read = ODD_LINES[name]
    usual = made_up_lines(name)
    assert duckdb_reads([*usual[:70], line, *usual[70:]]) == is_read


@pytest.mark.parametrize(
    ("column", "is_read"), [("steps.0.ok", False), ("steps.9", False), ("out", False), ("n", True)]
)
def test_columns_in_lists_and_objects(duckdb_reads, column, is_read):
    assert duckdb_reads(made_up_lines(0), wanted=Wanted({"id": "id", "cell": column})) == is_read


def test_every_column_for_init(duckdb_reads):
    rows = [json.dumps({"id": n, "out": {"ok": n % 2 == 0}} | ({"late": 0.5} if n > 60 else {})) for n in range(80)]
    assert duckdb_reads(rows, wanted=Wanted({"id": "id"}, others=10))


TEXT = "\n".join(made_up_lines(0)) + "\n"


@pytest.mark.parametrize(
    ("name", "data", "encoding", "is_read"),
    [
        ("windows.jsonl", TEXT.replace("\n", "\r\n").encode(), None, True),
        ("marked.jsonl", TEXT.encode("utf-8-sig"), None, True),
        ("lines.json", TEXT.encode(), None, True),
        ("odd [name] *.jsonl", TEXT.encode(), None, True),
        ("rows.jsonl.gz", gzip.compress(TEXT.encode()), None, True),
        ("joined.jsonl.gz", gzip.compress(TEXT.encode()) * 2, None, True),
        ("cut.jsonl.gz", gzip.compress(TEXT.encode() * 200, 1)[:-4], None, False),
        ("mac.jsonl", TEXT.replace("\n", "\r").encode(), None, False),
        ("wide.jsonl", TEXT.encode("utf-16"), "utf-16", False),
        ("western.jsonl", TEXT.encode("cp1252", "replace"), "cp1252", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_however_it_is_saved(duckdb_reads, name, data, encoding, is_read):
    assert duckdb_reads(data, name, encoding=encoding) == is_read
