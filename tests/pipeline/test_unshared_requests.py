"""Against a baseline, a request that one system was not given is unknown for it, and a baseline's filter is judged."""

import pytest
from pytest import approx
from scipy.stats import beta
from world import CLASS_ROWS, RANKING, ROWS, E, assessed, edit, figures, refused, sliced

BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}
NO_WORSE = {"metric": "selective_risk", "worsens_at_most": 0.01}
HEADER = ["id", "outcome", "lang", "m"]


def bundle_with(gate, changes=None, base=ROWS):
    return edit(base, BEFORE | {E + "gates": [gate, *base["evaluations"]["e"]["gates"]]} | (changes or {}))


def run_of(ids, wrong=(), value=5):
    """Every tenth request is in German. The two systems' files differ in the case of a word."""
    return [HEADER, *([n, "wrong" if n in wrong else "right", "en" if n % 10 else "de", value] for n in ids)]


def gates_of(folder, bundle, now, before):
    shouted = [before[0], *([str(cell).replace("right", "RIGHT") for cell in row] for row in before[1:])]
    return assessed(folder, bundle, rows=now, before=shouted).gates


def test_a_baseline_that_lacks_one_request_can_pass(tmp_path):
    gate = gates_of(tmp_path, bundle_with(NO_WORSE), run_of(range(3000)), run_of(range(1, 3000)))[0]
    assert (gate.status, gate.paired, gate.range) == ("pass", True, approx((-1 / 3000, 0)))
    assert gate.bound == approx(beta.ppf(0.95, 1, 3000))


@pytest.mark.parametrize("metric", ["selective_risk", "accuracy", "coverage"])
@pytest.mark.parametrize(("lacking", "status"), [(2, "pass"), (9, "unproven"), (100, "unproven")])
def test_what_the_release_was_not_given_is_its_worst(tmp_path, metric, lacking, status):
    bundle = bundle_with(NO_WORSE | {"metric": metric})
    gate = gates_of(tmp_path, bundle, run_of(range(lacking, 1000)), run_of(range(1000)))[0]
    assert (gate.status, gate.range) == (status, approx((0, lacking / 1000)))
    assert gate.bound == approx(beta.ppf(0.95, lacking + 1, 1000 - lacking))
    assert gate.reason == (None if status == "pass" else "other-requests")


def test_what_the_baseline_was_not_given_is_its_best(tmp_path):
    gate = gates_of(tmp_path, bundle_with(NO_WORSE), run_of(range(1000), range(50)), run_of(range(50, 1000)))[0]
    assert (gate.status, gate.reason, gate.range) == ("unproven", "other-requests", approx((0, 0.05)))


def test_the_shared_requests_can_still_fail_it(tmp_path):
    gate = gates_of(tmp_path, bundle_with(NO_WORSE), run_of(range(1000), range(50)), run_of(range(999)))[0]
    assert gate.status == "fail"


def test_a_baseline_on_other_requests_shows_nothing(tmp_path):
    harder = run_of(range(1000, 2000), range(1000, 1500))
    gate = gates_of(tmp_path, bundle_with(NO_WORSE), run_of(range(1000)), harder)[0]
    assert (gate.status, gate.reason, gate.range) == ("unproven", "other-requests", approx((-0.75, 0.25)))


@pytest.mark.parametrize("gate", [{"metric": "accuracy"}, {"measure": "m"}])
@pytest.mark.parametrize(("lacking", "reason"), [(500, "other-requests"), (2000, "no-such-slice")])
def test_only_the_slice_that_lacks_requests_is_held_back(tmp_path, gate, lacking, reason):
    measure = {E + "measures": {"m": {"range": [0, 5], "better": "higher"}}}
    bundle = bundle_with(gate | {"worsens_at_most": 0.1, "each": "lang"}, sliced("lang") | measure)
    now = run_of(n for n in range(2000) if n % 10 or n >= lacking)
    found = {
        one.where["lang"]: (one.status, one.reason) for one in gates_of(tmp_path, bundle, now, run_of(range(2000)))[:2]
    }
    assert found == {"en": ("pass", None), "de": ("unproven", reason)}


def test_a_request_that_is_no_real_case_cannot_be_missed(tmp_path):
    rows = [["id", "label", "prediction"], *([n, "abc"[n % 3], "abc"[n % 3]] for n in range(1500))]
    bundle = bundle_with({"metric": "recall", "worsens_at_most": 0.01}, base=CLASS_ROWS)
    for label, worst in (("b", 0), ("a", 0.2)):
        now = [row for index, row in enumerate(rows) if row[1] != label or index > 300]
        assert assessed(tmp_path, bundle, rows=now, before=rows).gates[0].range == approx((0, worst))


@pytest.mark.parametrize(
    ("better", "now", "before", "allowed"),
    [
        ("lower", range(1000), range(10, 1000), (-0.06, 0.04)),
        ("lower", range(10, 1000), range(1000), (-0.04, 0.06)),
        ("higher", range(1000), range(10, 1000), (-0.04, 0.06)),
        ("higher", range(10, 1000), range(990), (-0.1, 0.1)),
    ],
)
def test_a_mean_is_paired_on_the_rest(tmp_path, better, now, before, allowed):
    measure = {E + "measures": {"m": {"range": [0, 10], "better": better}}}
    bundle = bundle_with({"measure": "m", "worsens_at_most": 0.2}, measure)
    gate = gates_of(tmp_path, bundle, run_of(now, value=4), run_of(before, value=4))[0]
    assert (gate.status, gate.paired, gate.range) == ("pass", True, approx(allowed))
    assert allowed[1] < gate.bound < 0.2


