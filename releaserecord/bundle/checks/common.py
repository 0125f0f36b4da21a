"""Pieces that the cross-checks share."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from releaserecord.bundle.base import Broken, Model
from releaserecord.problems import Place, Problem, dotted, suggest

Found = Iterator[Problem]
_OWN_CODE = {
    "support": "missing-support",
    "coverage": "missing-coverage",
    "label_completion": "missing-label-completion",
    "costs": "missing-costs",
    "slices": "missing-slices",
    "risk_coverage": "missing-curve",
    "queue": "missing-queue",
}


def each(*checks: Found) -> Found:
    """Runs every check, skipping any that needs a field whose own problem is already reported."""
    for check in checks:
        with suppress(Broken):
            yield from check


def missing(place: Place, key: str, description: str | None = None) -> Problem:
    message = f"{dotted(place) or 'the top level'} has no `{key}`"
    if key in _OWN_CODE:
        return Problem(_OWN_CODE[key], message, (*place, key))
    return Problem("missing-key", message, (*place, key), description and f"add `{key}`. {description}")


def require(model: Model, place: Place, *keys: str) -> Found:
    for key in keys:
        with suppress(Broken):
            if getattr(model, key) is None:
                yield missing(place, key, type(model).model_fields[key].description)


def forbid(model: Model, place: Place, why: str, *keys: str) -> Found:
    for key in keys:
        with suppress(Broken):
            if getattr(model, key) not in (None, [], {}):
                yield problem("conflicting-keys", (*place, key), why)


def problem(code: str, place: Place, message: str, fix: str | None = None) -> Problem:
    return Problem(code, f"{dotted(place)} {message}", place, fix)


def unknown_classes(names: Iterable[str], classes: list[str], place: Place) -> Found:
    declared = set(classes)
    for name in dict.fromkeys(names):
        if declared and name not in declared:
            yield problem("unknown-class", place, f"names `{name}`, which is not in `classes`", suggest(name, classes))
