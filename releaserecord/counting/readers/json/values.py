"""Builds JSON objects one at a time from ijson's events. Numbers stay text, and `NaN` is None."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import ijson

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.json import strict_json
from releaserecord.problems import Refusal

JsonObject = dict[str, Any]
Placed = tuple[int, JsonObject]
"""The line that an object starts on, and the object."""
_PIECE_CHARACTERS = 1 << 18
_STARTS = ("start_map", "start_array")
_ENDS = ("end_map", "end_array")


class RowsAt(NamedTuple):
    """A list of rows inside a report."""

    records: str
    """Its dotted path."""
    rows: int


class JsonFile:
    """Reads JSON of any size. Each method raises Refusal for text that is invalid, cut short or over a limit."""

    def __init__(self, file: TextIO, path: Path) -> None:
        self._file = file
        self._path = path
        self._line = 1
        self._characters_in_value = 0
        self._events = self._parse()

    def objects(self) -> Iterator[Placed]:
        """The objects of an array, or one object after another."""
        for event, _ in self._events:
            if event == "start_array":
                yield from self.items()
            else:
                yield self._placed(event)

    def only_object(self) -> JsonObject:
        """The object that a small file holds."""
        return self._placed(self._next_event())[1]

    def objects_under(self, keys: tuple[str, ...], others: JsonObject) -> Iterator[Placed]:
        """The objects of the array that `keys` lead to. The values met beside those keys are put in `others`."""
        if self._next_event() != "start_map":
            raise self._invalid()
        yield from self._descend(keys, others)

    def go_to(self, records: str) -> Iterator[str]:
        """Reads one value, and stops at each list or object whose dotted path is `records`.

        Yields "start_array", after which the caller must read `items`, or "start_map", and then `members`.
        """
        return self._go_to(self._next_event(), f"{records}.")

    def members(self) -> JsonObject:
        """The object that has just started."""
        return self._placed("start_map")[1]

    def lists_of_rows(self) -> list[RowsAt]:
        """Where the file's first value holds lists of objects. Lists inside those rows are left out."""
        return list(self._lists_of_rows(self._next_event(), ()))

    def refuse_more(self) -> None:
        """Raises Refusal unless the file ends here."""
        if next(self._events, None) is not None:
            raise self._invalid()

    def _go_to(self, event: str, steps_left: str) -> Iterator[str]:
        if event not in _STARTS:
            return
        if not steps_left:
            yield event
            return
        for step, first_event in self._children(event):
            # A key may itself hold dots.
            if steps_left.startswith(f"{step}."):
                yield from self._go_to(first_event, steps_left.removeprefix(f"{step}."))
            else:
                self._skip(first_event)

    def _lists_of_rows(self, event: str, keys: tuple[str, ...]) -> Iterator[RowsAt]:
        if event == "start_map" and len(keys) < limits.DEPTH:
            for key, first_event in self._children(event):
                yield from self._lists_of_rows(first_event, (*keys, key))
        elif event == "start_array":
            kinds: Counter[str] = Counter()
            for _, first_event in self._children(event):
                kinds[first_event] += 1
                self._skip(first_event)
            if kinds["start_map"]:
                yield RowsAt(".".join(keys), kinds.total())
            elif kinds["start_array"] and keys[-1:] == ("data",):
                yield RowsAt(".".join(keys[:-1]), kinds.total())  # a table of `columns` and `data`
        else:
            self._skip(event)

    def _children(self, start: str) -> Iterator[tuple[str, str]]:
        """The key or position of each value in what has just started, and its first event. The caller reads on."""
        for position, (event, key) in enumerate(self._events):
            if event in _ENDS:
                return
            if start == "start_map":
                yield key, self._next_event()
            else:
                yield str(position), event

    def _skip(self, event: str) -> None:
        """Passes over a value without building it, so that only its single strings are held to the limit."""
        depth = 0
        while True:
            self._characters_in_value = 0
            if event in _STARTS:
                depth += 1
            elif event in _ENDS:
                depth -= 1
            if not depth:
                return
            event = self._next_event()

    def _descend(self, keys: tuple[str, ...], others: JsonObject) -> Iterator[Placed]:
        for event, key in self._events:
            if event == "end_map":
                return
            event, scalar = next(self._events)
            if keys == (key,) and event == "start_array":
                yield from self.items()
            elif len(keys) > 1 and keys[0] == key and event == "start_map":
                yield from self._descend(keys[1:], others)
            else:
                others[key] = self._bounded_value(event, scalar)

    def items(self) -> Iterator[Placed]:
        """The objects of the array that has just started."""
        for event, _ in self._events:
            if event == "end_array":
                return
            yield self._placed(event)

    def _placed(self, event: str) -> Placed:
        line = self._line
        if event != "start_map":
            raise not_an_object(self._path, line)
        return line, self._bounded_value(event, None)

    def _bounded_value(self, event: str, scalar: object) -> Any:
        line = self._line
        self._characters_in_value = 0
        try:
            return self._value(event, scalar)
        except RepeatedKey:
            raise repeats_a_key(self._path, line) from None
        except RecursionError:
            raise too_deep(self._path, line) from None

    def _value(self, event: str, scalar: object) -> Any:
        """ijson's own builder would let the last of two equal keys win, and cannot say where an object starts."""
        if event == "start_map":
            members = {}
            for event, key in self._events:
                if event == "end_map":
                    break
                if key in members:
                    raise RepeatedKey
                members[key] = self._value(*next(self._events))
            return members
        if event == "start_array":
            items = []
            for event, scalar in self._events:
                if event == "end_array":
                    break
                items.append(self._value(event, scalar))
            return items
        return scalar

    def _next_event(self) -> str:
        for event, _ in self._events:
            return event
        raise self._invalid()

    def _parse(self) -> Iterator[tuple[str, Any]]:
        """ijson's events. It is fed line by line, so that `_line` is where the latest event is."""
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        is_blank = True
        try:
            for piece in self._pieces():
                is_blank = is_blank and not piece.strip()
                for line in strict_json.rewrite(piece).encode(errors="replace").splitlines(keepends=True):
                    parser.send(line)
                    yield from events
                    events.clear()
                    if line.endswith(b"\n"):
                        self._line += 1
            if not is_blank:
                parser.close()
        except ijson.JSONError:
            raise self._invalid() from None
        yield from events

    def _pieces(self) -> Iterator[str]:
        """The text, in pieces that end between tokens."""
        held = ""
        while more := self._read(len(held)):
            held += more
            piece = strict_json.whole_tokens(held)
            held = held[len(piece) :]
            yield piece
        if '"' in held:
            raise self._invalid()
        yield held

    def _read(self, held: int) -> str:
        """More text. A value is counted from the end of the piece that it starts in, so the limit errs on its side."""
        room = limits.MEMBER_BYTES - self._characters_in_value
        if room <= 0:
            raise over_limit(self._path, self._line)
        # Reading as much as is held keeps the time for one long string linear.
        more = self._file.read(min(max(_PIECE_CHARACTERS, held), room))
        self._characters_in_value += len(more)
        return more

    def _invalid(self) -> Refusal:
        return invalid(self._path, self._line)


class RepeatedKey(Exception):
    """An object has one key twice."""


def invalid(path: Path, line: int) -> Refusal:
    """The refusal of text that is not JSON."""
    return refusal("bad-table", path, f"line {line} is not valid JSON, or the file is cut short", line=line)


def not_an_object(path: Path, line: int) -> Refusal:
    """The refusal of a row that is a list or a bare value."""
    return refusal("bad-table", path, f"line {line} holds no JSON object; each row is one", line=line)


def repeats_a_key(path: Path, line: int) -> Refusal:
    """The refusal of an object in which either of two values could be meant."""
    return refusal("bad-table", path, f"the object on line {line} repeats a key", line=line)


def too_deep(path: Path, line: int) -> Refusal:
    """The refusal of an object that Python cannot build."""
    return refusal("bad-table", path, f"the object on line {line} is nested too deeply", line=line)


def over_limit(path: Path, line: int) -> Refusal:
    """The refusal of a value that is too large to hold."""
    return refusal("over-limit", path, "one JSON value is over the limit of 256 MB", line=line)
