"""Compares the parts of an evaluation that a standard fixes, key by key, with what a counted evaluation has."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pydantic import BaseModel, JsonValue

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.slices import find_dimension
from releaserecord.record.counted.withheld import Withheld, is_withheld
from releaserecord.text import fold, fold_value

Parts = dict[str, JsonValue]
"""Some keys of an evaluation, as a bundle has them."""
Keys = tuple[str, ...]
NONE = "none"
"""A standard's word for a key that must have no value, such as a judge."""


class Mismatch(NamedTuple):
    """A value that the evaluation does not have."""

    keys: Keys
    wanted: JsonValue
    is_withheld: bool = False
    """Whether it may have it, but does not say what it has."""


def mismatches(parts: Parts, evaluation: Evaluation) -> Iterator[Mismatch]:
    """What the standard does not mention is free, but a filter, and the classes, must be the same in whole."""
    found = _as_typed(evaluation)
    if isinstance(parts.get("classes"), dict):
        found["classes"] = evaluation.class_words or {name: name for name in evaluation.classes}
    yield from _compared(parts, found, ())


def part_at(parts: Parts, *keys: str) -> JsonValue:
    """The value under these keys, in any letter case. None if there is none."""
    found: JsonValue = parts
    for key in keys:
        if not isinstance(found, dict):
            return None
        found = next((value for name, value in found.items() if fold(name) == fold(key)), None)
    return found


def _as_typed(evaluation: Evaluation) -> dict[str, object]:
    """The evaluation, with what counting stored elsewhere back under the keys of a bundle."""
    keys: dict[str, object] = dict(evaluation)
    keys["dataset"] = evaluation.dataset.but(judge=judge_of(evaluation))
    if reading := evaluation.reading:
        rows = {"where": reading.where, "out_of_scope": reading.out_of_scope, "slices": evaluation.dimensions}
        if mapping := reading.mapping:
            keys["rows"] = {**rows, **mapping.options, "columns": mapping.columns, "values": mapping.values}
        else:
            keys["rows"] = rows
    if (baseline := evaluation.baseline) and baseline.reading:
        read = baseline.reading
        keys["baseline"] = {**dict(baseline), "where": read.where, "out_of_scope": read.out_of_scope}
    return keys


def _compared(wanted: JsonValue, found: object, keys: Keys) -> Iterator[Mismatch]:
    if isinstance(found, BaseModel) and not isinstance(found, Withheld):
        found = dict(found)
    is_filter = len(keys) == 2 and keys[1] == "where" and keys[0] not in ("checks", "measures")
    if is_filter and found is None:
        found = {}
    if not isinstance(wanted, dict) or not isinstance(found, Mapping):
        if not _is_same(wanted, found, keys):
            yield Mismatch(keys, wanted, _holds_withheld(found))
        return
    by_name = {fold(name): value for name, value in found.items()}
    if (is_filter or keys == ("classes",)) and by_name.keys() != set(map(fold, wanted)):
        yield Mismatch(keys, wanted)
        return
    for name, value in wanted.items():
        yield from _compared(value, by_name.get(fold(name)), (*keys, name))


def _is_same(wanted: JsonValue, found: object, keys: Keys) -> bool:
    if _holds_withheld(found):
        return False
    if isinstance(wanted, list) and isinstance(found, list | tuple):
        if keys == ("rows", "slices"):  # a further slice hides nothing
            return all(isinstance(columns, list) and find_dimension(map(str, columns), found) for columns in wanted)
        return set(map(_folded, wanted)) == set(map(_folded, found))
    return _folded(wanted) == _folded(found)


def _folded(value: object) -> object:
    if value is None:
        return NONE
    if isinstance(value, str):
        return fold_value(value)
    return value


def _holds_withheld(found: object) -> bool:
    values = found if isinstance(found, list) else [found]
    return any(isinstance(value, str | Withheld) and is_withheld(value) for value in values)
