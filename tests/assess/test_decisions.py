"""Choosing a threshold, and comparing with a baseline."""

import pytest
import yaml
from scipy.stats import beta
from tools import first_page
from world import (
    ANSWERS,
    CLASS_ROWS,
    CLASSES,
    ROWS,
    THRESHOLD,
    UNSLICED,
    E,
    assessed,
    counts,
    edit,
    refused,
    run,
    save,
    scored_rows,
)

import releaserecord

SCORED = edit(ROWS, THRESHOLD | {"queue": ANSWERS["queue"]})


def banded(*bands):
    rows = ([score, outcome, n] for score, size, wrong in bands for outcome, n in ((0, wrong), (1, size - wrong)))
    return [["score", "outcome", "count"], *rows]


def threshold(folder, dev, *options, bundle=SCORED, rows=None):
    return run(
        "threshold", save(folder, bundle, rows=rows or scored_rows(50), dev=dev), "--rows", folder / "dev.csv", *options
    )


# The expected values are from R 4.5.3's binom.test, with the rule applied by hand.
@pytest.mark.parametrize(
    ("bands", "expected"),
    [
        (
            [(0.99, 200, 0), (0.9, 300, 3), (0.8, 200, 8), (0.6, 200, 30), (0.3, 100, 40)],
            (0.6, 700, 11, 0.03399155692350486),
        ),
        ([(0.99, 50, 8), (0.9, 600, 3), (0.8, 200, 4), (0.3, 150, 60)], (0.3, 850, 15, 0.034436858239130896)),
        ([(0.9, 60, 0), (0.5, 60, 0)], (None, 120, 0, 0.048702913310097684)),
    ],
)
def test_a_certified_threshold(tmp_path, bands, expected):
    ran = threshold(tmp_path, banded(*bands), "--risk", "5%", "--format", "json")
    assert (ran.code, ran.json["accept"]) == (0, "above")
    assert [ran.json[key] for key in ("threshold", "answered", "wrong", "bound")] == pytest.approx(expected)
    needed = [candidate["reviewers_needed"] for candidate in ran.json["candidates"]]
    assert needed == sorted(needed, reverse=True)


def test_nothing_certified_says_how_much_data_would_help(tmp_path):
    ran = threshold(tmp_path, banded((0.9, 50, 0), (0.5, 50, 0)), "--risk", "5%", "--format", "json")
    assert (ran.code, "threshold" in ran.json, ran.json["rows_needed"]) == (4, False, 117)
    assert "would not help" in threshold(tmp_path, banded((0.9, 1000, 300)), "--risk", "5%").out


def test_the_printed_lines_give_the_counts_that_were_promised(tmp_path):
    for accept, sign in (("at_least", 1), ("at_most", -1)):
        dev = [
            [name, score if name == "id" else sign * score, outcome]
            for name, score, outcome in scored_rows(3000, 2, "d")
        ]
        bundle = edit(SCORED, {E + "abstention.threshold": "TODO", E + "abstention.accept": accept})
        for options in (["--risk", "3%"], ["--cheapest"]):
            promised = threshold(tmp_path, dev, *options, "--format", "json", bundle=bundle).json
            pasted = yaml.safe_load(threshold(tmp_path, dev, *options, bundle=bundle).out.rpartition("\n\n")[2])
            found = assessed(tmp_path, edit(SCORED, {E + "abstention": pasted["abstention"]}), rows=dev).evaluations[
                "e"
            ]
            assert (found.counts.answered, found.counts.wrong) == (promised["answered"], promised["wrong"])
            assert found.cost.per_request[1] == pytest.approx(promised["cost"])
        assert promised["cost"] == pytest.approx(min(high for _, high in found.cost.curve))


