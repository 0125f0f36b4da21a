"""The archives that a job consults, and the facts that they give to verification."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from releaserecord.archive.chain.stored import FOLDER
from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.history.earlier import hides_a_rejection
from releaserecord.archive.history.retries import retries_of
from releaserecord.archive.history.reviews import review_facts
from releaserecord.archive.history.setbacks import setback_hidden
from releaserecord.archive.index import ArchivedRecord, Index, rejecting_roles
from releaserecord.record.documents.history import History, SetbackKind
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import CLEARING, Obstacle
from releaserecord.signing.trust import Proof, Trust
from releaserecord.verification.clearance import ArchivedRejection, ArchiveFacts, ReviewFacts
from releaserecord.verification.signers import ExistedBy

OUT_OF_REACH: dict[Obstacle, str] = {
    "archive-missing": "there is no archive at {}",
    "only-a-copy": "there is no archive at {}, and a copy cannot speak for today",
    "head-missing": "the archive at {} lacks the entry that the trust file pins as its `head`",
    "archive-lapsed": "the archive at {} has stopped proving time, and needs `archive renew`",
}
"""The obstacles that lie with the archive and not with the record, and the words for each."""


@dataclass(frozen=True)
class Archives:
    """The archives that a job names, each read once, with the trust file and the time under which they were."""

    trust: Trust
    now: datetime
    indexes: dict[Path, Index] = field(default_factory=dict)
    """Those whose chain is intact. One that has stopped proving time is heard only against a record."""
    out_of_reach: dict[Path, Obstacle] = field(default_factory=dict)
    """Those that are missing, lack their pinned head or have stopped proving time. With any, nothing is cleared."""
    stand_in: Path | None = None
    """The copy that is read in place of the trust file's archive, which is not on this machine."""
    is_earlier: bool = False
    """Whether `Past` made this view. Then `now` is that earlier moment, and `trust` gives only the rules of then."""

    @property
    def usable(self) -> dict[Path, Index]:
        return {path: index for path, index in self.indexes.items() if path not in self.out_of_reach}

    @property
    def unusable(self) -> list[str]:
        """A clause for each archive that is out of reach."""
        return [OUT_OF_REACH[obstacle].format(path) for path, obstacle in self.out_of_reach.items()]

    def about(self, record_id: str) -> ArchivedRecord | None:
        """What became of the record, by the first archive that holds it or has an event about it."""
        for index in self.usable.values():
            archived = index.about(record_id)
            if archived.copies or archived.events:
                return archived
        return None

    def existed_by(self, record_id: str) -> ExistedBy:
        """For each archived file of the record, the earliest time that an archive proves. Raises `NotAuthentic`."""
        earliest: dict[str, Proof] = {}
        for index in self.usable.values():
            for digest, proof in self._first_held_in(index, record_id).items():
                if digest not in earliest or proof.time < earliest[digest].time:
                    earliest[digest] = proof
        return earliest

    def _first_held_in(self, index: Index, record_id: str) -> ExistedBy:
        """An approver's entry proves no time, and nor does a disowned one."""
        proofs: dict[str, Proof] = {}
        for copy in index.about(record_id).copies:
            if not copy.is_by_an_issuer:
                continue
            statement = copy.unseal()
            proof = self.trust.proof_of(statement.signature, self.now) or Proof(index.dates[copy.number], "issuer")
            for subject in statement.subjects:
                if subject.name.startswith(f"{FOLDER}/"):
                    proofs.setdefault(subject.sha256, proof)
        return proofs

    def facts_by_id(self, record_id: str, unarchived: NewRecord | None = None) -> ArchiveFacts:
        """What can be told of a record that is not at hand: all but what its history hides.

        `unarchived` is what else is known of it, by which an archive that lacks it can still tell its reviews.
        """
        review_of = self._releases_reviewed(record_id, unarchived)
        known = [index.about(record_id) for index in self.indexes.values()]
        withdrawal = next((archived.withdrawal for archived in known if archived.withdrawal), None)
        rejection = next((archived.rejection for archived in known if archived.rejection), None)
        return ArchiveFacts(
            withdrawn_in=withdrawal.number if withdrawal else None,
            rejection=ArchivedRejection(rejection.number, rejecting_roles(rejection)) if rejection else None,
            is_disowned=any(archived.is_disowned for archived in known),
            out_of_reach=next(iter(self.out_of_reach.values()), None),
            review_of=review_of,
            reviews=ReviewFacts() if review_of else self._reviews(record_id, unarchived),
            first_cleared=self._first_cleared(record_id),
            not_yet_archived=self.is_earlier and not any(one.is_by_an_issuer for of in known for one in of.copies),
        )

    def _releases_reviewed(self, record_id: str, unarchived: NewRecord | None) -> list[str]:
        """An archive that holds the record has settled what it is."""
        holding = [index for index in self.indexes.values() if index.about(record_id).copies]
        releases = [release for index in holding for release in index.releases_of(index.about(record_id))]
        if unarchived and not holding:
            for index in self.indexes.values():
                if index.would_be_a_review(unarchived.attempt, unarchived.format):
                    releases += index.releases_sharing(unarchived.attempt)
        return list(dict.fromkeys(release.id for release in releases))

    def _reviews(self, record_id: str, unarchived: NewRecord | None) -> ReviewFacts:
        """Of several archives, the one that ends the clearance first."""
        found = []
        for index in self.indexes.values():
            release = index.about(record_id)
            if release.copies:
                found.append(review_facts(index, release, release.note, self.trust))
            elif unarchived:
                found.append(review_facts(index, release, unarchived.attempt, self.trust))
        return min(found, key=lambda of: (not of.failed, of.due or date.max, not of.uncounted), default=ReviewFacts())

    def _first_cleared(self, record_id: str) -> date | None:
        days = [
            index.dates[copy.number].date()
            for index in self.usable.values()
            for copy in index.about(record_id).copies
            if copy.is_by_an_issuer and copy.claim.status in CLEARING
        ]
        return min(days, default=None)

    def facts_about(self, record_id: str, record: Record) -> ArchiveFacts:
        """All that the archives hold against the record."""
        new = NewRecord.of_record(record)
        facts, system = self.facts_by_id(record_id, new), new.attempt.system
        for index in self.indexes.values():
            earlier = index.not_passed_before(record_id, system)
            retries = retries_of(earlier, new, index.system(system).reviews, is_review=bool(facts.review_of))
            hides = self._hidden(index, record_id, new, record.bundle.history)
            facts = replace(facts, is_a_retry=facts.is_a_retry or bool(retries), hides=facts.hides or hides)
        return facts

    def _hidden(self, index: Index, record_id: str, new: NewRecord, shown: History | None) -> SetbackKind | None:
        """A record of format 1 or 2 owes only rejections."""
        if new.is_older:
            earlier = index.not_passed_before(record_id, new.attempt.system)
            return "rejection" if hides_a_rejection(shown, earlier, new.attempt) else None
        archived = index.about(record_id)
        return setback_hidden(index, archived, new, shown, archived.withdrawn_when_added(self.trust.withdrawn))
