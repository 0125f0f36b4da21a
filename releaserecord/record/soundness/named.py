"""Checks and measures must be defined clearly, and a check must be counted for every answer."""

from collections import Counter
from collections.abc import Collection, Mapping

from releaserecord.problems import Place, quoted, suggest
from releaserecord.problems.keys import Problems, disagree, problem
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.kinds import Kind


def check_checks(checks: Mapping[str, Check], place: Place) -> Problems:
    """A check has one way to pass."""
    for name, check in checks.items():
        given = [key for key in ("at_least", "at_most", "expect") if getattr(check, key) is not None]
        if len(given) > 1:
            fix = "keep one; for a floor and a ceiling, make two checks"
            yield problem("conflicting-keys", (*place, "checks", name), f"has {quoted(given)}, but takes only one", fix)
        elif check.range and not check.needs_number:
            fix = "give it `at_least` or `at_most`, or remove the range"
            yield problem("conflicting-keys", (*place, "checks", name), "has a `range`, but is a yes or a no", fix)
    yield from check_ranges(checks, place, "checks")


def check_ranges(entries: Mapping[str, Measure | Check], place: Place, key: str = "measures") -> Problems:
    """A range runs upwards."""
    for name, entry in entries.items():
        if entry.range and entry.range.low >= entry.range.high:
            message = f"runs from {entry.range.low:g} to {entry.range.high:g}, but must rise"
            yield problem("bad-value", (*place, key, name, "range"), message, "write it as `[least, greatest]`")


def check_right_when(kind: Kind, right_when: list[str], checks: Collection[str], place: Place) -> Problems:
    """Only an answer is made right by its checks, and those must exist."""
    at = (*place, "right_when")
    if right_when and not kind.takes_right_when:
        yield problem("conflicting-keys", at, kind.does_not_apply)
    for name in right_when:
        yield from check_declared(name, "checks", checks, at)


def check_declared(name: str, key: str, declared: Collection[str], place: Place) -> Problems:
    """A problem if `name` is not among those that are declared under `key`."""
    if name not in declared:
        fix = suggest(name, declared) if declared else f"declare it under the evaluation's `{key}`"
        yield problem("bad-value", place, f"names `{name}`, which is not in `{key}`", fix)


def check_counted(counts: Counts, checks: Collection[str], place: Place) -> Problems:
    """A block has counts for the checks that are declared, and for no others."""
    at = (*place, "checks")
    for name in counts.checks:
        yield from check_declared(name, "checks", checks, at)
    absent = [name for name in checks if name not in counts.checks]
    if absent:
        fix = "give `{passed, failed}` for each, or use `rows`"
        yield problem("missing-key", at, f"has no counts for {quoted(absent)}", fix)


def check_totals(counts: Counts, place: Place) -> Problems:
    """Each answer passes a check, fails it, or has no result for it."""
    answered = counts.coverage.answered
    for name, check in counts.checks.items():
        total = check.passed + check.failed + check.unlabelled
        if total != answered:
            added = f"{check.passed:,} passed + {check.failed:,} failed + {check.unlabelled:,} unlabelled = {total:,}"
            yield disagree((*place, "checks", name), f"has {added}, but {answered:,} were answered")


def named_check_counts(counts: Counts) -> Counter[str]:
    """The checks' counts, which add up over slices, under the names that a message gives them."""
    named: Counter[str] = Counter()
    for name, check in counts.checks.items():
        for result, n in check:
            named[f"checks.{name}.{result}"] = n
    return named


def check_outcomes_follow(counts: Counts, right_when: list[str], place: Place) -> Problems:
    """A wrong answer fails at least one of the checks in `right_when`, and a right one passes them all."""
    deciding = [check for name, check in counts.checks.items() if name in right_when]
    if not deciding or counts.wrong is None:
        return
    failed = [check.failed for check in deciding]
    right = counts.label_completion.labelled - counts.wrong
    if not max(failed) <= counts.wrong <= sum(failed):
        message = f"is {counts.wrong:,}, but from {max(failed):,} to {sum(failed):,} fail a check in `right_when`"
        yield disagree((*place, "wrong"), message)
    elif any(right > check.passed for check in deciding):
        yield disagree(place, f"has {right:,} right answers, but fewer pass a check in `right_when`")
