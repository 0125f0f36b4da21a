"""Judges each gate: pass on the unfavourable bound, fail on the favourable observation, and otherwise unproven.

1. `case.py` says which slices and classes a gate covers. Each is one `Case`.
2. `_as_labelled` picks the way to judge a case, by its sort. Where a model made the labels, `judged.py` goes first.
3. `advice.py` keeps those ways of settling an unproven case that would work.

A gap is about all its slices at once, so `gap.py` is given their cases together. Where only a draw of the answers has
people's labels, `success.py` turns a gate on the success rate into one on accuracy.

`assess/doubts` then says what makes a gate at best unproven, whichever way it was judged.
"""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import gap, judged, large_group, macro, measures, outcomes, success
from releaserecord.assess.gates.advice import with_true_advice
from releaserecord.assess.gates.auc import judge_auc
from releaserecord.assess.gates.case import Case, Scope, scopes_of
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import (
    AucLimit,
    CostLimit,
    CountLimit,
    MacroLimit,
    MeanChange,
    MeanLimit,
    PercentileLimit,
    RateChange,
    RateGap,
    RateLimit,
)
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import GateResult, Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import RateMetric
from releaserecord.stats.binomial import ALPHA


def judge_gates(name: str, system: SystemResults, alpha: float = ALPHA) -> Iterator[GateResult]:
    """The results of the gates of the evaluation `name`, for each slice and class that they cover."""
    for gate in system.evaluation.gates:
        if isinstance(gate.sort, RateGap):
            yield from _gaps(name, gate, gate.sort.metric, system)
            continue
        for scope in scopes_of(gate, system):
            judgement = _judge(gate, scope, system, alpha)
            yield _result(name, gate, judgement).but(where=scope.where, of_class=scope.of_class)


def _result(name: str, gate: Gate, judgement: Judgement) -> GateResult:
    return GateResult(
        **dict(judgement),
        evaluation=name,
        metric=gate.metric,
        check=gate.check,
        measure=gate.measure,
        percentile=gate.percentile,
        where={},
        rule=gate.rule,
        limit=gate.limit,
        why=gate.why,
    )


def _gaps(name: str, gate: Gate, metric: RateMetric, system: SystemResults) -> Iterator[GateResult]:
    """One result for each class, over all the slices."""
    scopes = list(scopes_of(gate, system))
    dimension = system.evaluation.dimension_of(gate)
    for of_class in system.evaluation.classes_of(gate) or (None,):
        cases = [_case(gate, one, one.tally, system) for one in scopes if one.tally and one.of_class == of_class]
        yield _result(name, gate, gap.judge(cases, metric)).but(each=dimension, of_class=of_class)


def _case(gate: Gate, scope: Scope, tally: Tally, system: SystemResults) -> Case:
    basis = system.basis(tally, gate.definition)
    return Case(system, gate, scope.slice, scope.of_class, basis, sampled=basis is not tally)


def _judge(gate: Gate, scope: Scope, system: SystemResults, alpha: float) -> Judgement:
    if scope.tally is None:
        return Judgement(status="unproven", reason=Reason.NO_SUCH_SLICE)
    if success.applies(gate, scope.tally, system):
        return success.judge(gate, scope.tally, alpha, lambda other: _judge(other, scope, system, alpha))
    case = replace(_case(gate, scope, scope.tally, system), alpha=alpha)
    judgement = _weigh(case)
    every_row = replace(case, tally=scope.tally, sampled=False)
    if measures.is_outside_range(every_row, judgement):
        return Judgement(status="unproven", reason=Reason.OUTSIDE_RANGE)
    # No draw can excuse the errors that are known outside it.
    if judgement.status != "fail" and (failure := judged.failure_by_known_errors(every_row, _as_labelled)):
        return failure
    if case.sampled and scope.tally.by_people is None and _weigh(every_row).status == "fail":
        return judgement.but(status="fail", reason=Reason.KNOWN_ERRORS)
    if judgement.labels_missing and gate.metric and system.sets_sample_aside_within(scope.tally):
        return judgement.lowered("unproven", Reason.AUDIT_UNEVEN)
    if judgement.status == "unproven":
        judgement = judgement.but(large_group=large_group.to_blame(case, _weigh))
    return with_true_advice(case, judgement)


def _weigh(case: Case) -> Judgement:
    if judged.applies(case):
        return judged.judge(case, _as_labelled)
    return _as_labelled(case)


def _as_labelled(case: Case) -> Judgement:
    match sort := case.gate.sort:
        case RateLimit() | RateChange() if sort.metric.name in case.evaluation.own_means:
            return measures.judge_rate_of_values(case, sort.metric)
        case RateLimit():
            return outcomes.judge_rate(case, sort.metric)
        case RateChange():
            return outcomes.judge_change(case, sort.metric)
        case MacroLimit():
            return macro.judge_macro(case, sort.metric)
        case CountLimit():
            return outcomes.judge_count(case, sort.metric)
        case CostLimit():
            return outcomes.judge_cost(case)
        case AucLimit():
            return judge_auc(case)
        case MeanLimit():
            return measures.judge_mean(case)
        case MeanChange():
            return measures.judge_change(case)
        case PercentileLimit():
            return measures.judge_percentile(case, sort.share_needed)
        case RateGap():
            raise AssertionError("a gap is judged over all its cases at once")
