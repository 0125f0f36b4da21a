"""What a record stores in place of text that it may not hold. `bundle/privacy.py` decides which text that is."""

import re
from enum import StrEnum

from releaserecord.record.base import Count, Stored
from releaserecord.text import fold_value

_STAND_IN = re.compile(r"one of [0-9,]+ listed values|\(text that is not shown\)|\(a path\)")


class Private(StrEnum):
    """Why a file's text is kept out of a record."""

    ID = "id"
    """It names a request, or one of many groups."""
    GROUP = "group"
    """It names one of a few groups."""
    PERSON = "person"
    ADDRESS = "address"
    RARE = "rare"
    """Its column has many values with few requests each, so each could be a person."""
    NUMBER = "number"
    SENTENCE = "sentence"
    DIGITS = "digits"
    """It could be a short account number, or only a postcode."""
    PHRASE = "phrase"
    """It could be a few of somebody's words, or only a category's name."""
    PATH = "path"
    LONG = "long"
    """So long a text, or list, could hold anything."""


class Withheld(Stored):
    """Stands for one or more values."""

    why: Private
    count: Count = 1
    digests: list[str] = []
    """One for each value, keyed by the file that it is in. Without that file, a guess cannot be tested against them."""


Shown = str | Withheld
ShownFilter = dict[str, list[Shown]]
"""Column → the values of the rows that were kept."""


def is_withheld(shown: Shown) -> bool:
    """Formats 1 and 2 have words in place of a `Withheld`."""
    return isinstance(shown, Withheld) or _STAND_IN.fullmatch(shown) is not None


def comparable(first: list[Shown], second: list[Shown]) -> tuple[set[str], set[str]] | None:
    """Two lists of one file's values, as sets that can be compared. None if what was stored does not allow it."""
    for form in (_texts, _digests):
        ours, theirs = form(first), form(second)
        if ours and theirs:
            return ours, theirs
    return None


def _texts(values: list[Shown]) -> set[str] | None:
    if any(map(is_withheld, values)):
        return None
    return {fold_value(str(value)) for value in values}


def _digests(values: list[Shown]) -> set[str] | None:
    match values:
        case [Withheld(digests=digests)]:
            return set(digests)
    return None
