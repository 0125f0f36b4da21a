"""Rates with their ranges and bounds, from all rows or from the declared sample."""

from dataclasses import dataclass, replace
from functools import cached_property

from releaserecord.assess.results import Average, Block, Constant, Pair, Rate
from releaserecord.bundle.counts import Counts
from releaserecord.bundle.evaluation import Evaluation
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

    @classmethod
    def of(cls, evaluation: Evaluation, counts: Counts | None) -> "Evidence":
        assert counts is not None, "only a counted bundle is assessed"
        return cls(evaluation, Tally(evaluation, counts))

    @cached_property
    def drawn_from_all(self) -> bool:
        """Whether the sample holds escalations in the proportion that a draw from all eligible requests would."""
        whole, sample = self.whole.counts, self.whole.counts.sample
        if sample is None or not whole.escalated:
            return True
        effect = effect_of(self.whole, "coverage")
        drawn = round(sample.escalated / effect), round(sample.coverage.eligible / effect)
        rest = round(whole.escalated / effect) - drawn[0], round(whole.coverage.eligible / effect) - drawn[1]
        rest = min(rest), rest[1]
        return sample.escalated > 0 and min(fisher_greater(*drawn, *rest), fisher_greater(*rest, *drawn)) > 0.001

    def basis(self, tally: Tally, metric: Metric) -> Tally:
        if self.whole.sample is None or metric.name == "coverage" or metric.is_fact:
            return tally
        among_answers = metric.name in ("selective_risk", "accuracy")
        return (tally.sample or tally) if among_answers or self.drawn_from_all else tally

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
