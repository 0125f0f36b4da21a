"""JSON and JSON Lines, read one object at a time. Numbers stay text, and nested fields get dotted names."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from releaserecord.bundle import limits
from releaserecord.bundle.rows import Table
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import open_text, refusal
from releaserecord.evidence.loaded import Loaded, Wanted, header_key, spool
from releaserecord.problems import Refusal

Document = tuple[int, dict[str, Any]]
"""An object, and the line that it starts on."""
_SPACE = re.compile(r"\s*")
_CHUNK = 1 << 20
_NAMES = 2_000


class _RepeatedKey(ValueError):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise _RepeatedKey
    return found


_DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant=lambda word: None if word == "NaN" else word,
    object_pairs_hook=_unique,
)


class Stream:
    """Walks a JSON text without holding more than one value of it."""

    def __init__(self, file: TextIO, path: Path) -> None:
        self.file, self.path, self.buffer, self.at, self.line = file, path, "", 0, 1

    def broken(self, line: int | None = None) -> Refusal:
        line = line or self.line
        return refusal("bad-table", self.path, f"line {line} is not valid JSON, or the file is cut short", line=line)

    def _more(self) -> bool:
        held = len(self.buffer) - self.at
        if held > limits.MEMBER_BYTES:
            raise refusal("over-limit", self.path, "one JSON value is over the limit of 256 MB", line=self.line)
        if more := self.file.read(min(max(_CHUNK, 3 * held), limits.MEMBER_BYTES + 1 - held)):
            self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        self.line += self.buffer.count("\n", self.at, to)
        self.at = to

    def peek(self) -> str:
        """The next character that is not a space; '' at the end."""
        while True:
            if space := _SPACE.match(self.buffer, self.at):
                self._advance(space.end())
            if self.at < len(self.buffer) or not self._more():
                return self.buffer[self.at : self.at + 1]

    def take(self, characters: str) -> str:
        if not (found := self.peek()) or found not in characters:
            raise self.broken()
        self.at += 1
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                cut_here = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 16
                if not (cut_here and self._more()):
                    raise self.broken(self.line + self.buffer.count("\n", self.at, error.pos)) from None
            except (_RepeatedKey, RecursionError) as error:
                fault = "repeats a key" if isinstance(error, _RepeatedKey) else "is nested too deeply"
                raise refusal(
                    "bad-table", self.path, f"the object on line {self.line} {fault}", line=self.line
                ) from None
            else:
                if end < len(self.buffer) - 16 or not self._more():  # a number may go on in the next chunk
                    self._advance(end)
                    return value

    def document(self) -> Document:
        self.peek()
        line, value = self.line, self.value()
        if not isinstance(value, dict):
            raise refusal("bad-table", self.path, f"line {line} holds no JSON object; each row is one", line=line)
        return line, value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        if self.peek() == closing:
            self.take(closing)
            return
        yield
        while self.take("," + closing) == ",":
            yield

    def under(self, keys: tuple[str, ...], rest: dict[str, Any]) -> Iterator[Document]:
        """The objects of the array that `keys` lead to. The values met on the way are put in `rest`."""
        if not keys:
            yield from (self.document() for _ in self._members("[", "]"))
            return
        for _ in self._members("{", "}"):
            key = str(self.value())
            self.take(":")
            if key == keys[0] and self.peek() == ("{" if keys[1:] else "["):
                yield from self.under(keys[1:], rest)
            else:
                rest[key] = self.value()

    def documents(self) -> Iterator[Document]:
        """The objects of an array, or one after another."""
        while opening := self.peek():
            yield from self.under((), {}) if opening == "[" else [self.document()]

    def finish(self) -> None:
        if self.peek():
            raise self.broken()


def table_documents(path: Path, table: Table) -> Iterator[Document]:
    """Also reads a file that is one object around one list of rows, as APIs return them."""
    with open_text(path, table.encoding) as file:
        stream = Stream(file, path)
        if stream.peek() == "{":
            line, first = stream.document()
            lists = [
                value for value in first.values() if isinstance(value, list) and value and isinstance(value[0], dict)
            ]
            if not stream.peek() and len(lists) == 1 and ".json" in map(str.lower, path.suffixes):
                file.seek(0)
                yield from Stream(file, path).under((next(key for key in first if first[key] is lists[0]),), {})
                return
            yield line, first
        yield from stream.documents()


def flatten(
    document: dict[str, Any], whole: Collection[str] = (), prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """Each value by its dotted name. An object whose name is in `whole` is also given as one value."""
    for key, value in document.items():
        if type(value) is dict and depth < limits.DEPTH:
            yield from [(prefix + key, value)] * bool(value and header_key(prefix + key) in whole)
            yield from flatten(value, whole, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def load_documents(
    engine: Engine, path: Path, documents: Iterable[Document], wanted: Wanted, unit: str = "line"
) -> Loaded:
    loaded, aliases = Loaded(path, [], {}, unit=unit), list(wanted.columns)
    keys = set(map(header_key, wanted.columns.values()))
    places: dict[str, list[int]] = {}

    def meet(name: str) -> list[int]:
        found = [index for index, alias in enumerate(aliases) if header_key(wanted.columns[alias]) == header_key(name)]
        if found or len(places) < _NAMES:
            loaded.found.update({aliases[index]: len(places) for index in found})
            loaded.header.append(name)
            places[name] = found
        return found

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, document in documents:
            cells, filled = [""] * len(aliases), len(document) == 1  # as in a table of one column
            for name, value in flatten(document, keys):
                filled = filled or value not in (None, "")
                for index in places[name] if name in places else meet(name):
                    if cells[index]:
                        raise refusal("bad-table", path, f"{unit} {line} has `{name}` twice", line=line)
                    cells[index] = (
                        value if type(value) is str else "" if value is None else json.dumps(value, sort_keys=True)
                    )
            if filled:
                yield line, cells
            else:
                loaded.blank_rows += 1

    spool(engine, loaded, wanted, aliases, rows())
    return loaded
