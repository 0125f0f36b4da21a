"""A rate of one class, averaged so that every class counts alike."""

from dataclasses import dataclass

from releaserecord.record.metrics.definition import Guard, Metric
from releaserecord.record.metrics.of_a_class import F1
from releaserecord.record.metrics.rate import RateMetric


@dataclass(frozen=True, kw_only=True)
class MacroMetric(Metric):
    """The mean over the classes of a rate for which higher is better."""

    rate: RateMetric
    is_a_share: bool = True


MACRO_F1 = MacroMetric(
    name="macro_f1",
    title="Macro-F1",
    meaning="the average score of the classes (macro-F1)",
    better="higher",
    kinds=("classes",),
    rate=F1,
    guards=Guard.ERRORS,
    guards_in=(),  # it guards only where no class is the positive one, as others could make up for that one
)
