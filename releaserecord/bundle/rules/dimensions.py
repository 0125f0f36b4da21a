"""A record is kept for years and shared widely, so its slices must name nobody."""

import re
from collections.abc import Mapping

from releaserecord.bundle import limits
from releaserecord.bundle.rules.either import AnyEvaluation, results_of
from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems

_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.[^\W\d]{2}")


def slices_name_nobody(evaluation: AnyEvaluation, place: Place) -> Problems:
    """No dimension holds addresses, or so many tiny slices that each could be a person."""
    for results, at in results_of(evaluation, place):
        for name, values in results.slices.items():
            sizes = {value: counts.coverage.eligible for value, counts in values.items()}
            yield from check_dimension(name, sizes, (*at, "slices", name))


def check_dimension(name: str, sizes: Mapping[str, int], place: Place) -> Problems:
    """`sizes` is the number of requests for each value. The values are never echoed, as they may name people."""
    subject = f"the dimension `{name}`"
    tiny = sum(n < 5 for n in sizes.values())
    if any("@" in value and _EMAIL.search(value) for value in sizes):
        yield Problem("names-people", f"{subject} holds email addresses", place)
    elif len(sizes) > 50 and tiny > len(sizes) / 2:
        message = f"{subject} has over 50 values and most have under five requests, so it could name people"
        yield Problem("names-people", message, place)
    elif len(sizes) > limits.SLICE_VALUES:
        yield Problem("over-limit", f"{subject} is over the limit of {limits.SLICE_VALUES:,} values", place)
