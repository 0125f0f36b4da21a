"""The HTML's seal: a last line that signs every byte before it. Each sign-off adds one visible line and one seal."""

import html
import re
from base64 import b64decode
from dataclasses import dataclass
from itertools import pairwise

from releaserecord.problems import NotAuthentic
from releaserecord.record.base import Stored
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.signing import dsse
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import parsing, sha256
from releaserecord.text import printable

_KIND = "html"
_SEAL = re.compile(rb"^<!-- releaserecord-seal ([A-Za-z0-9+/=]+) -->\n", re.M)
_ISSUED_PDF = re.compile(rb"^<!-- releaserecord-issued-pdf ([A-Za-z0-9+/=]+) -->\n", re.M)
_CONTENT = re.compile(rb'<a id="sealed-json" href="data:application/json;base64,([A-Za-z0-9+/=]+)"')


class _SealPredicate(Stored):
    statement: str
    """The issuer's envelope or a sign-off's evidence, in base64."""


@dataclass(frozen=True)
class SealedHtml(Sealed):
    """A sealed page, with what each sign-off put before its seal."""

    additions: list[bytes]


def seal(page: bytes, signer: dsse.Signer, envelope: bytes) -> bytes:
    """The page with a seal added. `envelope` rides in the seal, so that the page alone is enough to verify."""
    predicate = _SealPredicate(statement=dsse.encode(envelope))
    return page + _seal_line(dsse.sign(signer, _KIND, _subjects(page), predicate))


def add_sign_off(page: bytes, signer: dsse.Signer, sign_off: SignOff) -> bytes:
    """The page, then the sign-off as a reader sees it, then the seal of its approver or of a collecting issuer."""
    record = Record.from_json(_content(page))
    if sign_off.issued_pdf is not None and _issued_pdf(page) is None:
        page += _issued_pdf_line(sign_off.issued_pdf)
    return seal(page + visible_line(sign_off, record), signer, sign_off.evidence)


def visible_line(sign_off: SignOff, content: Content) -> bytes:
    """Part of every format: a page is authentic only if each sign-off added exactly these bytes."""
    role, name = _escaped(sign_off.role), _escaped(sign_off.name)
    time, comment = _escaped(sign_off.time + sign_off.ending), _escaped(sign_off.comment)
    attributes = f'class="sign-off {sign_off.decision}"'
    if content.format > 1:
        attributes += f' data-role="{role}"'
        if content.roles and sign_off.role in content.roles:
            attributes += f' data-row="{content.roles.index(sign_off.role)}"'
    return (
        f"<section {attributes}><h3>{sign_off.meaning} for <bdi>{role}</bdi></h3>"
        f'<p><bdi>{name}</bdi>, {time}</p><p class="comment" dir="auto">{comment}</p></section>\n'
    ).encode()


def check_additions(page: SealedHtml, content: Content) -> None:
    """Raises `NotAuthentic` unless each sign-off added only its own line, and the first foreign one the issued PDF."""
    has_pdf = False
    for sign_off, added in zip(page.sign_offs, page.additions, strict=True):
        expected = visible_line(sign_off, content)
        if sign_off.issued_pdf is not None and not has_pdf:
            expected = _issued_pdf_line(sign_off.issued_pdf) + expected
            has_pdf = True
        if added != expected:
            raise NotAuthentic("a sign-off added something else to the HTML")


def read(page: bytes) -> SealedHtml:
    """Raises `NotAuthentic` unless every seal holds. `check_additions` follows, once the content is understood."""
    if page.endswith(b" -->\r\n"):
        raise NotAuthentic(
            "the HTML's line ends were changed after it was sealed; if git did that, "
            "put `* -text` in a .gitattributes in its folder, and check it out again"
        )
    lines = list(_SEAL.finditer(page))
    if not lines or lines[-1].end() != len(page):
        raise NotAuthentic("the HTML does not end with its seal: it was cut, added to, or saved by another program")
    with parsing("the HTML"):
        seals = [_check_seal(page, line) for line in lines]
        issued, *signed_off = [b64decode(seal.predicate(_SealPredicate).statement) for seal in seals]
        issued_pdf = _issued_pdf(page)
        return SealedHtml(
            content=_content(page[: lines[0].start()]),
            statement=dsse.unseal_any(issued, "the HTML's statement"),
            sign_offs=[SignOff.from_evidence(evidence, issued_pdf) for evidence in signed_off],
            signatures=[seal.signature for seal in seals],
            digests=[sha256(page[: line.end()]) for line in lines],
            page=sha256(page[: lines[0].start()]),
            additions=[page[previous.end() : own.start()] for previous, own in pairwise(lines)],
        )


def _content(page: bytes) -> bytes:
    (content,) = _CONTENT.findall(page)
    return b64decode(content)


def _issued_pdf(page: bytes) -> bytes | None:
    line = _ISSUED_PDF.search(page)
    return b64decode(line[1]) if line else None


def _issued_pdf_line(pdf: bytes) -> bytes:
    return f"<!-- releaserecord-issued-pdf {dsse.encode(pdf)} -->\n".encode()


def _check_seal(page: bytes, line: re.Match[bytes]) -> dsse.Statement:
    statement = dsse.unseal(b64decode(line[1]), _KIND, "the HTML's seal")
    if statement.subjects != _subjects(page[: line.start()]) or line[0] != _seal_line(statement.envelope):
        raise NotAuthentic("the HTML has been altered since it was signed")
    return statement


def _subjects(page: bytes) -> list[dsse.Subject]:
    return [dsse.Subject("html", sha256(page))]


def _seal_line(envelope: bytes) -> bytes:
    return f"<!-- releaserecord-seal {dsse.encode(envelope)} -->\n".encode()


def _escaped(text: str) -> str:
    return html.escape(printable(text))
