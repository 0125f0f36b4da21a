"""Users' text, made safe to show."""

import re

# Sealed sign-offs are compared byte for byte with what this gives, so the set must never change.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def printable(text: str) -> str:
    """One line, with the characters that could move a cursor or reverse what follows shown as code points."""
    return _UNSEEN.sub(lambda found: code_point(found[0]), re.sub("[\t\r\n\u2028\u2029]+", " ", text))
