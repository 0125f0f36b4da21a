"""`sample` and `size`, on made-up rows."""

import csv
from itertools import pairwise

import pytest
from scipy.stats import binom
from world import CLASS_ROWS, ROWS, UNSLICED, E, assessed, edit, refused, run, save

from releaserecord.stats.allocation import growing_allocation

JUDGED = edit(ROWS, {E + "dataset.judge": "a made-up model"})
JOINED = edit(JUDGED, {E + "rows.join": "audit.csv"})
ANSWERS = [["id", "outcome"], *([f"q{i}", "wrong" if i < 100 else "right"] for i in range(1000)), ["no", "escalated"]]


def draw(bundle, size, name="audit.csv", *more):
    out = bundle.parent / name
    ran = run("sample", bundle, "--size", size, "--out", out, *more)
    assert ran.code == 0, ran.err
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, rows, **cells):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | cells for row in rows)


def test_an_audit_is_drawn_before_its_file_exists_and_is_read_back(tmp_path):
    rows = draw(save(tmp_path, edit(JOINED, {E + "rows.columns": {"audit": "person"}}), rows=ANSWERS), 200)
    assert list(rows[0]) == ["id", "sampled", "person", "rows_sha256", "rows_drawn"]
    assert {(row["sampled"], row["person"]) for row in rows} == {("true", "")}
    flagged = [place for place, row in enumerate(rows) if int(row["id"][1:]) < 100]
    assert 60 < sum(flagged) / len(flagged) < 140, "the order gives the verdict away"
    fill_in(tmp_path / "audit.csv", rows, person="right")
    assessment = assessed(tmp_path, edit(JOINED, {E + "rows.columns": {"audit": "person"}}))
    audit = assessment.bundle.evaluations["e"].counts.audit
    assert (audit.flagged.answers, audit.passed.answers) == (len(flagged), 200 - len(flagged))


@pytest.mark.parametrize("drawn", ["50", "50.0"])
def test_a_sample_that_has_lost_a_row_is_refused(tmp_path, drawn):
    rows = draw(save(tmp_path, JOINED, rows=ANSWERS), 50)
    assert {row["rows_drawn"] for row in rows} == {"50"}
    fill_in(tmp_path / "audit.csv", rows[1:], audit="right", rows_drawn=drawn)
    (problem,) = refused(tmp_path, JOINED)
    assert "49 of the 50" in problem.message and "keep every drawn row" in problem.fix


def test_drawing_again_repeats_and_a_larger_draw_adds(tmp_path):
    bundle = save(tmp_path, JOINED, rows=ANSWERS)
    first = draw(bundle, 50)
    assert draw(bundle, 50, "again.csv") == first
    assert {row["id"] for row in first} < {row["id"] for row in draw(bundle, 51, "more.csv")}
    assert len(draw(bundle, 5000, "all.csv")) == 1000


def test_the_last_releases_audit_does_not_stop_a_new_draw(tmp_path):
    first = draw(save(tmp_path, JOINED, rows=ANSWERS), 50)
    second = draw(save(tmp_path, JOINED, rows=ANSWERS[:-1]), 50, "new.csv")
    assert {row["id"] for row in first} != {row["id"] for row in second}


@pytest.mark.parametrize(("flagged", "passed"), [(0, 50), (50, 0), (3, 120), (70, 60)])
def test_no_verdict_loses_a_check_as_the_size_grows(flagged, passed):
    splits = [growing_allocation(flagged, passed, size) for size in range(flagged + passed + 1)]
    assert {(b.flagged - a.flagged, b.passed - a.passed) for a, b in pairwise(splits)} <= {(0, 1), (1, 0)}
    assert splits[-1] == (flagged, passed)