def test_the_cheapest_cutoff_beside_f1s(tmp_path):
    bundle = edit(CLASS_ROWS, {E + "classes": ["a", "b"], E + "cutoff": {"at_least": 1, "chosen_on": "autumn"}})
    dev = "label,positive_score,count\na,9,50\nb,9,5\na,5,10\nb,5,100\nb,1,835\n"
    found = threshold(
        tmp_path, dev, "--cheapest", "--format", "json", bundle=bundle, rows="label,positive_score\na,1\n"
    ).json
    assert (found["cutoff"], found["cost"]) == (5, pytest.approx(105 * 5 / 1000))
    assert (found["by_f1"]["threshold"], found["by_f1"]["cost"]) == (9, pytest.approx((5 * 5 + 10 * 100) / 1000))


def test_groups_give_one_row_each(tmp_path):
    dev = [["group", "score", "outcome"], *([f"g{n // 10}", 0.9, 1] for n in range(1000))]
    ran = threshold(tmp_path, dev, "--risk", "5%", "--format", "json")
    assert (ran.code, ran.json["candidates"][0]["answered"]) == (4, 100)


def test_the_held_out_rows_are_refused_however_they_are_saved(tmp_path):
    rows = scored_rows(200)
    without_ids = [row[1:] for row in rows]
    for held_out, dev in ((rows, rows), (rows, rows[:50]), (without_ids, without_ids[:1] + without_ids[:0:-1])):
        ran = threshold(tmp_path, dev, "--risk", "5%", rows=held_out)
        assert ran.code == 3
        assert "development-overlap" in ran.err


def compared(now, before, limit="1%"):
    changes = {E + "counts": now, E + "baseline": {"name": "v1", "counts": before}}
    return releaserecord.check(
        edit(UNSLICED, changes | {E + "gates.0": {"metric": "selective_risk", "worsens_at_most": limit}})
    )


@pytest.mark.parametrize(
    ("now", "before", "status"),
    [
        (counts(1000, 900, 15), counts(1000, 900, 45), "pass"),
        (counts(40, 40, 1), counts(40, 40, 1), "unproven"),
        (counts(1000, 900, 45), counts(1000, 900, 15), "fail"),
        (counts(1000, 900, 15, 100), counts(1000, 900, 45), "unproven"),
        (counts(1000, 900, 45), counts(1000, 900, 15, 100), "unproven"),
    ],
)
def test_worsens_at_most(now, before, status):
    gate = compared(now, before).gates[0]
    worst = now["wrong"] + now["label_completion"]["unlabelled"]
    n = now["coverage"]["answered"]
    known = before["wrong"]
    first, second = beta(worst + 1, n - worst), beta(known, n - known + 1)
    assert (gate.status, gate.paired) == (status, False)
    assert second.expect(lambda x: first.cdf(x + gate.bound), lb=0, ub=0.5) == pytest.approx(0.95, abs=1e-4)


def test_paired_changes_and_equal_coverage(tmp_path):
    old = "id,score,outcome\n1,0.9,0\n2,0.9,0\n3,0.8,1\n4,0.7,1\n5,0.1,1\n"
    new = "id,score,outcome\n2.0,0.9,1\n1,0.9,1\n3,0.8,0\n4,0.2,1\n6,0.3,1\n"
    found = assessed(tmp_path, edit(SCORED, {E + "baseline": {"name": "v1", "rows": "old.csv"}}), rows=new, old=old)
    before = found.evaluations["e"].baseline
    assert before.paired.to_json() == {
        "requests": 4,
        "unmatched": 2,
        "fixed": 2,
        "broken": 1,
        "lost": 1,
        "newly_escalated": 1,
        "newly_answered": 0,
        "p": 1,
    }
    assert (before.equal_coverage.risk[0], before.equal_coverage.baseline_risk[0]) == pytest.approx((1 / 3, 2 / 3))


