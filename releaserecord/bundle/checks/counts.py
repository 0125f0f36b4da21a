"""A block of counts must agree with itself, and slices with the whole."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from releaserecord.bundle import limits
from releaserecord.bundle.checks.common import Found, each, forbid, problem, require, unknown_classes
from releaserecord.bundle.counts import Counts, FourCounts, Slices
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import RATES
from releaserecord.bundle.scalars import fold
from releaserecord.bundle.tally import Tally
from releaserecord.problems import Place, Problem, quoted

_KEYS = {"answers": ("wrong",), "classes": ("support", "confusion"), "ranking": ("relevant",)}
_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.[^\W\d]{2}")


def check_counts(evaluation: Evaluation, counts: Counts, place: Place, whole: bool) -> Found:
    found = list(each(_keys(evaluation, counts, place, whole), _totals(evaluation, counts, place)))
    yield from found
    if not any(item.code.startswith("missing") or item.code in ("unknown-class", "bad-value") for item in found):
        tally = Tally(evaluation, counts)
        found += (more := list(each(_classes(tally, place))))
        yield from more
        if not found:
            yield from each(_groups(tally, place), _sample(tally, place))


def _disagree(place: Place, message: str) -> Problem:
    return problem("counts-disagree", place, message)


def _keys(evaluation: Evaluation, counts: Counts, place: Place, whole: bool) -> Found:
    yield from require(counts, place, *_KEYS[evaluation.kind])
    others = [key for kind, keys in _KEYS.items() if kind != evaluation.kind for key in keys]
    others += ["review", "groups", "sample"] if evaluation.kind == "ranking" else []
    yield from forbid(counts, place, f"does not apply to `{evaluation.kind}`", *others)
    unlabelled, at = counts.label_completion.unlabelled, (*place, "label_completion", "unlabelled")
    if evaluation.kind != "classes":
        if isinstance(unlabelled, dict):
            yield problem("bad-value", at, "must be one count, as there are no classes")
        return
    if isinstance(unlabelled, dict):
        yield from unknown_classes(unlabelled, evaluation.classes, at)
    elif unlabelled:
        yield problem("bad-value", at, "must be given per predicted class", "write it as `{search: 4, sql: 2}`")
    if counts.support is not None:
        yield from unknown_classes(counts.support, evaluation.classes, (*place, "support"))
        if whole and (absent := [name for name in evaluation.classes if name not in counts.support]):
            yield problem("missing-support", (*place, "support"), f"has no count for {quoted(absent)}")
    if isinstance(counts.confusion, FourCounts):
        if len(evaluation.classes) != 2:
            message = "can be `{tp, fp, tn, fn}` only for two classes"
            yield problem("bad-value", (*place, "confusion"), message, "write actual → predicted → count")
    elif counts.confusion:
        names = [name for actual, row in counts.confusion.items() for name in (actual, *row)]
        yield from unknown_classes(names, evaluation.classes, (*place, "confusion"))


def _totals(evaluation: Evaluation, counts: Counts, place: Place) -> Found:
    eligible, answered, errored = counts.coverage.eligible, counts.coverage.answered, counts.coverage.errored
    if answered + errored > eligible:
        message = f"has {answered:,} answered + {errored:,} errored, but only {eligible:,} eligible"
        yield _disagree((*place, "coverage"), message)
    labelled, unlabelled = counts.label_completion.labelled, counts.label_completion.missing
    added = f"has {labelled:,} labelled + {unlabelled:,} unlabelled = {labelled + unlabelled:,}"
    if evaluation.kind != "ranking" and labelled + unlabelled != answered:
        yield _disagree((*place, "label_completion"), f"{added}, but {answered:,} were answered")
    if evaluation.k and labelled + unlabelled > evaluation.k * answered:
        yield _disagree((*place, "label_completion"), f"{added} hits, over {evaluation.k} × {answered:,} queries")
    for key, n in (("wrong", counts.wrong), ("relevant", counts.relevant)):
        if n is not None and n > labelled:
            yield _disagree((*place, key), f"is {n:,}, but only {labelled:,} are labelled")
    if (review := counts.review) and (total := review.right + review.wrong + review.unresolved) != counts.escalated:
        added = f"{review.right:,} + {review.wrong:,} + {review.unresolved:,} = {total:,}"
        yield _disagree((*place, "review"), f"adds up to {added}, but {counts.escalated:,} were escalated")


def comparable(evaluation: Evaluation) -> bool:
    """Whether the classes are sound enough for a matrix to be read."""
    return evaluation.kind != "classes" or (
        len(set(evaluation.classes)) > 1 and evaluation.positive_class in evaluation.classes
    )


def _classes(tally: Tally, place: Place) -> Found:
    if tally.evaluation.kind != "classes" or not comparable(tally.evaluation):
        return
    counts = tally.counts
    if (total := sum(tally.cells.values())) != (labelled := counts.label_completion.labelled):
        yield _disagree((*place, "confusion"), f"adds up to {total:,}, but {labelled:,} answers are labelled")
    for name, answers in tally.actual.items():
        if answers > tally.support[name]:
            message = f"gives `{name}` {tally.support[name]:,}, but the confusion holds {answers:,} of that class"
            yield _disagree((*place, "support"), message)
    eligible, unlabelled = counts.coverage.eligible, counts.label_completion.missing
    if tally.known + unlabelled > eligible:
        message = (
            f"adds up to {tally.known:,}; with {unlabelled:,} unlabelled answers that is over {eligible:,} eligible"
        )
        yield _disagree((*place, "support"), message)


def _groups(tally: Tally, place: Place) -> Found:
    if (groups := tally.counts.groups) is None or not comparable(tally.evaluation):
        return
    place = (*place, "groups")
    yield from unknown_classes(groups.classes, tally.evaluation.classes, place)
    for name, table in [(None, groups.squares), *groups.classes.items()]:
        for key, squares in table.items():
            if key not in RATES or RATES[key].per_class != (name is not None):
                yield problem("bad-value", place, f"has no place for `{key}`")
                continue
            for fraction, square in zip(tally.fractions(RATES[key], name)[1:], squares, strict=True):
                if not fraction.n <= square <= fraction.n**2 <= square * groups.count:
                    message = (
                        f"gives `{key}` {square:,}, which {groups.count:,} groups of {fraction.n:,} requests cannot"
                    )
                    yield _disagree(place, message)


def _sample(tally: Tally, place: Place) -> Found:
    if (sample := tally.sample) is None or not comparable(tally.evaluation):
        return
    place = (*place, "sample")
    found = list(forbid(sample.counts, place, "cannot be inside a sample", "sample"))
    yield from (found := found or list(check_counts(tally.evaluation, sample.counts, place, whole=False)))
    if not found:
        if tally.counts.groups:
            yield from require(sample.counts, place, "groups")
        whole = tally.parts()
        if any(n > whole[part] for part, n in sample.parts().items()):
            yield _disagree(place, "holds more requests of some kind than the counts that it was drawn from")


def check_dimension(name: str, sizes: Mapping[str, int], place: Place) -> Found:
    """`sizes` is the number of requests for each value. The values are never echoed, as they may name people."""
    if any("@" in value and _EMAIL.search(value) for value in sizes):
        yield Problem("names-people", f"the dimension `{name}` holds email addresses", place)
    elif len(sizes) > 50 and 2 * sum(n < 5 for n in sizes.values()) > len(sizes):
        message = (
            f"the dimension `{name}` has over 50 values and most have under five requests, so it could name people"
        )
        yield Problem("names-people", message, place)
    elif len(sizes) > limits.SLICE_VALUES:
        yield Problem(
            "over-limit", f"the dimension `{name}` is over the limit of {limits.SLICE_VALUES:,} values", place
        )


def check_slices(evaluation: Evaluation, whole: Counts | None, slices: Slices, place: Place) -> Found:
    """`whole` is None when it has problems of its own."""
    for dimension, values in slices.items():
        yield from each(_dimension(evaluation, whole, values, (*place, dimension)))


def _dimension(evaluation: Evaluation, whole: Counts | None, values: dict[str, Counts], place: Place) -> Found:
    found = list(check_dimension(str(place[-1]), {v: counts.coverage.eligible for v, counts in values.items()}, place))
    if len(set(map(fold, values))) < len(values):
        found.append(problem("conflicting-keys", place, "has values that differ only in letter case"))
    for value, counts in values.items():
        found += check_counts(evaluation, counts, (*place, value), whole=False)
    yield from found
    if found or whole is None or not comparable(evaluation):
        return
    expected = Counter(dict(_cells(Tally(evaluation, whole))))
    parts = [Counter(dict(_cells(Tally(evaluation, counts)))) for counts in values.values()]
    totals: Counter[str] = Counter()
    for part in parts:
        totals.update(part)
    for cell in dict.fromkeys([*expected, *totals]):
        # A slice may leave out an optional count, but what it does give must add up.
        optional = cell.startswith(("review", "errored", "ineligible", "sample")) and not totals[cell]
        if totals[cell] != expected[cell] and not optional:
            terms = " + ".join(f"{part[cell]:,}" for part in parts[:8]) + (" + …" if len(parts) > 8 else "")
            message = f"does not add up: {cell} is {terms or 0} = {totals[cell]:,}, but {expected[cell]:,} overall"
            yield problem("slices-disagree", place, message)
    if whole.groups:
        for value, counts in values.items():
            yield from require(counts, (*place, value), "groups")


def _cells(tally: Tally) -> Iterator[tuple[str, int]]:
    counts = tally.counts
    yield from ((key, getattr(counts.coverage, key)) for key in ("eligible", "answered", "errored", "ineligible"))
    yield "labelled", counts.label_completion.labelled
    yield "unlabelled", counts.label_completion.missing
    if not tally.cells:
        yield "wrong", tally.wrong
    yield from ((f"support of `{name}`", n) for name, n in tally.support.items())
    yield from ((f"unlabelled `{name}`", n) for name, n in tally.unlabelled.items())
    yield from ((f"`{actual}` predicted as `{predicted}`", n) for (actual, predicted), n in tally.cells.items())
    if counts.review:
        yield from ((f"review.{key}", getattr(counts.review, key)) for key in ("right", "wrong", "unresolved"))
    if tally.sample:
        yield from ((f"sample {cell}", n) for cell, n in _cells(tally.sample))
