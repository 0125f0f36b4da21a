"""The table of metrics. Gates, counting, the JSON and the documents all read it, so a line here adds one everywhere.

Stored gates name metrics, so none is ever removed, and a change to one is a change of method.
"""

from releaserecord.record.kinds import KINDS, KindName
from releaserecord.record.metrics import auc, groups, macro, of_a_class, of_queries, overall
from releaserecord.record.metrics.definition import CostMetric, Guard, Metric
from releaserecord.record.metrics.rate import CountMetric, Fraction, Fractions, RateMetric

_IN_ORDER: list[Metric] = [
    overall.COVERAGE,
    overall.RISK,
    overall.ACCURACY,
    overall.SUCCESS_RATE,
    overall.LABEL_COMPLETION,
    of_a_class.PRECISION,
    of_a_class.RECALL,
    of_a_class.F1,
    macro.MACRO_F1,
    of_a_class.MISS_RATE,
    of_a_class.SILENT_MISS_RATE,
    of_a_class.FALSE_DISCOVERY_RATE,
    of_a_class.FALSE_POSITIVE_RATE,
    auc.AUC,
    overall.END_TO_END_SUCCESS,
    groups.GROUP_SUCCESS,
    overall.PRECISION_AT_K,
    *of_queries.MEANS,
    overall.WRONG_ANSWERS,
    of_a_class.FALSE_ALARMS,
    of_a_class.SILENT_MISSES,
    overall.COST_PER_REQUEST,
]
METRICS = {metric.name: metric for metric in _IN_ORDER}


def rates_of(kind: KindName) -> list[RateMetric]:
    """The rates that a kind of evaluation has, in the table's order."""
    return [metric for metric in METRICS.values() if isinstance(metric, RateMetric) and kind in metric.kinds]


def main_rate(kind: KindName, no_positive_class: bool = False) -> RateMetric:
    """The rate that stands beside coverage wherever an evaluation or a slice is summed up."""
    if no_positive_class:
        return overall.ACCURACY
    return next(rate for rate in rates_of(kind) if rate.name == KINDS[kind].main_rate)


__all__ = [
    "METRICS",
    "CostMetric",
    "CountMetric",
    "Fraction",
    "Fractions",
    "Guard",
    "Metric",
    "RateMetric",
    "main_rate",
    "rates_of",
]
