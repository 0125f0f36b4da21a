"""Reads a document's JSON as the kind that its issuer signed, and tells what only a later version can read."""

from pydantic import BaseModel, ValidationError

from releaserecord.assess import methods
from releaserecord.problems import NotAuthentic, dotted, quoted
from releaserecord.record.base import FORMAT
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.types import DOCUMENT_TYPES
from releaserecord.signing.dsse import Statement
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.signature import parsing


class _Versions(BaseModel):
    """The keys that mean the same in every format. A document with no figures of its own has no `methods`."""

    format: int
    methods: int = 1


def type_of(statement: Statement) -> type[Content]:
    """The type of document that the signed predicate type names. Raises `NotAuthentic` if it names none."""
    for kind, content_type in DOCUMENT_TYPES.items():
        if statement.is_of_kind(kind):
            return content_type
    raise needs_later_version(f"the signed type {quoted([statement.predicate_type])} is")


def read_content(sealed: Sealed) -> Content:
    """Raises `NotAuthentic` unless this version understands all of it: a key that was skipped might forbid a pass."""
    content_type = type_of(sealed.statement)
    with parsing("the sealed JSON"):
        versions = _Versions.model_validate_json(sealed.content)
    if not (1 <= versions.format <= FORMAT and 1 <= versions.methods <= methods.current()):
        raise needs_later_version(f"the {content_type.name}'s format or methods are")
    try:
        return content_type.from_json(sealed.content)
    except ValidationError as error:
        place = dotted(error.errors()[0]["loc"])
        raise needs_later_version(f"what the {content_type.name} has at {quoted([place])} is") from None


def needs_later_version(what_is: str) -> NotAuthentic:
    """The error for something that a later version may have written. `what_is` ends with its verb."""
    return NotAuthentic(f"{what_is} unknown to this version; verify it with a later one")
