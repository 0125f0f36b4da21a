"""Loads rows that are mappings, as JSON holds them. Nested fields, and the items of lists, get dotted names."""

import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import NOTICED, Loaded, header_key
from releaserecord.counting.readers.reader import CellRow, Job, MappingRow
from releaserecord.counting.readers.storing import spool

# Where keys are data, such as ids, there is no end to the names. The unwanted ones serve only for suggestions.
_MOST_NAMES = 2_000
_POSITION = re.compile("[0-9]{1,9}")
_ENCODER = json.JSONEncoder(sort_keys=True)
_AMBIGUOUS = object()
"""Stands for any value of an item that shares its name with another in its list."""


def load_mappings(job: Job, rows: Iterable[MappingRow]) -> Loaded:
    """Loads the wanted fields. The header is every name that is met. Raises Refusal for a row with one twice."""
    loaded = Loaded(job.path, job.reader, header=[], found={})
    reader = FieldReader(job, loaded)
    spool(job, loaded, reader.aliases, reader.wanted_cells(rows))
    return loaded


def flatten(
    mapping: Mapping[str, Any],
    whole: Collection[str] = (),
    prefix: str = "",
    depth: int = 0,
    only_whole: Collection[str] = (),
) -> Iterator[tuple[str, Any]]:
    """Each value by its dotted name. A mapping whose `header_key` is in `whole` is also given as one value.

    One in `only_whole` is given only so, as its keys are data.
    """
    for key, value in mapping.items():
        name = prefix + key
        if type(value) is dict and depth < limits.DEPTH and header_key(name) not in only_whole:
            if value and header_key(name) in whole:
                yield name, value
            yield from flatten(value, whole, f"{name}.", depth + 1, only_whole)
        else:
            yield name, value


class FieldReader:
    """Learns a file's columns as its rows go by, and notes them in `loaded`."""

    def __init__(self, job: Job, loaded: Loaded) -> None:
        self._loaded = loaded
        self._wanted = job.wanted
        self.aliases = list(job.wanted.columns)
        self._most_aliases = len(self.aliases) + job.wanted.others
        self._wanted_keys = [header_key(name) for name in job.wanted.columns.values()]
        self._list_keys = job.wanted.list_keys
        self._positions = _positions_in(self._wanted_keys)
        self._places_by_name: dict[str, list[int]] = {}
        self._ambiguous_names: set[str] = set()

    def wanted_cells(self, rows: Iterable[MappingRow]) -> Iterator[CellRow]:
        """Each row as one cell for each wanted alias. Blank rows are counted and left out."""
        for line, mapping in rows:
            cells = self.cells(line, mapping)
            if cells is None:
                self._loaded.blank_rows += 1
            else:
                yield line, cells
        self._hide_ambiguous_names()

    def cells(self, line: int, mapping: Mapping[str, Any]) -> list[str] | None:
        """One for each alias so far, or None for a blank row."""
        cells = [""] * len(self.aliases)
        # As in a table of one column, a row with one empty field is a request.
        is_request = len(mapping) == 1
        for name, value in self._fields(mapping):
            is_request = is_request or value not in (None, "")
            places = self._places_by_name.get(name)
            if places is None:
                places = self._learn(name, value)
                while len(cells) < len(self.aliases):
                    cells.append("")
            for place in places:
                if cells[place] or value is _AMBIGUOUS:
                    message = f"{self._loaded.unit} {line} has `{name}` twice"
                    raise refusal("bad-table", self._loaded.path, message, line=line)
                cells[place] = value if type(value) is str else _text(value)
        return cells if is_request else None

    def _fields(self, mapping: Mapping[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
        """Each value by its dotted name, with what is inside its lists."""
        for name, value in flatten(mapping, self._wanted_keys, prefix, depth, self._list_keys):
            yield name, value
            if type(value) is list and value and depth < limits.DEPTH:
                if header_key(name) not in self._list_keys:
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
        for step in self._positions.get(header_key(name), ()):
            if int(step) < len(items) and _name_of(items[int(step)]) != step:
                yield from self._fields({step: items[int(step)]}, f"{name}.", depth)

    def _hide_ambiguous_names(self) -> None:
        """A name that would be refused is not one to suggest."""
        header = self._loaded.header
        kept = [name for name in header if name not in self._ambiguous_names]
        self._loaded.found.update({alias: kept.index(header[index]) for alias, index in self._loaded.found.items()})
        self._loaded.header = kept

    def _learn(self, name: str, value: object) -> list[int]:
        """Notes a new name, and gives the cells that its values go in: none, if it is not wanted."""
        is_new = header_key(name) not in self._wanted_keys
        if is_new and len(self.aliases) < self._most_aliases and _could_be_cell(value):
            self.aliases.append(f"other{len(self.aliases)}")
            self._wanted_keys.append(header_key(name))
        if self._wanted.notices(name) and value is not _AMBIGUOUS and len(self._loaded.header) < _MOST_NAMES:
            self.aliases.append(f"{NOTICED}{len(self.aliases)}")
            self._wanted_keys.append(header_key(name))
        places = [place for place, key in enumerate(self._wanted_keys) if key == header_key(name)]
        if places or len(self._loaded.header) < _MOST_NAMES:
            for place in places:
                self._loaded.found[self.aliases[place]] = len(self._loaded.header)
            self._loaded.header.append(name)
            self._places_by_name[name] = places
        return places


def _positions_in(wanted_keys: Iterable[str]) -> dict[str, list[str]]:
    """What may be a list's name → the positions that are wanted in it."""
    positions: dict[str, set[str]] = {}
    for key in wanted_keys:
        steps = key.split(".")
        for index, step in enumerate(steps):
            if _POSITION.fullmatch(step):
                positions.setdefault(".".join(steps[:index]), set()).add(step)
    return {name: sorted(steps) for name, steps in positions.items()}


def _could_be_cell(value: object) -> bool:
    """A list of objects is only the way to its items' fields."""
    return value is not _AMBIGUOUS and not (isinstance(value, list) and value and isinstance(value[0], dict))


def _name_of(item: object) -> str:
    """The `name` of an item in a list, which is empty if it has none."""
    if isinstance(item, dict) and isinstance(item.get("name"), str):
        return str(item["name"])
    return ""


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | dict):
        return _ENCODER.encode(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value)
