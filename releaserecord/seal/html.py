"""The HTML's seal: a last line that signs every byte before it. Each sign-off adds one visible line and one seal."""

import html
import re
from base64 import b64decode

from releaserecord.problems import NotAuthentic
from releaserecord.seal import dsse
from releaserecord.seal.sign_off import Carried, SignOff
from releaserecord.seal.signature import Signature, parsing, sha256
from releaserecord.text import printable

_SEAL = re.compile(rb"^<!-- releaserecord-seal ([A-Za-z0-9+/=]+) -->\n", re.M)
_CONTENT = re.compile(rb'<a id="sealed-json" href="data:application/json;base64,([A-Za-z0-9+/=]+)"')


def seal(page: bytes, signer: dsse.Signer, envelope: bytes) -> bytes:
    """`envelope` rides in the seal, so that the page alone is enough to verify."""
    sealed = dsse.sign(signer, "html", [("html", sha256(page))], {"statement": dsse.encode(envelope)})
    return page + _line(sealed)


def add_sign_off(page: bytes, signer: dsse.Signer, sign_off: SignOff) -> bytes:
    return seal(page + _shown(sign_off), signer, sign_off.statement.envelope)


def _line(envelope: bytes) -> bytes:
    return f"<!-- releaserecord-seal {dsse.encode(envelope)} -->\n".encode()


def _shown(sign_off: SignOff) -> bytes:
    """Part of format 1: a page is authentic only if each sign-off added exactly these bytes."""
    role, name, time, comment = (
        html.escape(printable(text)) for text in (sign_off.role, sign_off.name, sign_off.time, sign_off.comment)
    )
    return (
        f'<section class="sign-off {sign_off.decision}"><h3>{sign_off.meaning} for <bdi>{role}</bdi></h3>'
        f'<p><bdi>{name}</bdi>, {time}</p><p class="comment" dir="auto">{comment}</p></section>\n'
    ).encode()


def read(page: bytes) -> tuple[Carried, list[Signature]]:
    """What the page carries, and its signatures: the issuer's, then one for each sign-off."""
    seals = list(_SEAL.finditer(page))
    if not seals or seals[-1].end() != len(page):
        raise NotAuthentic("the HTML does not end with its seal: it was cut, added to, or saved by another program")
    signatures, carried, sign_offs = [], [], []
    with parsing("the HTML"):
        for index, found in enumerate(seals):
            statement = dsse.unseal(b64decode(found[1]), "html", "the HTML's seal")
            if statement.subjects != [("html", sha256(page[: found.start()]))] or found[0] != _line(statement.envelope):
                raise NotAuthentic("the HTML has been altered since it was signed")
            signatures.append(statement.signature)
            carried.append(b64decode(statement.predicate["statement"]))
            if index:
                sign_offs.append(SignOff.read(carried[-1]))
                if page[seals[index - 1].end() : found.start()] != _shown(sign_offs[-1]):
                    raise NotAuthentic("a sign-off added something else to the HTML")
        (content,) = _CONTENT.findall(page, 0, seals[0].start())
        return Carried(b64decode(content), carried[0], sign_offs), signatures
