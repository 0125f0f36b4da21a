"""The share of requests that a system sends to people, in its test and in real traffic."""

from releaserecord.assess.figures import projection
from releaserecord.assess.figures.projection import Stratum
from releaserecord.assess.figures.rates import Span, rate_between, share_span
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.groups import Ends, SentAmong
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics import Fraction
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.record.metrics.rate import grouped


def sent_in_test(system: SystemResults) -> Rate:
    """The escalations, and the answers in a class that people then handle."""
    sent = _sent(system.evaluation, system.whole)
    return rate_between(sent, sent)


def can_send(system: SystemResults) -> bool:
    """Whether the system sent any request to people, or has a policy that could."""
    evaluation = system.evaluation
    return evaluation.abstention != "never" or bool(evaluation.sent_to_people) or evaluation.counts.escalated > 0


def sent_in_traffic(system: SystemResults, alpha: float) -> Span:
    """The same share in real traffic, which differs from the test's when the set is enriched."""
    evaluation = system.evaluation
    if evaluation.dataset.prevalence is None:
        sent = _sent(evaluation, system.whole)
        return share_span(sent, sent, alpha)

    tally = system.basis(system.whole, RECALL)
    flagged, positive, parts = _flagged(evaluation), str(evaluation.positive_class), tally.parts()
    positives_sent = parts[Part.ESCALATED_POSITIVE] + sum(tally.cells[positive, name] for name in flagged)
    unknown_sent = parts[Part.ESCALATED_UNKNOWN] + sum(tally.unlabelled[name] for name in flagged)
    unknown_kept = tally.counts.coverage.eligible - tally.known - unknown_sent
    others_sent = _sent(evaluation, tally).k - positives_sent - unknown_sent
    positives = Stratum(positives_sent, tally.support[positive], unknown_sent, unknown_kept, _sums(tally, "positives"))
    others = Stratum(others_sent, tally.known - positives.n, unknown_sent, unknown_kept, _sums(tally, "others"))
    return projection.weigh(evaluation, tally, positives, others, alpha / 2)


def _flagged(evaluation: Evaluation) -> set[str]:
    return set(evaluation.sent_to_people or ())


def _sent(evaluation: Evaluation, tally: Tally) -> Fraction:
    flagged = sum(tally.predicted[name] + tally.unlabelled[name] for name in _flagged(evaluation))
    sent, eligible = tally.counts.escalated + flagged, tally.counts.coverage.eligible
    return grouped(tally, sent, eligible, COVERAGE.effect(tally), _sums(tally, "all")[0])


def _sums(tally: Tally, among: SentAmong) -> Ends | tuple[None, None]:
    groups = tally.counts.groups
    if groups is None or among not in groups.sent_sums:
        return None, None
    return groups.sent_sums[among]
