"""May this value enter a record? A record is kept for years and shared widely, so it must name nobody.

`why_private` answers for slices, filters, words and column names alike, in rows and in a queue's log.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from releaserecord.record.counted.withheld import Private

WHEN_SLICED = frozenset({Private.GROUP, Private.PERSON, Private.DIGITS, Private.PHRASE, Private.PATH, Private.LONG})
"""What only may be private, and is allowed where the bundle asks for it to be printed: `/v1/search` is a fair slice."""
WHEN_PUBLISHED = WHEN_SLICED | {Private.NUMBER, Private.SENTENCE}
"""What is allowed in a column that is listed under `rows.publish`, or in slices that were typed."""

_STAGE = r"alpha|beta|rc|pre|preview|final|stable|release|snapshot|nightly|latest"
_VERSION = rf"v?[0-9]+(?:(?:\.[0-9]+)*\.(?:{_STAGE})|(?:\.[0-9]+)+\.(?:dev|post))[0-9]*(?:\.[0-9]+)*(?![\w.-])"
"""`v2.final` or `1.2.0.dev`. `163.com` is a mail host, and as `dev` and `post` end real domains, so may `37.dev` be."""
_EMAIL = re.compile(rf"(?i)[^\s@]@(?!{_VERSION})[^\s@]+\.[^\W\d]{{2}}")
_LONG_NUMBER = re.compile(r"[0-9]{9}|(?<![0-9])(?:[0-9]{3,4}[ -]){2}[0-9]{4}|\+[0-9][0-9 ()-]{8,}[0-9]")
"""An account, card or telephone number. A date has eight digits at most, and a postcode fewer."""
_DIGITS = re.compile(r"[0-9]{5}|[0-9]{3}[ -][0-9]{3}")
_DAY = re.compile(r"(?<![0-9])20[0-9]{2}[01][0-9][0-3][0-9](?![0-9])")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(r"(?<![0-9])20[0-9]{2}[01][0-9][0-3][0-9](?:[0-2][0-9](?:[0-5][0-9]){1,2})(?![0-9])")
_FRACTION = re.compile(r"(?<![0-9.])[0-9]{1,4}\.[0-9]+(?![0-9.])")
_SCRIPT_WITHOUT_SPACES = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_MOST_WORDS_IN_A_NAME = 8
_MOST_WORDS_IN_A_PLAIN_NAME = 3
_PATH = re.compile(r"(^|[:=/\s])[/~.]|\\")
_GAP_MARK = re.compile(r"\W*|\\\w|[^/\\]*")
"""No path, though it may start as one does: `.`, `\\N` or `.5`."""
_LONGEST_NAME = 60
_MOST_GROUPS = 20
"""A few groups are tasks or sites. Many are conversations."""
_MANY_VALUES = 50
_FEW_REQUESTS = 5


def why_private(
    values: str | Mapping[str, int], role: str | None = None, allowed: frozenset[Private] = frozenset()
) -> Private | None:
    """Why a text, or a column's values, may not enter a record. None if they may.

    A column is given as value → requests, with the `role` that it was found to have.
    """
    if isinstance(values, str):
        reasons = _reasons({values: 1}, role)
    else:
        reasons = chain(_reasons(values, role), _reasons_in_cells(values))
    return next((why for why in reasons if why not in allowed), None)


def _reasons(sizes: Mapping[str, int], role: str | None) -> Iterator[Private]:
    """The gravest first."""
    if role == "id" or (role == "group" and len(sizes) > _MOST_GROUPS):
        yield Private.ID
    if any("@" in value and _EMAIL.search(value) for value in sizes):
        yield Private.ADDRESS
    if role == "assignee":
        yield Private.PERSON
    if len(sizes) > _MANY_VALUES and 2 * sum(n < _FEW_REQUESTS for n in sizes.values()) > len(sizes):
        yield Private.RARE
    if role == "group":
        yield Private.GROUP
    if any(map(_has_long_number, sizes)):
        yield Private.NUMBER
    if any(map(_is_sentence, sizes)):
        yield Private.SENTENCE
    if any(map(is_path, sizes)):
        yield Private.PATH
    if any(len(value) > _LONGEST_NAME for value in sizes):
        yield Private.LONG


def _reasons_in_cells(values: Collection[str]) -> Iterator[Private]:
    """Anyone may have written a file's cells, so less is taken on trust than in a name that the team chose."""
    if any(_DIGITS.search(_DAY.sub("", _without_times_and_fractions(value))) for value in values):
        yield Private.DIGITS
    if any(_words(value) > _MOST_WORDS_IN_A_PLAIN_NAME for value in values):
        yield Private.PHRASE


def is_path(value: str) -> bool:
    """Whether it is a local path or a web address. `made-up/model-7b` is neither."""
    return _PATH.search(value) is not None and not _GAP_MARK.fullmatch(value)


def _has_long_number(value: str) -> bool:
    return bool(_UUID.search(value) or _LONG_NUMBER.search(_without_times_and_fractions(value)))


def _without_times_and_fractions(value: str) -> str:
    return _FRACTION.sub("", _TIMESTAMP.sub("", value))


def _words(value: str) -> int:
    """In a script without spaces, two letters count as a word."""
    spaced = sum(any(map(str.isalpha, word)) for word in value.split())
    return spaced + len(_SCRIPT_WITHOUT_SPACES.findall(value)) // 2


def _is_sentence(value: str) -> bool:
    """Many words, or a few that end as a sentence does."""
    words = _words(value)
    if words > _MOST_WORDS_IN_A_NAME:
        return True
    # A short last word with a stop, such as `Inc.` or `etc.`, is an abbreviation.
    return words >= 4 and re.search(r"([?!。？！]|\w{4}\.)$", value.strip()) is not None
