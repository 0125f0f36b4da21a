"""A measure's bins, count and sum must fit each other, its range, and its slices."""

import math
from bisect import bisect_right
from itertools import accumulate, pairwise

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, disagree, problem
from releaserecord.record.counted.counts import BY_PEOPLE, Counts, Point
from releaserecord.record.counted.evaluation import Baseline, Evaluation, Results
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Bin, Differences, Measure, Values, requests_in, total_worsening
from releaserecord.record.counted.paired import Unshared
from releaserecord.record.counted.slices import find_dimension, find_slice
from releaserecord.record.figures.interval import Interval
from releaserecord.record.soundness.groups import check_mean_sums, check_value_sums

_ROUNDING = 1e-9
"""How far two ways of adding the same floats may differ, as a share of the sum of their sizes."""


def check_measures(evaluation: Evaluation, results: Results, place: Place, is_baseline: bool = False) -> Problems:
    """A baseline may leave a measure out. So may all the slices of a dimension, unless a gate on it names that."""
    measures, gates = evaluation.every_measure, evaluation.gates
    found = list(_check_block(evaluation, results.counts, (*place, "counts")))
    for dimension, blocks in results.slices.items():
        for value, counts in blocks.items():
            found += _check_block(evaluation, counts, (*place, "slices", dimension, value))
    yield from found
    if found:
        return
    for name in measures:
        if is_baseline:
            yield from _check_slices(name, results, [], place)
        elif name in results.counts.measures:
            yield from _check_slices(name, results, gates, place)
        else:
            yield problem("missing-key", (*place, "counts"), f"has no values of the measure `{name}`")
    if evaluation.quality in measures:
        yield from _check_inner_slices(str(evaluation.quality), results, place)
    yield from _check_totals_on_curve(evaluation, results, (*place, "risk_coverage"))


def _check_block(evaluation: Evaluation, counts: Counts, place: Place) -> Problems:
    """The blocks of a sample or an audit hold labels, and so have no values but a quality's."""
    measures = evaluation.every_measure
    for path, inner in counts.inner.items():
        for name, values in inner.measures.items():
            at = (*place, *path, "measures", name)
            drawn_from = counts.inner.get(path[:-1], counts).measures.get(name)
            if name != evaluation.quality or name not in measures:
                yield problem("conflicting-keys", at, "does not apply to a sample")
            elif found := list(_check_values(measures[name], values, inner, at)):
                yield from found
            elif path != BY_PEOPLE and drawn_from and not values.could_be_among(drawn_from):
                yield disagree(at, "holds values that are not among those that it was drawn from")
    for name, values in counts.measures.items():
        at = (*place, "measures", name)
        if name in measures:
            yield from _check_values(measures[name], values, counts, at)
        else:
            yield problem("unknown-key", at, "is not one of the evaluation's `measures`")


def _check_values(measure: Measure, values: Values, counts: Counts, place: Place) -> Problems:
    expected = counts.coverage.answered if measure.over == "answers" else counts.coverage.eligible
    if values.size != expected:
        added = f"{values.known:,} values + {values.missing:,} missing = {values.size:,}"
        yield disagree(place, f"has {added}, but there are {expected:,} {measure.over}")
    found = list(_check_bins(values.bins, measure.range, (*place, "bins")))
    yield from found
    if not found and not _can_add_up_to(values.bins, values.total, _magnitude(values.bins)):
        yield disagree((*place, "total"), f"is {values.total:g}, which the bins cannot add up to")
    yield from check_value_sums(values, counts, place)
    if trusted := values.without_errored:
        at = (*place, "without_errored")
        yield from _check_values(measure, trusted, counts, at)
        errored = values.errored
        if measure.over == "requests" and errored < counts.coverage.errored:
            yield disagree(at, f"allows for {errored:,} errors, not {counts.coverage.errored:,}")
        if not max(errored, values.missing) <= trusted.missing <= errored + values.missing:
            message = f"has {trusted.missing:,} missing, but {values.missing:,} have no value and {errored:,} errored"
            yield disagree(at, message)


def _check_bins(bins: list[Bin], possible: Interval | None, place: Place) -> Problems:
    ends: list[float] = []
    for one in bins:
        ends += [one.least, one.greatest]
    if not all(earlier <= later for earlier, later in pairwise(ends)):
        yield disagree(place, "are not in rising order, or overlap")
    elif ends and possible and not possible.low <= ends[0] <= ends[-1] <= possible.high:
        yield disagree(place, f"reach outside the range from {possible.low:g} to {possible.high:g}")
    if any(one.requests == 0 for one in bins):
        yield disagree(place, "have one with no requests", "leave it out")


def _magnitude(bins: list[Bin]) -> float:
    """The most that the values' sizes could add up to."""
    return sum(max(abs(one.least), abs(one.greatest)) * one.requests for one in bins)


def _can_add_up_to(bins: list[Bin], total: float, magnitude: float) -> bool:
    least = sum(one.least * one.requests for one in bins)
    most = sum(one.greatest * one.requests for one in bins)
    return least - _ROUNDING * magnitude <= total <= most + _ROUNDING * magnitude


def _check_slices(name: str, results: Results, gates: list[Gate], place: Place) -> Problems:
    gated = {find_dimension(gate.columns, results.dimensions) for gate in gates if gate.values_judged == name}
    whole = results.counts.measures.get(name)
    for dimension, blocks in results.slices.items():
        at = (*place, "slices", dimension)
        parts = [counts.measures[name] for counts in blocks.values() if name in counts.measures]
        if not parts and dimension not in gated:
            continue
        if whole is None or len(parts) < len(blocks):
            yield problem("slices-disagree", at, f"needs the measure `{name}` in every slice, and overall")
        else:
            yield from _check_sums(name, whole, parts, at)


