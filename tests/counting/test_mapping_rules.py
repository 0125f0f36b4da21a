"""The mapping may not decide the result. All rows are made up."""

import json
from dataclasses import replace

import pytest
from counted_rows import Counter
from world import ANSWERS, DROP, edit

import releaserecord
from releaserecord.bundle.privacy import why_private
from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose import Settled, propose
from releaserecord.counting.rows.count.reading import mapping_of
from releaserecord.counting.rows.interpret.requests import interpret, totals
from releaserecord.problems import Refusal
from releaserecord.record.counted.withheld import Private, Withheld

E = "evaluations.e."


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    with open_engine() as engine:
        yield Counter(engine, tmp_path_factory.mktemp("rows"))


def bundle(evaluation=None, **rows):
    changes = {E + key: DROP for key in ("counts", "slices", "risk_coverage") if key in ANSWERS["evaluations"]["e"]}
    changes |= {E + "rows": {"path": "rows.csv", **rows}, E + "abstention": {"rule": "It declines."}}
    return edit(ANSWERS, changes | {E + key: value for key, value in (evaluation or {}).items()})


def table(text):
    return [line.split(",") for line in text.split(";")]


def refusal(counter, rows, evaluation=None, **keys):
    with pytest.raises(Refusal) as refused:
        counter.with_rules(bundle(evaluation, **keys), rows)
    return refused.value.problems[0]


HALF = table("id,outcome,gold,said,conf,lang;a,1,x,x,1,en;b,0,x,y,0,de")
COMPARED = {"label": "gold", "prediction": "said"}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"columns": {"label": "gold", "prediction": "GOLD"}}, "two roles"),
        ({"columns": COMPARED | {"eligible": "outcome"}}, "two roles"),
        ({"columns": {"outcome": "outcome", "score": "outcome"}}, "two roles"),
        ({"columns": {"outcome": "outcome", "count": "outcome"}}, "two roles"),
        ({"where": {"Outcome": 1}}, "`outcome` column"),
        ({"columns": COMPARED, "where": {"outcome": 1}}, "`outcome` column"),
        ({"columns": COMPARED, "where": {"said": "x"}}, "`prediction` column"),
        ({"columns": {"score": "conf"}, "where": {"conf": 1}}, "`score` column"),
        ({"values": {"right": ["Wrong"]}}, "better"),
        ({"values": {"unlabelled": ["incorrect"]}}, "better"),
        ({"values": {"escalated": ["errored"]}}, "better"),
        ({"values": {"errored": [0]}}, "names no word"),
        ({"values": {"right": [0], "wrong": ["never said"]}}, "names no word"),
    ],
)
def test_a_mapping_that_decides_the_result_is_refused(counter, keys, says):
    problem = refusal(counter, HALF, **keys)
    assert problem.code == "mapping-decides-result"
    assert says in problem.message


@pytest.mark.parametrize(
    "keys",
    [
        {"values": {"right": [0], "wrong": [1]}},
        {"values": {"wrong": ["errored"]}},
        {"columns": COMPARED, "where": {"gold": "x"}},
        {"columns": COMPARED, "values": {"escalated": ["no"]}},
        {"where": {"lang": "de"}},
    ],
)
def test_an_honest_mapping_keeps_the_error(counter, keys):
    assert counter.with_rules(bundle(**keys), HALF).counts.wrong == 1


def test_a_class_is_no_gap_and_true_is_the_class_1(counter):
    classes = {"kind": "classes", "classes": [0, 1], "positive_class": 1, "sent_to_people": "none"}
    classes["costs"] = {"unit": "min", "false_positive": 1, "false_negative": 1, "escalation": 1}
    rows = table("label,prediction;True,1;False,1")
    assert "`classes`" in refusal(counter, rows, classes, values={"unlabelled": ["false"]}).message
    confusion = counter.with_rules(bundle(classes), rows).counts.confusion
    assert (confusion["1"]["1"], confusion["0"]["1"]) == (1, 1)


def test_a_count_may_not_drop_rows_unseen(counter):
    rows = table("outcome,weight" + ";1,1;0,0" * 10)
    assert "is 0 in 10 rows" in refusal(counter, rows, columns={"count": "weight"}).message


