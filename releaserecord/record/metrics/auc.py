"""How well a score tells the positive class from the rest, whatever the cutoff."""

from dataclasses import dataclass

from releaserecord.record.metrics.definition import Metric


@dataclass(frozen=True, kw_only=True)
class AucMetric(Metric):
    """It is over pairs of requests, and is counted only where a gate names it."""


AUC = AucMetric(
    name="auc",
    title="AUC",
    meaning="how often a real case scores above one that is not",
    better="higher",
    is_a_share=True,
    kinds=("classes",),
)