def _check_inner_slices(name: str, results: Results, place: Place) -> Problems:
    """Typed slices may all leave out their samples."""
    for path, whole in results.counts.inner.items():
        for dimension, blocks in results.slices.items():
            inner = (counts.inner.get(path) for counts in blocks.values())
            parts = [block.measures[name] for block in inner if block and name in block.measures]
            if parts and name in whole.measures:
                yield from _check_sums(name, whole.measures[name], parts, (*place, "slices", dimension))


def _check_totals_on_curve(evaluation: Evaluation, results: Results, place: Place) -> Problems:
    """A looser threshold adds values within the quality's range, and the one in use gives the test's own total."""
    points = sorted(results.risk_coverage, key=lambda point: point.answered)
    name = evaluation.quality or ""
    measure, values = evaluation.measures.get(name), results.counts.measures.get(name)
    if any((point.total is None) != (evaluation.quality is None) for point in points):
        yield problem("curve-disagrees", place, "has a `total` at each point for `scores`, and for no other kind")
    elif points and values and measure and measure.range:
        low, high = measure.range
        rounding = _ROUNDING * points[-1].answered * max(abs(low), abs(high))
        for strict, loose in pairwise([Point(answered=0, wrong=0), *points]):
            added, total = loose.labelled - strict.labelled, (loose.total or 0) - (strict.total or 0)
            if loose.wrong or not added * low - rounding <= total <= added * high + rounding:
                yield problem("curve-disagrees", place, f"has totals that {loose.answered:,} answers cannot give")
                return
        in_use = [point.total or 0 for point in points if point.answered == results.counts.coverage.answered]
        if any(abs(total - values.total) > rounding for total in in_use):
            yield problem("curve-disagrees", place, f"does not have the test's total, {values.total:g}, where it runs")


def _check_sums(name: str, whole: Values, parts: list[Values], place: Place) -> Problems:
    missing = sum(part.missing for part in parts)
    total = sum(part.total for part in parts)
    bins = [one for part in parts for one in part.bins]
    if missing != whole.missing:
        message = f"does not add up: `{name}` has {missing:,} missing, but {whole.missing:,} overall"
        yield problem("slices-disagree", place, message)
    elif not math.isclose(total, whole.total, rel_tol=0, abs_tol=_ROUNDING * _magnitude(bins)):
        message = f"does not add up: the total of `{name}` is {total:g}, but {whole.total:g} overall"
        yield problem("slices-disagree", place, message)
    elif not (_could_be_as_low(bins, whole.bins) and _could_be_as_low(whole.bins, bins)):
        yield problem("slices-disagree", place, f"does not add up: the bins of `{name}` hold other values overall")


def _could_be_as_low(bins: list[Bin], others: list[Bin]) -> bool:
    """Whether `bins` could have as many values up to each point as `others` surely have."""
    rising = sorted(bins)
    starts = [one.least for one in rising]
    could_have = [0, *accumulate(one.requests for one in rising)]
    surely_have = 0
    for other in sorted(others, key=lambda one: one.greatest):
        surely_have += other.requests
        if could_have[bisect_right(starts, other.greatest)] < surely_have:
            return False
    return True


def check_differences(evaluation: Evaluation, baseline: Baseline, place: Place) -> Problems:
    """The differences from a baseline must fit both systems' own values, which must be sound first."""
    if baseline.paired is None:
        return
    for index, differences in enumerate(baseline.paired.differences):
        at = (*place, "paired", "differences", index)
        measure = evaluation.every_measure.get(differences.measure)
        now, before = _values_in(evaluation, differences), _values_in(baseline, differences)
        if differences.sums:
            yield from check_mean_sums(differences.sums, requests_in(differences.bins), at)
        if measure is not None and now is not None and before is not None:
            unshared = baseline.unshared_in(differences.dimension, differences.value)
            yield from _check_one_difference(differences.bins, measure, now, before, unshared, at)
        elif differences.bins:
            yield disagree(at, "is for values that one of the two systems does not have")


def _check_one_difference(
    bins: list[Bin], measure: Measure, now: Values, before: Values, unshared: Unshared, place: Place
) -> Problems:
    if measure.range is None or measure.better is None:
        yield disagree(place, "is for a measure that lacks `range` or `better`")
        return
    low, high = measure.range
    yield from _check_bins(bins, Interval(low - high, high - low), (*place, "bins"))
    requests = requests_in(bins)
    shared = requests - unshared.requests
    if shared > min(now.size, before.size):
        yield disagree(place, f"has {shared:,} requests, which is more than one system has")
    elif aligned := unshared.aligned(requests, measure.over, now, before):
        total = total_worsening(measure.range, measure.better, *aligned).high
        if not _can_add_up_to(bins, total, requests * max(abs(low), abs(high))):
            yield disagree(place, "does not add up to the difference of the two systems' totals")


def _values_in(results: Results, differences: Differences) -> Values | None:
    if differences.dimension is None:
        return results.counts.measures.get(differences.measure)
    found = find_slice(results.slices, differences.dimension, differences.value or "")
    if found is None:
        return None
    return found.counts.measures.get(differences.measure)
