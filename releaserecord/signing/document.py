"""The issuer's statement about a document's content."""

from releaserecord.record.base import Complete, optional
from releaserecord.record.documents.content import Content
from releaserecord.record.figures.assessment import Status
from releaserecord.signing import dsse
from releaserecord.signing.folder import file_names


class _Headline(Complete):
    """Copied from the content, for tools that read only the statement."""

    issued_at: str
    verdict: Status | None = optional()


def subjects_of(content: Content, document_id: str) -> list[dsse.Subject]:
    """What the statement is about: the content's JSON, then each file that is being released."""
    own = dsse.Subject(file_names(content.name).content, document_id)
    return [own, *(dsse.Subject(artifact.name, artifact.sha256) for artifact in content.artifacts)]


def sign_content(signer: dsse.Signer, content: Content, document_id: str) -> bytes:
    """The statement's envelope. Its predicate type is what tells a verifier the kind of document."""
    headline = _Headline.model_validate(content, from_attributes=True)
    return dsse.sign(signer, content.name, subjects_of(content, document_id), headline)
