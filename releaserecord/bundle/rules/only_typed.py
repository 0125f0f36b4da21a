"""A new record holds nothing typed that it would present as counted."""

from releaserecord.bundle.base import Model, SetByTool
from releaserecord.bundle.model import Bundle
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid


def check_only_typed(bundle: Bundle) -> Problems:
    """A problem for each key marked `SetByTool` that holds something, at any depth."""
    yield from _search(bundle, ())


def _search(value: object, place: Place) -> Problems:
    if isinstance(value, Model):
        yield from _search_block(value, place)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from _search(entry, (*place, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _search(item, (*place, index))


def _search_block(block: Model, place: Place) -> Problems:
    fields = type(block).model_fields
    for name, value in vars(block).items():
        for marker in fields[name].metadata:
            if isinstance(marker, SetByTool):
                yield from forbid(block, place, f"cannot be typed: {marker.supplier} supplies it", name)
        yield from _search(value, (*place, fields[name].alias or name))
