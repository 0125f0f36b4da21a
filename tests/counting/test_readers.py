"""Every table format, and files as people save them, load as the same rows."""

import gzip
import hashlib
import json
from dataclasses import replace

import duckdb
import pytest
from made_up_files import workbook
from world import ROWS, E, assessed, edit, refused

from releaserecord.bundle import limits
from releaserecord.bundle.keys.rows import Rows, Table
from releaserecord.counting import readers
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import Reader, Run, read_table, reader_for, recognise
from releaserecord.counting.readers.harnesses.harness import chosen_for
from releaserecord.counting.readers.json import values
from releaserecord.counting.readers.loaded import Wanted
from releaserecord.counting.readers.reader import Option
from releaserecord.problems import Refusal

TABLE = [
    ["id", "label", "prediction", "score", "region"],
    [1, "a", "a", 0.9, "NA"],
    [2, "b", "a", 0.8, "NA"],
    [3, "a", "b", 0.1, "Zürich"],
    [4, None, "c", 0.5, None],
    [5, "c", None, None, "NA"],
]
WANTED = Wanted({name: name for name in TABLE[0]}, numeric=["score"])
CLEAN = [
    ("1", "a", "a", 0.9, "na"),
    ("2", "b", "a", 0.8, "na"),
    ("3", "a", "b", 0.1, "zürich"),
    ("4", "", "c", 0.5, ""),
    ("5", "c", "", None, "na"),
]
CSV = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in TABLE)
OBJECTS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
JSONL = "".join(json.dumps(item) + "\n" for item in OBJECTS)
SAVED = {
    "clean.csv": CSV,
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "mac.csv": CSV.replace("\n", "\r"),
    "mixed.csv": CSV.replace("\n", "\r\n", 2),
    "semicolons.csv": "sep=;\n" + CSV.replace(",", ";").replace(".", ","),
    "tabs.TSV": CSV.replace(",", "\t"),
    "spaces.csv": CSV.replace(",", ", ").replace("label", " LABEL ").replace(" a,", " A ,"),
    "title.csv": "Export, made up\n\n" + CSV.replace("\n3", "\n  \n,,,,\n3") + ",,,,\n",
    "trailing.csv": CSV.replace("\n", ",\n"),
    "wide letters.csv": CSV.replace("0.8,NA", "0.8,ＮＡ.").replace("1,a,", "1,\u00a0a\u200b,"),
    "wrapped header.csv": CSV.replace("\n", ",\r\n").replace("region,", 'region,"two\nlines"'),
    "spelling.csv": CSV.replace("0.8,NA", "8e-1,na "),
    "odd [name] *.csv": CSV,
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSONL.replace("\n", "\n\n{}\n", 1).replace("null", "NaN"),
    "lines.ndjson.gz": gzip.compress(JSONL.encode()),
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"total": 5, "results": OBJECTS}),
}


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.fixture
def read(engine, tmp_path):
    def read(name, content=None, wanted=WANTED, **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(engine, tmp_path / name, Rows(path=name, **keys), wanted)

    return read


def as_compared(engine, loaded):
    columns = "tidy(id), fold(label), fold(prediction), score_number, fold(region)"
    return engine.all(f"SELECT {columns} FROM {loaded.view} ORDER BY 1")


def labels(engine, loaded):
    return [label for (label,) in engine.all(f"SELECT label FROM {loaded.view} ORDER BY row")]


def problem_of(action, *arguments, **keys):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **keys)
    (problem,) = caught.value.problems
    return problem


@pytest.mark.parametrize("name", SAVED)
def test_saved_another_way(engine, read, tmp_path, name):
    (tmp_path / "odd n x.csv").write_text("a file that the odd name would match as a pattern")
    assert as_compared(engine, read(name, SAVED[name])) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(engine, read, encoding):
    assert as_compared(engine, read("rows.csv", CSV.encode(encoding), encoding=encoding)) == CLEAN
    assert problem_of(read, "rows.csv").code == "bad-encoding"


@pytest.mark.parametrize(
    "text",
    [
        "topic\tnote\nx, y, z, w\t1\nq, r\t0\n",
        "topic,note\nx|y|z|w,1\nq|r,0\n",
        "Made up\ntopic;note\nx;1,5\ny;2\n",
    ],
)
def test_the_separator_is_found_with_no_column_named(read, text):
    assert read("rows.csv", text, Wanted({})).header == ["topic", "note"]


def test_a_named_column_overrules_the_sniffer(engine, read):
    assert labels(engine, read("rows.csv", "label;score, raw\na;0,5\nb;0,7\n")) == ["a", "b"]


