"""Every table format, and files as people save them, give the counts of the clean file."""

import gzip
import hashlib
import json

import duckdb
import openpyxl
import pytest
from world import CLASS_ROWS, ROWS, THRESHOLD, E, assessed, edit, figures, refused, save, sliced

from releaserecord.evidence import documents, tables
from releaserecord.workflows.counting import count

BUNDLE = edit(CLASS_ROWS, THRESHOLD | sliced("region"))
TABLE = [
    ["id", "label", "prediction", "score", "region"],
    [1, "a", "a", 0.9, "NA"],
    [2, "b", "a", 0.8, "NA"],
    [3, "a", "b", 0.1, "Zürich"],
    [4, None, "c", 0.5, None],
    [5, "c", None, None, "NA"],
]
CSV = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in TABLE)
OBJECTS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
JSONL = "".join(json.dumps(item) + "\n" for item in OBJECTS)
SAVED = {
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
def clean(tmp_path_factory):
    assessment = assessed(tmp_path_factory.mktemp("clean"), BUNDLE, rows=CSV)
    counts = assessment.evaluations["e"].counts
    assert [counts[key] for key in ("eligible", "answered", "unlabelled", "tp", "fp", "support")] == [5, 3, 1, 1, 1, 2]
    assert list(assessment.evaluations["e"].slices["region"]) == ["NA", "Zürich", "(missing)"]
    return figures(assessment)


def reading(name, **keys):
    return edit(BUNDLE, {E + "rows.path": name} | {f"{E}rows.{key}": value for key, value in keys.items()})


@pytest.mark.parametrize("name", SAVED)
def test_saved_another_way(tmp_path, clean, name):
    (tmp_path / "odd n x.csv").write_text("a file that the odd name would match as a pattern")
    assert figures(assessed(tmp_path, reading(name), **{name: SAVED[name]})) == clean


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(tmp_path, clean, encoding):
    assert figures(assessed(tmp_path, reading("rows.csv", encoding=encoding), rows=CSV.encode(encoding))) == clean


def test_json_read_in_tiny_chunks(tmp_path, clean, monkeypatch):
    monkeypatch.setattr(documents, "_CHUNK", 3)
    assert figures(assessed(tmp_path, reading("a.json"), **{"a.json": SAVED["wrapped.json"]})) == clean


def test_parquet_nested_and_in_parts(tmp_path, clean):
    (tmp_path / "rows.csv").write_text(CSV)
    table = f"read_csv('{tmp_path}/rows.csv')"
    nested = f"SELECT id, label, {{'class': prediction, 'p': score::FLOAT}} AS out, region FROM {table}"
    duckdb.sql(
        f"COPY ({nested}) TO '{tmp_path}/one.parquet'; "
        f"COPY (FROM {table}) TO '{tmp_path}/parts' (FORMAT parquet, PARTITION_BY id)"
    )
    (tmp_path / "parts" / "_SUCCESS").touch()
    assert (
        figures(assessed(tmp_path, reading("one.parquet", columns={"prediction": "out.class", "score": "out.p"})))
        == clean
    )
    assert figures(assessed(tmp_path, reading("parts"))) == clean
    (tmp_path / "parts" / "part-9.parquet").write_bytes(b"PAR1 cut short")
    assert refused(tmp_path, reading("parts"))[0].code == "bad-table"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes on a made-up export"
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 3):
            for column, cell in enumerate(row, 2):
                sheet.cell(line, column, cell)
    book.save(path)


def test_xlsx(tmp_path, clean):
    workbook(tmp_path / "r.xlsx", Test=[["Title"], [], *TABLE])
    assert figures(assessed(tmp_path, reading("r.xlsx"))) == clean
    workbook(tmp_path / "r.xlsx", Test=TABLE, Other=[*TABLE, [6, "zebra", "a", 1, "NA"]])
    assert refused(tmp_path, reading("r.xlsx"))[0].code == "several-runs"
    assert figures(assessed(tmp_path, reading("r.xlsx", sheet="test"))) == clean
    assert "row 9" in refused(tmp_path, reading("r.xlsx", sheet="Other"))[0].message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.csv.gz", gzip.compress((CSV + "".join(f"{n},a,a,1,NA\n" for n in range(9, 90_000))).encode())[:-9]),
        ("cut.jsonl", JSONL[:-9]),
        ("cut.json", json.dumps(OBJECTS)[:-1]),
        ("twice.jsonl", '{"label": "a", "label": "b"}'),
        ("scalars.json", "[1, 2]"),
        ("text.xlsx", CSV),
        ("text.parquet", CSV),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "",
)
def test_a_damaged_file_is_refused(tmp_path, name, content):
    assert [problem.code for problem in refused(tmp_path, reading(name), **{name: content})] == ["bad-table"]


def test_every_row_is_accounted_for(tmp_path):
    rows = "Title\nmodel,outcome,eligible\nv2,1,yes\nv2,0,no\nV2,errored,1\nv1,0,yes\nv1,odd,yes\n,,\n"
    evaluation = assessed(tmp_path, edit(ROWS, {E + "rows.where": {"model": "v2"}}), rows=rows).bundle.evaluations["e"]
    assert evaluation.counts.coverage.to_json() == {"eligible": 2, "answered": 1, "errored": 1, "ineligible": 1}
    read = {"requests": 5, "left_out": 2, "left_out_wrong": 1, "ineligible_wrong": 1, "title_rows": 1, "blank_rows": 1}
    assert evaluation.reading.to_json() == read | {"where": {"model": ["v2"]}}


