"""Judges the success rate as coverage times accuracy, where people labelled or checked a draw of the answers only.

The rate reaches its limit L if accuracy reaches L / coverage. So a gate on accuracy decides, with all its rules for
draws and judges: it fails at the coverage that was observed, and passes at the lower bound on coverage.
"""

from collections.abc import Callable

from releaserecord.assess.figures.judge import Verdicts
from releaserecord.assess.figures.rates import fresh_test, rate_of, times_coverage
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import Fraction
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE
from releaserecord.stats.binomial import lower

_INDEPENDENT = Fraction(0, 0)


def applies(gate: Gate, tally: Tally, system: SystemResults) -> bool:
    """Whether it is a floor under the success rate, and accuracy is, or has yet to be, known from a draw."""
    sort, evaluation = gate.sort, system.evaluation
    if not isinstance(sort, RateLimit) or not sort.metric.is_coverage_times_accuracy:
        return False
    if not tally.counts.coverage.answered or evaluation.dataset.sampling == "enriched":
        return False
    if judge_of(evaluation) and not kind_of(evaluation).has_classes:
        return not Verdicts.of(tally).all_checked
    return system.has_sample_of_answers_only(tally)


def judge(gate: Gate, tally: Tally, alpha: float, judge_gate: Callable[[Gate], Judgement]) -> Judgement:
    """`judge_gate` judges any gate on these same requests."""
    answered = COVERAGE.fractions(tally).least
    coverage, least_coverage = answered.k / answered.n, lower(*answered.below, alpha)

    def accuracy_at(share_answered: float) -> Judgement:
        return judge_gate(Gate(metric=ACCURACY.name, at_least=gate.limit / share_answered))

    accuracy = accuracy_at(least_coverage)
    if accuracy.status == "fail":
        accuracy = _without_a_pass(accuracy_at(coverage))
    judgement = accuracy.but(
        bound=accuracy.bound and accuracy.bound * least_coverage,
        range=accuracy.range and Interval(*(end * coverage for end in accuracy.range)),
        rate=accuracy.rate and times_coverage(accuracy.rate, rate_of(tally, COVERAGE)),
    )
    return _with_size_in_requests(judgement, gate.limit)


def _without_a_pass(accuracy: Judgement) -> Judgement:
    """Accuracy is too low for the bound on coverage, so that only more requests could settle the gate."""
    if accuracy.status == "fail":
        return accuracy
    unproven = accuracy.but(status="unproven", checks_needed=None, labels_missing=None, large_group=None)
    return unproven.with_reasons([*accuracy.obstacles, Reason.BOUND_TOO_WIDE])


def _with_size_in_requests(judgement: Judgement, limit: float) -> Judgement:
    """The size that was worked out is in answers, and takes coverage as known."""
    sizeless = judgement.but(fresh_test=None, in_like_groups=None)
    if Reason.BOUND_TOO_WIDE not in judgement.obstacles or judgement.checks_needed:
        return sizeless
    if judgement.range is None or judgement.range.low <= limit:
        return sizeless
    return sizeless.but(fresh_test=fresh_test(1 - judgement.range.low, 1 - limit, _INDEPENDENT).size)
