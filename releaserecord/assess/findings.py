"""Searches the slices for errors, escalations and missing labels. Findings inform; they never change the verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from releaserecord.assess.curve import by_coverage
from releaserecord.assess.rates import Evidence, effect_of
from releaserecord.assess.results import Finding
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.tally import Tally
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.significance import fisher_greater, holm

FEWEST, LISTED = 30, 10
Share = tuple[int, int]
Search = tuple[list[Finding], int]


@dataclass(frozen=True)
class _Part:
    where: dict[str, str]
    """Empty for the lowest-scoring quarter of answers."""
    share: Share


def weak_slices(evidence: Evidence) -> Search:
    def errors(tally: Tally) -> Share:
        tally = tally.sample or tally
        return tally.wrong, tally.counts.label_completion.labelled

    parts = [
        *_slices(evidence, errors),
        *_pairs(evidence, lambda eligible, answered, labelled, wrong: (wrong, labelled)),
    ]
    return _search(parts, errors(evidence.whole), effect_of(evidence.whole.sample or evidence.whole, "selective_risk"))


def coverage_gaps(evidence: Evidence) -> Search:
    def escalations(tally: Tally) -> Share:
        return tally.counts.escalated, tally.counts.coverage.eligible

    pairs = _pairs(evidence, lambda eligible, answered, labelled, wrong: (eligible - answered, eligible))
    parts = [*_slices(evidence, escalations), *pairs]
    return _search(parts, escalations(evidence.whole), effect_of(evidence.whole, "coverage"))


def label_gaps(evidence: Evidence) -> Search:
    def unlabelled(tally: Tally) -> Share:
        labels = (tally.sample or tally).counts.label_completion
        return labels.missing, labels.labelled + labels.missing

    parts, (missing, answered) = list(_slices(evidence, unlabelled)), unlabelled(evidence.whole)
    points = [point for point in by_coverage(evidence.evaluation.risk_coverage) if 0 < point.answered < answered]
    if points and not evidence.whole.sample:
        cut = min(points, key=lambda point: abs(point.answered - 0.75 * answered))
        if cut.unlabelled is not None and cut.answered >= answered / 2:
            parts.append(_Part({}, (missing - cut.unlabelled, answered - cut.answered)))
    return _search(parts, (missing, answered), effect_of(evidence.whole, "label_completion"))


def _slices(evidence: Evidence, share: Callable[[Tally], Share]) -> Iterator[_Part]:
    evaluation = evidence.evaluation
    paired = {frozenset(pairs.dimensions) for pairs in evaluation.pairs}
    for dimension in evaluation.dimensions:
        if frozenset(dimension.split(CROSS)) not in paired:
            for value, counts in evaluation.slices[dimension].items():
                names, values = dimension.split(CROSS), value.split(CROSS)
                where = dict(zip(names, values, strict=True)) if len(names) == len(values) else {dimension: value}
                yield _Part(where, share(Tally(evaluation, counts)))


def _pairs(evidence: Evidence, share: Callable[[int, int, int, int], Share]) -> Iterator[_Part]:
    for pairs in evidence.evaluation.pairs:
        for cell in pairs.cells:
            yield _Part(dict(zip(pairs.dimensions, cell[:2], strict=True)), share(*cell[2:]))


def _search(parts: list[_Part], whole: Share, effect: float) -> Search:
    def against(part: Share, within: Share) -> float:
        """Grouped requests are tested at their effective counts."""
        k, n, rest_k, rest_n = (round(x / effect) for x in (*part, within[0] - part[0], within[1] - part[1]))
        return fisher_greater(k, n, min(rest_k, rest_n), rest_n)

    singles = {next(iter(part.where.items())): part.share for part in parts if len(part.where) == 1}
    tested = [part for part in parts if FEWEST <= part.share[1] < whole[1]]
    raw = [against(part.share, whole) for part in tested]
    found = [(p, adjusted, part) for p, adjusted, part in zip(raw, holm(raw), tested, strict=True) if adjusted <= ALPHA]
    pairs = sum(len(part.where) > 1 for _, _, part in found)

    def stands_alone(part: _Part) -> bool:
        parents = [singles[item] for item in part.where.items() if item in singles and len(part.where) > 1]
        return all(against(part.share, parent) <= ALPHA / pairs for parent in parents)

    # Very small p values all round to zero; the excess over the whole orders those.
    found.sort(key=lambda item: (item[0], item[2].share[1] * whole[0] / whole[1] - item[2].share[0]))
    findings = [
        Finding(part.where, *part.share, whole[0] - part.share[0], whole[1] - part.share[1], p, not part.where or None)
        for _, p, part in found
        if stands_alone(part)
    ]
    return findings[:LISTED], len(tested)
