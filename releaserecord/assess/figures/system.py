"""One system's results on one test, with the rule for which rows each figure may use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from releaserecord.assess.figures import judge, measures, sample
from releaserecord.assess.figures.auc import RankedPairs
from releaserecord.assess.figures.rates import rate_of, times_coverage
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.evaluation import Evaluation, Results
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import find_slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Auc, Block, MeasureFigures, Rate, SampleFit, Totals
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import Metric, RateMetric, named, rates_of
from releaserecord.record.metrics.auc import AUC
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE, SUCCESS_RATE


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

    @property
    def sample_stands_for(self) -> SampleFit | None:
        """For the whole test's labelled sample, which an audit of classes or grades is too. None: there is none."""
        if (self.whole.by_people or self.whole).sample is None:
            return None
        return self.draw_stands_for(self.whole)

    def draw_stands_for(self, tally: Tally) -> SampleFit:
        """What the rows drawn from the whole test, or from one of its slices, look like a random draw from."""
        if id(tally.counts) not in self._fits:
            if tally.counts is self.results.counts:
                fit = sample.whole_stands_for(tally, self.results)
            else:
                fit = sample.slice_stands_for(tally, self.whole, self.results, self.draw_stands_for(self.whole))
            self._fits[id(tally.counts)] = tally, fit
        return self._fits[id(tally.counts)][1]

    @cached_property
    def _fits(self) -> dict[int, tuple[Tally, SampleFit]]:
        """By the identity of a block, which is kept so that no other can come to have it."""
        return {}

    def sets_sample_aside_within(self, tally: Tally) -> bool:
        """Whether a slice's labelled sample was tested by itself, and does not look random."""
        return tally.sample is not None and tally.counts.spread is not None and self.draw_stands_for(tally) == "nothing"

    def has_usable_audit(self, tally: Tally) -> bool:
        """Whether people gave their verdict on some of the test's answers, and those here look like a random draw."""
        if self.results.counts.audit is None or not judge.Verdicts.of(self.whole).checked:
            return False
        return self.draw_stands_for(tally) != "nothing"

    def basis(self, tally: Tally, metric: Metric) -> Tally:
        """The rows that a figure is taken from: the labelled sample where that may be used, and otherwise all."""
        drawn = (tally.by_people or tally).sample
        if drawn is not None and self._may_use_sample(tally, metric):
            return drawn
        return tally

    def _may_use_sample(self, tally: Tally, metric: Metric) -> bool:
        if self.evaluation.quality is not None:
            is_quality = isinstance(metric, named.MeasureMetric) and metric.name == self.evaluation.quality
            # A suite's gates are about each of its known cases, for which no sample stands.
            return is_quality and not self.evaluation.is_regression and self.draw_stands_for(tally) != "nothing"
        if metric.is_fact or isinstance(metric, named.CheckRate | named.MeasureMetric):
            return False
        if isinstance(metric, RateMetric):
            if metric.of_groups or not metric.needs_labels:
                return False
            if metric.is_over_answers:
                return self.draw_stands_for(tally) != "nothing"
        return self.draw_stands_for(tally) == "requests"

    def has_sample_of_answers_only(self, tally: Tally) -> bool:
        """Whether the labelled sample gives accuracy, but cannot stand for the requests that were not answered."""
        return self.basis(tally, ACCURACY) is not self.basis(tally, SUCCESS_RATE)

    def rate(self, tally: Tally, metric: RateMetric, of_class: str | None = None) -> Rate:
        """A rate as an audit corrects it, or else from its basis, marked if that is the sample."""
        if judge.can_correct(metric) and self.has_usable_audit(tally):
            return self.as_claimed(judge.corrected_rate(tally, metric))
        is_product = metric.is_coverage_times_accuracy and tally.counts.coverage.answered
        if is_product and (self.has_usable_audit(tally) or self.has_sample_of_answers_only(tally)):
            return times_coverage(self.rate(tally, ACCURACY), rate_of(tally, COVERAGE))
        basis = self.basis(tally, metric)
        rate = self.as_claimed(rate_of(basis, metric, of_class))
        if basis is tally:
            return rate
        return rate.but(sampled=True)

    def as_claimed(self, rate: Rate) -> Rate:
        """A regression suite's known cases are no sample of anything, so its rates have no interval."""
        if self.evaluation.is_regression:
            return rate.but(interval=None)
        return rate

    @cached_property
    def metrics(self) -> list[RateMetric]:
        """The rates that these results have. Those of one class are the positive one's, and so need one."""
        means = self.evaluation.own_means
        rates = [rate for rate in rates_of(self.evaluation.kind) if self.has(rate) and rate.name not in means]
        return [metric for metric in rates if not (metric.per_class and self.evaluation.no_positive_class)]

    def has(self, metric: RateMetric) -> bool:
        """Whether these results give a rate of their kind of evaluation, or a check's."""
        counts = self.results.counts
        if isinstance(metric, named.CheckRate):
            return metric.name in counts.checks
        if metric.of_groups:
            return self._has_rate_of_groups(metric)
        return counts.review is not None or not metric.needs_review

    def _has_rate_of_groups(self, metric: RateMetric) -> bool:
        groups = self.results.counts.groups
        if (groups is None) != (self.evaluation.counts.groups is None):
            return False  # a baseline's success in one trial does not compare with success in several
        if groups is None:
            return any(gate.metric == metric.name for gate in self.evaluation.gates)
        return groups.succeeded is not None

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
        checks = [name for name in self.evaluation.checks if name in tally.counts.checks]
        return Block(
            counts=_totals(tally),
            metrics={metric.name: self.rate(tally, metric) for metric in self.metrics},
            checks={name: self.rate(tally, named.of_check(name)) for name in checks},
            measures=self.measures(tally),
            auc=self._auc(tally),
        )

    def _auc(self, tally: Tally) -> Auc | None:
        if tally.counts.score_order is None:
            return None
        basis = self.basis(tally, AUC)
        return RankedPairs.of(basis).figure().but(sampled=basis is not tally or None)

    def measures(self, tally: Tally) -> dict[str, MeasureFigures]:
        figures = measures.figures_of(self.evaluation, tally)
        if quality := self.evaluation.quality:
            basis = self.basis(tally, named.of_measure(quality, None, is_floor=True))
            if basis is not tally:
                figures[quality] = measures.figures_of(self.evaluation, basis)[quality].but(sampled=True)
        if self.evaluation.is_regression:
            return {name: one.but(interval=None) for name, one in figures.items()}
        return figures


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
        right=0 if kind_of(tally.terms).is_graded else tally.right,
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
