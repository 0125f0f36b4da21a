"""Which of an evaluation's rates get a row, and the limits that they are held to."""

from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.counted.slices import Where
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.overall import LABEL_COMPLETION
from releaserecord.report.assessed import AssessedEvaluation


def are_opposites(one: RateMetric, other: RateMetric) -> bool:
    """Whether the two always add up to 100%, as wrong and right answers do."""
    return one.numerator == other.rest and one.rest == other.numerator and one.of_groups == other.of_groups


def distinct_rates(assessed: AssessedEvaluation) -> list[RateMetric]:
    """The rates that each say something new: one of two opposites, and nothing on labels unless some are missing."""
    listed: list[RateMetric] = []
    for metric in assessed.rate_metrics:
        if metric is LABEL_COMPLETION and not assessed.figures.counts.unlabelled:
            continue
        if not any(are_opposites(metric, earlier) for earlier in listed):
            listed.append(metric)
    return listed


def limit_on(assessed: AssessedEvaluation, metric: RateMetric, where: Where) -> float | None:
    """The strictest limit on a rate in exactly this slice, or with no slice on the whole test."""
    limits = []
    for gate in assessed.gates:
        sort = gate.sort
        if gate.where != where or not isinstance(sort, RateLimit):
            continue
        if gate.of_class not in (None, assessed.evaluation.positive_class):
            continue
        if gate.metric == metric.name:
            limits.append(gate.limit)
        elif gate.metric and are_opposites(sort.metric, metric):
            limits.append(round(1 - gate.limit, 12))
    if metric.better == "higher":
        return max(limits, default=None)
    return min(limits, default=None)
