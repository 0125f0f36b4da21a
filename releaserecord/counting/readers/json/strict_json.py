"""Rewrites the JSON that Python and JavaScript write into JSON that ijson reads without loss.

- `NaN` becomes `null`. ijson refuses it.
- Numbers and `Infinity` are put in quotes. ijson would respell `1e-7`, and crashes on an integer of 5,000 digits.
- Half a surrogate pair, as a truncated emoji leaves, becomes `?`.
"""

import re

_OPEN_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+'
_WHOLE_STRINGS = re.compile(rf'(?:[^"]++|{_OPEN_STRING}")*+', re.DOTALL)
_NUMBER_CHARACTERS = "+-.0123456789eE" + "NaN" + "Infinity"
# The colon keeps a number from passing for a key once it is in quotes.
_UP_TO_NUMBER = re.compile(rf'((?:[^-"0-9NI]++|{_OPEN_STRING}"?)*+)([-+.\w]*+(?:\s*:)?)', re.DOTALL)
_NUMBER = re.compile(r"-?(?:Infinity|(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
_NEVER_VALID = "?"


def whole_tokens(text: str) -> str:
    """The start of a piece of JSON, less any string or number that may go on in the next piece."""
    last_line = text.rfind("\n") + 1  # no valid string spans lines
    found = _WHOLE_STRINGS.match(text, last_line)
    assert found is not None
    return text[: found.end()].rstrip(_NUMBER_CHARACTERS)


def rewrite(text: str) -> str:
    """Rewrites a piece that starts and ends between tokens. What was not valid stays so, on the same line."""
    if _SURROGATE.search(text):
        text = _ESCAPE.sub(_without_half_pair, text)
    return _UP_TO_NUMBER.sub(_with_number_quoted, text)


def _without_half_pair(escape: re.Match[str]) -> str:
    return "?" if escape["half"] else escape[0]


def _with_number_quoted(found: re.Match[str]) -> str:
    before, word = found.groups()
    if _NUMBER.fullmatch(word):
        return f'{before}"{word}"'
    if word == "NaN":
        return before + "null"
    if word:
        return before + _NEVER_VALID
    return before
