"""Gathers the facts for `clearance_of` from a document, the trust file and the archives. It decides nothing."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations
from typing import Protocol

from cryptography import x509

from releaserecord.record.documents.handoff import CarriedDecision, Handoff
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import shortfalls
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import name_of
from releaserecord.signing.trust import Trust, same_signer
from releaserecord.text import fold
from releaserecord.verification.clearance import ArchiveFacts, Facts, RoleDecision
from releaserecord.verification.signers import ExistedBy
from releaserecord.verification.verified import Uncollected, Verified


class AnyArchives(Protocol):
    """What verification asks of the archives."""

    def existed_by(self, record_id: str) -> ExistedBy:
        """The files of this document that they hold, and by when each existed."""

    def facts_about(self, record_id: str, record: Record) -> ArchiveFacts:
        """What they hold against this record."""


class NoArchive:
    """Proves no time, and holds nothing against any record."""

    def existed_by(self, record_id: str) -> ExistedBy:
        return {}

    def facts_about(self, record_id: str, record: Record) -> ArchiveFacts:
        return ArchiveFacts()


def facts_of_record(
    document: Verified,
    record: Record,
    verdict: Status,
    too_late: Sequence[SignOff],
    uncollected: Sequence[Uncollected],
    trust: Trust,
    archive: ArchiveFacts,
) -> Facts:
    """`record` is the document's content, and `verdict` the worse of its stored and its recomputed one."""
    return Facts(
        verdict=verdict,
        roles=_required_roles(record.roles, trust),
        decisions=[_signed(sign_off, sign_off in too_late) for sign_off in document.sign_offs],
        withdrawn_by_trust_file=document.id in trust.withdrawn,
        archive=archive,
        has_one_signer_twice=_has_one_signer_twice(document.issuer.certificate, document.sign_offs),
        shortfalls=shortfalls(record.bundle, trust.standards),
        awaits_collect=bool(uncollected),
        uncollected=[_signed(found.sign_off) for found in uncollected if found.objection is None],
    )


def facts_of_handoff(handoff: Handoff, trust: Trust, archive: ArchiveFacts) -> Facts:
    """What a handoff carries of its record. That is not all, so these facts can only end a clearance."""
    carried = handoff.decisions or []
    return Facts(
        verdict=handoff.record_verdict,
        roles=_required_roles([decided.role for decided in carried], trust),
        decisions=[_carried(decided) for decided in carried],
        withdrawn_by_trust_file=handoff.record in trust.withdrawn,
        archive=archive,
    )


def facts_of_unverified(record_id: str, verdict: Status, trust: Trust, archive: ArchiveFacts) -> Facts:
    """What holds whoever signed the record. These facts too can only end a clearance."""
    return Facts(verdict, roles=[], decisions=[], withdrawn_by_trust_file=record_id in trust.withdrawn, archive=archive)


def _required_roles(named: Sequence[str], trust: Trust) -> list[str]:
    """Every role that the record or the trust file names must sign, so a bundle cannot leave one out."""
    return list(dict.fromkeys([*named, *trust.approvers]))


def _signed(sign_off: SignOff, may_be_too_late: bool = False) -> RoleDecision:
    return RoleDecision(sign_off.role, sign_off.decision, sign_off.comment, sign_off.until, may_be_too_late)


def _carried(decided: CarriedDecision) -> RoleDecision:
    until = date.fromisoformat(decided.until) if decided.until else None
    return RoleDecision(decided.role, decided.decision, decided.comment, until)


def _has_one_signer_twice(issuer: x509.Certificate, sign_offs: Sequence[SignOff]) -> bool:
    if any(first.names_the_person_of(second) for first, second in combinations(sign_offs, 2)):
        return True
    if any(sign_off.claim.decided_by and sign_off.person == fold(name_of(issuer)) for sign_off in sign_offs):
        return True
    signers = [issuer, *(sign_off.signature.certificate for sign_off in sign_offs)]
    return any(same_signer(first, second) for first, second in combinations(signers, 2))
