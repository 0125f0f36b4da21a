"""The steps that every signing job shares."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rfc8785

from releaserecord.problems import Problem, Refusal
from releaserecord.seal import dsse, html, pdf
from releaserecord.seal.folder import Files
from releaserecord.seal.keys import Passphrase, load_key
from releaserecord.seal.signature import identity, name_of, sha256, spell_time
from releaserecord.seal.timestamp import Authority
from releaserecord.seal.trust import Trust, names, objection_to
from releaserecord.seal.verified import subjects_of
from releaserecord.version import __version__

if TYPE_CHECKING:
    from releaserecord.render.documents import Document

Secret = str | Passphrase | None


def signer_for(key: str | Path, passphrase: Secret, timestamp_url: str | None, trust: Trust | None) -> dsse.Signer:
    def secret() -> str | None:
        return passphrase() if callable(passphrase) else passphrase or os.environ.get("RELEASERECORD_PASSPHRASE")

    loaded = load_key(key, secret, datetime.now(UTC))
    authority = None
    if timestamp_url:
        authority = Authority(timestamp_url, lambda stamp: objection_to(stamp, trust, datetime.now(UTC)))
    return dsse.Signer(loaded, datetime.now(UTC), authority)


def require_listed(signer: dsse.Signer, trust: Trust, role: str | None) -> None:
    """Stops a signature that `verify` would reject before it is made."""
    if not names(trust.issuers if role is None else trust.approvers.get(role, ()), signer.key.chain, signer.now):
        capacity = "as an issuer" if role is None else f"for the role `{role}`"
        raise Refusal(
            Problem("signer-not-allowed", f"the trust file does not name {name_of(signer.key.chain[0])} {capacity}")
        )


def seal(
    kind: str, content: dict[str, Any], signer: dsse.Signer, lay_out: Callable[[dict[str, Any]], "Document"]
) -> Files:
    """The four files of a record or a handoff."""
    content = content | {
        "issuer": identity(signer.key.chain[0]),
        "issued_at": spell_time(signer.now),
        "tool": __version__,
    }
    data = rfc8785.dumps(content)
    facts: dict[str, Any] = {key: content[key] for key in ("issued_at", "verdict") if key in content}
    files = {f"{kind}.json": data, f"{kind}.dsse.json": dsse.sign(signer, kind, subjects_of(kind, data), facts)}
    document = lay_out(content | {"id": sha256(data)})
    fields = pdf.fields_for(content["bundle"].get("sign_off", []) if kind == "record" else None)
    printed, boxes = document.pdf(files, len(fields))
    return files | {
        f"{kind}.html": html.seal(document.html(data), signer, files[f"{kind}.dsse.json"]),
        f"{kind}.pdf": pdf.certify(printed, dict(zip(fields, boxes, strict=True)), signer),
    }
