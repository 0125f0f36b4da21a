"""Reads a signed copy, one save at a time.

Every save is checked, not only the signed ones: an approver sees the PDF as it was before they signed it, and signing
replaces the look of their box.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.sign_off import Decision, read_field_name
from releaserecord.signing.foreign import cms
from releaserecord.signing.foreign.changes import check_unchanged
from releaserecord.signing.foreign.ranges import PARTLY_SIGNED, Range, own_part, ranges_in
from releaserecord.signing.foreign.revision import END_OF_REVISION, Revision
from releaserecord.signing.signature import Signature, parsing

LARGEST_ADDITION = 2_000_000
"""In bytes. What was added is kept in each of the record's documents."""
_MOST_SAVES = 40


@dataclass(frozen=True)
class ForeignSignature:
    """A decision signed in another program. Whether its signer holds the role is for the trust file to say."""

    field: str
    role: str
    """`UNTOLD_ROLE` if the box is a shared one."""
    decision: Decision
    reason: str
    claimed_time: datetime | None
    """By the signer's own clock, in UTC. None if their program states no time."""
    signature: Signature
    added: bytes
    """The bytes after the issued ones, to the end of what was signed. This signature is the last in them."""


def signatures_in(copy: bytes, issued: bytes) -> list[ForeignSignature]:
    """The signatures that other programs added to the issued PDF, the oldest first.

    Our own sign-offs may come before them, and are neither returned nor fully checked: they are in `own_part(copy)`.
    Whatever follows the last signature is ignored. Raises `NotAuthentic`.
    """
    if not copy.startswith(issued):
        raise NotAuthentic(
            "the signed PDF is a copy of another record, or the program that saved it rewrote it: "
            "sign this record's own PDF, and save it without printing, exporting or compressing it"
        )
    with parsing("the signed PDF"):
        ranges = _signed_ranges(copy, issued)
        if not ranges:
            return []
        found = []
        own_end = len(own_part(copy))
        before = Revision(issued)
        for end in _ends_of_saves(copy, issued, ranges):
            after = Revision(copy[:end])
            field = _check_save(before, after)
            signed = ranges.get(end)
            if (field is None) != (signed is None):
                raise NotAuthentic(PARTLY_SIGNED)
            if field is not None and signed is not None and end > own_end:
                found.append(_read_signature(after, field, signed, issued))
            before = after
        return found


def _signed_ranges(copy: bytes, issued: bytes) -> dict[int, Range]:
    """People's signatures, by where each one ends."""
    ranges = {}
    for signed in ranges_in(copy, len(issued)):
        if not signed.is_sound(copy) or signed.gap_start < len(issued):
            raise NotAuthentic(PARTLY_SIGNED)
        if not cms.is_document_timestamp(signed.signed_data(copy)):
            ranges[signed.end] = signed
    return ranges


def _ends_of_saves(copy: bytes, issued: bytes, ranges: dict[int, Range]) -> list[int]:
    """Up to the last signature. Raises `NotAuthentic` unless each signature ends where a save does."""
    last = max(ranges)
    if last - len(issued) > LARGEST_ADDITION:
        raise NotAuthentic(
            f"signing added over {LARGEST_ADDITION // 1_000_000} MB to the PDF: "
            "sign again without a picture or revocation lists in the signature"
        )
    signed_ends = {len(copy[:end].rstrip()): end for end in ranges}  # programs differ on the line's end after a save
    ends = [signed_ends.get(mark.end(), mark.end()) for mark in END_OF_REVISION.finditer(copy, len(issued), last)]
    if not ranges.keys() <= set(ends):
        raise NotAuthentic(PARTLY_SIGNED)
    if len(ends) > _MOST_SAVES:
        raise NotAuthentic(f"the PDF was saved over {_MOST_SAVES} times: sign the PDF as it was issued")
    return ends


def _check_save(before: Revision, after: Revision) -> str | None:
    """The name of the field that this save signs, if any. Raises `NotAuthentic` if it does more."""
    after.check_follows(before)
    empty = {name for name, field in before.signature_fields().items() if "/V" not in field}
    filled = [name for name, field in after.signature_fields().items() if name in empty and "/V" in field]
    signed_field = next(iter(filled), None)
    check_unchanged(before, after, signed_field)
    return signed_field


def _read_signature(revision: Revision, field: str, signed: Range, issued: bytes) -> ForeignSignature:
    meaning = read_field_name(field)
    if meaning is None:
        raise NotAuthentic(
            "the signature is in a box that stands for no decision: sign in a box on page 1 that names your role. "
            "A record with no such boxes can be signed only with `releaserecord approve`"
        )
    dictionary = revision.resolve(revision.signature_fields()[field].raw_get("/V"))
    is_this_range = list(dictionary["/ByteRange"]) == signed.numbers
    if not is_this_range or dictionary["/Contents"].original_bytes != signed.contents(revision.pdf):
        raise NotAuthentic(PARTLY_SIGNED)
    signed_data = signed.signed_data(revision.pdf)
    role, decision = meaning
    return ForeignSignature(
        field=field,
        role=role,
        decision=decision,
        reason=_reason(dictionary),
        claimed_time=_in_utc(cms.claimed_time(dictionary, signed_data)),
        signature=cms.check_signature(dictionary, signed_data, signed.covered(revision.pdf)),
        added=revision.pdf[len(issued) :],
    )


def _reason(dictionary: Any) -> str:
    if "/Reason" not in dictionary:
        return ""
    reason = dictionary["/Reason"]
    if isinstance(reason, bytes):  # in no encoding that PDF allows, which must not cost a rejection
        return reason.decode(errors="replace")
    return str(reason)


def _in_utc(time: datetime | None) -> datetime | None:
    """A time with no zone is read as UTC, so that every machine reads it alike."""
    if time is None:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
