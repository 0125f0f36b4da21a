"""A table's rows become the right counts, or are refused."""

import pytest
from world import CLASS_ROWS, ROWS, THRESHOLD, E, assessed, edit, figures, refused, sliced

CSV = "id,label,prediction,score,region\n1,a,a,0.9,NA\n2,b,a,0.8,NA\n3,a,b,0.1,Zürich\n4,,c,0.5,\n5,c,,,NA\n"


def test_the_spelling_of_cells_changes_no_figure(tmp_path):
    bundle = edit(CLASS_ROWS, THRESHOLD | sliced("region"))
    clean = assessed(tmp_path, bundle, rows=CSV)
    counts = clean.evaluations["e"].counts
    assert [getattr(counts, key) for key in ("eligible", "answered", "unlabelled", "tp", "fp", "support")] == [
        5,
        3,
        1,
        1,
        1,
        2,
    ]
    assert list(clean.evaluations["e"].slices["region"]) == ["NA", "Zürich", "(missing)"]
    for respelled in (
        CSV.replace(",", ", ").replace("label", " LABEL ").replace(" a,", " A ,"),
        CSV.replace("0.8,NA", "0.8,ＮＡ.").replace("1,a,", "1,\u00a0a\u200b,"),
        CSV.replace("0.8,NA", "8e-1,na "),
    ):
        assert figures(assessed(tmp_path, bundle, rows=respelled)) == figures(clean)


def test_every_row_is_accounted_for(tmp_path):
    rows = "Title\nmodel,outcome,eligible\nv2,1,yes\nv2,0,no\nV2,errored,1\nv1,0,yes\nv1,odd,yes\n,,\n"
    evaluation = assessed(tmp_path, edit(ROWS, {E + "rows.where": {"model": "v2"}}), rows=rows).bundle.evaluations["e"]
    assert evaluation.counts.coverage.to_json() == {"eligible": 2, "answered": 1, "errored": 1, "ineligible": 1}
    read = {"requests": 5, "left_out": 2, "left_out_wrong": 1, "ineligible_wrong": 1, "title_rows": 1, "blank_rows": 1}
    assert evaluation.reading.to_json() == read | {
        "where": {"model": ["v2"]},
        "by_where": {"requests": 2, "wrong": 1, "unlabelled": 1},
        "by_eligibility": {"requests": 1, "wrong": 1},
        "mapping": {"columns": {"eligible": "eligible", "outcome": "outcome"}},
    }


@pytest.mark.parametrize(
    ("rows", "changes", "expected"),
    [
        ("outcome\n1\n\n0\n\n", {}, {"eligible": 3, "unlabelled": 1}),
        ("question,outcome\nq,1\nonly the question,\n", {}, {"eligible": 2, "unlabelled": 1}),
        (
            "label,prediction\nParis, paris\n1.0,1\nx,y\n,z\nx,\n",
            {E + "rows.match": "loose"},
            {"right": 2, "wrong": 1, "unlabelled": 1, "escalated": 1},
        ),
        (
            "label,prediction\nx,IDK\nx,boom\n",
            {E + "rows.values": {"escalated": "idk", "errored": "boom"}},
            {"escalated": 2, "errored": 1},
        ),
        ("label,answer,outcome\nx,y,1\n", {E + "rows.columns": {"prediction": "answer"}}, {"wrong": 1}),
        ('{"outcome": true}\n{"outcome": null}', {E + "rows.format": "json"}, {"unlabelled": 1}),
        ("outcome,kind\n1," + "語" * 1100, sliced("kind") | {E + "rows.publish": "kind"}, {"right": 1}),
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
    assert {key: getattr(counts, key) for key in expected} == expected


def test_a_cutoff_makes_the_prediction(tmp_path):
    bundle = edit(CLASS_ROWS, {E + "classes": ["a", "b"], E + "cutoff": {"at_least": 5, "chosen_on": "autumn"}})
    counts = assessed(tmp_path, bundle, rows="label,positive_score\na,5\nb,7\na,4.9\nb,1\na,\n").evaluations["e"].counts
    assert [getattr(counts, key) for key in ("tp", "fp", "fn", "tn", "escalated")] == [1, 1, 1, 1, 1]


def test_crossed_slices(tmp_path):
    bundle = edit(ROWS, sliced(["language", "tier"]))
    bundle["evaluations"]["e"]["gates"].append(
        {"metric": "wrong", "at_most": 0, "where": {"tier": "pro", "language": "DE"}}
    )
    assessment = assessed(tmp_path, bundle, rows="language,tier,outcome\nde,pro,0\nde,free,1\n")
    assert list(assessment.evaluations["e"].slices["language × tier"]) == ["de × free", "de × pro"]
    assert assessment.gates[-1].status == "fail"


COUNTED = "en,1,290\nen,0,10\nde,1,280\nde,0,10\n"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (f"lang,outcome,count\n{COUNTED}Total,1,570\nTotal,0,20\n", "totals of other rows"),
        (f"lang,outcome,count\n,1,570\n,0,20\n,,590\n{COUNTED}", "totals of other rows"),
        ("lang,outcome,count\nen,1,5\nen Total,1,5\nde,1,7\nde Total,1,7\nGrand Total,1,12\n", "total"),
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
    assert (counts.eligible, counts.wrong) == (eligible, wrong)
