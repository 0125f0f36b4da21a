"""Compares a stored assessment with a fresh one."""

import math
from collections.abc import Iterator
from typing import Any

from releaserecord.assess.results import PROSE, Assessment
from releaserecord.problems import Place, dotted

_FIGURES = ("verdict", "evaluations", "gates", "queue")


def differences(stored: dict[str, Any], fresh: Assessment) -> Iterator[str]:
    """Integers and statuses must agree exactly, and floats to 1e-9."""
    computed = fresh.to_json()
    for key in _FIGURES:
        yield from _differences(stored.get(key), computed[key], (key,))


def _differences(stored: Any, fresh: Any, place: Place) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in {**stored, **fresh}:
            # An evaluation, a class or a dimension may be called "reason" too.
            is_prose = key == PROSE and ("status" in fresh or "value" in fresh or "aurc" in fresh)
            if not (is_prose and isinstance(stored.get(key), str) and isinstance(fresh.get(key), str)):
                yield from _differences(stored.get(key), fresh.get(key), (*place, key))
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from _differences(*pair, (*place, index))
    elif not _agree(stored, fresh):
        yield f"{dotted(place)} is {stored!r:.60} in the record, but {fresh!r:.60} when recomputed"


def _agree(stored: Any, fresh: Any) -> bool:
    if isinstance(fresh, float) and type(stored) in (int, float):
        return math.isclose(stored, fresh, rel_tol=1e-9, abs_tol=1e-9)
    return bool(stored == fresh)
