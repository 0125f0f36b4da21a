"""What every way to judge is given."""

from dataclasses import dataclass

from releaserecord.assess.figures.rates import rate_of
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.parts import Parts
from releaserecord.record.counted.slices import Slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Status
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics import Metric, RateMetric


@dataclass(frozen=True)
class Case:
    """One gate, for one class in one slice."""

    system: SystemResults
    gate: Gate
    slice: Slice | None
    of_class: str | None
    tally: Tally
    """The rows to judge by."""
    sampled: bool
    """Whether those are the declared sample."""

    @property
    def evaluation(self) -> Evaluation:
        return self.system.evaluation

    @property
    def metric(self) -> Metric:
        return self.gate.definition

    @property
    def against_baseline(self) -> bool:
        return self.gate.rule == "worsens_at_most"

    def meets(self, value: float) -> bool:
        """Whether a value of the metric is within the gate's limit."""
        return self.metric.meets(value, self.gate.limit)

    def status(self, allowed: Interval, bound: float) -> Status:
        """`allowed` is the range that the missing labels allow, and `bound` is on the unfavourable side."""
        if not self.meets(self.metric.better_end(allowed)):
            return "fail"
        if self.meets(bound):
            return "pass"
        return "unproven"

    def rate(self, metric: RateMetric) -> Rate:
        """A rate of these rows, for this class."""
        rate = self.system.as_claimed(rate_of(self.tally, metric, self.of_class))
        if self.sampled:
            return rate.but(sampled=True)
        return rate

    def labels_missing(self, parts: Parts) -> int | None:
        """How many requests are in these unlabelled parts. None if there are none."""
        tally = self.tally
        if self.gate.check is not None:
            tally = tally.of_check(self.gate.check)
        return tally.total(parts, self.of_class) or None
