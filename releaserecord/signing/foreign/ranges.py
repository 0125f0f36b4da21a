"""Finds what each signature covers from the bytes alone, so that nothing added after a signature is ever parsed."""

import re
from dataclasses import dataclass

from asn1crypto import cms

from releaserecord.problems import NotAuthentic
from releaserecord.signing.pdf_internals import mentions_envelope

PARTLY_SIGNED = "a signature does not cover the whole PDF: sign the PDF that you were sent again, and send it unchanged"
_BYTE_RANGE = re.compile(rb"/ByteRange\s*\[\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})")
_HEXADECIMAL_STRING = re.compile(rb"<[0-9a-fA-F]+>")


@dataclass(frozen=True)
class Range:
    """A signature covers the bytes from `start` to `end`, but for the gap in which it is itself written."""

    start: int
    gap_start: int
    gap_end: int
    end: int

    @property
    def numbers(self) -> list[int]:
        """As a PDF writes them: where each of the two pieces starts, and its length."""
        return [self.start, self.gap_start - self.start, self.gap_end, self.end - self.gap_end]

    def is_sound(self, pdf: bytes) -> bool:
        """Whether it starts at the first byte, ends within the PDF, and leaves out one string only."""
        gap = _HEXADECIMAL_STRING.fullmatch(pdf, self.gap_start, self.gap_end)
        return self.start == 0 and self.end <= len(pdf) and gap is not None

    def covered(self, pdf: bytes) -> bytes:
        """The bytes that are signed."""
        return pdf[self.start : self.gap_start] + pdf[self.gap_end : self.end]

    def contents(self, pdf: bytes) -> bytes:
        """The signature in the gap, with its padding."""
        return bytes.fromhex(pdf[self.gap_start + 1 : self.gap_end - 1].decode())

    def signed_data(self, pdf: bytes) -> cms.SignedData:
        """The signature in the gap, parsed."""
        return cms.ContentInfo.load(self.contents(pdf))["content"]


def ranges_in(pdf: bytes, after: int = 0) -> list[Range]:
    """Every range that is stated after that many bytes, sound or not, in the file's order."""
    ranges = []
    for match in _BYTE_RANGE.finditer(pdf, after):
        start, first_length, gap_end, second_length = map(int, match.groups())
        ranges.append(Range(start, start + first_length, gap_end, gap_end + second_length))
    return ranges


def issued_part(pdf: bytes) -> bytes:
    """The bytes up to the end of the first signature, the issuer's, which is not checked here.

    Raises `NotAuthentic` if there is none.
    """
    for signed in ranges_in(pdf):
        if signed.is_sound(pdf):
            return pdf[: signed.end]
    raise NotAuthentic(
        "the PDF is not certified by its issuer, or is damaged or cut short. If it was printed or exported, "
        "sign the PDF that you were sent instead, and save it in the ordinary way"
    )


def own_part(pdf: bytes) -> bytes:
    """The bytes before any other program's work: all of them, unless one signed. Nothing is checked or raised."""
    end = 0
    for signed in ranges_in(pdf):
        if end == 0 and not signed.is_sound(pdf):
            continue
        if end > 0 and not mentions_envelope(pdf[end : signed.end]):
            return pdf[:end]
        end = signed.end
    return pdf


def is_signed_elsewhere(pdf: bytes) -> bool:
    """Whether the PDF claims to hold a signature from another program. Nothing is checked or raised."""
    return len(own_part(pdf)) < len(pdf)
