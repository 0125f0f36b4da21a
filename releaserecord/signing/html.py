"""The HTML's seal: a last line that signs every byte before it. Each sign-off adds one visible line and one seal."""

import html
import re
from base64 import b64decode
from itertools import pairwise

from releaserecord.problems import NotAuthentic
from releaserecord.record.base import Stored
from releaserecord.signing import dsse
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import parsing, sha256
from releaserecord.text import printable

_KIND = "html"
_SEAL = re.compile(rb"^<!-- releaserecord-seal ([A-Za-z0-9+/=]+) -->\n", re.M)
_CONTENT = re.compile(rb'<a id="sealed-json" href="data:application/json;base64,([A-Za-z0-9+/=]+)"')


class _SealPredicate(Stored):
    statement: str
    """The issuer's or a sign-off's envelope, in base64."""


def seal(page: bytes, signer: dsse.Signer, envelope: bytes) -> bytes:
    """The page with a seal added. `envelope` rides in the seal, so that the page alone is enough to verify."""
    predicate = _SealPredicate(statement=dsse.encode(envelope))
    return page + _seal_line(dsse.sign(signer, _KIND, _subjects(page), predicate))


def add_sign_off(page: bytes, signer: dsse.Signer, sign_off: SignOff) -> bytes:
    """The page, then the sign-off as a reader sees it, then the approver's seal."""
    return seal(page + visible_line(sign_off), signer, sign_off.statement.envelope)


def visible_line(sign_off: SignOff) -> bytes:
    """Part of every format: a page is authentic only if each sign-off added exactly these bytes."""
    role, name = _escaped(sign_off.role), _escaped(sign_off.name)
    time, comment = _escaped(sign_off.time), _escaped(sign_off.comment)
    return (
        f'<section class="sign-off {sign_off.decision}"><h3>{sign_off.meaning} for <bdi>{role}</bdi></h3>'
        f'<p><bdi>{name}</bdi>, {time}</p><p class="comment" dir="auto">{comment}</p></section>\n'
    ).encode()


def read(page: bytes) -> Sealed:
    """Raises `NotAuthentic` unless every seal holds, and nothing but sign-offs was added after the first."""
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
        sign_offs = [SignOff.read(envelope) for envelope in signed_off]
        for sign_off, (previous, own) in zip(sign_offs, pairwise(lines), strict=True):
            if page[previous.end() : own.start()] != visible_line(sign_off):
                raise NotAuthentic("a sign-off added something else to the HTML")
        (content,) = _CONTENT.findall(page, 0, lines[0].start())
        return Sealed(
            content=b64decode(content),
            statement=dsse.unseal_any(issued, "the HTML's statement"),
            sign_offs=sign_offs,
            signatures=[seal.signature for seal in seals],
        )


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
