"""Measures from made-up rows to a verdict, beside NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats
from world import CLASS_ROWS, RANKING, ROWS, E, assessed, edit, sliced

from releaserecord.problems import Refusal
from releaserecord.record import soundness
from releaserecord.record.counted.named import Bin

RATING = {"range": [1, 5], "better": "higher"}
FAST = {"percentile": 95, "at_most": 2000}


def bundle(measure, gate, base=ROWS, changes=None):
    gates = [{"measure": "m", **gate}, *base["evaluations"]["e"]["gates"]]
    return edit(base, {E + "measures": {"m": {"column": "x", **measure}}, E + "gates": gates} | (changes or {}))


def rows(values, outcomes=None, **columns):
    outcomes = outcomes or ["right"] * len(values)
    cells = zip(range(len(values)), outcomes, values, *columns.values(), strict=True)
    return [["id", "outcome", "x", *columns], *([f"q{first}", *rest] for first, *rest in cells)]


def stored(result):
    return result.bundle.evaluations["e"].counts.measures["m"]


def simulated_bound(values, worst, level):
    distinct, counts = np.unique([*values, worst], return_counts=True)
    return np.quantile(np.random.default_rng(1).dirichlet(counts, 100_000) @ distinct, level)


@pytest.mark.parametrize(("limit", "status"), [(4.2, "pass"), (4.3, "unproven"), (4.4, "fail")])
def test_a_mean_of_weighted_ratings(tmp_path, limit, status):
    counts = [5, 10, 40, 145, 200]
    table = [["outcome", "x", "count"], *(["right", value, n] for value, n in enumerate(counts, 1))]
    result = assessed(tmp_path, bundle(RATING, {"at_least": limit}), rows=table)
    values = np.repeat([1, 2, 3, 4, 5], counts)
    assert result.gates[0].status == status
    assert result.gates[0].bound == pytest.approx(simulated_bound(values, 1, 0.05), abs=2e-3)
    figures = result.evaluations["e"].measures["m"]
    assert (figures.mean, figures.median) == (values.mean(), (4, 4))


def test_missing_values_run_from_the_best_to_the_worst(tmp_path):
    gate = assessed(tmp_path, bundle(RATING, {"at_least": 4.2}), rows=rows([4] * 50 + [""] * 50)).gates[0]
    assert (gate.status, gate.range, gate.labels_missing) == ("unproven", (2.5, 4.5), 50)
    assert gate.bound == pytest.approx(1 + 3 * stats.beta.ppf(0.05, 50, 51))


@pytest.mark.parametrize("gate", [FAST, {"percentile": 5, "at_least": 2000}])
@pytest.mark.parametrize(("size", "status"), [(59, "pass"), (58, "unproven")])
def test_59_values_show_a_percentile(tmp_path, gate, size, status):
    result = assessed(tmp_path, bundle({}, gate), rows=rows([2000] * size)).gates[0]
    assert (result.status, result.rate.k) == (status, size)
    assert result.bound == pytest.approx(stats.beta.ppf(0.05, size, 1))
    assert result.fresh_test == (None if status == "pass" else 59)


@pytest.mark.parametrize(("over", "status"), [("requests", "fail"), ("answers", "pass")])
def test_timeouts_count_unless_it_is_over_answers(tmp_path, over, status):
    table = rows([500] * 90 + [30_000] * 10, ["right"] * 90 + ["errored"] * 10)
    assert assessed(tmp_path, bundle({"over": over}, FAST), rows=table).gates[0].status == status


@pytest.mark.parametrize("over", ["requests", "answers"])
def test_repeats_count_as_their_groups(tmp_path, over):
    table = rows([5] * 100, group=[f"g{i // 4}" for i in range(100)])
    gate = assessed(tmp_path, bundle(RATING | {"over": over}, {"at_least": 4}), rows=table).gates[0]
    assert gate.bound == pytest.approx(1 + 4 * stats.beta.ppf(0.05, 25, 1))


def test_each_slice_has_its_exact_share(tmp_path):
    values = np.random.default_rng(3).lognormal(6.5, 0.6, 3000)
    world = bundle({}, FAST | {"each": "topic"}, changes=sliced("topic"))
    result = assessed(tmp_path, world, rows=rows(values.tolist(), topic=["a", "b"] * 1500))
    for gate, part in zip(result.gates, [values[::2], values[1::2]], strict=False):
        assert (gate.rate.k, gate.rate.n) == (np.sum(part <= 2000), 1500)
    assert result.evaluations["e"].slices["topic"]["b"].measures["m"].mean == pytest.approx(values[1::2].mean())


@pytest.mark.parametrize("cell", ["slow", "inf", "NaN", "50", "0.5"])
def test_a_bad_cell_is_refused_with_its_line(tmp_path, cell):
    with pytest.raises(Refusal) as refusal:
        assessed(tmp_path, bundle(RATING, {"at_least": 4}), rows=rows([5, 5, cell]))
    (problem,) = refusal.value.problems
    assert (problem.code, problem.line) == ("bad-number", 4)
    assert "`x`" in problem.message


def test_a_query_has_one_value(tmp_path):
    table = [["group", "rank", "outcome", "x"], ["a", 1, 1, 7], ["a", 2, 0, 7], ["b", 1, 1, 9], ["b", 2, 1, ""]]
    world = bundle({}, FAST, RANKING)
    assert stored(assessed(tmp_path, world, rows=table)).bins == [Bin(7, 7, 1), Bin(9, 9, 1)]
    with pytest.raises(Refusal, match="a query has one value"):
        assessed(tmp_path, world, rows=[*table, ["b", 3, 1, 8]])


def test_an_enriched_set_shows_no_measure(tmp_path):
    changes = {E + "dataset.sampling": "enriched", E + "dataset.prevalence": "1%"}
    table = [["label", "prediction", "x"], *[["a", "a", 5], ["b", "b", 5]] * 50]
    gate = assessed(tmp_path, bundle({}, FAST, CLASS_ROWS, changes), rows=table).gates[0]
    assert (gate.status, gate.reason) == ("unproven", "not-projectable")


def compared(tmp_path, now, before, better="higher", **gate):
    changes = sliced("topic") | {E + "baseline": {"name": "old", "rows": "old.csv"}}
    world = bundle(RATING | {"better": better}, {"worsens_at_most": 0.2, **gate}, changes=changes)
    new, old = (rows(values, topic=["ab"[i % 2] for i in range(len(values))]) for values in (now, before))
    return assessed(tmp_path, world, rows=new, old=old)


@pytest.mark.parametrize(
    ("better", "worsenings", "status"),
    [("higher", [-1] * 198 + [3, 4], "pass"), ("lower", [1] * 198 + [1, 0], "fail")],
)
def test_a_mean_compares_request_by_request(tmp_path, better, worsenings, status):
    now, before = [4, 5] * 99 + ["", 1], [3, 4] * 99 + [4, ""]
    gate = compared(tmp_path, now, before, better).gates[0]
    assert (gate.status, gate.paired) == (status, True)
    assert gate.range.high == pytest.approx(np.mean(worsenings))
    assert gate.bound == pytest.approx(simulated_bound(worsenings, 4, 0.95), abs=2e-3)


def test_a_paired_mean_counts_repeats_as_their_groups(tmp_path):
    world = bundle(RATING, {"worsens_at_most": 0.2}, changes={E + "baseline": {"name": "old", "rows": "old.csv"}})
    groups = [f"g{i // 4}" for i in range(100)]
    gate = assessed(tmp_path, world, rows=rows([5] * 100, group=groups), old=rows([5.0] * 100, group=groups)).gates[0]
    assert (gate.status, gate.bound) == ("unproven", pytest.approx(4 * stats.beta.ppf(0.95, 1, 25)))


def test_slices_compare_apart(tmp_path):
    gates = compared(tmp_path, [5, 3] * 100, [4, 4] * 100, each="topic").gates
    assert [gate.status for gate in gates[:2]] == ["pass", "fail"]


@pytest.mark.parametrize(("baselines", "expected"), [(201, ("pass", None)), (300, ("unproven", "other-requests"))])
def test_requests_that_only_the_baseline_has_count_as_the_worst(tmp_path, baselines, expected):
    gate = compared(tmp_path, [5] * 200, [4] * baselines).gates[0]
    assert (gate.status, gate.reason) == expected


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    return compared(tmp_path_factory.mktemp("measures"), [2, 4] * 10, [3, 4] * 10).bundle


@pytest.mark.parametrize(
    ("key", "value", "says"),
    [
        ("counts.measures.m.total", 61.0, "cannot add up to"),
        ("counts.measures.m.missing", 1, "but there are 20"),
        ("counts.measures.m.bins", [[4, 4, 10], [2, 2, 10]], "rising order"),
        ("counts.measures.m.bins", [[0, 0, 10], [6, 6, 10]], "outside the range"),
        ("counts.measures.m.bins", [[3, 3, 20]], "hold other values"),
        ("counts.measures", {}, "no values of the measure"),
        ("slices.topic.a.measures.m", {"total": 30, "bins": [[3, 3, 10]]}, "the total of `m`"),
        ("slices.topic.a.measures", {}, "in every slice"),
        ("baseline.paired.differences.0.bins", [[0, 0, 20]], "two systems' totals"),
        ("baseline.paired.differences.0.bins", [[0, 0, 21]], "more than one system has"),
    ],
)
def test_values_that_contradict_themselves_are_unsound(counted, key, value, says):
    assert not list(soundness.check(counted))
    spoiled = type(counted).model_validate(edit(counted.to_json(), {E + key: value}))
    assert says in " ".join(problem.message for problem in soundness.check(spoiled))
