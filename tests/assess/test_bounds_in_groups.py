"""The bounds for requests that come in groups, against the formula worked out row by row."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta
from world import ANSWERS, CLASS_ROWS, ROWS, UNSLICED, E, assessed, counts, edit, figures, refused, run, save, sliced

from releaserecord import check
from releaserecord.record.counted.groups import GroupSums
from releaserecord.record.soundness.groups import can_give

HEADER = ["group", "outcome"]
RISK = "selective_risk"


def upper(bad, groups, alpha=0.05):
    """From each row's group, and whether it is bad."""
    largest = np.bincount(groups).max()
    bad, groups = np.append(bad, [1] * largest), np.append(groups, [max(groups) + 1] * largest)
    residuals = bad - bad.mean()
    effect = np.clip((np.bincount(groups, residuals) ** 2).sum() / (residuals**2).sum(), 1, largest)
    return beta.ppf(1 - alpha, bad.sum() / effect, (len(bad) - bad.sum()) / effect)


def conversations(seed, count=150):
    """Each row's group, and a draw of rows that keeps together within a group."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), random.geometric(0.25, count))
    return groups, lambda rate: random.random(len(groups)) < random.beta(rate, 1 - rate, count)[groups]


def limited(limit, bundle=ROWS):
    return edit(bundle, {E + "gates.0.at_most": limit})


def test_a_rate_a_cost_and_the_queue_take_the_added_group(tmp_path):
    groups, draw = conversations(1)
    escalated, wrong, reviewed = draw(0.2), draw(0.1), draw(0.7)
    wrong &= ~escalated
    outcomes = np.select([escalated, wrong], ["escalated", "wrong"], "right")
    review = np.where(escalated, np.where(reviewed, "right", "wrong"), "")
    bundle = edit(ROWS, sliced("part") | {E + "gates.0.each": "part", "queue": ANSWERS["queue"]})
    rows = zip(groups, outcomes, review, itertools.repeat("all"))
    found = assessed(tmp_path, bundle, rows=[[*HEADER, "review", "part"], *rows])
    assert found.gates[0].bound == approx(upper(wrong[~escalated], groups[~escalated]))
    assert found.gates[1].bound == approx(1 - upper(escalated, groups))
    assert found.queue.model.escalations_at_bound == approx(100 * upper(escalated, groups))
    by_level = 6 * upper(wrong | escalated, groups, 0.025) + 114 * upper(wrong, groups, 0.025)
    assert found.evaluations["e"].cost.bound == approx(by_level)
    ends_wrong = wrong | escalated & ~reviewed
    assert found.evaluations["e"].metrics["end_to_end_success"].interval.low == approx(
        1 - upper(ends_wrong, groups, 0.025)
    )
    assert figures(check(found.bundle.to_json())) == figures(found)


def test_a_projected_rate_and_its_queue_take_each_sides_groups(tmp_path):
    groups, draw = conversations(2, 300)
    real, mistaken = draw(0.4), draw(0.1)
    alarm = real != mistaken
    changes = {
        E + "classes": ["a", "b"],
        E + "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 100, "escalation": 6},
        E + "dataset.sampling": "enriched",
        E + "dataset.prevalence": "10%",
        E + "sent_to_people": ["a"],
        E + "gates.1": {"metric": "precision", "at_least": "20%"},
        "queue": ANSWERS["queue"],
    }
    bundle = edit(CLASS_ROWS, changes)
    bundle["evaluations"]["e"]["gates"].append({"metric": "coverage", "at_least": "35%"})
    rows = zip(groups, np.where(real, "a", "b"), np.where(alarm, "a", "b"), strict=True)
    found = assessed(tmp_path, bundle, rows=[["group", "label", "prediction"], *rows])
    caught = 0.1 * (1 - upper(~alarm[real], groups[real], 0.025))
    false_alarms = 0.9 * upper(alarm[~real], groups[~real], 0.025)
    assert found.gates[1].bound == approx(caught / (caught + false_alarms))
    sent = 0.1 * upper(alarm[real], groups[real], 0.025) + false_alarms
    assert found.queue.model.escalations_at_bound == approx(100 * sent)


def test_a_percentile_counts_missing_and_errored_values_as_beyond_the_limit(tmp_path):
    groups, draw = conversations(3)
    slow, missing, errored = draw(0.1), draw(0.03), draw(0.03)
    bundle = edit(ROWS, {E + "measures": {"latency": {"column": "ms"}}})
    bundle["evaluations"]["e"]["gates"].append({"measure": "latency", "percentile": 50, "at_most": 100})
    times = np.where(missing, "", np.where(slow, "101", "100"))
    rows = zip(groups, np.where(errored, "errored", "right"), times, strict=True)
    found = assessed(tmp_path, bundle, rows=[[*HEADER, "ms"], *rows])
    assert found.gates[2].bound == approx(1 - upper(slow | missing | errored, groups))
    assert figures(check(found.bundle.to_json())) == figures(found)


def test_equal_groups_that_are_all_alike_count_as_one_request_each(tmp_path):
    rows = [[n // 10, int(n >= 30)] for n in range(1000)]
    assert assessed(tmp_path, ROWS, rows=[HEADER, *rows]).gates[0].bound == approx(beta.ppf(0.95, 4, 97))


def typed(sums=None):
    """A hundred groups of ten, of which twenty have one wrong answer."""
    groups = {"count": 100, "squares": {RISK: [10_000] * 2, "coverage": [10_000] * 2}}
    if sums is not None:
        groups["sums"] = {"coverage": [[10_000, 10_000, 10_000, 10]] * 2} | ({RISK: [sums, sums]} if sums else {})
    return edit(UNSLICED, {E + "counts": counts(1000, 1000, 20) | {"groups": groups}})


def test_typed_groups_need_sums_and_a_rate_with_none_takes_the_largest_group(tmp_path):
    rows = np.arange(1000)
    assert check(typed([10_000, 200, 20, 10])).gates[0].bound == approx(upper(rows % 50 == 0, rows // 10))
    assert check(typed([])).gates[0].bound == approx(beta.ppf(0.95, 3, 98))
    assert [problem.place[-2:] for problem in refused(tmp_path, typed())] == [("groups", "sums")]


@pytest.mark.parametrize(
    "sums",
    [[9_000, 200, 20, 10], [10_000, 200, 19, 10], [10_000, 201, 20, 10], [10_000, 180, 20, 9], [10_000, 20, 200, 10]],
)
def test_sums_that_no_groups_can_give_are_refused(tmp_path, sums):
    assert [problem.code for problem in refused(tmp_path, typed(sums))] == ["counts-disagree"]


def test_the_sums_of_any_real_groups_are_sound():
    every_group = [(w, m) for m in range(5) for w in range(m + 1)]
    for groups in itertools.combinations_with_replacement(every_group, 3):
        w, m = np.array(groups).T
        assert can_give(GroupSums(m @ m, w @ m, w @ w, m.max()), w.sum(), m.sum(), 3), groups


def test_one_large_group_is_named_only_where_it_is_the_cause(tmp_path):
    rows = [HEADER, *([n // 2, 1] for n in range(1000)), *[["long", 1]] * 60]
    assert "The largest group has 60 requests" in " ".join(run("check", save(tmp_path, ROWS, rows=rows)).out.split())
    too_strict = assessed(tmp_path, limited("0.2%"), rows=rows).gates[0]
    assert (too_strict.status, too_strict.large_group) == ("unproven", None)
    assert assessed(tmp_path, ROWS, rows=rows[:-60]).gates[0].status == "pass"


def test_a_fresh_test_of_the_advised_size_mostly_passes(tmp_path):
    groups, draw = conversations(4, 300)
    wrong = draw(0.03)
    gate = assessed(tmp_path, limited(wrong.mean() + 0.02), rows=[HEADER, *zip(groups, 1 * ~wrong, strict=True)]).gates[
        0
    ]
    assert (gate.status, gate.in_like_groups) == ("unproven", True)
    random, sizes, passes = np.random.default_rng(0), np.bincount(groups), []
    by_group = np.split(wrong, np.cumsum(sizes))
    for _ in range(200):
        drawn = random.integers(300, size=math.ceil(300 * gate.fresh_test / len(groups)))
        bad = np.concatenate([by_group[group] for group in drawn])
        passes.append(upper(bad, np.repeat(np.arange(len(drawn)), sizes[drawn])) <= gate.limit)
    assert 0.8 <= np.mean(passes) < 0.98
