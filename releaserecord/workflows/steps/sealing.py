"""The steps that every signing job shares."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar

import rfc8785

from releaserecord import clock
from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.content import Content, Issuer
from releaserecord.signing import html, pdf
from releaserecord.signing.document import sign_content
from releaserecord.signing.dsse import Signer
from releaserecord.signing.fields import all_fields
from releaserecord.signing.folder import GIT_ATTRIBUTES, KEEP_LINE_ENDS, Files, file_names
from releaserecord.signing.keys.key import Passphrase
from releaserecord.signing.keys.load import load_key
from releaserecord.signing.signature import identity, name_of, sha256, spell_time
from releaserecord.signing.timestamp import Authority
from releaserecord.signing.trust import Trust, capacity, objection_to
from releaserecord.version import __version__

if TYPE_CHECKING:
    from releaserecord.report.documents import Document

Secret = str | Passphrase | None
"""A key's passphrase, or a way to ask for it. None: take it from RELEASERECORD_PASSPHRASE."""
AnyContent = TypeVar("AnyContent", bound=Content)


class Issued(TypedDict):
    """The fields of any `Content` that say who made it, when and with what."""

    issuer: Issuer
    issued_at: str
    tool: str


def signer_for(key: str | Path, passphrase: Secret, timestamp_url: str | None, trust: Trust | None) -> Signer:
    """Opens the key, and then reads the clock. Raises `Refusal` for a key that cannot sign."""

    def secret() -> str | None:
        if callable(passphrase):
            return passphrase()
        return passphrase or os.environ.get("RELEASERECORD_PASSPHRASE")

    loaded = load_key(key, secret, clock.now())
    authority = None
    if timestamp_url:
        authority = Authority(timestamp_url, lambda stamp: objection_to(stamp, trust, clock.now()))
    return Signer(loaded, clock.now(), authority)


def require_listed(signer: Signer, trust: Trust, role: str | None) -> None:
    """Raises `Refusal` before a signature is made that `verify` would reject. `role` is None for an issuer."""
    if not trust.allows(signer.key.chain, role, signer.now):
        message = f"the trust file does not name {name_of(signer.key.certificate)} {capacity(role)}"
        reason = trust.why_not(signer.key.chain, role, signer.now)
        if reason:
            message += f": {reason}"
        raise Refusal(Problem("signer-not-allowed", message))
    if trust.has_left(signer.key.chain, role, signer.now):
        fix = "have it signed by someone whom the trust file names today"
        raise Refusal(Problem("signer-not-allowed", trust.until_text(signer.key.chain, role), fix=fix))


def issued_by(signer: Signer) -> Issued:
    """For making content that this signer will seal: `Record(..., **issued_by(signer))`."""
    return Issued(issuer=identity(signer.key.certificate), issued_at=spell_time(signer.now), tool=__version__)


def seal(content: AnyContent, signer: Signer, lay_out: Callable[[AnyContent, str], "Document"]) -> Files:
    """The files of any kind of document. `lay_out` is given the content and the document's id."""
    names = file_names(content.name)
    data = rfc8785.dumps(content.to_json())
    document_id = sha256(data)
    envelope = sign_content(signer, content, document_id)
    attachments = {names.content: data, names.statement: envelope}

    document = lay_out(content, document_id)
    printed, boxes = document.pdf(attachments, all_fields(content))
    page = document.html(data)
    return attachments | {
        GIT_ATTRIBUTES: KEEP_LINE_ENDS,
        names.html: html.seal(page, signer, envelope),
        names.pdf: pdf.certify(printed, boxes, signer, sha256(page)),
    }
