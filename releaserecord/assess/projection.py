"""Carries an enriched set over to real traffic, by weighting the positives and the rest by the real prevalence."""

from collections.abc import Collection
from dataclasses import dataclass

from releaserecord.assess.rates import Span, effect_of, scaled, span
from releaserecord.assess.results import Pair
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import COULD_BE, NEGATIVE, POSITIVE, Metric
from releaserecord.bundle.tally import Fraction, Tally


@dataclass(frozen=True)
class Stratum:
    """Within the positives or the rest: k of n known requests, and unlabelled ones that could count for or against."""

    k: int
    n: int
    could_count: int
    could_not: int


def depends_on_mix(evaluation: Evaluation, metric: Metric, name: str | None) -> bool:
    """Whether the share of positives in the set changes this figure."""
    other_class = name not in (None, evaluation.positive_class)
    return not metric.is_fact and (not metric.within_class or (other_class and metric.name == "false_positive_rate"))


def weigh(tally: Tally, strata: tuple[Stratum | None, Stratum | None], alpha: float) -> Span:
    """A share of real traffic. A stratum is None when none of its requests can count."""
    prevalence = tally.evaluation.dataset.prevalence or 0.0
    totals = [0.0] * 4
    for stratum, weight, like in zip(
        strata, (prevalence, 1 - prevalence), ("recall", "false_positive_rate"), strict=True
    ):
        if stratum:
            effect = effect_of(tally, like)
            least = Fraction(stratum.k, stratum.n + stratum.could_not, effect)
            found = span(
                least, Fraction(stratum.k + stratum.could_count, stratum.n + stratum.could_count, effect), alpha
            )
            totals = [total + weight * end for total, end in zip(totals, found.range + found.bounds, strict=True)]
    return Span((totals[0], totals[1]), (totals[2], totals[3]))


def share(tally: Tally, members: Collection[str], alpha: float) -> Span:
    """The share of real traffic in these parts, with each stratum bounded at `alpha`."""
    parts = tally.parts()

    def stratum(side: tuple[str, ...]) -> Stratum | None:
        possible = {part for part in side if part != "confused" or len(tally.evaluation.classes) > 2}
        if not (inside := possible.intersection(members)):
            return None

        def could_be(among: set[str]) -> int:
            return sum(parts[part] for part, options in COULD_BE.items() if among.intersection(options))

        known = sum(parts[part] for part in inside), sum(parts[part] for part in side)
        return Stratum(*known, could_be(inside), could_be(possible - inside))

    return weigh(tally, (stratum(POSITIVE), stratum(NEGATIVE)), alpha)


def project(tally: Tally, metric: Metric, alpha: float) -> Span:
    """A rate in real traffic. `alpha` is divided among the separate bounds that it rests on: two, or up to four."""
    parts, known = tally.parts(), {*metric.top, *metric.rest}
    bounds = 0
    for side in map(set, (POSITIVE, NEGATIVE)):
        used = [bool(side.intersection(half)) for half in (metric.top, metric.rest)]
        outside = side - known
        complementary = not any(parts[part] for part in outside) and not (outside and parts["e"])
        bounds += sum(used) - (all(used) and complementary)
    top, rest = (share(tally, half, alpha / bounds) for half in (metric.top, metric.rest))

    def ratio(above: Pair, beside: Pair) -> Pair:
        low, high = above[0] + beside[1], above[1] + beside[0]
        return scaled(metric, above[0], low) if low else 0.0, scaled(metric, above[1], high) if high else 1.0

    return Span(ratio(top.range, rest.range), ratio(top.bounds, rest.bounds))


def can_project(metric: Metric) -> bool:
    """Reviews are not counted by class, so they cannot be weighted."""
    return metric.name != "end_to_end_success"
