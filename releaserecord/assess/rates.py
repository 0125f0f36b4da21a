"""Rates with their ranges and bounds, from all rows or from the declared sample."""

from dataclasses import dataclass, replace
from functools import cached_property

from releaserecord.assess.results import Average, Block, Constant, Pair, Rate, SampleFit
from releaserecord.bundle.counts import Slices
from releaserecord.bundle.evaluation import Baseline, Evaluation
from releaserecord.bundle.metrics import RATES, Metric
from releaserecord.bundle.tally import Fraction, Tally
from releaserecord.stats.binomial import ALPHA, lower, upper
from releaserecord.stats.significance import fisher_greater

TWO_SIDED = ALPHA / 2


@dataclass(frozen=True)
class Span:
    """What the missing labels allow, and a one-sided bound beyond each end."""

    range: Pair
    bounds: Pair


def scaled(metric: Metric | None, k: float, n: float = 1) -> float:
    """A fraction on its metric's scale: F1 is counted as J, and reported as 2J / (1 + J)."""
    return 2 * k / (n + k) if metric and metric.name == "f1" else k / n


def span(least: Fraction, most: Fraction, alpha: float, metric: Metric | None = None) -> Span:
    ends = scaled(metric, least.k, least.n) if least.n else 0.0, scaled(metric, most.k, most.n) if most.n else 1.0
    return Span(ends, (scaled(metric, lower(*least.effective, alpha)), scaled(metric, upper(*most.effective, alpha))))


def plain_rate(k: int, n: int, missing: int = 0, effect: float = 1.0) -> Rate:
    """k of n, beside `missing` more that could go either way."""
    if not n + missing:
        return Rate(0, 0, None, None, None, "nothing to count")
    found = span(Fraction(k, n + missing, effect), Fraction(k + missing, n + missing, effect), TWO_SIDED)
    return Rate(k, n, k / n if n else None, found.range, found.bounds, None if n else "no labels")


def rate_of(tally: Tally, metric: Metric, name: str | None = None) -> Rate:
    known, least, most = tally.fractions(metric, name)
    defined = known.n > 0 and (metric.name != "f1" or tally.fractions(RATES["recall"], name)[0].n > 0)
    found = span(least, most, TWO_SIDED, metric)
    if defined:
        return Rate(known.k, known.n, scaled(metric, known.k, known.n), found.range, found.bounds)
    if max(least.n, most.n) > known.n:
        return Rate(known.k, known.n, None, found.range, found.bounds, "no labels")
    return Rate(known.k, known.n, None, None, None, metric.undefined)


def effect_of(tally: Tally, metric: str) -> float:
    return max(fraction.effect for fraction in tally.fractions(RATES[metric]))


@dataclass(frozen=True)
class Evidence:
    """One system's counts, and the rule for which rows each rate may use."""

    evaluation: Evaluation
    whole: Tally
    slices: Slices

    @classmethod
    def of(cls, evaluation: Evaluation, baseline: Baseline | None = None) -> "Evidence":
        """The evaluation's own counts, or its baseline's."""
        system = baseline or evaluation
        assert system.counts is not None, "only a counted bundle is assessed"
        return cls(evaluation, Tally(evaluation, system.counts), system.slices)

    @cached_property
    def sample_stands_for(self) -> SampleFit | None:
        """What the declared sample looks like a random draw from, by its escalations, predictions and slices."""
        whole, sample = self.whole, self.whole.sample
        if sample is None:
            return None

        def plausible(strata: list[tuple[int, int]], drawn: int, total: int) -> bool:
            effect = effect_of(whole, "coverage")
            for k, n in strata:
                k, n, rest_k, rest_n = (round(x / effect) for x in (k, n, drawn - k, total - n))
                if min(fisher_greater(k, n, rest_k, rest_n), fisher_greater(rest_k, rest_n, k, n)) < 0.0005 / len(
                    strata
                ):
                    return False
            return True

        predicted = [tally.predicted + tally.unlabelled for tally in (sample, whole)]
        strata = [(predicted[0][name], predicted[1][name]) for name in self.evaluation.classes] + [
            (counts.sample.coverage.answered, counts.coverage.answered)
            for values in self.slices.values()
            for counts in values.values()
            if counts.sample
        ]
        drawn, coverage = sample.counts, whole.counts.coverage
        if not plausible(strata, drawn.coverage.answered, coverage.answered):
            return "nothing"
        escalations = drawn.escalated, whole.counts.escalated
        fair = (escalations[0] or not escalations[1]) and plausible(
            [escalations], drawn.coverage.eligible, coverage.eligible
        )
        return "requests" if fair else "answers"

    def basis(self, tally: Tally, metric: Metric) -> Tally:
        if metric.name == "coverage" or metric.is_fact:
            return tally
        usable = ("requests", "answers") if metric.name in ("selective_risk", "accuracy") else ("requests",)
        return (tally.sample or tally) if self.sample_stands_for in usable else tally

    def rate(self, tally: Tally, metric: Metric, name: str | None = None) -> Rate:
        basis = self.basis(tally, metric)
        rate = rate_of(basis, metric, name)
        return rate if basis is tally else replace(rate, sampled=True)

    @cached_property
    def metrics(self) -> list[Metric]:
        unreviewed = self.whole.counts.review is None
        return [
            metric
            for metric in RATES.values()
            if self.evaluation.kind in metric.kinds and not (unreviewed and metric.name == "end_to_end_success")
        ]

    def block(self, tally: Tally) -> Block:
        coverage, labels, parts = tally.counts.coverage, tally.counts.label_completion, tally.parts()
        counts = {
            "eligible": coverage.eligible,
            "answered": coverage.answered,
            "escalated": tally.counts.escalated,
            "errored": coverage.errored,
            "ineligible": coverage.ineligible,
            "labelled": labels.labelled,
            "unlabelled": labels.missing,
            "right": labels.labelled - tally.wrong,
            "wrong": tally.wrong,
        }
        if positive := self.evaluation.positive_class:
            counts |= {"support": tally.support[positive], "tn": parts["ok"] + parts["confused"]}
            counts |= {part: parts[part] for part in ("tp", "fp", "fn")}
        return Block(counts, {metric.name: self.rate(tally, metric) for metric in self.metrics})

    def averages(self) -> dict[str, Average]:
        tally, classes = self.basis(self.whole, RATES["f1"]), self.evaluation.classes
        without = [name for name in classes if not tally.support[name]]
        if len(without) == len(classes):
            return dict.fromkeys(("macro_f1", "micro_f1"), Average(None, "no labels"))
        hits = {name: tally.cells.get((name, name), 0) for name in classes if tally.support[name]}
        scores = [2 * tp / (tally.support[name] + tally.predicted[name]) for name, tp in hits.items()]
        micro = 2 * sum(hits.values()) / (tally.known + tally.predicted.total())
        return {"macro_f1": Average(sum(scores) / len(scores), without=without), "micro_f1": Average(micro)}

    def constants(self) -> dict[str, Constant]:
        tally, positive = self.basis(self.whole, RATES["recall"]), str(self.evaluation.positive_class)
        support, unknown = tally.support, tally.counts.coverage.eligible - tally.known
        ranked = sorted(self.evaluation.classes, key=lambda name: -support[name])
        chosen = {"always_no": next(name for name in ranked if name != positive), "majority": ranked[0]}
        return {
            policy: Constant(
                name,
                plain_rate(support[name], tally.known, unknown, effect_of(tally, "coverage")),
                plain_rate(support[positive] * (name == positive), support[positive], 0, effect_of(tally, "recall")),
            )
            for policy, name in chosen.items()
        }
