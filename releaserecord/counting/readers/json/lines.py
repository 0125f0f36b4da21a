"""Has DuckDB read a large file of JSON Lines, and gives the cells that Python would give, or else declines it.

DuckDB accepts repeated keys and trailing commas, respells numbers, and does not say which keys it met. So Python
decodes some lines and learns their shape, and DuckDB reads a line only if it has that shape.
"""

import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import islice, pairwise
from typing import Any, NamedTuple

import duckdb

from releaserecord.counting.files import is_utf8, open_text
from releaserecord.counting.readers.json.mappings import FieldReader
from releaserecord.counting.readers.json.values import JsonFile, Placed
from releaserecord.counting.readers.loaded import Loaded, header_key
from releaserecord.counting.readers.long_cells import ANSWERS, LONGEST_CELL
from releaserecord.counting.readers.reader import Job
from releaserecord.counting.readers.storing import compression_of, pattern, store
from releaserecord.problems import Refusal

_LINES_TO_LEARN_FROM = 500
_MOST_TRIES = 3
_MOST_KEYS = 200
_MOST_LEVELS = 8
_PLAIN_KEY = re.compile("[A-Za-z0-9_]+")
_LINES = "read_ndjson_objects(?, compression = ?, hive_partitioning = false)"

# DuckDB's own parser checks what these leave open: escapes, the digits of a number, and the commas between values.
_SPACE = r"[ \t]*"
_COMMA = f"(?:,{_SPACE})?"
_NUMBER = r"NaN|-?Infinity|-?(?:[1-9]|0[.eE])[-+.0-9eE]*|0"
"""Leaves out `-0`, which DuckDB gives as `0`."""
_STRING = r'"(?:[^"\\]|\\.)*"'
_SCALAR = f"{_STRING}|true|false|null|{_NUMBER}"
_ITEM = f"(?:{_SCALAR}){_SPACE}"
_FLAT = rf"{_SCALAR}|\[{_SPACE}(?:{_COMMA}{_ITEM})*\]|\{{{_SPACE}(?:{_COMMA}{_STRING}{_SPACE}:{_SPACE}{_ITEM})*\}}"
"""A value that is read whole. Whoever reads its items must refuse a repeated key."""


class _Declined(Exception):
    """Only Python can read this file."""


def load_with_duckdb(job: Job) -> Loaded | None:
    """Several times as fast as Python. None: the file is small or unusual, or has a fault for Python to name."""
    if not is_utf8(job.table.encoding):
        return None
    try:
        return _load(job)
    except (_Declined, CycleError, duckdb.InvalidInputException, duckdb.IOException):
        return None


def _load(job: Job) -> Loaded:
    loaded = Loaded(job.path, job.reader, header=[], found={}, lines=lambda rows: _lines_of(job, rows))
    reader = FieldReader(job, loaded)
    shape = _Shape(read_whole=job.wanted.list_keys)

    def learn(rows: Iterable[Placed]) -> None:
        for line, row in rows:
            shape.add(row)
            reader.cells(line, row)

    learn(_first_rows(job))
    file = pattern(job.path), compression_of(job)
    for _ in range(_MOST_TRIES):
        try:
            _store(job, loaded, shape, file)
            return loaded
        except duckdb.InvalidInputException:
            others = f"FROM {_LINES} WHERE NOT regexp_full_match(json, ?) LIMIT {_LINES_TO_LEARN_FROM}"
            lines = [line for (line,) in job.engine.all(others, *file, shape.pattern())]
        if not lines:
            break
        try:
            learn(JsonFile(io.StringIO("\n".join(lines)), job.path).objects())
        except Refusal:
            break  # it would name the wrong line
    raise _Declined


def _first_rows(job: Job) -> Iterator[Placed]:
    """Raises `_Declined` if the file has no more than these, or they are not one to a line."""
    with open_text(job.path, job.table.encoding) as text:
        file = JsonFile(text, job.path)
        for row in islice(file.objects(), _LINES_TO_LEARN_FROM):
            if not file.is_line_by_line:
                raise _Declined
            yield row
        if not file.peek():
            raise _Declined


