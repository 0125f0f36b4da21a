"""The table of the types of signed document."""

from releaserecord.record.document import Content
from releaserecord.record.handoff import Handoff
from releaserecord.record.record import Record

_TYPES: list[type[Content]] = [
    Record,
    Handoff,
]
DOCUMENT_TYPES = {content.name: content for content in _TYPES}
