"""Keeps request ids, addresses and local paths out of the little text that a record takes from a file."""

import re

from releaserecord.bundle.rules.dimensions import private_kind
from releaserecord.counting.readers.loaded import Loaded, header_key

_LOOKS_LIKE_A_PATH = re.compile(r"(^|[:=/\s])[/~.]|\\")
_LONGEST_SHOWN = 60
_MOST_WORDS_SHOWN = 20
_NOT_SHOWN = "(text that is not shown)"


def without_folders(name: str) -> str:
    """The last part of a name. A model may be logged by its local path, or by a web address with a key in it."""
    if not _LOOKS_LIKE_A_PATH.search(name):
        return name
    without_query = name.partition("?")[0].rstrip("/\\")
    return re.split(r"[/\\@]", without_query)[-1] or "(a path)"


def role_of(loaded: Loaded, column: str) -> str | None:
    """`id` or `group`, if the column has that role."""
    for role in ("id", "group"):
        alias = f"r_{role}"
        if alias in loaded.found and header_key(loaded.column(alias)) == header_key(column):
            return role
    return None


def without_names(where: dict[str, list[str]], loaded: Loaded) -> dict[str, list[str]]:
    """A filter as a record may show it: ids and addresses are only counted."""
    shown = {}
    for column, values in where.items():
        if role_of(loaded, column) or any("@" in value for value in values):
            shown[column] = [f"one of {len(values):,} listed values"]
        else:
            shown[column] = [without_folders(value) for value in values]
    return shown


def shown_name(name: str) -> str:
    """A column's name, or one of the bundle's words, as a record may show it."""
    if len(name) > _LONGEST_SHOWN or private_kind(name):
        return _NOT_SHOWN
    if not re.search(r"[/\\]\w", name) or re.fullmatch(r"\\\w", name):
        return name  # a gap's mark, such as `.` or `\N`, is no path
    return without_folders(name)


def shown_words(words: list[str]) -> list[str]:
    """The words that a bundle lists for one meaning. A long list could hold anything, so it is only counted."""
    if len(words) > _MOST_WORDS_SHOWN:
        return [f"one of {len(words):,} listed values"]
    return [shown_name(word) for word in words]
