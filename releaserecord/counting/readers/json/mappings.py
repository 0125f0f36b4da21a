"""Loads rows that are mappings, as JSON holds them. Nested fields, and the items of lists, get dotted names."""

import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import Loaded, header_key
from releaserecord.counting.readers.reader import CellRow, Job, MappingRow
from releaserecord.counting.readers.storing import spool

# Where keys are data, such as ids, there is no end to the names. The unwanted ones serve only for suggestions.
_MOST_NAMES = 2_000
_POSITION = re.compile("[0-9]{1,9}")
_AMBIGUOUS = object()
"""Stands for any value of an item that shares its name with another in its list."""


def load_mappings(job: Job, rows: Iterable[MappingRow]) -> Loaded:
    """Loads the wanted fields. The header is every name that is met. Raises Refusal for a row with one twice."""
    loaded = Loaded(job.path, job.reader, header=[], found={})
    spool(job, loaded, list(job.wanted.columns), _Columns(job, loaded).wanted_cells(rows))
    return loaded


def flatten(
    mapping: Mapping[str, Any], whole: Collection[str] = (), prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Each value by its dotted name. A mapping whose `header_key` is in `whole` is also given as one value."""
    for key, value in mapping.items():
        name = prefix + key
        if type(value) is dict and depth < limits.DEPTH:
            if value and header_key(name) in whole:
                yield name, value
            yield from flatten(value, whole, f"{name}.", depth + 1)
        else:
            yield name, value


class _Columns:
    """Learns a file's columns as its rows go by, and notes them in `loaded`."""

    def __init__(self, job: Job, loaded: Loaded) -> None:
        self._loaded = loaded
        self._aliases = list(job.wanted.columns)
        self._wanted_keys = [header_key(name) for name in job.wanted.columns.values()]
        self._places_by_name: dict[str, list[int]] = {}
        self._ambiguous_names: set[str] = set()

    def wanted_cells(self, rows: Iterable[MappingRow]) -> Iterator[CellRow]:
        """Each row as one cell for each wanted alias. Blank rows are counted and left out."""
        for line, mapping in rows:
            cells = [""] * len(self._aliases)
            # As in a table of one column, a row with one empty field is a request.
            is_request = len(mapping) == 1
            for name, value in self._fields(mapping):
                is_request = is_request or value not in (None, "")
                for place in self._places(name):
                    if cells[place] or value is _AMBIGUOUS:
                        message = f"{self._loaded.unit} {line} has `{name}` twice"
                        raise refusal("bad-table", self._loaded.path, message, line=line)
                    cells[place] = _text(value)
            if is_request:
                yield line, cells
            else:
                self._loaded.blank_rows += 1
        self._hide_ambiguous_names()

    def _fields(self, mapping: Mapping[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
        """Each value by its dotted name, with what is inside its lists."""
        for name, value in flatten(mapping, self._wanted_keys, prefix, depth):
            yield name, value
            if type(value) is list and value and depth < limits.DEPTH:
                yield from self._items_by_name(name, value, depth + 1)
                yield from self._items_by_position(name, value, depth + 1)

    def _items_by_name(self, name: str, items: list[Any], depth: int) -> Iterator[tuple[str, Any]]:
        named = [item for item in items if _name_of(item)]
        uses = Counter(header_key(_name_of(item)) for item in named)
        for item in named:
            is_ambiguous = uses[header_key(_name_of(item))] > 1
            for field, value in self._fields({_name_of(item): item}, f"{name}.", depth):
                if is_ambiguous:
                    self._ambiguous_names.add(field)
                yield field, _AMBIGUOUS if is_ambiguous else value

    def _items_by_position(self, name: str, items: list[Any], depth: int) -> Iterator[tuple[str, Any]]:
        """Only the wanted positions, as a list may hold thousands of numbers."""
        start = f"{header_key(name)}."
        steps = {key.removeprefix(start).partition(".")[0] for key in self._wanted_keys if key.startswith(start)}
        for step in sorted(filter(_POSITION.fullmatch, steps)):
            if int(step) < len(items) and _name_of(items[int(step)]) != step:
                yield from self._fields({step: items[int(step)]}, f"{name}.", depth)

    def _hide_ambiguous_names(self) -> None:
        """A name that would be refused is not one to suggest."""
        header = self._loaded.header
        kept = [name for name in header if name not in self._ambiguous_names]
        self._loaded.found.update({alias: kept.index(header[index]) for alias, index in self._loaded.found.items()})
        self._loaded.header = kept

    def _places(self, name: str) -> list[int]:
        """The cells that a field's value goes in: none, if it is not wanted."""
        if name in self._places_by_name:
            return self._places_by_name[name]
        places = [place for place, key in enumerate(self._wanted_keys) if key == header_key(name)]
        if places or len(self._loaded.header) < _MOST_NAMES:
            for place in places:
                self._loaded.found[self._aliases[place]] = len(self._loaded.header)
            self._loaded.header.append(name)
            self._places_by_name[name] = places
        return places


def _name_of(item: object) -> str:
    """The `name` of an item in a list, which is empty if it has none."""
    if isinstance(item, dict) and isinstance(item.get("name"), str):
        return str(item["name"])
    return ""


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict):
        return json.dumps(value, sort_keys=True)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value)
