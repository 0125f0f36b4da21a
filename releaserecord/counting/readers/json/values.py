"""Decodes a JSON file of any size, one value at a time. Numbers stay text, and `NaN` is None."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.reader import Job
from releaserecord.problems import Refusal

JsonObject = dict[str, Any]
Placed = tuple[int, JsonObject]
"""The line that an object starts on, and the object."""

_PIECE_CHARACTERS = 1 << 20
_LONGEST_TOKEN = 16
"""Apart from a string, no token that is cut short fails further than this from the cut."""
_CONSTANTS = {"NaN": None, "Infinity": "Infinity", "-Infinity": "-Infinity"}
_CLOSING = {"{": "}", "[": "]"}
_NOT_A_SPACE = re.compile(r"\S")
_HALF_A_PAIR = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])")
"""Half of a surrogate pair, as a truncated emoji leaves. Python decodes it, but cannot write it."""


class _RepeatedKey(Exception):
    """An object has one key twice, so that either value could be meant."""


def _members(pairs: list[tuple[str, Any]]) -> JsonObject:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKey
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_members, parse_int=str, parse_float=str, parse_constant=_CONSTANTS.get)
_QUICK_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
"""For values that are only passed over."""


class RowsAt(NamedTuple):
    """A list of rows inside a report."""

    records: str
    """Its dotted path."""
    rows: int


class Outline(NamedTuple):
    """What a value looks like, without the bulk of its lists."""

    value: Any
    """Each list is cut down to its first item."""
    places: list[RowsAt]
    """Where it holds rows. Lists inside those rows are left out."""


def by_item_if_on_one_line(job: Job, rows: Iterator[Placed]) -> Iterator[Placed]:
    """A line that rows share finds none of them, so they are then numbered from 1, and messages count items."""
    first = list(islice(rows, 2))
    if len(first) == 2 and first[0][0] == first[1][0]:
        job.reader = replace(job.reader, unit="item")
        yield from enumerate((row for _, row in chain(first, rows)), 1)
    else:
        yield from chain(first, rows)


class _Item(NamedTuple):
    """Where reading has got to in an array."""

    line_of_array: int
    number: int


class JsonFile:
    """Each method reads on from the last, and raises Refusal for text that is invalid, cut short or over a limit."""

    def __init__(self, file: TextIO, path: Path) -> None:
        self._file = file
        self._path = path
        self._text = ""
        """The piece of the file that is held."""
        self._at = 0
        self._holds_the_end = False
        self._lines_before = 0
        self._lines_counted_to = 0
        self._item: _Item | None = None
        self.is_line_by_line = False
        """Whether `objects` has found this to be JSON Lines."""

    def peek(self) -> str:
        """The first character of what comes next, which is empty at the end of the file."""
        while not (found := _NOT_A_SPACE.search(self._text, self._at)):
            if self._holds_the_end:
                return ""
            self._at = len(self._text)
            self._read_more()
        self._at = found.start()
        return found[0]

    def objects(self) -> Iterator[Placed]:
        """The objects of an array, or one object after another."""
        while start := self.peek():
            if start == "[" and not self.is_line_by_line:
                yield from self.items()
                continue
            line, value = self._placed_object()
            self.is_line_by_line = self.is_line_by_line or line == self._line_at(self._at)
            yield line, value

    def next_object(self) -> JsonObject:
        """The object that comes next, whole."""
        return self._placed_object()[1]

    def items(self) -> Iterator[Placed]:
        """The objects of the array that comes next."""
        for _ in self._children():
            yield self._placed_object()

    def objects_under(self, keys: tuple[str, ...], others: JsonObject) -> Iterator[Placed]:
        """The objects of the array that `keys` lead to. The values met beside those keys are put in `others`."""
        if self.peek() != "{":
            raise self._invalid(self._at)
        for key in self._children():
            if keys == (key,) and self.peek() == "[":
                yield from self.items()
            elif len(keys) > 1 and keys[0] == key and self.peek() == "{":
                yield from self.objects_under(keys[1:], others)
            else:
                others[key] = self._value()

    def go_to(self, records: str) -> Iterator[None]:
        """Reads one value, and stops before each list or object at the dotted path, for the caller to read it."""
        return self._go_to(f"{records}.")

    def outline(self) -> Outline:
        """Passes over the value that comes next."""
        places: list[RowsAt] = []
        return Outline(self._outline((), places), places)

    def refuse_more(self) -> None:
        """Raises Refusal unless the file ends here."""
        if self.peek():
            raise self._invalid(self._at)

    def _go_to(self, steps_left: str) -> Iterator[None]:
        if self.peek() not in _CLOSING:
            self._value()
        elif not steps_left:
            yield
        else:
            for step in self._children():
                # A key may itself hold dots.
                if steps_left.startswith(f"{step}."):
                    yield from self._go_to(steps_left.removeprefix(f"{step}."))
                else:
                    self.outline()

    def _outline(self, keys: tuple[str, ...], places: list[RowsAt]) -> Any:
        start = self.peek()
        if start == "{" and len(keys) < limits.DEPTH:
            return {key: self._outline((*keys, key), places) for key in self._children()}
        if start != "[":
            return self._value(_QUICK_DECODER)
        items = (self._value(_QUICK_DECODER) for _ in self._children())
        for first in items:
            length = 1 + sum(1 for _ in items)
            if isinstance(first, dict):
                places.append(RowsAt(".".join(keys), length))
            elif isinstance(first, list) and keys[-1:] == ("data",):
                places.append(RowsAt(".".join(keys[:-1]), length))  # a table of `columns` and `data`
            return [first]
        return []

    def _children(self) -> Iterator[str]:
        """Stops before each value in the object or array that comes next, with its key or position."""
        closing = _CLOSING[self._take("{[")]
        line = self._line_at(self._at)
        if self.peek() == closing:
            self._take(closing)
            return
        outer_item = self._item
        position = 0
        while True:
            if closing == "]":
                self._item = _Item(line, position + 1)
            yield self._key() if closing == "}" else str(position)
            position += 1
            if self._take("," + closing) == closing:
                self._item = outer_item
                return

    def _key(self) -> str:
        if self.peek() != '"':
            raise self._invalid(self._at)
        key: str = self._value()
        self._take(":")
        return key

    def _take(self, allowed: str) -> str:
        character = self.peek()
        if not character or character not in allowed:
            raise self._invalid(self._at)
        self._at += 1
        return character

    def _placed_object(self) -> Placed:
        start = self.peek()
        line = self._line_at(self._at)
        if start != "{":
            self.outline()  # text that is not JSON at all is refused as that
            raise self._fault(line, "holds no JSON object; each row is one")
        return line, self._value()

    def _value(self, decoder: json.JSONDecoder = _DECODER) -> Any:
        """Decodes the value that comes next, and does so again with more text if it may have been cut."""
        self.peek()
        while True:
            try:
                value, end = decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_open_string = error.msg.startswith("Unterminated string")
                if not self._may_be_cut_at(len(self._text) if is_open_string else error.pos):
                    # A line that was cut short fails only on the next.
                    raise self._invalid(self._at if self.is_line_by_line else error.pos) from None
            except _RepeatedKey:
                raise self._bad_object("repeats a key") from None
            except RecursionError:
                raise self._bad_object("is nested too deeply") from None
            else:
                if not self._may_be_cut_at(end):
                    break
            self._read_more()
        if _HALF_A_PAIR.search(self._text, self._at, end):
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        self._at = end
        return value

    def _may_be_cut_at(self, position: int) -> bool:
        return not self._holds_the_end and position + _LONGEST_TOKEN > len(self._text)

    def _read_more(self) -> None:
        """Lets go of what has been decoded. What is held grows by a multiple, so a long value takes linear time."""
        line = self._line_at(self._at)
        held = self._text[self._at :]
        room = limits.MEMBER_BYTES + _LONGEST_TOKEN - len(held)
        if room <= 0:
            raise refusal("over-limit", self._path, "one JSON value is over the limit of 256 MB", line=line)
        size = min(max(_PIECE_CHARACTERS, 3 * len(held)), room)
        more = self._file.read(size)
        self._holds_the_end = len(more) < size
        self._text = held + more
        self._at = self._lines_counted_to = 0

    def _line_at(self, position: int) -> int:
        """Positions are asked for in order, so each line end is counted once."""
        self._lines_before += self._text.count("\n", self._lines_counted_to, position)
        self._lines_counted_to = position
        return self._lines_before + 1

    def _invalid(self, position: int) -> Refusal:
        return self._fault(self._line_at(position), "is not valid JSON, or the file is cut short")

    def _bad_object(self, fault: str) -> Refusal:
        return self._fault(self._line_at(self._at), fault, subject="the object on line")

    def _fault(self, line: int, fault: str, subject: str = "line") -> Refusal:
        """In an array that is all on one line, only the item's number finds the fault."""
        place = f"{subject} {line}"
        if self._item and self._item.line_of_array == line:
            place = f"item {self._item.number}"
        return refusal("bad-table", self._path, f"{place} {fault}", line=line)
