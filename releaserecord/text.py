"""Users' text: how it is compared, and how it is made safe to show."""

import re
import unicodedata

# Sealed sign-offs are compared byte for byte with what this gives, so the set must never change.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = "\x00\u200b\ufeff"
_ZERO_DECIMALS = re.compile(r"^([+-]?[0-9]+)\.0+$")
_FINAL_STOP = re.compile(r"[^\W\d]\.")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def printable(text: str) -> str:
    """One line, with the characters that could move a cursor or reverse what follows shown as code points."""
    return _UNSEEN.sub(lambda found: code_point(found[0]), re.sub("[\t\r\n\u2028\u2029]+", " ", text))


def fold(word: str) -> str:
    """The form in which two spellings of a header, class, slice or word are compared.

    Stored gates find their slices through this, so it may change only with the methods.
    """
    plain = unicodedata.normalize("NFKC", word)
    for character in _INVISIBLE:  # many times quicker than `translate` on a long answer
        plain = plain.replace(character, "")
    plain = " ".join(plain.casefold().split())
    plain = _ZERO_DECIMALS.sub(r"\1", plain)
    if _FINAL_STOP.fullmatch(plain[-2:]):
        return plain[:-1]
    return plain


def fold_value(word: str) -> str:
    """Like `fold`, and `True` is `1`, as one program saves a column as words and the next as numbers."""
    folded = fold(word)
    return {"true": "1", "false": "0"}.get(folded, folded)