@pytest.mark.parametrize(
    ("rows", "changes", "expected"),
    [
        ("outcome\n1\n\n0\n\n", {}, {"eligible": 3, "unlabelled": 1}),
        ("question,outcome\nq,1\nonly the question,\n", {}, {"eligible": 2, "unlabelled": 1}),
        (
            "label,prediction\nParis, paris\n1.0,1\nx,y\n,z\nx,\n",
            {},
            {"right": 2, "wrong": 1, "unlabelled": 1, "escalated": 1},
        ),
        (
            "label,prediction\nx,IDK\nx,boom\n",
            {E + "rows.values": {"escalated": "idk", "errored": "boom"}},
            {"escalated": 2, "errored": 1},
        ),
        ("label,answer,outcome\nx,y,1\n", {E + "rows.columns": {"prediction": "answer"}}, {"wrong": 1}),
        ('{"outcome": true}\n{"outcome": null}', {E + "rows.format": "json"}, {"unlabelled": 1}),
        ("outcome,kind\n1," + "語" * 1100, sliced("kind"), {"right": 1}),
        ("outcome,abstained\n0,yes\n1,\n", {}, {"answered": 1, "wrong": 0}),
        ("outcome,count\n1,5\n0,2.0\n1,0\n", {}, {"eligible": 7, "wrong": 2}),
        ("outcome,count\n1,5\n", {E + "rows.columns": {"count": "none"}}, {"eligible": 1}),
        (
            '"x\'); DROP TABLE t1; --",n\n1,2\n',
            {E + "rows.columns": {"outcome": "x'); DROP TABLE t1; --"}},
            {"right": 1},
        ),
    ],
)
def test_roles(tmp_path, rows, changes, expected):
    counts = assessed(tmp_path, edit(ROWS, changes), rows=rows).evaluations["e"].counts
    assert {key: counts[key] for key in expected} == expected


def test_a_cutoff_makes_the_prediction(tmp_path):
    bundle = edit(CLASS_ROWS, {E + "classes": ["a", "b"], E + "cutoff": {"at_least": 5, "chosen_on": "autumn"}})
    counts = assessed(tmp_path, bundle, rows="label,positive_score\na,5\nb,7\na,4.9\nb,1\na,\n").evaluations["e"].counts
    assert [counts[key] for key in ("tp", "fp", "fn", "tn", "escalated")] == [1, 1, 1, 1, 1]


def test_crossed_slices(tmp_path):
    bundle = edit(ROWS, sliced(["language", "tier"]))
    bundle["evaluations"]["e"]["gates"].append(
        {"metric": "wrong", "at_most": 0, "where": {"tier": "pro", "language": "DE"}}
    )
    assessment = assessed(tmp_path, bundle, rows="language,tier,outcome\nde,pro,0\nde,free,1\n")
    assert list(assessment.evaluations["e"].slices["language × tier"]) == ["de × free", "de × pro"]
    assert assessment.gates[-1].status == "fail"


def test_the_digest_is_of_the_bytes_counted(tmp_path, monkeypatch):
    bundle = save(tmp_path, BUNDLE, rows=CSV)
    assert count(bundle, None).evidence[0]["sha256"] == hashlib.sha256(CSV.encode()).hexdigest()
    real = tables.load_csv

    def changing(engine, path, *others):
        loaded = real(engine, path, *others)
        path.write_text(CSV.replace("0.9", "0.4"))
        return loaded

    monkeypatch.setattr(tables, "load_csv", changing)
    assert [problem.code for problem in refused(tmp_path, BUNDLE, rows=CSV)] == ["file-changed"]


COUNTED = "en,1,290\nen,0,10\nde,1,280\nde,0,10\n"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (f"lang,outcome,count\n{COUNTED}Total,1,570\nTotal,0,20\n", "totals of the others"),
        (f"lang,outcome,count\n,1,570\n,0,20\n,,590\n{COUNTED}", "totals of the others"),
        ("lang,outcome,count\nen,1,5\nen Total,1,5\nde,1,7\nde Total,1,7\nGrand Total,1,12\n", "total"),
        ("id,outcome\n1,1\n2,1\nAverage,1\n", "is a total"),
        ('id,label,prediction\n1,x,"y\n2,x,y\n3,x,y"\n4,x,x\n', "takes in the rows"),
        *((f"label,prediction\n{gap},{gap}\n", "are both") for gap in ("None", "\\N", "<NA>")),
        ('label,prediction\n"[""Paris"", ""Lutetia""]",paris\n', "a list that holds"),
    ],
)
def test_rows_that_would_be_miscounted_are_refused(tmp_path, rows, words):
    (problem,) = refused(tmp_path, ROWS, rows=rows)
    assert words in problem.message


@pytest.mark.parametrize(
    ("rows", "eligible", "wrong"),
    [
        (f"lang,outcome,count\n{COUNTED},1,570\n,0,3\nsum,1,4\nfr,1,1\n", 1168, 23),
        ('outcome,text\n1,"Hello,\nthanks,\nbye"\n0,"a,b\nc"\n', 2, 1),
        ('label,prediction\n"[1, 2]","[1, 2]"\n"[1, 2]",3\n[x,y\n', 3, 2),
    ],
)
def test_rows_that_only_look_like_those_are_counted(tmp_path, rows, eligible, wrong):
    counts = assessed(tmp_path, ROWS, rows=rows).evaluations["e"].counts
    assert (counts["eligible"], counts["wrong"]) == (eligible, wrong)
