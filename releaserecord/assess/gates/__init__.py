"""Judges each gate: pass on the unfavourable bound, fail on the favourable observation, and otherwise unproven.

1. `scope.py` says which slices and classes a gate covers. Each is one `Case`.
2. `_measure`, below, picks the way to judge a case. Each way is one module, and one branch there.

`assess/doubts` then says what makes a gate at best unproven, whichever way it was judged.
"""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.assess.gates import baseline, cost, count, projected, rate
from releaserecord.assess.gates.case import Case
from releaserecord.assess.gates.scope import Scope, scopes_of
from releaserecord.assess.system import SystemResults
from releaserecord.record.assessment import GateResult, Judgement
from releaserecord.record.gate import Gate
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.record.reasons import Reason


def judge_gates(name: str, system: SystemResults) -> Iterator[GateResult]:
    """The results of the gates of the evaluation `name`, for each slice and class that they cover."""
    for gate in system.evaluation.gates:
        for scope in scopes_of(gate, system):
            yield GateResult(
                **dict(_judge(gate, scope, system)),
                evaluation=name,
                metric=gate.metric,
                check=gate.check,
                measure=gate.measure,
                percentile=gate.percentile,
                where=scope.where,
                rule=gate.rule,
                limit=gate.limit,
                of_class=scope.of_class,
                why=gate.why,
            )


def _judge(gate: Gate, scope: Scope, system: SystemResults) -> Judgement:
    if scope.tally is None:
        return Judgement(status="unproven", reason=Reason.NO_SUCH_SLICE)
    basis = system.basis(scope.tally, gate.definition)
    case = Case(system, gate, scope.slice, scope.of_class, basis, sampled=basis is not scope.tally)
    judgement = _measure(case)
    # A sample cannot excuse the errors that are known outside it.
    if case.sampled and _measure(replace(case, tally=scope.tally, sampled=False)).status == "fail":
        return judgement.but(status="fail", reason=Reason.KNOWN_ERRORS)
    return judgement


def _measure(case: Case) -> Judgement:
    metric = case.metric
    if isinstance(metric, CountMetric):
        return count.judge(case, metric)
    if isinstance(metric, RateMetric):
        return _measure_rate(case, metric)
    return cost.judge(case)


def _measure_rate(case: Case, metric: RateMetric) -> Judgement:
    observed = case.rate(metric)
    obstacle = projected.obstacle(case)
    if obstacle is not None:
        judgement = Judgement(status="unproven", reason=obstacle)
    elif observed.value is None:
        missing = case.labels_missing(metric.open_parts)
        judgement = Judgement(status="unproven", range=observed.range, reason=observed.reason, labels_missing=missing)
    elif case.against_baseline:
        judgement = baseline.judge(case, metric)
    elif projected.is_needed(case):
        judgement = projected.judge(case, metric)
    else:
        judgement = rate.judge(case, metric)
    return judgement.but(rate=observed)
