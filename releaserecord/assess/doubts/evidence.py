"""Doubts about an evaluation as a whole: a test tried again or cut short, an unfair comparison, and mere guessing."""

from collections.abc import Iterator
from functools import partial

from releaserecord.assess.doubts.doubt import Doubt, Portion, is_against_baseline, is_on_a_metric
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Baseline, Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.parts import ESCALATED, NEGATIVE, POSITIVE, Part, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import EACH_CLASS
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.of_a_class import FALSE_POSITIVE_RATE, RECALL
from releaserecord.record.metrics.overall import ACCURACY
from releaserecord.stats.binomial import ALPHA, lower
from releaserecord.stats.significance import fisher_greater


def tried_again(counted: Counted, name: str) -> Iterator[Doubt]:
    """With enough attempts at one test, a system passes by chance."""
    for retry in counted.history.retried if counted.history else []:
        if retry.evaluation == name:
            yield Doubt(Reason.RETRIED, partial(_is_among, retry.gates))


def _is_among(gates: list[Gate], result: GateResult) -> bool:
    """A retry that names no gates concerns them all."""
    return not gates or any(_gave(gate, result) for gate in gates)


def _gave(gate: Gate, result: GateResult) -> bool:
    """Whether this is the gate's result, or one of those for its slices. The gate has one class at most."""
    is_in_its_slice = bool(result.where or result.each) if gate.each else result.where == gate.where
    return (
        (gate.metric, gate.check, gate.measure) == (result.metric, result.check, result.measure)
        and (gate.percentile, gate.rule, gate.limit) == (result.percentile, result.rule, result.limit)
        and (not gate.classes or result.of_class in gate.classes)
        and is_in_its_slice
    )


def not_whole(evaluation: Evaluation) -> Iterator[Doubt]:
    """A run that was stopped, or cut down, while it looked good is no fair test. A declared size answers that."""
    reading = evaluation.reading
    if reading is None or evaluation.dataset.size is not None:
        return
    run = Portion(reading.requests, reading.set_size or 0)
    if evaluation.counts.groups:
        run = Portion(evaluation.counts.groups.count, run.n)
    if reading.extent == "part":
        yield Doubt(Reason.PART_OF_SET, found=run)
    if reading.extent == "unknown":
        yield Doubt(Reason.MAY_BE_PART, found=run)


def unfair_comparison(evaluation: Evaluation) -> Iterator[Doubt]:
    """Each system must run at its own settings, and on the same test or on random ones."""
    baseline = evaluation.baseline
    if baseline is None:
        return
    if baseline.same_test is False and {baseline.sampling, evaluation.dataset.sampling} != {"random"}:
        yield Doubt(Reason.OTHER_TEST, is_against_baseline)
    yield from _borrowed_settings(evaluation, baseline)


def _borrowed_settings(evaluation: Evaluation, baseline: Baseline) -> Iterator[Doubt]:
    """Two systems' scores need not be on one scale. Only rows can be counted at another system's setting."""
    is_from_rows = baseline.reading is not None or baseline.paired is not None
    if not is_from_rows:
        return
    if evaluation.policy.threshold is not None and baseline.abstention is None:
        yield Doubt(Reason.BORROWED_THRESHOLD, is_against_baseline)
    if evaluation.cutoff is not None and baseline.cutoff is None:
        yield Doubt(Reason.BORROWED_CUTOFF, is_against_baseline)


def guessing(system: SystemResults, is_reviewed: bool) -> Iterator[Doubt]:
    """A classifier must beat guessing. A regression suite is exempt, as it claims nothing beyond its own cases."""
    if not kind_of(system.evaluation).has_classes or system.evaluation.is_regression:
        return
    if system.evaluation.no_positive_class:
        yield from _guessing_among_equals(system)
    else:
        yield from _guessing_at_alarms(system, is_reviewed)


def _guessing_among_equals(system: SystemResults) -> Iterator[Doubt]:
    """Its bound on accuracy must be over the commonest class's share, or each class's bound on recall over 1 / K."""
    classes, tally = system.evaluation.classes, system.basis(system.whole, ACCURACY)
    right, commonest = ACCURACY.fractions(tally).least, _commonest_class(tally)
    if commonest.n and lower(*right.below, ALPHA) > commonest.k / commonest.n:
        return
    recalls = (RECALL.fractions(system.basis(system.whole, RECALL), name).least for name in classes)
    if not all(lower(*recall.below, ALPHA) > 1 / len(classes) for recall in recalls):
        found = Portion(right.k, right.n)
        yield Doubt(Reason.GUESSING, is_on_a_metric, EACH_CLASS, found, commonest, more_data_may_settle=True)


def _commonest_class(tally: Tally) -> Portion:
    """Its share of the answers or, if less, of all requests. A guesser beats neither, whichever it leaves unanswered.

    Of all requests, any whose class is not known may be in it. Among answers, those already count against accuracy.
    """
    of_answers = Portion(max(tally.actual.values(), default=0), tally.actual.total())
    eligible = tally.counts.coverage.eligible
    of_requests = Portion(max(tally.support.values(), default=0) + eligible - tally.known, eligible)
    return of_requests if of_requests.k * of_answers.n < of_answers.k * of_requests.n else of_answers


def _guessing_at_alarms(system: SystemResults, is_reviewed: bool) -> Iterator[Doubt]:
    """It must raise the alarm for a larger share of the real cases than of the others, by Fisher's test.

    `is_reviewed` says whether a review queue takes its escalations, which then count as alarms.
    """
    alarms = Parts({Part.CAUGHT, Part.FALSE_ALARM})
    if is_reviewed:
        alarms |= ESCALATED
    tally = system.basis(system.whole, RECALL)
    real = Portion(tally.total(POSITIVE & alarms), tally.total(POSITIVE))
    others = Portion(tally.total(NEGATIVE & alarms), tally.total(NEGATIVE))
    p = fisher_greater(*_effective(real, RECALL.effect(tally)), *_effective(others, FALSE_POSITIVE_RATE.effect(tally)))
    if p > ALPHA:
        yield Doubt(Reason.GUESSING, is_on_a_metric, found=real, beside=others, more_data_may_settle=True)


def _effective(portion: Portion, effect: float) -> Portion:
    return Portion(round(portion.k / effect), round(portion.n / effect))