def _lines_of(job: Job, rows: Sequence[int]) -> list[int]:
    """The lines of DuckDB's rows. It skips blank lines."""
    with open_text(job.path, job.table.encoding) as file:
        filled = (line for line, text in enumerate(file, 1) if text.strip())
        starts = list(islice(filled, max(rows) + 1))
    return [starts[row] for row in rows]


class _Field(NamedTuple):
    """A place in the rows that has a dotted name."""

    keys: tuple[str, ...]
    shape: "_Shape"

    @property
    def name(self) -> str:
        return header_key(".".join(self.keys))

    @property
    def pointer(self) -> str:
        """Its JSON Pointer."""
        return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in self.keys)


@dataclass(eq=False)
class _Shape:
    """Every sort of value that has been met in one place."""

    level: int = 0
    name: str = ""
    read_whole: Collection[str] = ()
    """The `header_key` of each place that may hold any flat list or mapping, which is one cell."""
    has_scalar: bool = False
    members: dict[str, "_Shape"] | None = None
    """None if no object has been met."""
    keys_before: dict[str, set[str]] = field(default_factory=dict)
    items: "_Shape | None" = None
    """None if no list has been met."""

    def add(self, value: Any) -> None:
        if self.level > _MOST_LEVELS:
            raise _Declined
        if self.is_one_cell:
            return
        if isinstance(value, dict):
            self._add_object(value)
        elif isinstance(value, list):
            self.items = self.items or _Shape(self.level + 1)
            for item in value:
                self.items.add(item)
            if "name" in (self.items.members or ()):
                raise _Declined  # such items give columns by their values
        else:
            self.has_scalar = True

    def _add_object(self, value: dict[str, Any]) -> None:
        self.members = self.members or {}
        for key, member in value.items():
            if key not in self.members:
                name = f"{self.name}.{key}" if self.level else key
                self.members[key] = _Shape(self.level + 1, name, self.read_whole)
                self.keys_before[key] = set()
            self.members[key].add(member)
        for before, key in pairwise(value):
            self.keys_before[key].add(before)
        if len(self.members) > _MOST_KEYS:
            raise _Declined

    @property
    def is_one_cell(self) -> bool:
        return header_key(self.name) in self.read_whole

    @property
    def is_scalar(self) -> bool:
        return self.members is None and self.items is None

    def fields(self, keys: tuple[str, ...] = ()) -> Iterator[_Field]:
        """Those outside any list."""
        for key, member in (self.members or {}).items():
            yield _Field((*keys, key), member)
            yield from member.fields((*keys, key))

    def every_key(self) -> Iterator[str]:
        """Each key, once for each place that has it."""
        for key, member in (self.members or {}).items():
            yield key
            yield from member.every_key()
        if self.items:
            yield from self.items.every_key()

    def pattern(self, captured: "_Shape | None" = None) -> str:
        """Matches values of this shape. Any key may be absent, but they come in one order, and so none comes twice.

        Raises CycleError if the keys have been met in two orders.
        """
        if self.is_one_cell:
            return f"(?:{_FLAT})"
        if self is captured:
            return f"(?:({_NUMBER})|{_SCALAR})"
        sorts = [_SCALAR] if self.has_scalar else []
        if self.members is not None:
            order = TopologicalSorter({key: sorted(keys) for key, keys in self.keys_before.items()}).static_order()
            members = [f"(?:{_COMMA}{_key(key)}{self.members[key].pattern(captured)}{_SPACE})?" for key in order]
            sorts.append(rf"\{{{_SPACE}{''.join(members)}\}}")
        if self.items:
            sorts.append(rf"\[{_SPACE}(?:{_COMMA}{self.items.pattern()}{_SPACE})*\]")
        return f"(?:{'|'.join(sorts)})"


