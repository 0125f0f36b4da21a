"""One saved state of a PDF, which every program must read alike.

A program finds objects by the file's index, or by scanning the file if it thinks the index damaged. So an update is
accepted only if both ways find the same objects.
"""

import re
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.sign import fields

from releaserecord.problems import NotAuthentic
from releaserecord.signing.pdf_internals import read_with_indexes

END_OF_REVISION = re.compile(rb"startxref\s+\d+\s+%%EOF")
_OBJECT = re.compile(rb"(?<!\d)(\d{1,30})[\s\0]+(\d{1,30})[\s\0]*obj")
_INDEX = re.compile(rb"\s*(xref|\d+\s+\d+\s+obj)")
_TRAILER = re.compile(rb"trailer[\s\0]*[<%]")
_FREED = -1  # in place of a generation
_AMBIGUOUS = (
    "the PDF was saved in such a way that two programs could show different pages: "
    "ask for the PDF as it was issued, and sign that"
)


def address(value: Any) -> int | None:
    """The number of the object that a reference names. None for a value that is written in place."""
    if isinstance(value, generic.IndirectObject):
        return int(value.idnum)
    return None


class Revision:
    """A PDF, read as far as the end of one save."""

    def __init__(self, pdf: bytes) -> None:
        self.pdf = pdf
        self.reader, self._indexes, self._trailer = read_with_indexes(pdf)
        self._generations: dict[int, int] = {}
        self._containers: dict[int, int] = {}
        for index in self._indexes:
            entries = index.xref_data
            self._generations |= {number: generation for number, (generation, _) in entries.standard_xrefs.items()}
            self._generations |= dict.fromkeys(entries.xrefs_in_objstm, 0)
            self._generations |= dict.fromkeys(entries.freed, _FREED)
            for number in entries.standard_xrefs:
                self._containers.pop(number, None)
            self._containers |= {number: place.obj_stream_id for number, place in entries.xrefs_in_objstm.items()}

    @property
    def catalogue(self) -> Any:
        """The object from which all that a program shows is reached."""
        return self.resolve(self._trailer.raw_get("/Root"))

    def signature_fields(self) -> dict[str, Any]:
        """By name, filled or empty."""
        return {name: reference.get_object() for name, _, reference in fields.enumerate_sig_fields(self.reader)}

    def resolve(self, value: Any) -> Any:
        """What a reference points to, or else the value itself.

        Raises `NotAuthentic` for an object that another generation has replaced: programs differ on which they show.
        """
        if not isinstance(value, generic.IndirectObject):
            return value
        container = self._containers.get(value.idnum)
        if container is not None and self._generations.get(container) != 0:
            raise NotAuthentic(_AMBIGUOUS)
        if self._generations.get(value.idnum) != value.generation:
            raise NotAuthentic(_AMBIGUOUS)
        return value.get_object()

    def check_follows(self, before: "Revision") -> None:
        """Raises `NotAuthentic` unless this is `before` and one update, which can be read in one way only."""
        start = len(before.pdf)
        is_plain = self._continues(before) and self._has_one_index(start)
        if not (is_plain and self._index_matches_scan(start) and self._index_matches_containers()):
            raise NotAuthentic(_AMBIGUOUS)

    def _continues(self, before: "Revision") -> bool:
        is_same_document = address(self._trailer.raw_get("/Root")) == address(before._trailer.raw_get("/Root"))
        is_next = self._trailer.get("/Prev") == before.reader.last_startxref
        return is_same_document and is_next and "/Encrypt" not in self._trailer

    def _has_one_index(self, start: int) -> bool:
        index = self._indexes[-1]
        offset = index.meta_info.declared_startxref
        if offset < start or not _INDEX.match(self.pdf, offset) or "/XRefStm" in self._trailer:
            return False
        trailers = len(_TRAILER.findall(self.pdf, start))
        if index.meta_info.stream_ref is not None:
            trailers += 1  # an index in a stream is its own trailer
        return trailers == 1 and self.pdf.count(b"startxref", start) == 1

    def _index_matches_scan(self, start: int) -> bool:
        index = self._indexes[-1]
        entries = index.xref_data
        listed = dict(entries.standard_xrefs)
        itself = index.meta_info.stream_ref
        if itself is not None:
            listed.setdefault(itself.idnum, (itself.generation, index.meta_info.start_location))
        numbers = [*listed, *entries.xrefs_in_objstm, *entries.freed]
        if len(numbers) != len(set(numbers)) or max(numbers, default=0) >= index.meta_info.size:
            return False
        scanned = [(int(found[1]), (int(found[2]), found.start())) for found in _OBJECT.finditer(self.pdf, start)]
        return sorted(scanned) == sorted(listed.items())

    def _index_matches_containers(self) -> bool:
        """An object stream holds other objects, which a scan finds whether or not the index lists them."""
        entries = self._indexes[-1].xref_data
        held = []
        for number, (generation, _) in entries.standard_xrefs.items():
            stream = self.reader.get_object(generic.Reference(number, generation, self.reader))
            if isinstance(stream, generic.StreamObject) and "/First" in stream:
                header = stream.data[: stream["/First"]].split()  # a number, an offset, a number, an offset
                held += [(int(inner), number) for inner in header[::2]]
        return sorted(held) == sorted((inner, place.obj_stream_id) for inner, place in entries.xrefs_in_objstm.items())
