"""Brings the sign-offs of copies that were signed apart into the record's folder."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.consulted import Archives
from releaserecord.problems import NotAuthentic, Problem, Refusal, refuse_if_any
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import locked, read_file, read_folder
from releaserecord.signing.passkey import is_from_the_signing_page
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.trust import Trust
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.workflows.steps import sign_offs
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.saved_sign_off import sign_off_in
from releaserecord.workflows.steps.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.steps.sign_offs import add_to_folder, settle
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.wrong_document import refuse_a_handoff

_log = logging.getLogger(__name__)
_Copy = VerifiedRecord | bytes
"""A signed copy of a record, or a file that the signing page saved."""


@dataclass(frozen=True)
class Collected:
    """The record as it now stands, and what was added to it."""

    record: VerifiedRecord
    added: list[SignOff]
    problems: list[Problem]
    """Why some copies could not be used. If there are any, only rejections were added."""


@dataclass(frozen=True)
class _Offer:
    """A sign-off, and the copy that holds it."""

    sign_off: SignOff
    copy: Path


def collect(
    folder: Path,
    copies: Sequence[Path],
    key: str | Path,
    trust: str | Path,
    *,
    archive: str | Path | None = None,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
) -> Collected:
    """Adds each sign-off that the copies hold and the folder lacks, under an issuer's key.

    A copy that cannot be used may hold a rejection, so it holds back every approval. Rejections are added regardless.
    Raises `NotAuthentic` if the folder does not verify, and `Refusal` for problems that left nothing to add.
    """
    refuse_a_handoff(folder, "collect")
    trusted = load_trust(trust)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, None)
    archives = read_archives(trusted, archive, signer.now)
    problems: list[Problem] = []
    opened = _open_copies(copies, archives, problems)  # before the lock: a copy may be the folder itself

    with locked(folder, exclusive=True):
        signer = replace(signer, now=clock.now())
        record = as_record(verify_with_archive(read_folder(folder), replace(archives, now=signer.now)))
        _check_takes_copies(record)
        settle(folder)
        before = len(record.sign_offs)
        offers = _offers_for(record, opened, trusted, signer, problems)
        for offer in offers:
            if offer.sign_off.decision == "reject" and _has_room(offer, record.sign_offs):
                with _blaming(offer.copy, problems):  # one at a time, so that one with no box costs no other its own
                    record = add_to_folder(folder, record, [offer.sign_off], signer, archives)
        approvals = _new_approvals(record, offers, problems)
        if not problems:
            with _blaming(folder, problems):
                record = add_to_folder(folder, record, approvals, signer, archives)

    added = record.sign_offs[before:]
    if not added:
        refuse_if_any(problems)
    return Collected(record, added, problems)


@contextmanager
def _blaming(path: Path, problems: list[Problem]) -> Iterator[None]:
    """Notes why this path could not be used, and lets the work on the others go on."""
    try:
        yield
    except NotAuthentic as error:
        problems.append(Problem("unusable-copy", str(error), file=str(path)))
    except Refusal as refusal:
        problems.extend(replace(problem, file=str(path)) for problem in refusal.problems)


def _open_copies(copies: Sequence[Path], archives: Archives, problems: list[Problem]) -> dict[Path, _Copy]:
    opened = {}
    for copy in dict.fromkeys(copies):
        with _blaming(copy, problems):
            opened[copy] = _open(copy, archives)
    return opened


def _open(copy: Path, archives: Archives) -> _Copy:
    if copy.is_file() and is_from_the_signing_page(data := read_file(copy)):
        return data
    try:
        return as_record(verify_with_archive(copy, archives))
    except (NotAuthentic, Refusal):
        refuse_a_handoff(copy, "collect")  # asked only now, as it reads a whole PDF again
        raise


def _check_takes_copies(record: VerifiedRecord) -> None:
    if record.content.format == 1:
        message = "a record of format 1 cannot take sign-offs from copies"
        fix = "have each approver run `approve` on its folder, or build the record again"
        raise Refusal(Problem("unusable-copy", message, fix=fix))
    sign_offs.check_none_is_uncollected(record)


def _offers_for(
    record: VerifiedRecord, copies: dict[Path, _Copy], trust: Trust, collector: Signer, problems: list[Problem]
) -> list[_Offer]:
    """The copies' sign-offs, earliest first, so that the order of the copies decides nothing."""
    offers = []
    for path, copy in copies.items():
        with _blaming(path, problems):
            if isinstance(copy, bytes):
                offers.append(_Offer(sign_off_in(copy, record, trust, collector), path))
            else:
                _check_is_a_signed_copy(copy, record)
                offers += _offers_in(copy, path, problems)
    return sorted(offers, key=lambda offer: (offer.sign_off.signed_at, offer.sign_off.evidence))


def _offers_in(copy: VerifiedRecord, path: Path, problems: list[Problem]) -> list[_Offer]:
    offers = []
    for sign_off in copy.sign_offs:
        if sign_off in copy.too_late:
            message = f"the sign-off by {sign_off.name} is not proven to be from before their `until`"
            fix = f"have someone whom the trust file names today sign a fresh copy for `{sign_off.role}`"
            problems.append(Problem("unusable-copy", message, fix=fix, file=str(path)))
        else:
            offers.append(_Offer(sign_off, path))
    for found in copy.uncollected:
        if found.objection:
            problems.append(Problem("unusable-copy", found.objection, file=str(path)))
        else:
            offers.append(_Offer(found.sign_off, path))
    return offers


def _check_is_a_signed_copy(copy: VerifiedRecord, record: VerifiedRecord) -> None:
    if copy.id != record.id:
        raise Refusal(Problem("unusable-copy", f"it is a copy of the record {copy.id[:12]}, not of {record.id[:12]}"))
    if any(sign_off.page not in (None, record.page) for sign_off in copy.sign_offs):
        raise Refusal(Problem("unusable-copy", "a passkey signed a page in it that is not this folder's HTML"))
    if not copy.sign_offs and not copy.uncollected:
        fix = "ask for the file that was saved after signing: a typed name or a drawing is no digital signature"
        raise Refusal(Problem("unusable-copy", "nobody has signed off in it", fix=fix))


def _new_approvals(record: VerifiedRecord, offers: list[_Offer], problems: list[Problem]) -> list[SignOff]:
    """Those that approve, or accept the risk."""
    new: list[SignOff] = []
    for offer in offers:
        sign_off, kept = offer.sign_off, [*record.sign_offs, *new]
        if sign_off.decision == "reject" or not _has_room(offer, kept):
            continue
        with _blaming(offer.copy, problems):
            others = [other for other in kept if other.role != sign_off.role]
            sign_offs.check_signer_is_another(sign_off.signer, record.issuer.certificate, others)
            sign_offs.check_person_is_another(
                sign_off.claim.decided_by, sign_off.signer, record.issuer.certificate, others
            )
            sign_offs.check_decision(record, sign_off.decision, sign_off.comment)
            new.append(sign_off)
    return new


def _has_room(offer: _Offer, kept: list[SignOff]) -> bool:
    """Warns if another sign-off has its place. One that is there itself needs no word."""
    sign_off = offer.sign_off
    earlier = sign_offs.in_the_place_of(sign_off.role, sign_off.decision, kept)
    if earlier and (earlier.claim, earlier.signer) != (sign_off.claim, sign_off.signer):
        message = "%s: the sign-off by %s is left out, as %s has signed for `%s`: %s"
        _log.warning(message, offer.copy, sign_off.name, earlier.name, earlier.role, earlier.meaning.lower())
    return earlier is None
