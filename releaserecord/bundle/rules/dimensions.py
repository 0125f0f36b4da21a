"""A record is kept for years and shared widely, so its slices must name nobody."""

import re
from collections.abc import Mapping

from releaserecord.bundle import limits
from releaserecord.bundle.rules.either import AnyEvaluation, results_of
from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems

_STAGE = r"alpha|beta|rc|pre|preview|final|stable|release|snapshot|nightly|latest"
_VERSION = rf"v?[0-9]+(?:(?:\.[0-9]+)*\.(?:{_STAGE})|(?:\.[0-9]+)+\.(?:dev|post))[0-9]*(?:\.[0-9]+)*(?![\w.-])"
"""`v2.final` or `1.2.0.dev`. `163.com` is a mail host, and as `dev` and `post` end real domains, so may `37.dev` be."""
_EMAIL = re.compile(rf"(?i)[^\s@]@(?!{_VERSION})[^\s@]+\.[^\W\d]{{2}}")
_LONG_NUMBER = re.compile(r"[0-9]{9}|(?<![0-9])(?:[0-9]{3,4}[ -]){2}[0-9]{4}|\+[0-9][0-9 ()-]{8,}[0-9]")
"""An account, card or telephone number. A date has eight digits at most, and a postcode fewer."""
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(r"(?<![0-9])20[0-9]{2}[01][0-9][0-3][0-9](?:[0-2][0-9](?:[0-5][0-9]){1,2})(?![0-9])")
_FRACTION = re.compile(r"(?<![0-9.])[0-9]{1,4}\.[0-9]+(?![0-9.])")
_SCRIPT_WITHOUT_SPACES = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_MOST_WORDS_IN_A_NAME = 8


def private_kind(value: str) -> str | None:
    """What in a value could be somebody's own: an address, a long number or a sentence. None for a plain name."""
    if "@" in value and _EMAIL.search(value):
        return "an email address"
    if _UUID.search(value) or _LONG_NUMBER.search(_FRACTION.sub("", _TIMESTAMP.sub("", value))):
        return "a long number"
    if _is_sentence(value):
        return "a sentence"
    return None


def _is_sentence(value: str) -> bool:
    """Many words, or a few that end as a sentence does. In a script without spaces, two letters count as a word."""
    words = sum(any(map(str.isalpha, word)) for word in value.split())
    words += len(_SCRIPT_WITHOUT_SPACES.findall(value)) // 2
    if words > _MOST_WORDS_IN_A_NAME:
        return True
    # A short last word with a stop, such as `Inc.` or `etc.`, is an abbreviation.
    return words >= 4 and re.search(r"([?!。？！]|\w{4}\.)$", value.strip()) is not None


def slices_name_nobody(evaluation: AnyEvaluation, place: Place) -> Problems:
    """No dimension holds addresses, or so many tiny slices that each could be a person."""
    for results, at in results_of(evaluation, place):
        for name, values in results.slices.items():
            sizes = {value: counts.coverage.eligible for value, counts in values.items()}
            yield from check_dimension(name, sizes, (*at, "slices", name))


def check_dimension(name: str, sizes: Mapping[str, int], place: Place) -> Problems:
    """`sizes` is the number of requests for each value. The values are never echoed, as they may name people."""
    subject = f"the dimension `{name}`"
    tiny = sum(n < 5 for n in sizes.values())
    if any("@" in value and _EMAIL.search(value) for value in sizes):
        yield Problem("names-people", f"{subject} holds email addresses", place)
    elif len(sizes) > 50 and tiny > len(sizes) / 2:
        message = f"{subject} has over 50 values and most have under five requests, so it could name people"
        yield Problem("names-people", message, place)
    elif len(sizes) > limits.SLICE_VALUES:
        yield Problem("over-limit", f"{subject} is over the limit of {limits.SLICE_VALUES:,} values", place)
