"""The table of the types of signed document."""

from releaserecord.record.documents.content import Content
from releaserecord.record.documents.handoff import Handoff
from releaserecord.record.documents.record import Record

_TYPES: list[type[Content]] = [
    Record,
    Handoff,
]
DOCUMENT_TYPES = {content.name: content for content in _TYPES}
