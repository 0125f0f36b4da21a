"""Which signature fields a PDF has, and which a sign-off fills. Verification compares their names."""

from collections.abc import Collection

from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Decision, field_name, shared_field_names

ISSUER = "issuer"
_SPARES_IN_FORMAT_2 = tuple(f"spare {number}" for number in range(1, 17))
"""Invisible. They serve the roles that such a record does not name."""
_SPARES_IN_FORMAT_1 = _SPARES_IN_FORMAT_2[:4]
_BOXES_FOR: dict[Decision, tuple[Decision, ...]] = {
    "approve": ("approve",),
    "accept-risk": ("accept-risk", "approve"),  # a record that passed has no box for it
    "reject": ("reject", "approve", "accept-risk"),  # after a rejection, no box is of any other use
}
"""For each decision, those whose boxes it may fill, the best first."""


def all_fields(content: Content) -> list[str]:
    """Every signature field of a document, in its own format. From format 3, each has a box on a page."""
    if not isinstance(content, Record):
        return [ISSUER]
    if content.format == 1:
        return [ISSUER, *map(_field_in_format_1, content.roles), *_SPARES_IN_FORMAT_1]
    names = [ISSUER]
    for role in content.roles:
        names += [field_name(role, decision) for decision in content.decisions_open]
    if content.format <= LAST_FORMAT_WITH_OTHER_RULES:
        return [*names, *_SPARES_IN_FORMAT_2]
    for decision in content.decisions_open:
        names += shared_field_names(decision)
    return names


def fields_open_to(role: str, decision: Decision, fields: Collection[str], filled: Collection[str]) -> list[str]:
    """Those of a PDF's `fields` that this decision may fill, when those in `filled` are taken. The best comes first.

    A role with a box of its own may fill no other. Shared boxes fill in order: the first rejection is on page 1.
    """
    for kind in _BOXES_FOR[decision]:
        own = field_name(role, kind)
        if own in fields:
            return [] if own in filled else [own]
    empty = set(fields) - set(filled)
    for kind in _BOXES_FOR[decision]:
        for shared in shared_field_names(kind):
            if shared in empty:
                return [shared]
    return [name for name in (_field_in_format_1(role), *_SPARES_IN_FORMAT_2) if name in empty]


def _field_in_format_1(role: str) -> str:
    return f"role {role}"
