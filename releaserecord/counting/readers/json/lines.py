"""Reads one JSON object after another. Numbers stay text, and `NaN` is None, as in `json_values`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from releaserecord.bundle import limits
from releaserecord.counting.readers.json.values import (
    JsonFile,
    JsonObject,
    Placed,
    RepeatedKey,
    invalid,
    not_an_object,
    over_limit,
    repeats_a_key,
    too_deep,
)

_LONGEST_FIRST_LINE = 1 << 24
_CONSTANTS = {"NaN": None, "Infinity": "Infinity", "-Infinity": "-Infinity"}


def objects_in(file: TextIO, path: Path) -> Iterator[Placed]:
    """The objects of JSON Lines or of an array. Raises Refusal for text that is invalid, cut short or over a limit."""
    first_line = file.readline(_LONGEST_FIRST_LINE).strip()
    file.seek(0)
    if first_line.startswith("{") and first_line.endswith("}") and len(first_line) < _LONGEST_FIRST_LINE:
        return _line_by_line(file, path)
    return JsonFile(file, path).objects()


def _line_by_line(file: TextIO, path: Path) -> Iterator[Placed]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_members, parse_int=str, parse_float=str, parse_constant=_CONSTANTS.get
    )
    line = 0
    while text := file.readline(limits.MEMBER_BYTES + 1):
        line += 1
        if len(text) > limits.MEMBER_BYTES:
            raise over_limit(path, line)
        # Files that were joined end to end can leave two objects on one line.
        while text := text.lstrip():
            try:
                value, end = decoder.raw_decode(text)
            except json.JSONDecodeError:
                raise invalid(path, line) from None
            except RepeatedKey:
                raise repeats_a_key(path, line) from None
            except RecursionError:
                raise too_deep(path, line) from None
            if not isinstance(value, dict):
                raise not_an_object(path, line)
            yield line, value
            text = text[end:]


def _members(pairs: list[tuple[str, Any]]) -> JsonObject:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise RepeatedKey
    return members
