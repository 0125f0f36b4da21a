"""The only way to a verified record or handoff:

1. Each document's own signatures hold, and nothing else was added to it.
2. All the files carry the same content, statement and sign-offs, and none is missing or added.
3. The statement and each sign-off are about that content.
4. The trust file names every signer, in the capacity in which they signed.
5. A record's figures are recomputed from its counted bundle.
6. Its clearance is worked out.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from releaserecord.assess.assessment import METHODS, assess
from releaserecord.assess.recompute import differences
from releaserecord.assess.results import Assessment, Status, worst
from releaserecord.bundle.load import load_counted
from releaserecord.problems import NotAuthentic, Refusal, quoted
from releaserecord.seal import dsse, html, pdf, pdf_check
from releaserecord.seal.clearance import Clearance, clearance_of
from releaserecord.seal.folder import Files, locked, read_file, read_folder
from releaserecord.seal.sign_off import Carried, SignOff
from releaserecord.seal.signature import Signature, identity, parsing, sha256
from releaserecord.seal.trust import Trust


@dataclass(frozen=True)
class Verified:
    """Authentic, and signed by people whom the trust file names. A handoff is just this."""

    kind: str
    id: str
    content: dict[str, Any]
    files: Files
    issuer: Signature
    sign_offs: list[SignOff]
    timestamped: bool
    """Whether a trusted authority vouches for the time of every signature."""


@dataclass(frozen=True)
class VerifiedRecord(Verified):
    assessment: Assessment
    """Recomputed with this version's methods."""
    verdict: Status
    """The worse of the stored and the recomputed verdict."""
    clearance: Clearance


def subjects_of(kind: str, content: bytes) -> list[tuple[str, str]]:
    artifacts = json.loads(content)["bundle"]["release"].get("artifacts", []) if kind == "record" else []
    return [(f"{kind}.json", sha256(content)), *((item["name"], item["sha256"]) for item in artifacts)]


def verify_path(path: Path, trust: Trust, now: datetime) -> Verified:
    if path.is_dir():
        with locked(path, exclusive=False):
            files = read_folder(path)
        return verify_files(files, trust, now)
    data = read_file(path)
    is_pdf = path.suffix.lower() == ".pdf" or data.startswith(b"%PDF")
    if not is_pdf and path.suffix.lower() == ".json":
        raise NotAuthentic(f"{path.name} cannot be verified alone: give its folder, or the PDF or the HTML")
    return _verify({path.name: data}, None if is_pdf else data, data if is_pdf else None, trust, now)


def verify_files(files: Files, trust: Trust, now: datetime) -> Verified:
    kind = "record" if any(name.startswith("record.") for name in files) else "handoff"
    expected = {f"{kind}.{end}" for end in ("json", "dsse.json", "html", "pdf")}
    if missing := expected - files.keys():
        raise NotAuthentic(f"the folder lacks {quoted(sorted(missing))}")
    verified = _verify(files, files[f"{kind}.html"], files[f"{kind}.pdf"], trust, now)
    approvals = {sign_off.file: sign_off.statement.envelope for sign_off in verified.sign_offs}
    if added := files.keys() - expected - approvals.keys():
        raise NotAuthentic(f"the folder holds {quoted(sorted(added))}, which is not part of the {kind}")
    if differing := [name for name, envelope in approvals.items() if files.get(name) != envelope]:
        raise NotAuthentic(f"{quoted(differing)} is missing, or is not the sign-off that the documents carry")
    return verified


def _verify(files: Files, page: bytes | None, document: bytes | None, trust: Trust, now: datetime) -> Verified:
    # 1
    checked = pdf_check.read(document) if document is not None else None
    read = ([html.read(page)] if page is not None else []) + (
        [(checked.carried, checked.signatures)] if checked else []
    )
    carried = read[0][0]
    with parsing("the sealed JSON"):
        content = json.loads(carried.content)
        kind = "record" if "bundle" in content else "handoff"
        roles = content["bundle"].get("sign_off", []) if kind == "record" else None
        subjects = subjects_of(kind, carried.content)
    # 2
    if any(_bytes_of(other) != _bytes_of(carried) for other, _ in read):
        raise NotAuthentic("the PDF and the HTML are of different records, or carry different sign-offs")
    for name, data in ((f"{kind}.json", carried.content), (f"{kind}.dsse.json", carried.envelope)):
        if len(files) > 1 and files.get(name) != data:
            raise NotAuthentic(f"{name} has been altered: it is not the one that the documents carry")
    if checked and (checked.kind != kind or sorted(checked.fields) != sorted(pdf.fields_for(roles))):
        raise NotAuthentic("the PDF does not have the signature fields that its record calls for")
    # 3
    statement, sign_offs = dsse.unseal(carried.envelope, kind, f"{kind}.dsse.json"), carried.sign_offs
    if statement.subjects != subjects or content.get("issuer") != identity(statement.signature.chain[0]):
        raise NotAuthentic(f"the signed statement is not about this {kind}")
    if any(sign_off.statement.subjects != subjects[:1] for sign_off in sign_offs) or (roles is None and sign_offs):
        raise NotAuthentic("a sign-off is about another record")
    if len({sign_off.role for sign_off in sign_offs}) < len(sign_offs):
        raise NotAuthentic("a role has signed twice")
    # 4
    signers = [(statement.signature, None), *((item.statement.signature, item.role) for item in sign_offs)]
    timestamped = True
    for index, (own, role) in enumerate(signers):
        for signature in (own, *(signatures[index] for _, signatures in read)):
            if signature.chain[0] != own.chain[0]:
                raise NotAuthentic("a document was signed by someone other than the signer that it names")
            trust.vouch(signature, role, now)
            timestamped &= trust.proven_time(signature, now) is not None
    verified = Verified(kind, subjects[0][1], content, files, statement.signature, sign_offs, timestamped)
    return _recompute(verified, trust) if kind == "record" else verified


def _bytes_of(carried: Carried) -> list[bytes]:
    return [carried.content, carried.envelope, *(sign_off.statement.envelope for sign_off in carried.sign_offs)]


def _recompute(verified: Verified, trust: Trust) -> VerifiedRecord:
    # 5
    stored = verified.content
    if stored.get("format") != 1 or stored.get("methods") not in range(1, METHODS + 1):
        raise NotAuthentic("the record's format or methods are unknown to this version; verify it with a later one")
    try:
        bundle = load_counted(stored["bundle"])
    except Refusal as refusal:
        raise NotAuthentic(f"the record's evidence is not sound: {refusal.problems[0].message}") from None
    if any(evaluation.counts is None for evaluation in bundle.evaluations.values()):
        raise NotAuthentic("the record does not carry its counts")
    assessment = assess(bundle)
    if stored["methods"] == METHODS and (difference := next(differences(stored, assessment), None)):
        raise NotAuthentic(f"a figure is wrong: {difference}")
    # 6
    verdict = worst(assessment.verdict, stored["verdict"])
    clearance = clearance_of(verified.id, verdict, bundle.sign_off, verified.issuer.chain[0], verified.sign_offs, trust)
    return VerifiedRecord(**vars(verified), assessment=assessment, verdict=verdict, clearance=clearance)


def as_record(verified: Verified) -> VerifiedRecord:
    if not isinstance(verified, VerifiedRecord):
        raise NotAuthentic("this is a handoff, not a record: it clears nothing")
    return verified