@pytest.mark.parametrize("piece", [1, 3, 1000])
def test_json_values_keep_their_text_however_the_file_is_cut(engine, read, monkeypatch, piece):
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", piece)
    assert as_compared(engine, read("a.json", SAVED["wrapped.json"])) == CLEAN
    spellings = {
        "1.10": "1.10",
        "1e-7": "1e-7",
        "9" * 1999: "9" * 1999,
        "NaN": "",
        "-Infinity": "-Infinity",
        "true": "true",
        r'"NaN \" 12 \\"': 'NaN " 12 \\',
        r'"\ud83d\ude00 \ud83d \ude00 \\ud83d"': r"😀 ? ? \ud83d",
    }
    lines = "\n".join(f'{{"label": {spelling}, "unused": {"9" * 5000}}}' for spelling in spellings)
    assert labels(engine, read("a.jsonl", lines)) == list(spellings.values())


@pytest.mark.parametrize(
    ("name", "lines"), [("clean.csv", [2, 6]), ("title.csv", [4, 10]), ("lines.jsonl", [1, 7]), ("array.json", [2, 30])]
)
def test_rows_are_placed_by_line(read, name, lines):
    assert read(name, SAVED[name]).lines([0, 4]) == lines


def test_parquet_nested_and_in_parts(engine, read, tmp_path):
    (tmp_path / "rows.csv").write_text(CSV)
    table = f"read_csv('{tmp_path}/rows.csv')"
    nested = f"SELECT id, label, {{'class': prediction, 'p': score::FLOAT}} AS out, region FROM {table}"
    duckdb.sql(
        f"COPY ({nested}) TO '{tmp_path}/one.parquet'; "
        f"COPY (FROM {table}) TO '{tmp_path}/parts' (FORMAT parquet, PARTITION_BY id)"
    )
    (tmp_path / "parts" / "_SUCCESS").touch()
    dotted = replace(WANTED, columns=WANTED.columns | {"prediction": "out.class", "score": "out.p"})
    assert as_compared(engine, read("one.parquet", wanted=dotted)) == CLEAN
    assert as_compared(engine, read("parts")) == CLEAN
    assert problem_of(read, "parts", format="csv").code == "unreadable-file"
    (tmp_path / "parts" / "part-9.parquet").write_bytes(b"PAR1 cut short")
    assert problem_of(read, "parts").code == "bad-table"


def test_xlsx(engine, read, tmp_path):
    workbook(tmp_path / "r.xlsx", Test=[["Title"], [], *TABLE])
    assert as_compared(engine, read("r.xlsx")) == CLEAN
    workbook(tmp_path / "r.xlsx", Test=TABLE, Other=[*TABLE, [6, "zebra", "a", 1, "NA"]])
    assert problem_of(read, "r.xlsx").code == "several-runs"
    assert as_compared(engine, read("r.xlsx", sheet="test")) == CLEAN
    other = read("r.xlsx", sheet="Other")
    zebra = other.find(engine, other.view, "label = 'zebra'", "label")
    assert "row 9" in other.problem("unknown-class", zebra.shown, zebra.rows, zebra.total).message


DAMAGED = {
    "cut.csv.gz": gzip.compress((CSV + "".join(f"{n},a,a,1,NA\n" for n in range(9, 90_000))).encode())[:-9],
    "unclosed.csv": CSV.replace("2,b", '2,"b'),
    "short row.csv": CSV + "6,a\n",
    "header again.csv": CSV + CSV,
    "cut.jsonl": JSONL[:-9],
    "cut.json": json.dumps(OBJECTS)[:-1],
    "twice.jsonl": '{"label": "a", "label": "b"}',
    "number as key.jsonl": '{1: "a"}',
    "long non-number.jsonl": '{"label": ' + "9" * 5000 + "x}",
    "deep.jsonl": '{"label": ' + "[" * 5000 + "]" * 5000 + "}",
    "unclosed.jsonl": '{"label": "a"}\n"b ' + "9" * 5000 + "\n",
    "scalars.json": "[1, 2]",
    "text.xlsx": CSV,
    "text.parquet": CSV,
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused(read, name):
    assert problem_of(read, name, DAMAGED[name]).code == "bad-table"


@pytest.mark.parametrize("name", ["rows.csv", "rows.json", "rows.jsonl"])
@pytest.mark.parametrize("content", ["", " \n"])
def test_an_empty_file_is_refused(read, name, content):
    assert problem_of(read, name, content).code == "no-rows"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("id,outcome\n1,1\n2,1\nAverage,1\n", "is a total"),
        ('id,label,prediction\n1,x,"y\n2,x,y\n3,x,y"\n4,x,x\n', "takes in the rows"),
    ],
)
def test_rows_that_are_no_requests_are_refused(read, rows, words):
    assert words in problem_of(read, "rows.csv", rows).message


