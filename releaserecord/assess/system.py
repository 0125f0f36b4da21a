"""One system's results on one test, with the rule for which rows each figure may use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from releaserecord.assess import sample
from releaserecord.assess.rates import rate_of
from releaserecord.record.counts import Counts
from releaserecord.record.evaluation import Evaluation, Results
from releaserecord.record.figures import Block, Rate, SampleFit, Totals
from releaserecord.record.metrics import Metric, RateMetric, rates_of
from releaserecord.record.parts import Part
from releaserecord.record.slices import find_slice
from releaserecord.record.tally import Tally


@dataclass(frozen=True)
class SystemResults:
    """The release's results or its baseline's. Both are read under the evaluation's terms."""

    evaluation: Evaluation
    results: Results

    @classmethod
    def of_release(cls, evaluation: Evaluation) -> Self:
        return cls(evaluation, evaluation)

    @cached_property
    def baseline(self) -> "SystemResults | None":
        """The results that the evaluation compares the release with."""
        if self.evaluation.baseline is None:
            return None
        return SystemResults(self.evaluation, self.evaluation.baseline)

    @cached_property
    def whole(self) -> Tally:
        """The whole test."""
        return self.tally(self.results.counts)

    def tally(self, counts: Counts) -> Tally:
        return Tally(self.evaluation, counts)

    def find(self, dimension: str, value: str) -> Tally | None:
        """The slice with these names, in any letter case."""
        found = find_slice(self.results.slices, dimension, value)
        if found is None:
            return None
        return self.tally(found.counts)

    @cached_property
    def sample_stands_for(self) -> SampleFit | None:
        return sample.stands_for(self.whole, self.results)

    def basis(self, tally: Tally, metric: Metric) -> Tally:
        """The rows that a figure is taken from: the declared sample where that may be used, and otherwise all."""
        if tally.sample is not None and self._may_use_sample(metric):
            return tally.sample
        return tally

    def _may_use_sample(self, metric: Metric) -> bool:
        if metric.is_fact:
            return False
        if isinstance(metric, RateMetric):
            if not metric.needs_labels:
                return False
            if metric.is_over_answers:
                return self.sample_stands_for in ("requests", "answers")
        return self.sample_stands_for == "requests"

    def rate(self, tally: Tally, metric: RateMetric, of_class: str | None = None) -> Rate:
        """A rate from its basis, marked if that is the sample."""
        basis = self.basis(tally, metric)
        rate = rate_of(basis, metric, of_class)
        if basis is tally:
            return rate
        return rate.but(sampled=True)

    @cached_property
    def metrics(self) -> list[RateMetric]:
        """The rates that these results have."""
        has_review = self.results.counts.review is not None
        return [metric for metric in rates_of(self.evaluation.kind) if has_review or not metric.needs_review]

    @cached_property
    def overall(self) -> Block:
        """The totals and rates of the whole test."""
        return self._block(self.whole)

    @cached_property
    def by_slice(self) -> dict[str, dict[str, Block]]:
        """Dimension → value → totals and rates."""
        blocks = {}
        for dimension in self.results.dimensions:
            slices = self.results.slices[dimension]
            blocks[dimension] = {value: self._block(self.tally(counts)) for value, counts in slices.items()}
        return blocks

    def _block(self, tally: Tally) -> Block:
        return Block(counts=_totals(tally), metrics={metric.name: self.rate(tally, metric) for metric in self.metrics})


def _totals(tally: Tally) -> Totals:
    coverage, labels = tally.counts.coverage, tally.counts.label_completion
    totals = Totals(
        eligible=coverage.eligible,
        answered=coverage.answered,
        escalated=tally.counts.escalated,
        errored=coverage.errored,
        ineligible=coverage.ineligible,
        labelled=labels.labelled,
        unlabelled=labels.missing,
        right=tally.right,
        wrong=tally.wrong,
    )
    positive = tally.terms.positive_class
    if positive is None:
        return totals
    parts = tally.parts()
    return totals.but(
        support=tally.support[positive],
        tn=parts[Part.OTHER_RIGHT] + parts[Part.OTHER_WRONG],
        tp=parts[Part.CAUGHT],
        fp=parts[Part.FALSE_ALARM],
        fn=parts[Part.MISSED],
    )
