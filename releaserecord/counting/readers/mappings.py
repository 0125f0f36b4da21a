"""Loads rows that are mappings, as JSON holds them. Nested fields get dotted names."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import Loaded, header_key
from releaserecord.counting.readers.reader import CellRow, Job, MappingRow
from releaserecord.counting.readers.storing import spool

# Where keys are data, such as ids, there is no end to the names. The unwanted ones serve only for suggestions.
_MOST_NAMES = 2_000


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

    def wanted_cells(self, rows: Iterable[MappingRow]) -> Iterator[CellRow]:
        """Each row as one cell for each wanted alias. Blank rows are counted and left out."""
        for line, mapping in rows:
            cells = [""] * len(self._aliases)
            # As in a table of one column, a row with one empty field is a request.
            is_request = len(mapping) == 1
            for name, value in flatten(mapping, self._wanted_keys):
                is_request = is_request or value not in (None, "")
                for place in self._places(name):
                    if cells[place]:
                        message = f"{self._loaded.unit} {line} has `{name}` twice"
                        raise refusal("bad-table", self._loaded.path, message, line=line)
                    cells[place] = _text(value)
            if is_request:
                yield line, cells
            else:
                self._loaded.blank_rows += 1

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


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict):
        return json.dumps(value, sort_keys=True)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value)
