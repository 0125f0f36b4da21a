"""A judge's labels, corrected by what people found in an audit."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from releaserecord.assess.figures import measures
from releaserecord.assess.figures.audit_groups import AuditGroups
from releaserecord.assess.figures.rates import TWO_SIDED, Span, plain_rate, rate_of
from releaserecord.record.counted.counts import NOTHING_CHECKED, LabelCompletion, judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.groups import GroupSums
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import GradesApart, Judged, Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fraction, Metric, RateMetric
from releaserecord.record.metrics.named import CheckRate
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.stats import judge as stats
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.judge import Stratum


@dataclass(frozen=True)
class Verdicts:
    """The answers of one block under each of the judge's verdicts, with what people found."""

    flagged: Stratum
    passed: Stratum
    effect: float
    """How many answers make one independent draw."""
    agreed: int
    """The checked answers on which a person gave the judge's verdict."""
    groups: AuditGroups

    @classmethod
    def of(cls, tally: Tally) -> Self:
        audit = tally.counts.audit or NOTHING_CHECKED
        flagged = Stratum(tally.counts.coverage.answered - tally.right, audit.flagged.answers, audit.flagged.wrong)
        passed = Stratum(tally.right, audit.passed.answers, audit.passed.wrong)
        agreed = audit.flagged.wrong - audit.flagged.no_verdict + audit.passed.answers - audit.passed.wrong
        groups = AuditGroups(RISK.fractions(tally).most, tally.counts.groups.audit_sums if tally.counts.groups else {})
        return cls(flagged, passed, RISK.effect(tally), agreed, groups)

    @property
    def checked(self) -> int:
        return round(self.flagged.checked + self.passed.checked)

    @property
    def found_wrong(self) -> int:
        return round(self.flagged.wrong + self.passed.wrong)

    @property
    def all_checked(self) -> bool:
        return self.flagged.unchecked == 0 and self.passed.unchecked == 0

    @property
    def likely_risk(self) -> float:
        """The judge is believed on a verdict that nobody has checked."""
        flagged, passed = self.flagged, self.passed
        wrong = flagged.answers * flagged.risk(if_unchecked=1) + passed.answers * passed.risk(if_unchecked=0)
        return wrong / (flagged.answers + passed.answers)

    def range(self, metric: RateMetric) -> Interval:
        """The estimate of risk or accuracy, from the least to the most that an unchecked verdict allows."""
        flagged, passed = self._facing(metric)
        return Interval(
            stats.estimate(flagged, passed, if_unchecked=0), stats.estimate(flagged, passed, if_unchecked=1)
        )

    def span(self, metric: RateMetric, alpha: float) -> Span:
        of_right = self.groups.turned().allowances(self.flagged.turned(), self.passed.turned())
        risk = stats.lower(self.flagged, self.passed, alpha, of_right), self._most_wrong(alpha)
        return Span(self.range(metric), Interval(*sorted(as_risk(metric, end) for end in risk)))

    def bound(self, metric: RateMetric, alpha: float = ALPHA) -> float:
        """The one-sided bound on the unfavourable side."""
        return as_risk(metric, self._most_wrong(alpha))

    def checks_to_pass(self, limit: float, whole: "Verdicts") -> int | None:
        """How many more answers of the whole test to check, for the risk here to be shown within `limit`."""
        groups = partial(self.groups.expected, (self.flagged, self.passed))
        return stats.checks_to_pass(self.flagged, self.passed, limit, groups, (whole.flagged, whole.passed))

    def _most_wrong(self, alpha: float) -> float:
        return stats.upper(self.flagged, self.passed, alpha, self.groups.allowances(self.flagged, self.passed))

    def _facing(self, metric: RateMetric) -> tuple[Stratum, Stratum]:
        """The two strata, counting what the metric counts."""
        if metric.better == "higher":
            return self.flagged.turned(), self.passed.turned()
        return self.flagged, self.passed


