"""The candidate beside the system that runs today."""

from releaserecord.assess.curve import by_coverage, plotted
from releaserecord.assess.rates import TWO_SIDED, Evidence, Span, effect_of, scaled
from releaserecord.assess.results import Block, Change, Comparison, EqualCoverage, Moved, Pair
from releaserecord.bundle.counts import Point
from releaserecord.bundle.evaluation import Baseline
from releaserecord.bundle.metrics import RATES, Metric
from releaserecord.bundle.scalars import fold
from releaserecord.bundle.tally import Fraction, Tally
from releaserecord.stats.binomial import difference_upper, wilson
from releaserecord.stats.curve import wrong_at
from releaserecord.stats.significance import mcnemar

MOVED = 8


def difference(now: Tally, before: Tally, metric: Metric, name: str | None, alpha: float) -> Span:
    """now − before. Each end pairs one system's least with the other's most, and has Newcombe's bound."""

    def share(fraction: Fraction) -> tuple[float, float, float]:
        low, high = wilson(*fraction.effective, alpha)
        return scaled(metric, low), scaled(metric, fraction.k, fraction.n), scaled(metric, high)

    def excess(first: Tally, second: Tally) -> Pair:
        _, most, above = share(first.fractions(metric, name)[2])
        below, least, _ = share(second.fractions(metric, name)[1])
        return most - least, difference_upper(most, above, least, below)

    rise, fall = excess(now, before), excess(before, now)
    return Span((-fall[0], rise[0]), (-fall[1], rise[1]))


def matching(evidence: Evidence, dimension: str, value: str) -> Tally | None:
    values = next((values for name, values in evidence.slices.items() if fold(name) == fold(dimension)), {})
    counts = values.get(value) or next((counts for name, counts in values.items() if fold(name) == fold(value)), None)
    return Tally(evidence.evaluation, counts) if counts else None


def compare(evidence: Evidence, baseline: Baseline, now: Block, slices: dict[str, dict[str, Block]]) -> Comparison:
    earlier = Evidence.of(evidence.evaluation, baseline)
    before = earlier.block(earlier.whole)
    changes = {}
    for name, rate in now.metrics.items():
        if rate.value is not None and name in before.metrics and (old := before.metrics[name].value) is not None:
            tallies = (side.basis(side.whole, RATES[name]) for side in (evidence, earlier))
            changes[name] = Change(
                rate.value - old, difference(next(tallies), next(tallies), RATES[name], None, TWO_SIDED).bounds
            )
    paired = None
    if baseline.paired:
        effect = effect_of(evidence.whole, "coverage")
        p = mcnemar(round(baseline.paired.fixed / effect), round(baseline.paired.broken / effect))
        paired = {**baseline.paired.to_json(), "p": p}
    return Comparison(
        baseline.name,
        before.counts,
        before.metrics,
        changes,
        "accuracy" in changes and changes["accuracy"].value > 0 and _fewer_right(now, before),
        _moved(earlier, slices),
        plotted(baseline.risk_coverage, earlier.whole),
        _equal_coverage(evidence.evaluation.risk_coverage, now, baseline.risk_coverage, before),
        paired,
    )


def _fewer_right(now: Block, before: Block) -> bool:
    """Both among known labels and as estimated from them, so that missing labels alone cannot raise the flag."""

    def shares(block: Block) -> Pair:
        estimated = (block.metrics["accuracy"].value or 0) * (block.metrics["coverage"].value or 0)
        return block.counts["right"] / block.counts["eligible"], estimated

    return all(new < old for new, old in zip(shares(now), shares(before), strict=True))


def _moved(earlier: Evidence, slices: dict[str, dict[str, Block]]) -> list[Moved]:
    names = ("coverage", "precision_at_k" if earlier.evaluation.kind == "ranking" else "selective_risk")
    found = []
    for dimension, values in slices.items():
        for value, block in values.items():
            if tally := matching(earlier, dimension, value):
                before = {name: earlier.rate(tally, RATES[name]) for name in names}
                after = {name: block.metrics[name] for name in names}
                # Weighted by size, so that a handful of requests does not head the list.
                size = max(
                    abs((after[name].value or 0) - (before[name].value or 0))
                    * min(after[name].n, before[name].n) ** 0.5
                    for name in names
                )
                if size:
                    found.append((round(size, 9), Moved({dimension: value}, before, after)))
    return [moved for _, moved in sorted(found, key=lambda item: -item[0])[:MOVED]]


def _equal_coverage(points: list[Point], now: Block, old_points: list[Point], before: Block) -> EqualCoverage | None:
    if not points or not old_points:
        return None
    sides = ((by_coverage(points), now.counts["eligible"]), (by_coverage(old_points), before.counts["eligible"]))
    coverage = min(now.counts["answered"] / now.counts["eligible"], *(curve[-1].answered / n for curve, n in sides))
    if not coverage:
        return None

    def risk(curve: list[Point], eligible: int) -> Pair:
        answered = coverage * eligible
        least = wrong_at([(point.answered, point.wrong) for point in curve], answered)
        most = wrong_at([(point.answered, point.wrong + (point.unlabelled or 0)) for point in curve], answered)
        return least / answered, most / answered

    return EqualCoverage(coverage, risk(*sides[0]), risk(*sides[1]))
