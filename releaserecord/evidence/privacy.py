"""Keeps request ids, addresses and local paths out of the little text that a record takes from a file."""

import re

from releaserecord.evidence.loaded import Loaded, header_key


def without_folders(name: str) -> str:
    """A model may be logged by its local path, or by a web address with a key in it."""
    if not re.search(r"(^|[:=/\s])[/~.]|\\", name):
        return name
    return re.split(r"[/\\@]", name.partition("?")[0].rstrip("/\\"))[-1] or "(a path)"


def role_of(loaded: Loaded, column: str) -> str | None:
    """`id` or `group`, if the column has that role."""
    named = {
        header_key(loaded.header[loaded.found[f"r_{role}"]]): role
        for role in ("group", "id")
        if f"r_{role}" in loaded.found
    }
    return named.get(header_key(column))


def without_names(where: dict[str, list[str]], loaded: Loaded) -> dict[str, list[str]]:
    return {
        column: [f"one of {len(values):,} listed values"]
        if role_of(loaded, column) or any("@" in value for value in values)
        else [without_folders(value) for value in values]
        for column, values in where.items()
    }