def labels_to_pass(labelled: Fraction, of_all: Fraction, drawn: Stratum, limit: float) -> int | None:
    """How many more rows people should label, for a share of bad results to be shown within `limit`.

    `labelled` is the share by their labels so far, and `of_all` by the judge's. `drawn` is the whole test's rows.
    """
    size = labelled.n * drawn.answers / drawn.checked if labelled.n else of_all.n
    now, nothing = Stratum(size, labelled.n, labelled.k), Stratum(0)
    groups = AuditGroups(of_all, {"passed": GroupSums(*map(int, labelled.sums))} if labelled.sums else {})
    risk = labelled.k / labelled.n if labelled.n else of_all.k / of_all.n
    return stats.labels_to_pass(
        now, drawn, risk, limit, lambda after: groups.expected((nothing, now), nothing, after).passed
    )


def as_risk(metric: RateMetric, value: float) -> float:
    """Turns accuracy into risk, and back. It leaves risk as it is."""
    if metric.better == "higher":
        return 1 - value
    return value


def can_correct(metric: Metric) -> bool:
    """Whether an audit corrects it: risk and accuracy."""
    return isinstance(metric, RateMetric) and not isinstance(metric, CheckRate) and metric.is_over_answers


def corrected_rate(tally: Tally, metric: RateMetric) -> Rate:
    """Risk or accuracy, from a usable audit. `k` of `n` is what people found among the answers that they checked."""
    if not tally.counts.coverage.answered:
        return rate_of(tally, metric)
    verdicts = Verdicts.of(tally)
    span = verdicts.span(metric, TWO_SIDED)
    k = verdicts.found_wrong
    if metric.better == "higher":
        k = verdicts.checked - k
    rate = Rate(k=k, n=verdicts.checked, value=span.range.low, range=span.range, interval=span.bounds, corrected=True)
    if span.range.low < span.range.high:
        return rate.but(value=None, reason=Reason.VERDICT_UNCHECKED)
    return rate


def judged_figures(evaluation: Evaluation) -> Judged | None:
    """What the judge alone says, and how far people agree. None where no model made the labels."""
    if judge_of(evaluation) is None:
        return None
    whole = Tally(evaluation, evaluation.counts)
    if evaluation.quality:
        own_mean = measures.figures_of(evaluation, whole)[evaluation.quality]
        return Judged(own_mean=own_mean, apart=_apart(whole), agreement=_agreement(whole))
    if evaluation.kind in RISK.kinds:
        return Judged(own_risk=rate_of(whole, RISK), agreement=_agreement(whole))
    return None


def _apart(whole: Tally) -> GradesApart | None:
    apart = whole.counts.label_audit and whole.counts.label_audit.apart
    if not apart or not apart.answers:
        return None
    return GradesApart(n=apart.answers, higher_by=apart.total / apart.answers, distance=apart.distance / apart.answers)


def _agreement(whole: Tally) -> Rate | None:
    if audit := whole.counts.label_audit:
        agreed, checked = audit.agreed, audit.drawn.coverage.eligible
        effect = COVERAGE.effect(Tally(whole.terms, audit.drawn))
    else:
        verdicts = Verdicts.of(whole)
        agreed, checked, effect = verdicts.agreed, verdicts.checked, verdicts.effect
    return plain_rate(agreed, checked, effect=effect) if checked else None


def with_wrong_answers(tally: Tally, wrong: int) -> Tally:
    """A block of answers in which so many are wrong and all others right, whatever the judge says."""
    labels = LabelCompletion(labelled=tally.counts.coverage.answered, unlabelled=0)
    counts = tally.counts.but(label_completion=labels, wrong=wrong, audit=None, sample=None)
    if groups := counts.groups:
        # The other sums are of the judge's labels.
        sums = {name: ends for name, ends in groups.sums.items() if name == COVERAGE.name}
        counts = counts.but(groups=groups.but(sums=sums, products=[]))
    return Tally(tally.terms, counts)
