"""How the record of a handoff stands today: by its copy in the archive, or else by what the handoff carries of it."""

from dataclasses import dataclass, replace
from datetime import datetime

from releaserecord.archive.consulted import OUT_OF_REACH, Archives
from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.past import Past
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.archive_entry import Attempt
from releaserecord.record.documents.handoff import Handoff, HandoffClearance
from releaserecord.record.documents.sign_off import ENDED_BY_REVIEWS
from releaserecord.verification.clearance import ArchiveFacts, Facts, clearance_of, obstacles_to
from releaserecord.verification.facts import facts_of_handoff


@dataclass(frozen=True)
class HandedOff:
    """A handoff's record today, and the facts that it was judged by."""

    clearance: HandoffClearance
    facts: Facts
    is_by_its_copy: bool = False
    """Whether the archived record itself was verified."""


def as_it_stands(handoff: Handoff, past: Past) -> HandedOff:
    """Only the archived record can show a clearance that was gained or restored after the handoff was made."""
    archives = past.present
    carried = facts_of_handoff(handoff, archives.trust, _archive_facts(handoff, archives))
    try:
        stored = past.record(handoff.record, archives)
    except (NotAuthentic, Refusal) as error:
        found = _by_what_it_carries(handoff, carried, archives.now)
        if found.cleared:
            found = HandoffClearance(cleared=False, reason=f"its copy in the archive does not verify: {error}")
        return HandedOff(found, carried)
    if stored is None:
        return HandedOff(_by_what_it_carries(handoff, carried, archives.now), carried)

    facts = _with_unarchived_decisions(stored.facts, carried, handoff.clearance.cleared)
    clearance = clearance_of(facts, archives.now)
    if _may_know_of_a_rejection(handoff.clearance) and not clearance.is_final:
        return HandedOff(handoff.clearance, facts, is_by_its_copy=True)
    return HandedOff(HandoffClearance(cleared=clearance.cleared, details=clearance), facts, is_by_its_copy=True)


def _archive_facts(handoff: Handoff, archives: Archives) -> ArchiveFacts:
    """Its version ties a release to its reviews, even if its record was never archived."""
    if handoff.clearance.is_of_a_review:
        return archives.facts_by_id(handoff.record)
    release = Attempt.named(handoff.release.system, handoff.release.version)
    return archives.facts_by_id(handoff.record, NewRecord(release, {}))


def _with_unarchived_decisions(stored: Facts, carried: Facts, was_cleared: bool) -> Facts:
    """The record may have been signed after it was archived. Only a clearance shows that those approvals were sound."""
    signed = {decided.role for decided in stored.decisions}
    later = [decided for decided in carried.decisions if was_cleared and decided.role not in signed]
    return replace(stored, decisions=[*stored.decisions, *later])


def _may_know_of_a_rejection(made: HandoffClearance) -> bool:
    """The rejected copy may never have reached the archive. Format 1 does not store why it was not cleared."""
    return made.details.status == "rejected" if made.details else not made.cleared


def _by_what_it_carries(handoff: Handoff, facts: Facts, now: datetime) -> HandoffClearance:
    """These facts can only end a clearance."""
    # Format 1 does not carry the decisions, and a handoff that was not cleared already says why.
    judge_decisions = handoff.clearance.cleared and handoff.decisions is not None
    for found in obstacles_to(facts, now):
        if judge_decisions or found.is_final or found.obstacle in (*OUT_OF_REACH, *ENDED_BY_REVIEWS):
            return HandoffClearance(cleared=False, details=found.but(is_review=facts.is_review or None))
    return handoff.clearance
