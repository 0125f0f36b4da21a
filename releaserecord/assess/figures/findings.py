"""Searches the slices for errors, escalations and missing labels. Findings inform; they never change the verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.assess.figures.curve import by_coverage
from releaserecord.assess.figures.measures import share_of_values
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.counts import PairCell
from releaserecord.record.counted.slices import Where, columns_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Finding
from releaserecord.record.kinds import Mean, leading_mean
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION, RISK
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.significance import fisher_greater, holm

FEWEST = 30
"""A slice with a smaller denominator is not searched."""


@dataclass(frozen=True)
class Search:
    findings: list[Finding]
    """The strongest first."""
    searched: int


class _Share(NamedTuple):
    k: int
    n: int


class _Subset(NamedTuple):
    where: Where
    """Empty for the lowest-scoring quarter of the answers."""
    share: _Share


class _Tested(NamedTuple):
    subset: _Subset
    p: float
    corrected: float


def weak_slices(system: SystemResults) -> Search:
    """The slices with more wrong answers than the rest, or where a mean leads, more values that miss its limit."""
    if mean := leading_mean(system.evaluation):
        return _below_the_limit(system, mean)

    def errors(tally: Tally) -> _Share:
        drawn = tally.sample or tally
        return _Share(drawn.wrong, drawn.counts.label_completion.labelled)

    subsets = _slices(system, errors) + _pairs(system, lambda cell: _Share(cell.wrong, cell.labelled))
    return _search(subsets, errors(system.whole), RISK.effect(system.whole.sample or system.whole))


def _below_the_limit(system: SystemResults, mean: Mean) -> Search:
    limit = mean.strictest_limit(system.evaluation.gates)
    if limit is None:
        return Search([], 0)

    def scored(tally: Tally) -> Tally:
        """The rows that give the whole test's mean."""
        is_sampled = system.overall.measures[mean.name].sampled
        return ((tally.by_people or tally).sample if is_sampled else None) or tally

    def misses(tally: Tally) -> _Share:
        values = scored(tally).counts.measures[mean.name]
        return _Share(values.beyond(limit, mean.better), values.known)

    effect = share_of_values(mean.measure, scored(system.whole), 0, None).effect
    return _search(_slices(system, misses, has_pairs=False), misses(system.whole), effect)


def coverage_gaps(system: SystemResults) -> Search:
    """The slices with more escalations than the rest."""

    def escalations(tally: Tally) -> _Share:
        return _Share(tally.counts.escalated, tally.counts.coverage.eligible)

    subsets = _slices(system, escalations)
    subsets += _pairs(system, lambda cell: _Share(cell.eligible - cell.answered, cell.eligible))
    return _search(subsets, escalations(system.whole), COVERAGE.effect(system.whole))


def label_gaps(system: SystemResults) -> Search:
    """The slices, or the lowest scores, with more missing labels than the rest."""

    def unlabelled(tally: Tally) -> _Share:
        labels = (tally.sample or tally).counts.label_completion
        return _Share(labels.missing, labels.labelled + labels.missing)

    whole = unlabelled(system.whole)
    subsets = _slices(system, unlabelled) + _lowest_scores(system, whole)
    return _search(subsets, whole, LABEL_COMPLETION.effect(system.whole))


def _slices(system: SystemResults, share: Callable[[Tally], _Share], has_pairs: bool = True) -> list[_Subset]:
    """Every slice, apart from those of a crossed dimension that the pairs already hold."""
    results = system.results
    paired = {frozenset(pairs.dimensions) for pairs in results.pairs if has_pairs}
    subsets = []
    for dimension in results.dimensions:
        if frozenset(columns_of(dimension)) in paired:
            continue
        for one in results.slices_of(dimension):
            subsets.append(_Subset(one.where, share(system.tally(one.counts))))
    return subsets


def _pairs(system: SystemResults, share: Callable[[PairCell], _Share]) -> list[_Subset]:
    subsets = []
    for pairs in system.results.pairs:
        first, second = pairs.dimensions
        for cell in pairs.cells:
            subsets.append(_Subset({first: cell.first, second: cell.second}, share(cell)))
    return subsets


def _lowest_scores(system: SystemResults, unlabelled: _Share) -> list[_Subset]:
    """The missing labels in about the lowest-scoring quarter of the answers, if the curve shows them."""
    points = [point for point in by_coverage(system) if 0 < point.answered < unlabelled.n]
    if not points or system.whole.sample is not None:
        return []
    cut = min(points, key=lambda point: abs(point.answered - 0.75 * unlabelled.n))
    if cut.unlabelled is None or cut.answered < unlabelled.n / 2:
        return []
    return [_Subset({}, _Share(unlabelled.k - cut.unlabelled, unlabelled.n - cut.answered))]


def _search(subsets: list[_Subset], whole: _Share, effect: float) -> Search:
    searched = [subset for subset in subsets if FEWEST <= subset.share.n < whole.n]
    p_values = [_p_above_rest(subset.share, whole, effect) for subset in searched]
    significant = [test for test in map(_Tested, searched, p_values, holm(p_values)) if test.corrected <= ALPHA]

    def strongest_first(test: _Tested) -> tuple[float, float]:
        # Very small p values all round to zero, and the excess over the expected count orders those.
        expected = test.subset.share.n * whole.k / whole.n
        return test.p, expected - test.subset.share.k

    significant.sort(key=strongest_first)
    findings = [_finding(test, whole) for test in _without_explained_pairs(significant, subsets, effect)]
    return Search(findings, len(searched))


def _p_above_rest(part: _Share, within: _Share, effect: float) -> float:
    """Grouped requests are tested at their effective counts."""
    k, n = round(part.k / effect), round(part.n / effect)
    rest_k, rest_n = round((within.k - part.k) / effect), round((within.n - part.n) / effect)
    return fisher_greater(k, n, min(rest_k, rest_n), rest_n)


def _without_explained_pairs(significant: list[_Tested], subsets: list[_Subset], effect: float) -> list[_Tested]:
    """A pair is a finding only if it stands out within each of its values. Otherwise that value explains it."""
    singles = {next(iter(subset.where.items())): subset.share for subset in subsets if len(subset.where) == 1}
    pairs = [test for test in significant if len(test.subset.where) > 1]
    kept = []
    for test in significant:
        if len(test.subset.where) <= 1 or _stands_out(test.subset, singles, effect, ALPHA / len(pairs)):
            kept.append(test)
    return kept


def _stands_out(pair: _Subset, singles: dict[tuple[str, str], _Share], effect: float, alpha: float) -> bool:
    parents = [singles[item] for item in pair.where.items() if item in singles]
    return all(_p_above_rest(pair.share, parent, effect) <= alpha for parent in parents)


def _finding(test: _Tested, whole: _Share) -> Finding:
    where, (k, n) = test.subset
    finding = Finding(where=where, k=k, n=n, rest_k=whole.k - k, rest_n=whole.n - n, p=test.corrected)
    if not where:
        return finding.but(lowest_scores=True)
    return finding
