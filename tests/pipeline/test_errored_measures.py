"""An errored request's measure can fail a gate, and never helps one. Bounds are compared with SciPy's."""

import pytest
from pytest import approx
from scipy.stats import beta
from world import RANKING, ROWS, UNSLICED, E, assessed, counts, edit, figures, refused, sliced

from releaserecord import check

P95, MEAN, NO_SLOWER = {"percentile": 95, "at_most": 2}, {"at_most": 2}, {"worsens_at_most": 0.5}
BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}


def table(*runs):
    """Each run is a number of requests, their outcome, their value and, optionally, their language."""
    rows = [[outcome, value, *(lang or ["en"])] for n, outcome, value, *lang in runs for _ in range(n)]
    return [["id", "outcome", "m", "lang"], *([index, *row] for index, row in enumerate(rows))]


def bundle_with(gate, changes=None, base=ROWS, **measure):
    gates = [{"measure": "m", **gate}, *base["evaluations"]["e"]["gates"]]
    return edit(base, {E + "measures": {"m": measure or {"unit": "s"}}, E + "gates": gates} | (changes or {}))


@pytest.mark.parametrize(
    ("errored", "logged", "status", "allowed"),
    [
        (100, 0, "unproven", (0.9, 1)),
        (100, "", "unproven", (0.9, 1)),
        (45, 0, "unproven", (0.955, 1)),
        (100, 30, "fail", (0.9, 0.9)),
        (10, 0, "pass", (0.99, 1)),
    ],
)
def test_a_timeout_is_not_quick(tmp_path, errored, logged, status, allowed):
    rows = table((1000 - errored, "right", 1), (errored, "errored", logged))
    gate = assessed(tmp_path, bundle_with(P95), rows=rows).gates[0]
    assert (gate.status, gate.range, gate.labels_missing) == (status, approx(allowed), None)
    assert gate.bound == approx(beta.ppf(0.05, 1000 - errored, errored + 1))
    assert gate.reasons == {"unproven": ["errored-values"], "fail": ["misses-limit"], "pass": None}[status]


@pytest.mark.parametrize(
    ("gate", "good", "allowed"), [({"at_most": 1}, 0, (0.2, 1)), ({"at_least": 9}, 10, (9, 9.8))], ids=["low", "high"]
)
def test_a_mean_runs_from_what_was_logged_to_the_worst(tmp_path, gate, good, allowed):
    logged = abs(good - 2)
    result = assessed(
        tmp_path, bundle_with(gate, range=[0, 10]), rows=table((90, "right", good), (10, "errored", logged))
    )
    found = result.gates[0]
    assert (found.status, found.reason, found.range) == ("unproven", "errored-values", approx(allowed))
    assert found.bound == approx(abs(good - 10 * beta.ppf(0.95, 11, 90)))
    assert result.evaluations["e"].measures["m"].mean == approx(0.9 * good + 0.1 * logged)


def test_only_the_slice_with_errors_is_held_back(tmp_path):
    rows = table((300, "right", 1), (270, "right", 1, "de"), (30, "errored", 0, "de"))
    de, en = assessed(tmp_path, bundle_with(P95 | {"each": "lang"}, sliced("lang")), rows=rows).gates[:2]
    assert (de.where, de.status, en.status) == ({"lang": "de"}, "unproven", "pass")


def test_a_measure_over_answers_has_no_errored_request(tmp_path):
    rows = table((100, "right", 1), (100, "errored", 0))
    assert assessed(tmp_path, bundle_with(P95, over="answers"), rows=rows).gates[0].status == "pass"


def test_only_the_values_that_could_help_are_asked_for(tmp_path):
    rows = table((90, "right", 1), (9, "right", ""), (1, "errored", ""))
    gate = assessed(tmp_path, bundle_with(P95), rows=rows).gates[0]
    assert (gate.reason, gate.labels_missing) == (None, 9)


@pytest.mark.parametrize(("better", "usual", "flattering"), [("lower", 5, 0), ("higher", 5, 10)])
@pytest.mark.parametrize("whose", ["rows", "before"])
def test_neither_systems_errors_help_the_release(tmp_path, whose, better, usual, flattering):
    logged = flattering if whose == "rows" else 10 - flattering
    files = {"rows": table((200, "right", usual)), "before": table((200, "wrong", usual))}
    files[whose] = table((160, "right", usual), (40, "errored", logged))
    gate = assessed(tmp_path, bundle_with(NO_SLOWER, BEFORE, range=[0, 10], better=better), **files).gates[0]
    assert (gate.status, gate.reason, gate.range) == ("unproven", "errored-values", approx((-1, 1)))
    assert gate.bound > 1


def test_an_errored_query_is_one_request(tmp_path):
    rows = [["group", "rank", "outcome", "m"], *([n, rank, "right", 1] for n in range(90) for rank in (1, 2))]
    rows += [[n, "", "errored", 0] for n in range(90, 100)]
    assert assessed(tmp_path, bundle_with(P95, base=RANKING), rows=rows).gates[0].range == approx((0.9, 1))


@pytest.mark.parametrize(
    ("values", "within"), [({"0": 100, "1": 900}, 900), ({"missing": 100, "1": 900}, 900), ({"3": 10, "1": 990}, 890)]
)
def test_typed_errors_are_the_missing_values_and_then_the_best(tmp_path, values, within):
    typed = counts(1000, 900, 0) | {"measures": {"m": values}}
    typed["coverage"]["errored"] = 100
    gate = assessed(tmp_path, bundle_with(P95, {E + "counts": typed}, UNSLICED)).gates[0]
    assert (gate.status, gate.reason, gate.range.low) == ("unproven", "errored-values", within / 1000)


def test_the_counted_bundle_alone_gives_the_same_and_must_add_up(tmp_path):
    result = assessed(tmp_path, bundle_with(MEAN, range=[0, 10]), rows=table((80, "right", 1), (20, "errored", 0)))
    counted = result.to_json()["bundle"]
    assert figures(assessed(tmp_path, counted)) == figures(result)
    values = counted["evaluations"]["e"]["counts"]["measures"]["m"]
    values["without_errored"] = {"total": values["total"], "bins": values["bins"]}
    assert [problem.code for problem in refused(tmp_path, counted)] == ["counts-disagree"]


@pytest.mark.parametrize("over", ["requests", "answers"])
def test_a_timeout_that_was_scored_as_wrong_is_not_quick_either(tmp_path, over):
    rows = [["id", "outcome", "m", "error"]]
    rows += [[n, "wrong", 0, "timeout"] if n < 100 else [n, "right", 1, ""] for n in range(1000)]
    bundle = bundle_with(P95, {E + "rows.columns": {"error": "error"}}, unit="s", over=over)
    result = assessed(tmp_path, bundle, rows=rows)
    gate = result.gates[0]
    assert (gate.reasons, gate.range, gate.labels_missing) == (["errored-values"], approx((0.9, 1)), None)
    assert result.evaluations["e"].counts.wrong == 100
    assert figures(check(result.bundle.to_json())) == figures(result)
