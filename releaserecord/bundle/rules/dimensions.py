"""A record prints every slice's name, so slices must name nobody."""

from collections.abc import Mapping

from releaserecord.bundle import limits
from releaserecord.bundle.privacy import WHEN_PUBLISHED, WHEN_SLICED, why_private
from releaserecord.bundle.rules.either import AnyEvaluation, results_of
from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems
from releaserecord.record.counted.withheld import Private

_FAULTS = {
    Private.ID: "is the requests' {role}",
    Private.ADDRESS: "holds email addresses",
    Private.RARE: "has over 50 values and most have under five requests, so it could name people",
    Private.NUMBER: "holds a long number, which the record would print",
    Private.SENTENCE: "holds a sentence, which the record would print",
}


def slices_name_nobody(evaluation: AnyEvaluation, place: Place) -> Problems:
    """Whoever types a slice's name means it to be printed, as if they had published its column."""
    for results, at in results_of(evaluation, place):
        for name, values in results.slices.items():
            sizes = {value: counts.coverage.eligible for value, counts in values.items()}
            yield from check_dimension(name, sizes, (*at, "slices", name), is_published=True)


def check_dimension(
    name: str, sizes: Mapping[str, int], place: Place, role: str | None = None, is_published: bool = False
) -> Problems:
    """`sizes` is the number of requests for each value. The values are never echoed, as they may name people."""
    subject = f"the dimension `{name}`"
    why = why_private(sizes, role, WHEN_PUBLISHED if is_published else WHEN_SLICED)
    if why and why not in WHEN_PUBLISHED:
        yield Problem("names-people", f"{subject} {_FAULTS[why].format(role=role)}", place)
    elif len(sizes) > limits.SLICE_VALUES:
        yield Problem("over-limit", f"{subject} is over the limit of {limits.SLICE_VALUES:,} values", place)
    elif why:
        fix = f"slice by another column; if anyone may read its values, list `{name}` under `rows.publish`"
        yield Problem("names-people", f"{subject} {_FAULTS[why]}", place, fix)
