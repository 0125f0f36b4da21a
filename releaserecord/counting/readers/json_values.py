"""Builds JSON objects one at a time from ijson's events. Numbers stay text, and `NaN` is None."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import ijson

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers import strict_json
from releaserecord.problems import Refusal

JsonObject = dict[str, Any]
Placed = tuple[int, JsonObject]
"""The line that an object starts on, and the object."""
_PIECE_CHARACTERS = 1 << 18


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
                yield from self._items()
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

    def refuse_more(self) -> None:
        """Raises Refusal unless the file ends here."""
        if next(self._events, None) is not None:
            raise self._invalid()

    def _descend(self, keys: tuple[str, ...], others: JsonObject) -> Iterator[Placed]:
        for event, key in self._events:
            if event == "end_map":
                return
            event, scalar = next(self._events)
            if keys == (key,) and event == "start_array":
                yield from self._items()
            elif len(keys) > 1 and keys[0] == key and event == "start_map":
                yield from self._descend(keys[1:], others)
            else:
                others[key] = self._bounded_value(event, scalar)

    def _items(self) -> Iterator[Placed]:
        for event, _ in self._events:
            if event == "end_array":
                return
            yield self._placed(event)

    def _placed(self, event: str) -> Placed:
        line = self._line
        if event != "start_map":
            raise refusal("bad-table", self._path, f"line {line} holds no JSON object; each row is one", line=line)
        return line, self._bounded_value(event, None)

    def _bounded_value(self, event: str, scalar: object) -> Any:
        line = self._line
        self._characters_in_value = 0
        try:
            return self._value(event, scalar)
        except _RepeatedKey:
            raise refusal("bad-table", self._path, f"the object on line {line} repeats a key", line=line) from None
        except RecursionError:
            message = f"the object on line {line} is nested too deeply"
            raise refusal("bad-table", self._path, message, line=line) from None

    def _value(self, event: str, scalar: object) -> Any:
        """ijson's own builder would let the last of two equal keys win, and cannot say where an object starts."""
        if event == "start_map":
            members = {}
            for event, key in self._events:
                if event == "end_map":
                    break
                if key in members:
                    raise _RepeatedKey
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
            raise refusal("over-limit", self._path, "one JSON value is over the limit of 256 MB", line=self._line)
        # Reading as much as is held keeps the time for one long string linear.
        more = self._file.read(min(max(_PIECE_CHARACTERS, held), room))
        self._characters_in_value += len(more)
        return more

    def _invalid(self) -> Refusal:
        message = f"line {self._line} is not valid JSON, or the file is cut short"
        return refusal("bad-table", self._path, message, line=self._line)


class _RepeatedKey(Exception):
    pass