def _key(key: str) -> str:
    """Matches a key and its colon, with or without the escapes that Python and pandas write."""
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    spellings |= {spelling.replace("/", r"\/") for spelling in spellings}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings)))}){_SPACE}:{_SPACE}"


def _store(job: Job, loaded: Loaded, shape: _Shape, file: tuple[str, str]) -> None:
    """Raises InvalidInputException for a line that has another shape, may be blank, or has a long cell."""
    wanted = _wanted_fields(job, loaded, shape)
    # The first field shows that a row with none of the wanted ones is not blank.
    first = islice((found for found in shape.fields() if found.shape.is_scalar), 1)
    fields = list(dict.fromkeys([*wanted.values(), *first]))
    texts = {alias: f"c{fields.index(found)}" for alias, found in wanted.items()}
    extracted = f"SELECT json, json_extract_string(json, ?) AS cells FROM {_LINES}"
    split = ", ".join(f"cells[{index + 1}] AS cell{index}" for index in range(len(fields)))
    cells = [f"cell{n}" if found.shape.is_one_cell else _as_written(f"cell{n}") for n, found in enumerate(fields)]
    as_written = ", ".join(f"{cell} AS c{index}" for index, cell in enumerate(cells))
    source = f"""(SELECT {as_written}, regexp_full_match(json, ?) AS has_shape
        FROM (SELECT json, {split} FROM ({extracted})))"""
    number_patterns = [_number_pattern(shape, found) for found in fields if not found.shape.is_one_cell]
    parameters = *number_patterns, shape.pattern(), [found.pointer for found in fields], *file

    is_filled = " OR ".join(f"c{index} != ''" for index in range(len(fields)))
    shortened = [text for alias, text in texts.items() if alias not in (*ANSWERS, *job.wanted.lists)]
    are_short = [f"coalesce(strlen({text}), 0) <= {LONGEST_CELL}" for text in shortened]
    is_usual = " AND ".join(["has_shape", f"({is_filled})", *are_short])
    store(job, loaded, texts, source, *parameters, blank=f"CASE WHEN {is_usual} THEN false ELSE error('declined') END")


def _wanted_fields(job: Job, loaded: Loaded, shape: _Shape) -> dict[str, _Field]:
    """By alias. Raises `_Declined` unless each is one field that never holds, or lies in, a list or an object."""
    fields = list(shape.fields())
    lists = tuple(f"{found.name}." for found in fields if found.shape.items)
    if not loaded.found or any(header_key(name).startswith(lists) for name in job.wanted.columns.values()):
        raise _Declined
    wanted = {}
    for alias in loaded.found:
        named = [found for found in fields if found.name == header_key(loaded.column(alias))]
        if len(named) != 1 or not named[0].shape.is_scalar:
            raise _Declined
        wanted[alias] = named[0]
    return wanted


def _as_written(cell: str) -> str:
    """SQL for a cell, which is taken from the line itself if DuckDB may have respelled it. `NaN` is empty.

    Its one parameter is the cell's `_number_pattern`.
    """
    has_fraction = f"{cell} < ':' AND (contains({cell}, '.') OR contains({cell}, 'e'))"
    may_be_respelled = f"{has_fraction} OR {cell} = 'NaN' OR ends_with({cell}, 'Infinity')"
    number = "replace(nullif(regexp_extract(json, ?, 1), ''), 'NaN', '')"
    return f"coalesce(CASE WHEN {may_be_respelled} THEN {number} END, {cell})"


def _number_pattern(shape: _Shape, found: _Field) -> str:
    """Captures a field's number in a line. A plain key that no other ends like is the quicker way to it."""
    key = found.keys[-1]
    alike = [other for other in shape.every_key() if other.rpartition('"')[2] == key]
    has_unknown_keys = any(other.shape.is_one_cell for other in shape.fields())
    if len(alike) == 1 and _PLAIN_KEY.fullmatch(key) and not has_unknown_keys:
        return rf'"{key}"{_SPACE}:{_SPACE}([-0-9NI][-+.\w]*)'
    return f"^{shape.pattern(captured=found.shape)}$"
