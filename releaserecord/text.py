"""Users' text: how it is compared, and how it is made safe to show."""

import re
import unicodedata

# Sealed sign-offs are compared byte for byte with what this gives, so the set must never change.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = dict.fromkeys((0, 0x200B, 0xFEFF))
_ZERO_DECIMALS = re.compile(r"^([+-]?[0-9]+)\.0+$")
_FINAL_STOP = re.compile(r"([^\W\d])\.$")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def printable(text: str) -> str:
    """One line, with the characters that could move a cursor or reverse what follows shown as code points."""
    return _UNSEEN.sub(lambda found: code_point(found[0]), re.sub("[\t\r\n\u2028\u2029]+", " ", text))


def fold(word: str) -> str:
    """The form in which two spellings of a header, class, slice or word are compared.

    Stored gates find their slices through this, so it may change only with the methods.
    """
    plain = unicodedata.normalize("NFKC", word).translate(_INVISIBLE).casefold()
    plain = " ".join(plain.split())
    plain = _ZERO_DECIMALS.sub(r"\1", plain)
    return _FINAL_STOP.sub(r"\1", plain)
