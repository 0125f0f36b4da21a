"""Sums over groups must be ones that a block's requests can give."""

from itertools import pairwise

from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems, disagree, problem, require, unknown_classes
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.groups import Ends, Groups, GroupSums, MeanSums, Squares, sum_of_products
from releaserecord.record.counted.named import Values
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.tally import Tally
from releaserecord.record.metrics import METRICS, RateMetric
from releaserecord.record.metrics.named import of_check
from releaserecord.record.metrics.overall import COVERAGE, PRECISION_AT_K
from releaserecord.stats.groups import turned

_ROUNDING = 1e-9


def check_groups(tally: Tally, place: Place) -> Problems:
    """`place` is that of the block, whose other counts must be sound."""
    if ends := PRECISION_AT_K.sums(tally):
        yield from _check_ends(tally, tally.counts.coverage.eligible, PRECISION_AT_K, None, ends, place)
    groups = tally.counts.groups
    if groups is None:
        return
    at = (*place, "groups")
    yield from unknown_classes([*groups.classes, *groups.class_sums], tally.terms.classes, at)
    yield from _check_successes(tally, groups, at)
    yield from _check_squares(tally, groups.count, groups.squares, None, at)
    for of_class, by_metric in groups.classes.items():
        yield from _check_squares(tally, groups.count, by_metric, of_class, at)
    yield from _check_rates(tally, groups, at)
    yield from _check_audit(tally, groups, at)
    yield from _check_products(tally, groups, at)
    if (sent := groups.sent_sums.get("all")) and not _fits_some_count(
        sent.most, tally.counts.coverage.eligible, groups.count
    ):
        yield disagree((*at, "sent_sums"), "are not those of a share of the requests")


def check_value_sums(values: Values, counts: Counts, place: Place) -> Problems:
    """`place` is that of one measure's values in a block."""
    if counts.groups is None:
        if values.sums or values.within_sums:
            yield disagree(place, "has sums over groups, but the requests have no `groups`")
        return
    for of_mean in values.sums or ():
        yield from check_mean_sums(of_mean, values.size, place)
    for name, ends in values.within_sums.items():
        if not all(_fits_some_count(sums, values.size, counts.groups.count) for sums in ends):
            yield disagree(place, f"has sums for `{name}` that {values.size:,} values cannot give")


def _fits_some_count(sums: GroupSums, n: int, groups: int) -> bool:
    is_in_order = (
        sums.squares <= sums.products <= sums.size_squares and sums.products**2 <= sums.squares * sums.size_squares
    )
    return is_in_order and _sizes_fit(sums, n, groups)


def check_mean_sums(sums: MeanSums, n: int, place: Place) -> Problems:
    """Each of n values is from 0 to 1, so a group's total is at most its size."""
    rising = [
        (sums.total**2 / max(n, 1), sums.value_squares, sums.total, n),
        (sums.value_squares, sums.squares, sums.products, sums.total * sums.largest),
        (sums.products**2 / max(sums.size_squares, 1), sums.squares, sums.size_squares),
    ]
    rounding = _ROUNDING * sums.size_squares
    if not _sizes_fit(sums, n, n) or any(low > high + rounding for one in rising for low, high in pairwise(one)):
        yield disagree((*place, "sums"), f"are not those of {n:,} values in groups")


def _sizes_fit(sums: GroupSums | MeanSums, n: int, groups: int) -> bool:
    at_least = sums.largest**2 + n - sums.largest
    return (
        sums.largest <= n and at_least <= sums.size_squares <= n * sums.largest and n**2 <= sums.size_squares * groups
    )


def can_give(sums: GroupSums, k: int, n: int, groups: int) -> bool:
    """Whether so many groups, with k of their n requests counted, can have these sums. The rest must fit too."""
    if not _sizes_fit(sums, n, groups):
        return False
    for counted, (size_squares, products, squares, largest) in ((k, sums), (n - k, turned(sums))):
        is_in_order = counted <= squares <= products <= counted * largest
        if not is_in_order or not squares <= counted**2 <= squares * groups or products**2 > squares * size_squares:
            return False
    return True


