"""A classifier must be shown to beat guessing, as always saying yes meets any gate on recall."""

from collections.abc import Iterator

from releaserecord.assess.doubts.doubt import Doubt, Portion, is_on_a_metric
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.parts import ESCALATED, NEGATIVE, POSITIVE, Part, Parts
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.of_a_class import FALSE_POSITIVE_RATE, RECALL
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.significance import fisher_greater


def guessing(system: SystemResults, is_reviewed: bool) -> Iterator[Doubt]:
    """It must raise the alarm for a larger share of the real cases than of the others, by Fisher's test.

    `is_reviewed` says whether a review queue takes its escalations, which then count as alarms. A regression suite
    is exempt, as it claims nothing beyond its own cases.
    """
    if not kind_of(system.evaluation).has_classes or system.evaluation.is_regression:
        return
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
