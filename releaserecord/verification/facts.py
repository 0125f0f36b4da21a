"""Gathers the facts for `clearance_of` from a document, the trust file and the archives. It decides nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import combinations
from typing import Protocol

from cryptography import x509

from releaserecord.record.documents.handoff import CarriedDecision, Handoff
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off_rules import SignOffRules
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import shortfalls
from releaserecord.signing.people import share_a_person
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import name_of
from releaserecord.signing.trust import Trust, same_signer
from releaserecord.verification.clearance import ArchiveFacts, Facts, RoleDecision
from releaserecord.verification.roles_and_risk import end_of_risk, required_roles, why_no_say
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
    uncollected: Sequence[Uncollected],
    trust: Trust,
    archive: ArchiveFacts,
) -> Facts:
    """`record` is the document's content, and `verdict` the worse of its stored and its recomputed one."""
    rules, system = record.sign_off_rules, record.subject.system
    required = required_roles(rules, system, trust, archive.first_cleared)
    return Facts(
        verdict=verdict,
        roles=list(required),
        scopes=required,
        accept_risk=end_of_risk(rules, system, trust),
        decisions=[
            replace(_signed(sign_off), signer_until=document.signers_until.get(sign_off.evidence))
            for sign_off in document.sign_offs
            if _counts(sign_off, rules, system, trust)
        ],
        withdrawn_by_trust_file=document.id in trust.withdrawn,
        archive=archive,
        has_one_signer_twice=_has_one_signer_twice(document.issuer.certificate, document.sign_offs),
        shortfalls=shortfalls(record.bundle, trust.standards),
        says_it_is_a_review=bool(record.bundle.review_of),
        awaits_collect=bool(uncollected),
        uncollected=[_signed(found.sign_off) for found in uncollected if found.objection is None],
    )


def facts_of_handoff(handoff: Handoff, trust: Trust, archive: ArchiveFacts) -> Facts:
    """What a handoff carries of its record. That is not all, so these facts can only end a clearance."""
    rules, system = handoff.sign_off_rules or _rules_of_an_older(handoff), handoff.release.system
    required = required_roles(rules, system, trust, archive.first_cleared)
    return Facts(
        verdict=handoff.record_verdict,
        roles=list(required),
        scopes=required,
        accept_risk=end_of_risk(rules, system, trust),
        decisions=[_carried(each) for each in handoff.decisions or [] if _counts(each, rules, system, trust)],
        withdrawn_by_trust_file=handoff.record in trust.withdrawn,
        says_it_is_a_review=handoff.clearance.is_of_a_review,
        archive=archive,
    )


def facts_of_unverified(record_id: str, verdict: Status, trust: Trust, archive: ArchiveFacts) -> Facts:
    """What holds whoever signed the record. These facts too can only end a clearance."""
    return Facts(verdict, roles=[], decisions=[], withdrawn_by_trust_file=record_id in trust.withdrawn, archive=archive)


def _rules_of_an_older(handoff: Handoff) -> SignOffRules:
    """It does not say when its record was issued, which was no later than anything that it holds."""
    carried = handoff.decisions or []
    earliest = min([handoff.issued_at, *(each.signed_at for each in carried if each.signed_at)])
    roles = [each.role for each in carried]
    return SignOffRules(
        sign_off=[], trust_roles=roles, issued_on=date.fromisoformat(earliest[:10]), accept_risk="forever"
    )


def _counts(decided: SignOff | CarriedDecision, rules: SignOffRules, system: str, trust: Trust) -> bool:
    return decided.decision == "reject" or not why_no_say(decided.role, decided.signed_at, rules, system, trust)


def _signed(sign_off: SignOff) -> RoleDecision:
    return RoleDecision(sign_off.role, sign_off.decision, sign_off.comment, sign_off.until)


def _carried(decided: CarriedDecision) -> RoleDecision:
    until = date.fromisoformat(decided.until) if decided.until else None
    return RoleDecision(decided.role, decided.decision, decided.comment, until)


def _has_one_signer_twice(issuer: x509.Certificate, sign_offs: Sequence[SignOff]) -> bool:
    if any(first.names_the_person_of(second) for first, second in combinations(sign_offs, 2)):
        return True
    if any(sign_off.is_known_by_name and share_a_person(sign_off.person, name_of(issuer)) for sign_off in sign_offs):
        return True
    signers = [issuer, *(sign_off.signer for sign_off in sign_offs)]
    return any(same_signer(first, second) for first, second in combinations(signers, 2))