def _check_successes(tally: Tally, groups: Groups, place: Place) -> Problems:
    """A group succeeds, lacks only labels, or fails. Each of those takes at least one request of its own sort."""
    if groups.succeeded is None:
        if groups.unlabelled:
            yield from require(groups, place, "succeeded")
        return
    failed = groups.count - groups.succeeded - groups.unlabelled
    mistakes = tally.wrong + tally.counts.escalated
    missing = tally.counts.label_completion.missing
    enough_requests = groups.succeeded <= tally.right and groups.unlabelled <= missing and failed <= mistakes
    enough_groups = failed >= min(mistakes, 1) and failed + groups.unlabelled >= min(missing, 1)
    if not (enough_requests and enough_groups):
        found = f"{groups.succeeded:,} succeeded and {groups.unlabelled:,} unlabelled of {groups.count:,}"
        requests = f"{tally.right:,} right, {missing:,} unlabelled and {mistakes:,} wrong or unanswered requests"
        yield disagree(place, f"has {found}, which {requests} cannot give")


def _check_squares(
    tally: Tally, groups: int, by_metric: dict[str, Squares], of_class: str | None, place: Place
) -> Problems:
    """The squares of group sizes that total n add up to at least n and n² / groups, and to at most n²."""
    for name, squares in by_metric.items():
        metric = METRICS.get(name)
        if not isinstance(metric, RateMetric) or metric.per_class != (of_class is not None):
            yield problem("bad-value", place, f"has no place for `{name}`")
            continue
        fractions = metric.fractions(tally, of_class)
        for n, square in ((fractions.least.n, squares.least), (fractions.most.n, squares.most)):
            if not n <= square <= n**2 <= square * groups:
                yield disagree(place, f"gives `{name}` {square:,}, which {groups:,} groups of {n:,} requests cannot")


def _check_rates(tally: Tally, groups: Groups, place: Place) -> Problems:
    for of_class, by_metric in [(None, groups.sums), *groups.class_sums.items()]:
        for name, ends in by_metric.items():
            metric = METRICS.get(name)
            if isinstance(metric, RateMetric) and metric.per_class == (of_class is not None):
                yield from _check_ends(tally, groups.count, metric, of_class, ends, place)
            else:
                yield problem("bad-value", place, f"has no place for `{name}`")
    for name, ends in groups.check_sums.items():
        if name in tally.counts.checks:
            yield from _check_ends(tally, groups.count, of_check(name), None, ends, place)


def _check_ends(
    tally: Tally, groups: int, metric: RateMetric, of_class: str | None, ends: Ends, place: Place
) -> Problems:
    _, least, most = metric.fractions(tally, of_class)
    squares = metric.squares(tally, of_class)
    if squares is not None and squares != (ends.least.size_squares, ends.most.size_squares):
        yield disagree(place, f"gives `{metric.name}` sums that do not begin with its squares, {list(squares)}")
        return
    for fraction, sums in ((least, ends.least), (most, ends.most)):
        if not can_give(sums, fraction.k, fraction.n, groups):
            yield _impossible(place, f"`{metric.name}`", sums, fraction.k, fraction.n)
            return


def _impossible(place: Place, what: str, sums: GroupSums, k: int, n: int) -> Problem:
    return disagree(place, f"gives {what} the sums {list(sums)}, which its groups cannot have with {k:,} of {n:,}")


def _check_audit(tally: Tally, groups: Groups, place: Place) -> Problems:
    audit = tally.counts.audit
    if audit is None:
        return
    within = {"flagged": [audit.flagged], "passed": [audit.passed], "all": [audit.flagged, audit.passed]}
    for name, sums in groups.audit_sums.items():
        k, n = sum(one.wrong for one in within[name]), sum(one.answers for one in within[name])
        if not can_give(sums, k, n, groups.count):
            yield _impossible(place, f"the audit's `{name}`", sums, k, n)


def _check_products(tally: Tally, groups: Groups, place: Place) -> Problems:
    """Each part is a share of all the requests, whose sums the products give."""
    of_all = groups.sums.get(COVERAGE.name)
    if not groups.products or of_all is None:
        return
    every = {part.value: 1.0 for part in Part}
    for part in Part:
        one = {part.value: 1.0}
        products, squares = sum_of_products(groups.products, one, every), sum_of_products(groups.products, one, one)
        sums = of_all.most._replace(products=round(products), squares=round(squares))
        if not can_give(sums, tally.parts()[part], tally.counts.coverage.eligible, groups.count):
            yield disagree((*place, "products"), f"do not fit the requests in the part `{part}`")
            return
