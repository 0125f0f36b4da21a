"""An evaluation's definition, and the keys in which two definitions differ.

Every stored key is a part of it unless it is named here, so a new key is compared with no change to this file. A key
that counting finds is left out by its `Since` mark.
"""

from collections.abc import Collection, Iterator

from pydantic import JsonValue

from releaserecord.archive.history.remedies import ALWAYS, Remedy
from releaserecord.record.base import Since, Stored
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation, Results
from releaserecord.record.counted.withheld import Withheld, is_withheld
from releaserecord.record.documents.archive_entry import Definition
from releaserecord.text import fold_value

GIVEN = True
"""Stands for text that cannot be compared, and matches any other: a private value, or a declaration's own words."""

_PROSE = {"name", "eligibility", "labels", "no_slices", "no_costs", "rule", "signal", "chosen_on", "unchanged"}
_DECLARATIONS = {"label_sample", "out_of_scope"}
"""Prose that changes a verdict by being there."""
_FOUND = {
    *Results.model_fields,
    *("paired", "position", "development", "joins", "size", "requests", "left_out", "left_out_wrong"),
    *("ineligible_wrong", "title_rows", "blank_rows", "ids_checked", "weighted", "model", "date"),
}
"""What the files gave. `size` is here because it is refused unless it is the file's."""
_TYPED_AS = {"class_words": "classes", "no_positive_class": "positive_class"}

Key = tuple[str, ...]


def definition_of(evaluation: Evaluation) -> Definition:
    """All that decides its verdict, apart from its gates and its results. It holds no text that a record does not."""
    dataset = evaluation.dataset.but(judge=judge_of(evaluation))
    definition = keys_of(evaluation.but(dataset=dataset, abstention=evaluation.policy, gates=[], baseline=None))
    del definition["gates"]
    definition["slices"] = _plain(evaluation.dimensions)
    definition["counts"] = {}
    if evaluation.counts.groups:
        definition["counts"] = GIVEN if evaluation.reading else {"groups": GIVEN}  # rows name their column instead
    if reading := evaluation.reading:
        definition["rows"] = keys_of(reading) | (keys_of(reading.mapping) if reading.mapping else {})
    if baseline := evaluation.baseline:
        # Its rows are read through the release's mapping.
        rows: Definition = {"rows": keys_of(baseline.reading)} if baseline.reading else {}
        definition["baseline"] = keys_of(baseline) | rows
    return definition


def keys_of(block: Stored) -> Definition:
    """Those of its keys that are neither prose nor found in a file."""
    keys: Definition = {}
    for name, field in type(block).model_fields.items():
        value = getattr(block, name)
        is_found = name in _FOUND or any(isinstance(mark, Since) for mark in field.metadata)
        is_unset = value == field.default and not isinstance(value, dict)
        if name in _DECLARATIONS and value:
            keys[name] = GIVEN
        elif not (name in _PROSE or is_found or is_unset):
            keys[name] = _plain(value)
    return keys


def _plain(value: object) -> JsonValue:
    """One form for each meaning. A `Withheld` has digests that only its own file can be compared by."""
    match value:
        case Withheld():
            return GIVEN
        case Stored():
            return keys_of(value)
        case dict():
            return {name: _plain(item) for name, item in value.items()}
        case list():
            items = [_plain(item) for item in value]
            return GIVEN if any(item is GIVEN for item in items) else sorted(items, key=str)
        case tuple():
            return [_plain(item) for item in value]
        case bool():
            return str(value)  # so that it is not taken for `GIVEN`
        case str():
            return GIVEN if is_withheld(value) else fold_value(value)
    assert isinstance(value, int | float), "a stored key holds JSON"
    return value


def keys_changed(before: Definition, now: Definition, asked: Collection[Remedy] = ()) -> list[str]:
    """The keys that differ, as a bundle spells them, but for what is always allowed and what was asked for."""
    may_add = [pattern for remedy in (ALWAYS, *asked) for pattern in remedy.add]
    may_change = [pattern for remedy in asked for pattern in remedy.change]
    changed = []
    for key, is_added in _differences(before, now, ()):
        if is_added and any(_matches(key, pattern) for pattern in may_add):
            continue
        if not any(_matches(key[: pattern.count(".") + 1], pattern) for pattern in may_change):
            changed.append(_as_typed(key))
    return list(dict.fromkeys(changed))


def _as_typed(key: Key) -> str:
    if key[0] in _TYPED_AS:
        return _TYPED_AS[key[0]]
    return ".".join(key).replace("rows.options.", "rows.").replace("baseline.rows.", "baseline.")


def _differences(before: JsonValue, now: JsonValue, key: Key) -> Iterator[tuple[Key, bool]]:
    """Each key that differs, and whether it was only added, or added to."""
    if isinstance(before, dict) and isinstance(now, dict):
        for name in sorted(before | now):
            yield from _differences(before.get(name), now.get(name), (*key, name))
    elif before in (None, {}, []) and now in (None, {}, []):
        return
    elif before is None or now is None:
        yield key, before is None
    elif before != now and before is not GIVEN and now is not GIVEN:
        yield key, isinstance(before, list) and isinstance(now, list) and all(item in now for item in before)


def _matches(key: Key, pattern: str) -> bool:
    steps = pattern.split(".")
    return len(steps) == len(key) and all(step in ("*", name) for step, name in zip(steps, key, strict=True))