def test_awkward_ids_stay_text_and_still_join(tmp_path):
    ids = ["=1+1", "-2", "@x", "007", "1e5", "12345678901234567890", 'é,"x"', "17"]
    rows = [["task", "turn", "outcome"], *([task, turn, "right"] for task in "ab" for turn in ids)]
    bundle = edit(JOINED, {E + "rows.columns": {"id": "turn", "group": "task"}})
    drawn = draw(save(tmp_path, bundle, rows=rows), 16)
    assert {row["turn"] for row in drawn} == {*(f"\t{text}" for text in ids[:6]), *ids[6:]}
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.audit.passed.no_verdict == 16


def test_without_a_judge_eligible_requests_are_drawn_before_any_label_exists(tmp_path):
    rows = [["id", "prediction", "eligible"], *([i, "abc"[i % 3], i >= 10] for i in range(60))]
    bundle = edit(CLASS_ROWS, {E + "rows.join": "audit.csv", E + "dataset.label_sample": "At random."})
    drawn = draw(save(tmp_path, bundle, rows=rows), 30)
    assert min(int(row["id"]) for row in drawn) >= 10
    fill_in(tmp_path / "audit.csv", drawn, label="a")
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.sample.coverage.eligible == 30


def test_a_column_that_the_rows_have_gets_another_name(tmp_path):
    rows = [["id", "label", "prediction"], [1, "", "a"]]
    ran = run("sample", save(tmp_path, CLASS_ROWS, rows=rows), "--size", 5, "--out", tmp_path / "s.csv")
    assert 'label: "new_label"' in ran.out and 'join: ["s.csv"]' in ran.out and "label_sample" in ran.out


def test_an_outcome_column_is_never_replaced_as_its_escalations_would_be_lost(tmp_path):
    ran = run("sample", save(tmp_path, ROWS, rows=ANSWERS), "--size", 5, "--out", tmp_path / "s.csv")
    assert "copy the labels into" in ran.out and "join:" not in ran.out


@pytest.mark.parametrize(
    ("bundle", "rows", "more", "said"),
    [
        (JUDGED, [["outcome"], ["right"]], [], "joined back by id"),
        (JUDGED, [["id", "outcome"], ["a", "right"], ["a", "wrong"]], [], "repeated-id"),
        (JUDGED, [["id", "outcome"], ["a", "right"], ["", "wrong"]], [], "has no id"),
        (JUDGED, [["id", "outcome", "count"], ["a", "right", 5]], [], "stands for many"),
        (JUDGED, ANSWERS, ["--evaluation", "other"], "--evaluation"),
        (UNSLICED, ANSWERS, [], "there are none"),
    ],
)
def test_refusals_write_nothing(tmp_path, bundle, rows, more, said):
    ran = run("sample", save(tmp_path, bundle, rows=rows), "--size", 5, "--out", tmp_path / "s.csv", *more)
    assert (ran.code, said in ran.err, (tmp_path / "s.csv").exists()) == (3, True, False), ran.err


def test_a_sample_never_overwrites(tmp_path):
    ran = run("sample", save(tmp_path, JUDGED, rows=ANSWERS), "--size", 5, "--out", tmp_path / "rows.csv")
    assert ran.code == 3 and "already exists" in ran.err


@pytest.mark.parametrize(("limit", "expect"), [("5%", "3%"), ("0.95", "97%")])
def test_the_size_of_a_test(limit, expect):
    assert run("size", "--limit", limit, "--expect", expect, "--format", "json").json == {"size": 694, "power": 0.8}
    chances = [binom.cdf(binom.ppf(0.05, size, 0.05) - 1, size, 0.03) for size in (693, 694)]
    assert chances[0] < 0.8 <= chances[1]


def test_a_size_where_no_error_is_expected():
    assert "test of 59 or more" in run("size", "--limit", "5%", "--expect", "0%").out


@pytest.mark.parametrize(
    ("limit", "expect", "said"),
    [("5%", "5%", "equals"), ("0%", "1%", "100%"), ("100%", "99%", "100%"), ("5%", "4.99999%", "billion")],
)
def test_sizes_that_do_not_exist(limit, expect, said):
    ran = run("size", "--limit", limit, "--expect", expect)
    assert ran.code == 2 and said in ran.err
