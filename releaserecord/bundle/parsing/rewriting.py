"""Writes a bundle out again, with other names for its files."""

from collections.abc import Callable, Collection
from typing import Any

import yaml

from releaserecord.bundle.keys.base import Context
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing.load import Document
from releaserecord.problems import Place

FileNames = str | list[str]
"""The value of a key that names files."""
_NEVER_FOLD = 1 << 30


class _Distinct(str):
    """Text that is not the same object as any equal text."""

    __slots__ = ()


def rewritten(document: Document, rename: Callable[[FileNames], FileNames], without: Collection[Place]) -> bytes:
    """The bundle as YAML, with each value that `NAMES_FILES` renamed, and less the keys at these places.

    Its settings are applied. Its comments and aliases are gone.
    """
    tree = _distinct(document.parsed.value)
    # Only the models know a file's name from other text, in all the short forms that a bundle may use.
    file_names: list[object] = []
    Bundle.model_validate(tree, context=Context(is_partial=True, note_file_names=file_names.append))
    to_rename = set(map(id, file_names))

    def copy(value: Any, place: Place) -> object:
        if id(value) in to_rename:
            return rename(value)
        if isinstance(value, dict):
            return {key: copy(item, (*place, key)) for key, item in value.items() if (*place, key) not in without}
        if isinstance(value, list):
            return [copy(item, (*place, index)) for index, item in enumerate(value)]
        return str(value)

    return as_yaml(copy(tree, ()))


def _distinct(value: Any) -> object:
    if isinstance(value, dict):
        return {key: _distinct(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_distinct(item) for item in value]
    return _Distinct(value)


def as_yaml(tree: object) -> bytes:
    """Lists, mappings and text, as a file that reads back the same."""
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    text: str = yaml.dump(tree, Dumper=_Dumper, width=_NEVER_FOLD, **options)
    return text.encode()


class _Dumper(yaml.SafeDumper):
    """Escapes what is not printable: YAML would read some of it, such as U+0085, back as a space."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')
