"""Whether one gate is at least as strict as another: it must be true of the results, and the same for all who ask."""

import random
from itertools import product

import pytest
from every_gate import OPTIONS, bundle_of
from world import E, assessed, edit

from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.loosening import loosened_gates
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.record.counted.gate import Gate
from releaserecord.record.standards import Lack, Required, Standard, shortfalls

DE, EACH = {"where": {"language": "de"}}, {"each": "language"}
SCOPES = [{}, EACH, DE, {"where": {"Language": "DE"}}, {"where": {"language": "fr"}}, {"where": {"language": "xx"}}]
LIMITS = [
    ({"metric": "coverage"}, "at_least", [0.7, 0.8, 0.85]),
    ({"metric": "coverage"}, "worsens_at_most", [0.1, 0.3]),
    ({"metric": "coverage"}, "improves_at_least", [0.02]),
    ({"metric": "wrong"}, "at_most", [4, 12]),
    ({"metric": "recall", "classes": ["a"]}, "at_least", [0.3, 0.6]),
    ({"metric": "recall", "classes": ["b"]}, "at_least", [0.3, 0.6]),
    ({"metric": "recall", "classes": ["a", "b"]}, "at_least", [0.3, 0.6]),
    ({"check": "polite"}, "at_least", [0.6, 0.75]),
    *(({"measure": "delay", "percentile": percentile}, "at_most", [650, 990]) for percentile in (None, 50, 75)),
    *(({"measure": "stars", "percentile": percentile}, "at_least", [3, 4]) for percentile in (None, 25, 50)),
]
GATES = [
    Gate(**subject, **scope, **{rule: limit})
    for (subject, rule, limits), scope in product(LIMITS, SCOPES)
    for limit in limits
]
GATES += [Gate(metric="coverage", gap_at_most=limit, **EACH) for limit in (0.2, 0.5)]
WORLD = dict(zip(OPTIONS, ("classes", "rows", False, "none", "random", "whole"), strict=True))


def counted_for(folder, world, seed):
    bundle, files = bundle_of(world, random.Random(seed))
    gates = bundle["evaluations"]["e"]["gates"] + [gate.to_json() for gate in GATES]
    return assessed(folder, edit(bundle, {E + "gates": gates}), **files).bundle


@pytest.mark.parametrize(("seed", "changes"), [(1, {}), (2, {"rows": "with gaps"}), (3, {"groups": True})])
def test_whenever_the_stricter_gate_passes_so_does_the_other(tmp_path, seed, changes):
    evaluation = counted_for(tmp_path, WORLD | changes, seed).evaluations["e"]

    def passes(gate):
        results = judge_gates("e", SystemResults.of_release(evaluation.but(gates=[gate])))
        return all(result.status == "pass" for result in results)

    passed, slices = [gate for gate in GATES if passes(gate)], evaluation.gated_slices
    implied = [(one, other) for one in passed for other in GATES if one.is_at_least_as_strict_as(other, slices)]
    assert [(one, other) for one, other in implied if other not in passed] == []
    assert len(passed) < len(GATES)
    assert any(one.each and other.where for one, other in implied)
    assert any(one.percentile != other.percentile for one, other in implied)
    assert any(one.limit != other.limit for one, other in implied)


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    bundle, files = bundle_of(WORLD, random.Random(1))
    return assessed(tmp_path_factory.mktemp("strictness"), bundle, **files).bundle


P95 = {"measure": "delay", "percentile": 95, "at_most": 900}
P5 = {"measure": "stars", "percentile": 5, "at_least": 3}
COVERAGE = {"metric": "coverage", "at_least": 0.5}
RECALL = {"metric": "recall", "at_least": 0.5}


@pytest.mark.parametrize(
    ("now", "wanted", "lack"),
    [
        (P95 | {"percentile": 99}, P95, None),
        (P95 | {"percentile": 90}, P95, Lack.NO_GATE),
        (P95 | {"percentile": None}, P95, Lack.NO_GATE),
        (P95 | {"percentile": 99, "at_most": 901}, P95, Lack.LOOSER_LIMIT),
        (P5 | {"percentile": 1}, P5, None),
        (P5 | {"percentile": 10}, P5, Lack.NO_GATE),
        (P5 | {"at_least": -1}, P5, Lack.LOOSER_LIMIT),
        (COVERAGE | EACH, COVERAGE | DE, None),
        (COVERAGE | EACH, COVERAGE | {"where": {"language": "xx"}}, Lack.NO_GATE),
        (COVERAGE | DE, COVERAGE | EACH, Lack.NO_GATE),
        (COVERAGE | DE, COVERAGE | {"where": {"language": "fr"}}, Lack.NO_GATE),
        (COVERAGE | EACH, COVERAGE, Lack.NO_GATE),
        (COVERAGE, COVERAGE | DE, Lack.NO_GATE),
        (COVERAGE | EACH | {"at_least": 0.4}, COVERAGE | DE, Lack.LOOSER_LIMIT),
        ({"metric": "coverage", "worsens_at_most": 0.5}, COVERAGE, Lack.NO_GATE),
        (RECALL | {"classes": ["b", "a"]}, RECALL, None),
        (RECALL | {"classes": ["b"]}, RECALL, Lack.NO_GATE),
    ],
)
def test_standards_and_the_archive_agree(counted, now, wanted, lack):
    def with_gate(gate):
        return counted.but(evaluations={"e": counted.evaluations["e"].but(gates=[Gate(**gate)])})

    found = shortfalls(with_gate(now), {"assistant": {"e": Required(gates=[Standard(**wanted)])}})
    assert [shortfall.lack for shortfall in found] == ([lack] if lack else [])
    loosened = loosened_gates(attempt_of(with_gate(wanted), []), attempt_of(with_gate(now), []))
    limits_now = {None: [], Lack.NO_GATE: [None], Lack.LOOSER_LIMIT: [Gate(**now).limit]}
    assert [gate.now for gate in loosened] == limits_now[lack]


def test_a_crossed_slice_is_the_same_however_it_is_spelled():
    slices = {"topic × language": ["orders × de"]}
    by_column = Gate(**COVERAGE, where={"language": "de", "topic": "orders"})
    assert Gate(**COVERAGE, each="language × topic").is_at_least_as_strict_as(by_column, slices)
    assert Gate(**COVERAGE, where={"topic × language": "orders × de"}).is_at_least_as_strict_as(by_column, slices)
    assert not Gate(**COVERAGE, each="language").is_at_least_as_strict_as(by_column, slices | {"language": ["de"]})