def test_a_mean_over_answers_takes_an_unanswered_request_at_its_worst(tmp_path):
    measure = {E + "measures": {"m": {"range": [0, 10], "better": "lower", "over": "answers"}}}
    bundle = bundle_with({"measure": "m", "worsens_at_most": 0.2}, measure)
    gate = gates_of(tmp_path, bundle, run_of(range(999)), [*run_of(range(999)), [999, "escalated", "en", 5]])[0]
    assert (gate.status, gate.range) == ("pass", approx((-0.01, 0.01)))


def trials(tasks, repeats):
    return [["group", "id", "outcome"], *([task, n, "right"] for task in tasks for n in range(repeats))]


@pytest.mark.parametrize(
    ("now", "before", "worst", "is_paired"),
    [
        (trials(range(500), 2), trials(range(500), 4), 0, False),
        (trials(range(50, 500), 4), trials(range(500), 4), 0.1, True),
        (trials(range(50, 500), 2), trials(range(500), 4), 200 / 1100, False),
        (trials(range(500), 4)[:-1], trials(range(500), 4), 1 / 2000, True),
    ],
    ids=["fewer repeats", "fewer tasks", "fewer of both", "one trial fewer"],
)
def test_groups(tmp_path, now, before, worst, is_paired):
    gate = gates_of(tmp_path, bundle_with(NO_WORSE), now, before)[0]
    assert (gate.range.high, gate.paired) == (approx(worst), is_paired)
    assert gate.status == ("pass" if worst < 0.01 else "unproven")


def test_runs_with_their_own_turns_are_matched_by_group_once_the_id_is_switched_off(tmp_path):
    now, before = ([*trials(range(800), 1), *([n, 1, "right"] for n in range(0, 800, step))] for step in (3, 4))
    assert gates_of(tmp_path, bundle_with(NO_WORSE), now, before)[0].reason == "other-requests"
    by_group = bundle_with(NO_WORSE, {E + "rows.columns": {"id": "none"}})
    assert gates_of(tmp_path, by_group, now, before)[0].status == "pass"


def test_a_trial_that_was_dropped_may_have_spoilt_its_group(tmp_path):
    before = trials(range(100), 3)
    now = [row for row in before if row[1] != 0 or row[0] >= 20]
    gate = gates_of(tmp_path, bundle_with({"metric": "group_success", "worsens_at_most": 0.1}), now, before)[0]
    assert (gate.status, gate.range.high) == ("unproven", approx(0.2))


@pytest.mark.parametrize("metric", ["precision_at_k", "coverage"])
def test_a_query_that_the_release_was_not_given(tmp_path, metric):
    k = RANKING["evaluations"]["e"]["k"]
    rows = [["group", "rank", "outcome"], *([n, rank + 1, "right"] for n in range(100) for rank in range(k))]
    bundle = bundle_with({"metric": metric, "worsens_at_most": 0.1}, base=RANKING)
    gate = gates_of(tmp_path, bundle, rows[: 1 + 80 * k], rows)[0]
    assert (gate.status, gate.reason, gate.range) == ("unproven", "other-requests", approx((0, 0.2)))


def without_ids(rows):
    return [row[1:] for row in rows]


@pytest.mark.parametrize(("reason", "status"), [(None, "unproven"), ("German is served elsewhere.", "pass")])
def test_a_filter_that_weakens_the_baseline_needs_its_own_reason(tmp_path, reason, status):
    baseline = {E + "baseline.where": {"lang": "de"}, E + "rows.out_of_scope": "This is not the baseline's."}
    if reason:
        baseline[E + "baseline.out_of_scope"] = reason
    now, before = run_of(range(1000), range(50)), run_of(range(1000), range(0, 200, 10))
    gate, *others = gates_of(tmp_path, bundle_with(NO_WORSE, baseline), without_ids(now), without_ids(before))
    assert (gate.status, gate.reason) == (status, None if reason else "left-out-decides")
    assert (gate.with_left_out.status, gate.with_left_out.range) == ("fail", approx((0.03, 0.03)))
    assert [other.with_left_out for other in others] == [None] * len(others)


def test_no_reason_lets_a_baseline_leave_out_what_the_release_got_wrong(tmp_path):
    baseline = {E + "baseline.where": {"lang": "en"}, E + "baseline.out_of_scope": "German is served elsewhere."}
    now = run_of(range(1000), range(0, 500, 10))
    gate = gates_of(tmp_path, bundle_with(NO_WORSE, baseline), now, run_of(range(1000)))[0]
    assert (gate.status, gate.reason) == ("unproven", "other-requests")


def test_a_filter_that_both_systems_share_is_lifted_for_both(tmp_path):
    bundle = bundle_with(NO_WORSE, {E + "rows.where": {"lang": "en"}})
    assert gates_of(tmp_path, bundle, run_of(range(1000)), run_of(range(1000)))[0].status == "pass"
    gate = gates_of(tmp_path, bundle, run_of(range(1000), range(0, 300, 10)), run_of(range(1000)))[0]
    assert (gate.reason, gate.with_left_out.status, gate.with_left_out.paired) == ("left-out-decides", "fail", True)


def test_the_counted_bundle_alone_gives_the_same_and_must_add_up(tmp_path):
    result = assessed(tmp_path, bundle_with(NO_WORSE), rows=run_of(range(100)), before=run_of(range(5, 105)))
    counted = result.to_json()["bundle"]
    assert figures(assessed(tmp_path, counted)) == figures(result)
    counted["evaluations"]["e"]["baseline"]["unshared"][0]["only_release"][0] = 101
    assert [problem.code for problem in refused(tmp_path, counted)] == ["counts-disagree"]
