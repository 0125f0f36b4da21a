"""A ranking's means over queries, as metrics that a gate can name. `record/kinds/ranking.py` defines them."""

from releaserecord.record.kinds.ranking import QUERY_METRICS, RANKING
from releaserecord.record.metrics.definition import Guard
from releaserecord.record.metrics.named import MeasureMetric
from releaserecord.record.metrics.overall import PRECISION_AT_K

MEANS = [
    MeasureMetric(
        name=name,
        title=metric.at(None).title,
        meaning=metric.subject.format(k="k"),
        better="higher",
        kinds=(RANKING.name,),
        guards=Guard.ERRORS,
        is_a_share=True,
        percentile=None,
        is_over_queries=True,
    )
    for name, metric in QUERY_METRICS.items()
    if name != PRECISION_AT_K.name
]
