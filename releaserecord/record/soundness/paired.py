"""What a baseline shares with a release cannot be more than either of them has."""

from collections import Counter

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, disagree
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.evaluation import Baseline, Evaluation, Results
from releaserecord.record.counted.groups import Product, sum_of_products
from releaserecord.record.counted.paired import Moves, Side, Unshared, sort_name
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import find_slice
from releaserecord.record.counted.tally import Tally


def check_shared(evaluation: Evaluation, baseline: Baseline, place: Place) -> Problems:
    """Both systems' own counts must be sound first."""
    fewest = min(evaluation.counts.coverage.eligible, baseline.counts.coverage.eligible)
    if baseline.shared_ids is not None and baseline.shared_ids > fewest:
        yield disagree((*place, "shared_ids"), f"is more than one system's {fewest:,} requests")
    for index, unshared in enumerate(baseline.unshared):
        yield from _check_unshared(evaluation, baseline, unshared, (*place, "unshared", index))
    if baseline.paired is None:
        return
    for index, moves in enumerate(baseline.paired.moves):
        at = (*place, "paired", "moves", index)
        total = sum(cell.requests for cell in moves.cells)
        if moves.dimension is None and total != baseline.paired.requests:
            yield disagree(at, f"has {total:,} requests, not {baseline.paired.requests:,}")
        yield from _check_margins(evaluation, baseline, moves, at)


def _check_unshared(evaluation: Evaluation, baseline: Baseline, unshared: Unshared, place: Place) -> Problems:
    sides = ("this release", evaluation, unshared.only_release), ("the baseline", baseline, unshared.only_baseline)
    for whose, results, given in sides:
        counts = _block(results, unshared)
        if given.requests > (counts.coverage.eligible if counts else 0):
            yield disagree(place, f"has more requests than {whose} has")
        elif max(given.answers, given.groups) > given.requests:
            yield disagree(place, f"has more answers or groups than requests for {whose}")


def _check_margins(evaluation: Evaluation, baseline: Baseline, moves: Moves, place: Place) -> Problems:
    if moves.of_class is not None and moves.of_class not in evaluation.classes:
        yield disagree(place, f"is for `{moves.of_class}`, which is not a class")
        return
    if moves.check is not None and moves.check not in evaluation.checks:
        yield disagree(place, f"is for `{moves.check}`, which is not a check")
        return
    before: Counter[Part] = Counter()
    after: Counter[Part] = Counter()
    for cell in moves.cells:
        before[cell.before] += cell.requests
        after[cell.after] += cell.requests
    if moves.products and not _products_fit(moves.products, {"before": before, "after": after}):
        yield disagree(place, "has products that the requests in its parts cannot give")
    for whose, results, margin in (("the baseline", baseline, before), ("this release", evaluation, after)):
        counts = _block(results, moves)
        if counts is None:
            yield disagree(place, f"is for a slice that {whose} does not have")
        elif not margin <= _parts(Tally(evaluation, counts), moves):
            yield disagree(place, f"has more requests in a part than {whose} has")


def _products_fit(products: list[Product], margins: dict[Side, Counter[Part]]) -> bool:
    """A part's square is from its size to that squared, and both systems have the same groups."""
    for side, margin in margins.items():
        for part in Part:
            one = {sort_name(side, part): 1.0}
            if not margin[part] <= sum_of_products(products, one, one) <= margin[part] ** 2:
                return False
    unmatched = {sort_name(side, part): 1.0 if side == "after" else -1.0 for side in margins for part in Part}
    return sum_of_products(products, unmatched, unmatched) == 0


def _parts(tally: Tally, moves: Moves) -> Counter[Part]:
    if moves.check is not None:
        return tally.of_check(moves.check).parts()
    return tally.parts(moves.of_class)


def _block(results: Results, within: Moves | Unshared) -> Counts | None:
    if within.dimension is None:
        return results.counts
    found = find_slice(results.slices, within.dimension, within.value or "")
    return found.counts if found else None
