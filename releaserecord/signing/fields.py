"""Which signature fields a PDF has, and which a sign-off fills. Verification compares their names."""

from collections.abc import Collection

from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Decision, field_name

ISSUER = "issuer"
SPARES = tuple(f"spare {number}" for number in range(1, 17))
"""Invisible. They serve roles that a trust file names and the record does not."""
_SPARES_IN_FORMAT_1 = SPARES[:4]


def visible_fields(content: Content) -> list[str]:
    """The fields that have a box on the page: the issuer's, and each role's two."""
    names = [ISSUER]
    if isinstance(content, Record):
        for role in content.roles:
            names += [field_name(role, decision) for decision in content.decisions_open]
    return names


def all_fields(content: Content) -> list[str]:
    """Every signature field of a document, in its own format."""
    if content.roles is None:
        return [ISSUER]
    if content.format == 1:
        return [ISSUER, *map(_field_in_format_1, content.roles), *_SPARES_IN_FORMAT_1]
    return [*visible_fields(content), *SPARES]


def fields_open_to(role: str, decision: Decision, fields: Collection[str]) -> list[str]:
    """Those of a PDF's `fields` that this decision may fill, the best first.

    A decision that has a box on the page may fill no other field, so it cannot be hidden in a spare.
    """
    boxes = [field_name(role, decision)]
    if decision == "accept-risk":  # a record that passed has no box for it, and the page must still show it
        boxes.append(field_name(role, "approve"))
    for box in boxes:
        if box in fields:
            return [box]
    return [name for name in (_field_in_format_1(role), *SPARES) if name in fields]


def _field_in_format_1(role: str) -> str:
    return f"role {role}"