def test_a_baseline_from_a_record_is_verified_first(tmp_path, office):
    record = office.copy("plain", tmp_path)
    changes = {E + "baseline": {"name": "v1", "record": "plain"}, E + "counts": counts(1000, 380, 1)}
    bundle = save(tmp_path, edit(UNSLICED, changes))
    releaserecord.build(bundle, office.key("ci"), tmp_path / "new", trust=office.issuers)
    assert "fewer requests were answered correctly: it got 379 of 1,000" in first_page(tmp_path / "new" / "record.pdf")
    assert run("verify", tmp_path / "new", "--trust", office.issuers, "--evidence", bundle).code == 0
    assert refused(tmp_path, edit(UNSLICED, changes))[0].code == "bad-trust"
    for other in (edit(UNSLICED, {E + "dataset.eligibility": "Only short ones."}), CLASSES):
        ran = run(
            "check", save(tmp_path, edit(other, {E + "baseline": changes[E + "baseline"]})), "--trust", office.issuers
        )
        assert (ran.code, "baseline-differs" in ran.err) == (3, True)
    (record / "record.json").write_text("{}")
    assert run("check", save(tmp_path, edit(UNSLICED, changes)), "--trust", office.issuers).code == 5


def test_dropping_the_baselines_hard_requests_is_no_improvement(tmp_path):
    changes = {
        E + "baseline": {"name": "v1", "rows": "old.csv"},
        E + "gates.0": {"metric": "accuracy", "worsens_at_most": "1%"},
    }
    old = [["id", "outcome"], *([n, int(n < 200)] for n in range(300))]
    gate = assessed(tmp_path, edit(ROWS, changes), rows=old[:201], old=old).gates[0]
    assert gate.range.high == pytest.approx(0)  # at worst it gets them wrong too
    without_easy_ones = assessed(tmp_path, edit(ROWS, changes), rows=old[:181], old=old).gates[0]
    assert (without_easy_ones.status, without_easy_ones.reason) == ("unproven", "other-requests")


def test_one_file_can_hold_the_test_the_baseline_and_the_development_rows(tmp_path):
    changes = {
        E + "rows.where": {"split": "test", "model": "/models/v2"},
        E + "baseline": {"name": "v1", "rows": "rows.csv", "where": {"model": "/models/v1"}},
        E + "development": {"rows": "rows.csv", "where": {"split": "dev"}},
    }
    rows = "id,split,model,outcome\n1,test,/models/v2,1\n1,test,/models/v1,0\n2,dev,/models/v2,1\n"
    assessment = assessed(tmp_path, edit(ROWS, changes), rows=rows)
    assert (
        assessment.evaluations["e"].baseline.paired.fixed,
        assessment.bundle.evaluations["e"].development.checked,
    ) == (1, 1)
    assert "/models" not in str(assessment.to_json())


def test_a_baseline_is_judged_at_its_own_cutoff(tmp_path):
    changes = {E + "classes": ["a", "b"], E + "cutoff": {"at_least": 0.5, "chosen_on": "autumn"}}
    bundle = edit(
        CLASS_ROWS,
        changes | {E + "baseline": {"name": "old", "rows": "old.csv", "unchanged": "Only the cutoff moved."}},
    )
    scored = "label,positive_score\na,0.9\na,0.2\nb,0.05\n"
    assert (
        "judged at this release's cutoff of 0.5"
        in run("check", save(tmp_path, bundle, rows=scored, old=scored), "--verbose").out
    )
    (problem,) = refused(tmp_path, bundle, old="label,positive_score,prediction\na,0.9,a\na,0.2,a\nb,0.05,b\n")
    assert (problem.code, problem.line) == ("counts-disagree", 3)
    own = edit(bundle, {E + "baseline.cutoff": {"at_least": 0.1, "chosen_on": "summer"}})
    result = assessed(tmp_path, own).evaluations["e"]
    assert (result.metrics["recall"].value, result.baseline.metrics["recall"].value) == (0.5, 1)
    assert "judged at" not in run("check", tmp_path / "bundle.json", "--verbose").out


def test_a_fresh_test_of_grouped_requests_is_in_groups_like_them(tmp_path):
    rows = [["group", "outcome"], *([n // 10, 1] for n in range(200))]
    said = " ".join(run("check", save(tmp_path, ROWS, rows=rows), "--verbose").out.split())
    assert "1,184 labelled answers, in groups like these," in said
