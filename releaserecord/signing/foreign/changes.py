"""Compares all that can be reached in two revisions. Only what signing programs are known to change may differ."""

import math
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pyhanko.pdf_utils import generic

from releaserecord.problems import NotAuthentic
from releaserecord.signing.foreign.revision import Revision, address

_FREE_IN_CATALOGUE = {"/Metadata", "/DSS", "/Extensions", "/Version"}
_FREE_IN_FORM = {"/SigFlags", "/DA", "/DR"}
_FREE_IN_SIGNED_FIELD = {"/V", "/M", "/AP", "/AS", "/F", "/Ff", "/DA", "/DR", "/MK", "/Lock"}
_LEAVES_ITS_BOX = 8 | 16  # the flags NoZoom and NoRotate
_LARGEST_APPEARANCE = 2  # times its box's width or height
_ROUNDING = 1e-5  # a program that writes an object again may write fewer digits

_A_BOX = "a signature box was added, removed or changed"
_A_PAGE = "a page was added, removed or changed"
_AN_ACTION = "a script or an action was added"
_CHANGE_UNDER = {
    "/Pages": _A_PAGE,
    "/P": _A_PAGE,
    "/Annots": "a note, a drawing or a box on a page was added, removed or changed",
    "/AcroForm": _A_BOX,
    "/AF": "an attachment was changed",
    "/EmbeddedFiles": "an attachment was changed",
    "/OCProperties": "a layer was added",
    "/OpenAction": _AN_ACTION,
    "/AA": _AN_ACTION,
    "/JavaScript": _AN_ACTION,
}


@dataclass(frozen=True)
class _Place:
    """What each revision has at one place (None for nothing), and what to call a difference there."""

    old: Any
    new: Any
    change: str


def check_unchanged(before: Revision, after: Revision, signed_field: str | None) -> None:
    """Raises `NotAuthentic` unless `after` shows what `before` did, outside the box of the field that it signs."""
    free_keys = {id(before.catalogue): _FREE_IN_CATALOGUE, id(before.catalogue["/AcroForm"]): _FREE_IN_FORM}
    if signed_field is not None:
        free_keys[id(before.signature_fields()[signed_field])] = _FREE_IN_SIGNED_FIELD

    waiting = deque([_Place(before.catalogue, after.catalogue, "the way in which the PDF is shown was changed")])
    compared = set()
    while waiting:
        place = waiting.popleft()
        old, new = before.resolve(place.old), after.resolve(place.new)
        if not _is_alike(old, new) or (_has_identity(old) and address(place.old) != address(place.new)):
            raise _refusal(place.change)
        if (id(old), id(new)) not in compared:
            compared.add((id(old), id(new)))
            waiting.extend(_places_within(_Place(old, new, place.change), free_keys.get(id(old), set())))

    if signed_field is not None and not _stays_in_its_box(after.signature_fields()[signed_field]):
        raise _refusal("a signature's picture does not fit its box")


def _refusal(change: str) -> NotAuthentic:
    return NotAuthentic(
        f"the signed PDF is not as it was issued: {change}. "
        "Ask for the PDF as it was issued, and sign in one of its boxes without changing anything else"
    )


def _has_identity(value: Any) -> bool:
    """A page or an annotation is listed in several places, which must all go on naming the same object."""
    return isinstance(value, generic.DictionaryObject) and value.get("/Type") in ("/Page", "/Annot")


def _is_alike(old: Any, new: Any) -> bool:
    """Compares two values, but not what a dictionary or an array holds."""
    if isinstance(old, int | Decimal) and isinstance(new, int | Decimal):
        return math.isclose(old, new, rel_tol=_ROUNDING)
    if isinstance(old, generic.StreamObject):
        return isinstance(new, generic.StreamObject) and old.encoded_data == new.encoded_data
    if type(old) is not type(new):
        return False
    if isinstance(old, generic.ArrayObject):
        return len(old) == len(new)
    return isinstance(old, generic.DictionaryObject | generic.NullObject) or bool(old == new)


def _places_within(place: _Place, free_keys: set[str]) -> list[_Place]:
    if isinstance(place.old, generic.ArrayObject):
        positions = range(len(place.old))
        return [_Place(place.old.raw_get(at), place.new.raw_get(at), place.change) for at in positions]
    if not isinstance(place.old, generic.DictionaryObject):
        return []
    change = place.change
    if place.old.get("/Subtype") == "/Widget":
        change = _A_BOX
    old, new = dict(place.old.items()), dict(place.new.items())
    keys = sorted((old.keys() | new.keys()) - free_keys)
    return [_Place(old.get(key), new.get(key), _CHANGE_UNDER.get(key, change)) for key in keys]


def _stays_in_its_box(field: Any) -> bool:
    if "/F" in field and field["/F"] & _LEAVES_ITS_BOX:
        return False
    if "/AP" not in field:
        return True
    return all(_fits(look.get_object(), field["/Rect"]) for look in field["/AP"].values())


def _fits(appearance: Any, box: Any) -> bool:
    """A program should shrink an appearance to its box. One that does not would let a large one cover the page."""
    if "/BBox" not in appearance:
        return False
    width, height = _size(appearance["/BBox"])
    if "/Matrix" in appearance:
        a, b, c, d = (abs(float(number)) for number in list(appearance["/Matrix"])[:4])
        width, height = a * width + c * height, b * width + d * height
    box_width, box_height = _size(box)
    return width <= _LARGEST_APPEARANCE * box_width and height <= _LARGEST_APPEARANCE * box_height


def _size(rectangle: Any) -> tuple[float, float]:
    left, bottom, right, top = map(float, rectangle)
    return abs(right - left), abs(top - bottom)
