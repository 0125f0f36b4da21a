"""The slices of a dimension must add up to the whole, and a pair of slices must fit inside each of the two."""

from collections import Counter
from typing import NamedTuple

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, missing, problem, require
from releaserecord.record.counted.counts import Counts, PairCell, Pairs
from releaserecord.record.counted.slices import Slices
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Terms
from releaserecord.record.soundness.audit import named_audit_counts
from releaserecord.record.soundness.counts import check_counts
from releaserecord.record.soundness.named import named_check_counts
from releaserecord.record.soundness.terms import has_usable_classes
from releaserecord.text import fold

_OPTIONAL = ("review", "errored", "ineligible", "sample")
"""Slices may leave these counts out, but those that they give must add up."""
_TERMS_SHOWN = 8


def check_slices(terms: Terms, whole: Counts | None, slices: Slices, place: Place) -> Problems:
    """`whole` is None when it has problems of its own, and then the slices are only checked one by one."""
    for dimension, values in slices.items():
        at = (*place, dimension)
        found = list(_check_each_slice(terms, values, at))
        yield from found
        if found or whole is None or not has_usable_classes(terms):
            continue
        yield from _check_sums(terms, whole, values, at)
        for value, counts in values.items():
            yield from _check_same_keys(whole, counts, (*at, value))


def _check_same_keys(whole: Counts, counts: Counts, place: Place) -> Problems:
    """A gate may judge any slice, so each has the groups and the checks that the whole has. A draw may miss it."""
    if whole.groups:
        yield from require(counts, place, "groups")
        if counts.groups and whole.groups.succeeded is not None:
            yield from require(counts.groups, (*place, "groups"), "succeeded")
    for name in whole.checks:
        if name not in counts.checks:
            yield missing((*place, "checks"), name, "Each slice needs the counts of every check.")


def _check_each_slice(terms: Terms, values: dict[str, Counts], place: Place) -> Problems:
    if len(set(map(fold, values))) < len(values):
        yield problem("conflicting-keys", place, "has values that differ only in letter case")
    for value, counts in values.items():
        yield from check_counts(terms, counts, (*place, value), is_whole=False)


def _check_sums(terms: Terms, whole: Counts, values: dict[str, Counts], place: Place) -> Problems:
    expected = _named_counts(Tally(terms, whole))
    slices = [_named_counts(Tally(terms, counts)) for counts in values.values()]
    totals: Counter[str] = Counter()
    for named in slices:
        totals.update(named)
    for name in dict.fromkeys([*expected, *totals]):
        is_left_out = name.startswith(_OPTIONAL) and totals[name] == 0
        if totals[name] != expected[name] and not is_left_out:
            added = _spell_sum([named[name] for named in slices])
            yield problem(
                "slices-disagree", place, f"does not add up: {name} is {added}, but {expected[name]:,} overall"
            )


def _spell_sum(numbers: list[int]) -> str:
    shown = [f"{n:,}" for n in numbers[:_TERMS_SHOWN]]
    if len(numbers) > _TERMS_SHOWN:
        shown.append("…")
    return f"{' + '.join(shown) or 0} = {sum(numbers):,}"


def _named_counts(tally: Tally) -> Counter[str]:
    """Every count that adds up over slices, under the name that a message gives it."""
    counts = tally.counts
    named: Counter[str] = Counter(dict(counts.coverage))
    named["labelled"] = counts.label_completion.labelled
    named["unlabelled"] = counts.label_completion.missing
    if not tally.cells:
        named["wrong"] = tally.wrong
    for name, n in tally.support.items():
        named[f"support of `{name}`"] = n
    for name, n in tally.unlabelled.items():
        named[f"unlabelled `{name}`"] = n
    for (actual, predicted), n in tally.cells.items():
        named[f"`{actual}` predicted as `{predicted}`"] = n
    named.update(named_check_counts(counts))
    named.update(named_audit_counts(counts))
    if counts.review:
        for name, n in counts.review:
            named[f"review.{name}"] = n
    for block, inner in {"sample": tally.sample, "people's": tally.by_people, "drawn": tally.drawn_for_audit}.items():
        if inner:
            named.update({f"{block} {name}": n for name, n in _named_counts(inner).items()})
    return named


class _Sizes(NamedTuple):
    escalated: int
    answered: int
    right: int
    wrong: int

    def fits_in(self, room: "_Sizes") -> bool:
        return all(0 <= n <= most for n, most in zip(self, room, strict=True))


def check_pairs(terms: Terms, slices: Slices, all_pairs: list[Pairs], place: Place) -> Problems:
    """Reports the first pair that holds more requests of some kind than one of its two slices."""
    if not all_pairs or not has_usable_classes(terms):
        return
    rooms = _rooms(terms, slices)
    for index, pairs in enumerate(all_pairs):
        for cell in pairs.cells:
            for dimension, value in zip(pairs.dimensions, (cell.first, cell.second), strict=True):
                room = rooms.get((dimension, value))
                if room is None or not _sizes_of(cell).fits_in(room):
                    yield problem("slices-disagree", (*place, index), f"does not fit in `{dimension}: {value}`")
                    return


def _sizes_of(cell: PairCell) -> _Sizes:
    return _Sizes(cell.eligible - cell.answered, cell.answered, cell.labelled - cell.wrong, cell.wrong)


def _rooms(terms: Terms, slices: Slices) -> dict[tuple[str, str], _Sizes]:
    """The sizes of each slice, by dimension and value."""
    rooms = {}
    for dimension, values in slices.items():
        for value, counts in values.items():
            judged = Tally(terms, counts.sample or counts)
            rooms[dimension, value] = _Sizes(counts.escalated, counts.coverage.answered, judged.right, judged.wrong)
    return rooms
