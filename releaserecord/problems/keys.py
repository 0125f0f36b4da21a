"""Problems about a bundle's keys, worded the same wherever they are found."""

from collections.abc import Iterable, Iterator

from releaserecord.problems import Place, Problem, dotted, suggest

Problems = Iterator[Problem]

_OWN_CODE = {
    "support": "missing-support",
    "coverage": "missing-coverage",
    "label_completion": "missing-label-completion",
    "costs": "missing-costs",
    "slices": "missing-slices",
    "risk_coverage": "missing-curve",
    "queue": "missing-queue",
}


def problem(code: str, place: Place, message: str, fix: str | None = None) -> Problem:
    """A problem whose message follows the name of the key at `place`."""
    return Problem(code, f"{dotted(place)} {message}", place, fix)


def disagree(place: Place, message: str, fix: str | None = None) -> Problem:
    """The counts at `place` contradict others."""
    return problem("counts-disagree", place, message, fix)


def missing(place: Place, key: str, description: str | None = None) -> Problem:
    """The block at `place` lacks a key. The keys that matter most have their own code and help."""
    message = f"{dotted(place) or 'the top level'} has no `{key}`"
    if key in _OWN_CODE:
        return Problem(_OWN_CODE[key], message, (*place, key))
    fix = f"add `{key}`. {description}" if description else None
    return Problem("missing-key", message, (*place, key), fix)


def require(block: object, place: Place, *keys: str) -> Problems:
    """A problem for each of these keys that is None. A key that could not be read has its own problem already."""
    values = vars(block)
    for key in keys:
        if key in values and values[key] is None:
            yield missing(place, key)


def forbid(block: object, place: Place, why: str, *keys: str) -> Problems:
    """A problem for each of these keys that holds something."""
    for key in keys:
        if vars(block).get(key) not in (None, [], {}):
            yield problem("conflicting-keys", (*place, key), why)


def unknown_classes(names: Iterable[str], classes: list[str], place: Place) -> Problems:
    """A problem for each name that is not a class. With no classes at all, that is the problem to report."""
    declared = set(classes)
    for name in dict.fromkeys(names):
        if declared and name not in declared:
            yield problem("unknown-class", place, f"names `{name}`, which is not in `classes`", suggest(name, classes))
