"""Compares what a record stores with the same thing worked out again.

Each value that the record stores must equal the fresh one. A key that it lacks is no difference, as a later version
may work out more.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from releaserecord.problems import Place
from releaserecord.record.base import Complete, Stored

WORDING = "wording"
"""Marks a field that explains a figure, and is not one. It is never compared."""
SELECTION = "selection"
"""Marks a list that was chosen from a longer one. Each stored item must be right, but the choice is free."""


@dataclass(frozen=True)
class Difference:
    place: Place
    stored: JsonValue
    fresh: JsonValue
    """None also where the fresh value has nothing at that place."""


def differences(stored: JsonValue, fresh: object, place: Place = ()) -> Iterator[Difference]:
    """`fresh` is JSON, or models. Integers and words must agree exactly, and other numbers to 1e-9."""
    if isinstance(fresh, Complete) and isinstance(stored, dict):
        yield from _in_model(stored, fresh, place)
    elif isinstance(fresh, Stored):
        yield from _in_json(stored, fresh.model_dump(mode="json"), place)
    else:
        yield from _in_json(stored, fresh, place)


def _in_json(stored: JsonValue, fresh: object, place: Place) -> Iterator[Difference]:
    if isinstance(fresh, dict) and isinstance(stored, dict):
        for key, value in stored.items():
            yield from differences(value, fresh.get(key), (*place, key))
    elif isinstance(fresh, list | tuple) and isinstance(stored, list) and len(stored) == len(fresh):
        for index, value in enumerate(stored):
            yield from differences(value, fresh[index], (*place, index))
    elif not _agree(stored, fresh):
        yield Difference(place, stored, to_jsonable_python(fresh))


def _in_model(stored: dict[str, JsonValue], fresh: Complete, place: Place) -> Iterator[Difference]:
    fields = type(fresh).model_fields
    names = {field.alias or name: name for name, field in fields.items()}
    for key, value in stored.items():
        if key not in names:
            yield Difference((*place, key), value, None)
            continue
        marks, fresh_value = fields[names[key]].metadata, getattr(fresh, names[key])
        if SELECTION in marks and isinstance(value, list):
            yield from _not_among(value, fresh_value, (*place, key))
        elif WORDING not in marks:
            yield from differences(value, fresh_value, (*place, key))


def _not_among(stored: list[JsonValue], fresh: list[object], place: Place) -> Iterator[Difference]:
    """A selection mostly keeps the order of its list, so each search starts at the last match, and goes round."""
    last_match = 0
    for index, item in enumerate(stored):
        for position in chain(range(last_match, len(fresh)), range(last_match)):
            if not any(differences(item, fresh[position])):
                last_match = position
                break
        else:
            yield Difference((*place, index), item, None)


def _agree(stored: JsonValue, fresh: object) -> bool:
    if isinstance(stored, bool) != isinstance(fresh, bool):
        return False  # to Python, True is 1
    if isinstance(fresh, float) and isinstance(stored, int | float):
        return math.isclose(stored, fresh, rel_tol=1e-9, abs_tol=1e-9)
    return stored == fresh
