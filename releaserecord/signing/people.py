"""Do two names, as given with `--for`, in a `.passkey` file or on a certificate, name one person?

A name may hold several people. Semicolons part them, as this tool writes it. So do commas, as a pipeline may write
it, unless the name reads as `Surname, Given`.
"""

import re
from collections.abc import Iterable
from itertools import permutations

from releaserecord.text import fold

_COMMA = re.compile(r"[,，、](?!\s*(?i:jr|sr|ii|iii|iv|phd)\.?\s*(?:,|$))")
_MAY_JOIN_NAMES = re.compile(r"[,，、&/+|]|\sand\s", re.IGNORECASE)


def as_one_name(people: Iterable[str]) -> str:
    """How a sign-off names all who decided."""
    spellings: dict[str, str] = {}
    for person in people:
        spellings.setdefault(fold(person), person)
    return "; ".join(spellings.values())


def names_nobody(name: str) -> bool:
    """Whether it is blank, or holds only what parts one name from the next."""
    return not _surely_named(name)


def share_a_person(first: str, second: str) -> bool:
    """Whether one of them surely names someone whom the other may name."""
    return bool(_surely_named(first) & _perhaps_named(second) or _surely_named(second) & _perhaps_named(first))


def _surely_named(name: str) -> set[str]:
    people: set[str] = set()
    for person in name.split(";"):
        parts = _COMMA.split(person)
        people |= {" ".join(reversed(parts))} if _is_surname_then_given(parts) else set(parts)
    return _folded(people)


def _perhaps_named(name: str) -> set[str]:
    people: set[str] = set()
    for person in name.split(";"):
        parts = _COMMA.split(person)
        people |= {*parts, *_MAY_JOIN_NAMES.split(person)}
        if len(parts) == 2:
            people |= set(map(" ".join, permutations(parts)))
    return _folded(people)


def _is_surname_then_given(parts: list[str]) -> bool:
    """Two parts that are neither user names, such as `anna` or `Anna7`, nor both whole names."""
    if len(parts) != 2 or any(part.islower() or re.search(r"[\d@_]", part) for part in parts):
        return False
    return any(len(part.split()) == 1 for part in parts)


def _folded(names: set[str]) -> set[str]:
    return set(map(fold, names)) - {""}
