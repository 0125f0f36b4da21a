"""Picks the columns that are worth slicing by, and safe to print."""

import re

from releaserecord.bundle.rules.dimensions import check_dimension, private_kind
from releaserecord.counting.propose.contents import Column, Contents

_MOST_DIMENSIONS = 6
_MOST_VALUES = 30
_PRIVATE = r"(.* )?(question|prompt|query|input|output|answer|response|completion|text|message|comment|user|customer)"
_MEASUREMENT_LIST_OR_QUESTION = r"-?[0-9]*[.,][0-9]*[1-9][0-9]*|\[.*\]|.*\?"


def propose_slices(contents: Contents, free: list[Column]) -> list[str]:
    """The names of the first few suitable columns among those that have no other use."""
    return [column.name for column in free if _is_dimension(contents, column)][:_MOST_DIMENSIONS]


def _is_dimension(contents: Contents, column: Column) -> bool:
    if not column.name.startswith(contents.reader.slice_prefixes) or column.is_named(_PRIVATE):
        return False
    most_values = min(_MOST_VALUES, max(2, contents.rows // 4))
    if not 2 <= len(column.values) <= most_values:
        return False
    would_be_refused = any(check_dimension(column.name, column.values, ())) or any(map(private_kind, column.values))
    return not would_be_refused and all(map(_is_short_name, column.values))


def _is_short_name(value: str) -> bool:
    return len(value) <= 40 and len(value.split()) <= 4 and not re.fullmatch(_MEASUREMENT_LIST_OR_QUESTION, value)