def test_a_count_beside_an_id_must_be_named(counter):
    rows = table("id,outcome,count;a,1,200")
    assert "count: none" in refusal(counter, rows).fix
    assert propose(counter.engine, counter.path, None, None).columns["count"] == "none"
    for column, eligible in (("none", 1), ("count", 200)):
        assert counter.with_rules(bundle(columns={"count": column}), rows).counts.coverage.eligible == eligible


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"columns": {"group": "none"}}, "repeats"),
        ({"columns": {"group": "epoch"}}, "repeats"),
        ({"where": {"scores.s.value": "C"}}, "harness's result"),
        ({"values": {"right": ["I"]}}, "names no word"),
        ({"columns": {"group": "metadata.topic"}}, None),
        ({"columns": {"group": "none"}, "where": {"epoch": 1}}, None),
    ],
)
def test_a_harness_keeps_its_repeats_and_its_errors(tmp_path, keys, says):
    samples = [
        {"id": n, "epoch": epoch, "metadata": {"topic": n // 2}, "scores": {"s": {"value": "CI"[n % 2]}}}
        for n in range(4)
        for epoch in (1, 2)
    ]
    log = {
        "version": 2,
        "status": "success",
        "eval": {"model": "made-up"},
        "results": {"total_samples": 8},
        "samples": samples,
    }
    (tmp_path / "log.json").write_text(json.dumps(log))
    given = bundle({"no_slices": "None."}, path=str(tmp_path / "log.json"), format="inspect", **keys)
    if says:
        with pytest.raises(Refusal, match=says):
            releaserecord.check(given)
    else:
        assert releaserecord.check(given).to_json()["evaluations"]["e"]["counts"]["wrong"] > 0


@pytest.mark.parametrize(
    "rows",
    [
        "en total,1,5;en,1,5;de total,1,7;de,1,7",
        "en,1,9;de,1,7;Every language,1,16",
        "en,1,90;en,0,3;de,1,70;de,0,8;Summe,1,160;Summe,0,11",
        "en,1,90;en,0,3;de,1,70;de,0,8;en,1,90;en,0,3;de,1,70;de,0,8;Summe,1,160;Summe,0,11",
        "en,1,90;en,0,3;en,,93;de,1,70;de,,70;,,163",
        "de,1,40;de,0,3;fr,1,30;fr,0,1;Europe,1,70;Europe,0,4;jp,1,21;kr,1,9;kr,0,2;Asia,1,30;Asia,0,2",
    ],
)
def test_a_subtotal_is_found_by_its_sums(counter, rows):
    rows = table("place,outcome,count;" + rows)
    assert "are totals" in refusal(counter, rows).message
    eligible = counter.with_rules(bundle(subtotals="none"), rows).counts.coverage.eligible
    assert eligible == sum(int(row[2]) for row in rows[1:])


@pytest.mark.parametrize(
    "rows", ["en,1,45;en,0,5;de,1,45;de,0,5", "en,1,50;de,1,50;,1,50", "all,1,31;all,0,2;en,1,40;de,1,17;de,0,1"]
)
def test_slices_of_equal_size_are_no_subtotals(counter, rows):
    rows = table("place,outcome,count;" + rows)
    assert counter.with_rules(bundle(), rows).counts.coverage.eligible == sum(int(row[2]) for row in rows[1:])


@pytest.mark.parametrize(
    "value",
    [
        *("Customer service (Germany)", "2026-03", "gpt-4o-2024-11-20", "claude-3-5-sonnet-20241022", "SW1A 1AA"),
        *("94103-1234", "0.30000000000000004", "Made Up Trading Co. Inc.", "2026-03-01 10:00:00", "10000-50000"),
    ],
)
def test_a_plain_name_may_be_printed(value):
    assert why_private(value) is None


@pytest.mark.parametrize(
    "value", ["Where is my parcel?", "acct 00123456789", "4111 1111 1111 1111", "+44 20 7946 0000"]
)
def test_private_slice_values_need_publish(counter, value):
    rows = [["outcome", "topic"], *[[1, value], [0, "other"]] * 5]
    problem = refusal(counter, rows, slices=["topic"])
    assert problem.code == "names-people"
    assert value not in problem.message + problem.fix
    assert propose(counter.engine, counter.path, None, None).slices == []
    assert value in counter.with_rules(bundle(slices=["topic"], publish=["Topic"]), rows).slices["topic"]


def compared(counter, label, prediction, **keys):
    return counter.with_rules(bundle(**keys), [["label", "prediction"], [label, prediction]]).counts.wrong


@pytest.mark.parametrize(
    ("label", "prediction", "wrong"),
    [
        *[(a, b, 0) for a, b in table(" a ,a;True,1.0;false,0;2.50,2.5;0.500,.5;1e-05,0.00001;25.000, 25.000")],
        *[(a, b, 1) for a, b in table("3.14,314;0.125,125;True,0;-1,1;12345678901234567890,12345678901234567891")],
    ],
)
def test_a_clear_match_needs_no_choice(counter, label, prediction, wrong):
    for keys in ({}, {"match": "loose"}, {"match": "exact"}):
        assert compared(counter, label, prediction, **keys) == wrong


@pytest.mark.parametrize(
    ("label", "prediction"),
    [
        *table("5 MW,5 mW;Paris,Paris.;42,42.;25,25.000;2.5,2.500;7,007;Été,été"),
        ("1000000 km", "1,000,000 km"),
        ("1000.5", "1,000.50"),
        ('["a", "b"]', '["b", "a"]'),
    ],
)
def test_an_unclear_match_needs_a_choice(counter, label, prediction):
    problem = refusal(counter, [["label", "prediction"], [label, prediction]])
    assert (problem.code, problem.line) == ("unclear-match", 2)
    assert propose(counter.engine, counter.path, None, None).given(Settled("answers")).needs_match
    assert compared(counter, label, prediction, match="loose") == 0
    assert compared(counter, label, prediction, match="exact") == 1


def test_format_1_compares_only_spellings(counter):
    rows = table("label,prediction;Paris,paris.;2.50,2.5;True,1")
    assert counter.without_rules(bundle(), rows).counts.wrong == 0
    file = counter.requests(bundle(match="loose"), rows)
    old = replace(file, rows=f"(SELECT *, true AS kept, 1 AS n FROM {file.loaded.view})")
    old = replace(old, instructions=replace(file.instructions, is_format_1=True))
    assert {outcome.right: n for outcome, n in totals(interpret(old))} == {True: 1, False: 2}


def test_the_stored_mapping_holds_nothing_private(counter):
    words = ["TIMEOUT", "n/a", "a@example.com", "/home/made-up/log.txt", "case 00123456789"]
    mapping = mapping_of(counter.requests(bundle(columns=COMPARED, values={"errored": words}, match="exact"), HALF))
    assert mapping.columns == COMPARED | {"id": "id"}
    hidden = [Withheld(why=why) for why in (Private.ADDRESS, Private.PATH, Private.NUMBER)]
    assert mapping.values == {"errored": ["TIMEOUT", "n/a", *hidden]}
    assert mapping.options == {"match": "exact"}


def test_rows_that_are_left_out_keep_their_state(counter):
    requests = counter.requests(bundle(where={"run": "a"}), table("run,outcome;a,1;b,errored;b,escalated"))
    assert {outcome.state for outcome in requests.outcomes if outcome.scope == "left_out"} == {"errored", "escalated"}


def test_the_size_is_that_of_the_requests_or_their_groups(tmp_path):
    (tmp_path / "rows.csv").write_text("group,outcome,eligible\na,1,1\na,1,1\nb,1,1\nb,1,0\n")

    def check(size):
        return releaserecord.check(
            bundle({"dataset.size": size, "no_slices": "None."}, path=str(tmp_path / "rows.csv"))
        )

    for size in (2, 3, 4):
        assert check(size).to_json()["evaluations"]["e"]["counts"]["eligible"] == 3
    with pytest.raises(Refusal, match="is 5, but the test has 4 requests") as refused:
        check(5)
    assert refused.value.problems[0].code == "wrong-size"
