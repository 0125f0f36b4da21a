"""Stand-ins for long cells that are only ever compared, so that counting does not carry their text."""

import hashlib
import unicodedata

from releaserecord.text import fold

LONGEST_CELL = 2_000
ANSWERS = ("r_label", "r_prediction")
"""The aliases that `rows.match` compares."""
_CHARACTERS_KEPT = 80


def shorten(cell: str) -> str:
    """Text that is equal for two long cells if they fold alike."""
    folded = fold(cell)
    if len(folded) <= LONGEST_CELL:
        return folded
    return folded[:_CHARACTERS_KEPT] + _digest(folded)


def shorten_answer(cell: str) -> str:
    """Like `shorten`, but answers that differ in letter case or a final stop still differ in letter case.

    So `match: exact` tells them apart, and `match: loose` does not. A list stays whole, as its items are compared.
    """
    if len(cell) <= LONGEST_CELL:
        return cell
    spaced = " ".join(unicodedata.normalize("NFC", cell).split())
    folded = fold(spaced)
    if len(folded) <= LONGEST_CELL or (spaced.startswith("[") and spaced.endswith("]")):
        return cell
    spelling = _digest(spaced)
    letters = "".join("x" if digit < "8" else "X" for digit in spelling)
    return folded[:_CHARACTERS_KEPT] + _digest(folded) + letters


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
