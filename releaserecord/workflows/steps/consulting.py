"""Asks the archive: for the history of a new record, and whether it stands in the way of a signed one."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.links import HeadMissing, TimeUnproven, read_entries
from releaserecord.archive.chain.proof import existed_by
from releaserecord.archive.fate import Fate, fates_in
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.objections import Past, decision_against
from releaserecord.problems import Problem, Refusal
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.documents.handoff import Handoff
from releaserecord.record.documents.record import Source
from releaserecord.record.documents.sign_off import Clearance, Obstacle
from releaserecord.record.figures.assessment import Status
from releaserecord.signing.folder import Files
from releaserecord.signing.trust import Proof, Trust
from releaserecord.verification.documents import Verified, VerifiedRecord, verify_files, verify_path

OUT_OF_REACH: dict[Obstacle, str] = {
    "archive-missing": "there is no archive at {}",
    "head-missing": "the archive at {} lacks the entry that the trust file pins as its `head`",
    "archive-lapsed": "the archive at {} has stopped proving time, and needs `archive renew`",
}
"""The obstacles that lie with the archive and not with the record, and the words for each."""


def archives_named(trust: Trust | None, given: str | Path | None) -> list[Path]:
    """The trust file's archive, which no option can replace, and the given one if that is another. Raises `Refusal`."""
    if trust is None:
        if given is not None:
            raise Refusal(Problem("bad-trust", "an archive is read only with a trust file"))
        return []
    named = [Path(path) for path in (trust.archive, given) if path is not None]
    if len(named) == 2 and named[0].resolve() == named[1].resolve():
        return named[:1]
    return named


def archive_for_history(trust: Trust | None, given: str | Path | None) -> Path | None:
    """The one archive that a new record follows. Raises `Refusal` if two are named, or if it is missing."""
    archives = archives_named(trust, given)
    if not archives:
        return None
    if len(archives) > 1:
        message = f"the trust file names the archive {archives[0]}, so a record cannot follow {archives[1]}"
        raise Refusal(Problem("bad-trust", message, fix="leave out `--archive`"))
    require_archive(archives[0])
    return archives[0]


def require_archive(archive: Path) -> None:
    """Raises `Refusal` if it is missing: a mistyped path must not read as an archive with no earlier attempts."""
    if not archive.is_dir():
        fix = "check the path; to start a new archive, make an empty folder there"
        raise Refusal(Problem("unreadable-file", f"there is no archive at {archive}", fix=fix))


def with_history(counted: Counted, sources: list[Source], archive: Path, trust: Trust) -> Counted:
    """The counted bundle with what the archive knows of it. Raises `NotAuthentic`."""
    entries = read_entries(archive, trust, clock.now())
    return counted.but(history=history_of(entries, attempt_of(counted, sources)))


@dataclass(frozen=True)
class Archives:
    """The archives that a job names, each read once, with the trust file and the time under which they were."""

    trust: Trust
    now: datetime
    entries: dict[Path, list[Entry]]
    out_of_reach: dict[Path, Obstacle] = field(default_factory=dict)
    """Those that are missing, lack their pinned head or have lapsed. While there is one, nothing is cleared."""

    @property
    def unusable(self) -> list[str]:
        """A clause for each archive that is out of reach."""
        return [OUT_OF_REACH[obstacle].format(path) for path, obstacle in self.out_of_reach.items()]

    def witnessed(self, record: str) -> dict[str, Proof]:
        """By its digest, the earliest time by which each archived file of the record with this id existed."""
        earliest: dict[str, Proof] = {}
        for entries in self.entries.values():
            for digest, proof in existed_by(entries, record, self.trust, self.now).items():
                if digest not in earliest or proof.time < earliest[digest].time:
                    earliest[digest] = proof
        return earliest

    def fate_of(self, record: str) -> Fate | None:
        """What became of the record with this id, by the first archive that knows it."""
        for entries in self.entries.values():
            fates = fates_in(entries)
            if record in fates:
                return fates[record]
        return None

    def objection_to(self, record: VerifiedRecord) -> Clearance | None:
        """Why the archives do not let the record be cleared, whoever signs it. Raises `NotAuthentic`."""
        return self._decided(record.id, record.verdict) or self._hidden(record) or self._unreached(record.verdict)

    def objection_to_handoff(self, handoff: Handoff) -> Clearance | None:
        """Whether its record has been withdrawn or rejected, perhaps since it was made. Raises `NotAuthentic`."""
        if handoff.record in self.trust.withdrawn:
            return Clearance(status="withdrawn", verdict=handoff.record_verdict)
        return self._decided(handoff.record, handoff.record_verdict) or self._unreached(handoff.record_verdict)

    def _decided(self, record: str, verdict: Status) -> Clearance | None:
        for archive, entries in self.entries.items():
            if decision := decision_against(record, verdict, archive, entries):
                return decision
        return None

    def _hidden(self, record: VerifiedRecord) -> Clearance | None:
        for entries in self.entries.values():
            if hidden := Past(record, entries).objection():
                return hidden
        return None

    def _unreached(self, verdict: Status) -> Clearance | None:
        for obstacle in self.out_of_reach.values():
            return Clearance(status="not-cleared", verdict=verdict, obstacle=obstacle)
        return None


def read_archives(trust: Trust, given: str | Path | None, now: datetime) -> Archives:
    """Reads the trust file's archive and the given one. Raises `NotAuthentic` if a chain is broken."""
    entries: dict[Path, list[Entry]] = {}
    out_of_reach: dict[Path, Obstacle] = {}
    for archive in archives_named(trust, given):
        if not archive.is_dir():
            out_of_reach[archive] = "archive-missing"
            continue
        try:
            entries[archive] = read_entries(archive, _trust_for(archive, trust), now)
        except HeadMissing:
            out_of_reach[archive] = "head-missing"
        except TimeUnproven:
            out_of_reach[archive] = "archive-lapsed"
    return Archives(trust, now, entries, out_of_reach)


def _trust_for(archive: Path, trust: Trust) -> Trust:
    """The trust file pins the head of its own archive only."""
    if archive == trust.archive:
        return trust
    return replace(trust, head=None)


def verify_with_archive(document: Path | Files, archives: Archives) -> Verified:
    """The one way in which a workflow verifies: the archives prove its times, and may overrule a record's clearance.

    `document` is a path, or the files of a folder that the caller has locked. Raises `NotAuthentic` or `Refusal`.
    """
    if isinstance(document, Path):
        verified = verify_path(document, archives.trust, archives.now, witnessed=archives.witnessed)
    else:
        verified = verify_files(document, archives.trust, archives.now, witnessed=archives.witnessed)
    if isinstance(verified, VerifiedRecord):
        return overruled(verified, archives.objection_to(verified))
    return verified


def overruled(record: VerifiedRecord, objection: Clearance | None) -> VerifiedRecord:
    """The record, not cleared if there is an objection. A rejection or withdrawal of its own says more, and stays."""
    if objection is None or record.clearance.status in ("rejected", "withdrawn"):
        return record
    return replace(record, clearance=objection)