def test_the_json_limit_is_on_one_value_and_not_the_file(engine, read, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_BYTES", 200)
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", 10)
    assert as_compared(engine, read("rows.json", SAVED["array.json"])) == CLEAN
    for value in ("x" * 300, ["x"] * 100):
        problem = problem_of(read, "rows.jsonl", json.dumps({"id": value}))
        assert problem.code == "over-limit"
        assert "256 MB" in problem.message


def test_the_digest_is_of_the_bytes_counted(read, monkeypatch):
    assert read("rows.csv", CSV).digest.sha256 == hashlib.sha256(CSV.encode()).hexdigest()

    def changing(job):
        loaded = readers.csv.READER.read(job)
        job.path.write_text(CSV.replace("0.9", "0.4"))
        return loaded

    monkeypatch.setattr(readers, "READERS", [replace(readers.csv.READER, read=changing)])
    assert problem_of(read, "rows.csv").code == "file-changed"


def test_a_format_is_named_in_any_case(tmp_path):
    assert reader_for(tmp_path / "x.csv", Table(path="x.csv", format="LM-Eval")).name == "lm_eval"
    problem = problem_of(reader_for, tmp_path / "x.csv", Table(path="x.csv", format="parqet"))
    assert (problem.code, problem.fix) == ("bad-value", "did you mean `parquet`?")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("rows.txt", b'"evalId",\xff', "csv"),
        ("rows.json", b'[{"task_id": 1}]', "json"),
        ("rows.json", b'{"version": 2, "eval": {', "inspect"),
        ("rows.jsonl", b'{"doc_hash": ""}', "lm_eval"),
        ("rows.json", b'{"evalId": ""}', "promptfoo"),
        ("rows.eval", b"PK", "inspect"),
    ],
)
def test_a_file_is_recognised(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert recognise(tmp_path / name, None).name == expected


def as_cells(job):
    yield 1, ["A made-up title"]
    for line, text in enumerate(job.path.read_text().splitlines(), 2):
        yield line, text.split("~")


def as_mappings(job):
    yield from enumerate(OBJECTS, 3)
    job.run = Run(model="made-up")


@pytest.mark.parametrize(("rows", "run"), [(as_cells, Run()), (as_mappings, Run(model="made-up"))])
def test_one_line_adds_a_reader_that_only_yields_rows(engine, read, tmp_path, monkeypatch, rows, run):
    added = Reader("tildes", rows, suffixes=(".til",), recognises=lambda path, start: start.startswith("id~"))
    monkeypatch.setattr(readers, "READERS", [*readers.READERS, added])
    for name, keys in {"rows.til": {}, "rows.txt": {"format": "Tildes"}}.items():
        loaded = read(name, CSV.replace(",", "~"), **keys)
        assert as_compared(engine, loaded) == CLEAN
        assert (loaded.reader, loaded.run, loaded.lines([0])) == (added, run, [3])
    assert recognise(tmp_path / "rows.txt", None) is added


def test_a_readers_option_needs_naming_nowhere_else(tmp_path, monkeypatch):
    option = Option("suite", "Made up: the suite.")

    def read_suite(job):
        wrong = {"easy": 1, "hard": 5}[chosen_for(job, option)]
        return [(line, {"id": line, "outcome": "wrong" if line <= wrong else "right"}) for line in range(1, 11)]

    monkeypatch.setattr(readers, "READERS", [*readers.READERS, Reader("suites", read_suite, options=(option,))])
    (tmp_path / "rows.txt").write_text("Made up.")

    def reading(**keys):
        return edit(ROWS, {E + "rows": {"path": "rows.txt", "format": "suites", **keys}})

    counted = assessed(tmp_path, reading(suite="hard")).bundle.evaluations["e"]
    assert (counted.counts.wrong, counted.reading.mapping.options) == (5, {"suite": "hard"})
    (misspelt,) = refused(tmp_path, reading(suite="easy", siute="hard"))
    assert (misspelt.code, misspelt.fix) == ("unknown-key", "did you mean `suite`?")
    for unusable in ("TODO", ["easy", "hard"]):
        (problem,) = refused(tmp_path, reading(suite=unusable))
        assert problem.field == "evaluations.e.rows.suite"
