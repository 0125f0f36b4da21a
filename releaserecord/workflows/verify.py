"""Verifies a document, and that it is about what is being deployed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from releaserecord import clock
from releaserecord.archive import past
from releaserecord.archive.consulted import Archives
from releaserecord.archive.handed_off import as_it_stands
from releaserecord.archive.index import ArchivedRecord
from releaserecord.bundle.parsing.load import Input, read
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.counting.artifacts import artifact_digest
from releaserecord.problems import NotAuthentic, Problem, Refusal, dotted, public_job
from releaserecord.record.counted.bundle import Release
from releaserecord.record.documents.handoff import Handoff, HandoffClearance
from releaserecord.record.figures.assessment import Status
from releaserecord.report.words.as_of import AsOf, StandIn, as_of_json
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.standards import shortfall_text
from releaserecord.signing.trust import PROVES_NO_TIME, Trust
from releaserecord.verification.clearance import ReviewFacts, clearance_of
from releaserecord.verification.documents import Verified, VerifiedRecord, as_record
from releaserecord.verification.ending import ClearanceEnd, next_end
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.earlier_day import archives_for_an_earlier_day, earlier_day
from releaserecord.workflows.steps.trust import load_trust

_DIGEST_PREFIX = "sha256:"


@dataclass(frozen=True)
class Verification:
    """An authentic document. Deploy only if it is `cleared`."""

    document: Verified
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    handed_off: HandoffClearance | None = None
    """For a handoff: how its record stands."""
    by_archived_record: bool = False
    """For a handoff: whether the archive's copy of its record was verified."""
    archived: ArchivedRecord | None = None
    """For a record that an archive knows: what became of it."""
    ends: ClearanceEnd | None = None
    """The end of the record's clearance, if its last day is within 30 days."""
    as_of: AsOf | None = None
    """If an earlier day was asked about. The clearance, the sign-offs and `live` are then those at its end."""
    stand_in: StandIn | None = None
    """If a copy of the archive answered, and may end before that day did."""

    @property
    def live(self) -> bool:
        """Whether an archive says that this is the system's deployed record. One that is may no longer be cleared."""
        return self.archived is not None and self.archived.live

    @property
    def record(self) -> VerifiedRecord | None:
        """The document, unless it is of another type, such as a handoff."""
        if isinstance(self.document, VerifiedRecord):
            return self.document
        return None

    @property
    def review_of(self) -> list[str]:
        """For a review, the ids of its releases. Its own clearance says nothing of theirs."""
        if self.record is None:
            return []
        stated = [release.record for release in self.record.content.bundle.review_of]
        return list(self.record.facts.archive.review_of) or stated

    @property
    def cleared(self) -> bool:
        return self.record is not None and self.record.clearance.cleared

    @property
    def stops_the_release(self) -> bool:
        """Whether it is a record that is not cleared, or the handoff of one."""
        if self.handed_off:
            return not self.handed_off.cleared
        return self.record is not None and not self.cleared

    @property
    def verdict(self) -> Status | None:
        return self.record.verdict if self.record else None

    def __bool__(self) -> bool:
        return self.cleared

    def __repr__(self) -> str:
        document = self.document
        return f"Verification({document.kind} {document.id[:12]}, verdict={self.verdict!r}, cleared={self.cleared})"

    def _repr_html_(self) -> str | None:
        """Page 1 of a record, under its clearance. For another document, a notebook shows the `repr`."""
        from releaserecord.report.notebook import notebook_page, verified_text  # verifying lays out no page

        record = self.record
        if record is None:
            return None
        standing = verified_text(record.id, record.clearance, self.not_checked)
        return notebook_page(record.assessment, record.content.evidence, standing, record.content.standards)

    def to_json(self) -> dict[str, Any]:
        """What `verify --format json` prints."""
        document, content = self.document, self.document.content
        return {
            "kind": document.kind,
            "id": document.id,
            "authentic": True,
            "cleared": self.cleared,
            "verdict": self.verdict,
            **content.subject.to_json(),
            "signatures": {
                "issuer": content.issuer.to_json(),
                "issued_at": content.issued_at,
                "timestamped": document.timestamped,
                "on_issuers_word": document.on_issuers_word,
                "sign_offs": _sign_offs_json(document),
                "uncollected": _uncollected_json(self.record) if self.record else [],
            },
            "recomputation": self.record and _recomputation_json(self.record),
            "clearance": self.record and _clearance_json(self.record),
            "review_of": self.review_of,
            "reviews": self.record and _reviews_json(self.record.facts.archive.reviews),
            "ends": self.ends and _ending_json(self.ends),
            "record_cleared": self.handed_off.cleared if self.handed_off else self.cleared,
            "live": self.live,
            **as_of_json(self.as_of, self.stand_in),
            "deployment": self.archived and _deployment_json(self.archived),
            "checked": self.checked,
            "not_checked": self.not_checked,
        }


def _sign_offs_json(document: Verified) -> list[dict[str, Any]]:
    return [
        {**sign_off.to_json(), "collected_by": document.collectors.get(sign_off.evidence)}
        for sign_off in document.sign_offs
    ]


def _uncollected_json(record: VerifiedRecord) -> list[dict[str, Any]]:
    return [{**found.sign_off.to_json(), "objection": found.objection} for found in record.uncollected]


def _recomputation_json(record: VerifiedRecord) -> dict[str, Any]:
    return {
        "stored": {"methods": record.content.methods, "verdict": record.content.verdict},
        "recomputed": {"methods": record.assessment.methods, "verdict": record.assessment.verdict},
        "revised": [
            {"figure": dotted(figure.place), "stored": figure.stored, "recomputed": figure.fresh}
            for figure in record.revised
        ],
    }


def _clearance_json(record: VerifiedRecord) -> dict[str, Any]:
    clearance = record.clearance
    return {
        "status": clearance.status,
        "reason": clearance_text(clearance),
        "missing_roles": clearance.missing_roles,
        "until": str(clearance.until) if clearance.until else None,
        "shortfalls": [shortfall_text(shortfall) for shortfall in record.facts.shortfalls],
    }


def _reviews_json(reviews: ReviewFacts) -> dict[str, Any]:
    return {
        "failed": reviews.failed and reviews.failed.entry,
        "unproven": reviews.unproven,
        "uncounted": reviews.uncounted and reviews.uncounted.to_json(),
        "due": reviews.due and str(reviews.due),
    }


def _ending_json(end: ClearanceEnd) -> dict[str, Any]:
    return {"last_day": str(end.last_day), "status": end.clearance.status, "reason": clearance_text(end.clearance)}


def _deployment_json(archived: ArchivedRecord) -> dict[str, Any]:
    deployment = archived.deployment
    return {
        "state": archived.state,
        "deployed_at": deployment and deployment.start.claim.added_at,
        "ended_at": deployment and deployment.end and deployment.end.claim.added_at,
        "superseded": archived.superseded,
    }


@public_job
def verify(
    path: str | Path,
    trust: str | Path,
    *,
    system: str | None = None,
    release: str | None = None,
    artifact: str | Path | Iterable[str | Path] = (),
    evidence: Input | None = None,
    set: Settings = (),
    archive: str | Path | None = None,
    no_archive: bool = False,
    as_of: date | str | None = None,
) -> Verification:
    """Verifies a record's or handoff's folder, or its PDF or HTML alone, offline. Raises `NotAuthentic`.

    `no_archive` is for someone who has only the file: the trust file's archive is not asked, as `not_checked` says.
    `set` is for the `evidence`, and repeats what `build` was given.
    `as_of` is a day before today. The answer is then for its end in UTC, by what had been archived by then.
    """
    if set and evidence is None:
        fix = "add `--evidence BUNDLE`. To check which version the record is about, use `--release`"
        raise Refusal(Problem("bad-value", "`--set` sets keys of the evidence, and none was given", fix=fix))
    day = None if as_of is None else earlier_day(as_of, clock.now())
    archives = _archives_to_ask(load_trust(trust), archive, no_archive, day)
    found = _consult(Path(path), archives) if day is None else _consult_about(day, Path(path), archives)
    document = found.document
    _say_what_was_asked(found, archives, no_archive)
    _say_what_time_rests_on(found)
    if len(document.files) == 1:
        found.not_checked.append("the other files of its folder")

    artifacts = _paths(artifact)
    asks_about_a_release = artifacts or (system, release, evidence) != (None, None, None)
    if found.record is None and not asks_about_a_release:
        said = found.checked if found.by_archived_record else found.not_checked
        said.extend(f"the record that it was made from, {source}" for source in document.content.made_from)
        return found
    record = as_record(document)
    _check_what_is_deployed(found, record.content.bundle.release, system, release, artifacts)
    _check_evidence(found, record, evidence, set, trust)
    if record.facts.is_review and (artifacts or (system, release) != (None, None)):
        facts = replace(record.facts, is_to_be_deployed=True)
        refused = replace(record, facts=facts, clearance=clearance_of(facts, archives.now))
        return replace(found, document=refused, ends=None)
    return found


def _consult(path: Path, archives: Archives) -> Verification:
    """The document as it stands once the archives have been asked."""
    document = verify_with_archive(path, archives)
    if isinstance(document.content, Handoff):
        today = as_it_stands(document.content, past.Past(archives, load_trust))
        ends = next_end(today.facts, archives.now) if today.clearance.cleared else None
        return Verification(document, handed_off=today.clearance, by_archived_record=today.is_by_its_copy, ends=ends)
    ends = next_end(document.facts, archives.now) if isinstance(document, VerifiedRecord) else None
    return Verification(document, archived=archives.about(document.id), ends=ends)


def _consult_about(day: date, path: Path, archives: Archives) -> Verification:
    """The document in hand must be authentic, but it only names the record: the archive's copy of that day answers."""
    document = verify_with_archive(path, archives)
    content = document.content
    record_id = content.record if isinstance(content, Handoff) else document.id
    earlier = past.Past(archives, load_trust)
    then = earlier.at_end_of(day)
    stored = earlier.record(record_id, then)
    archived = None if then.out_of_reach else then.about(record_id) or ArchivedRecord(record_id)
    found = Verification(document, archived=archived, as_of=past.as_of(then), stand_in=past.stand_in(archives, then))
    if isinstance(content, Handoff):
        facts = stored.facts if stored else past.facts_without_a_copy(record_id, content.record_verdict, then)
        clearance = clearance_of(facts, then.now)
        handed_off = HandoffClearance(cleared=clearance.cleared, details=clearance)
        return replace(found, handed_off=handed_off, by_archived_record=stored is not None)
    record = stored or past.not_yet_archived(as_record(document), then)
    return replace(found, document=replace(record, files=document.files))


def _archives_to_ask(trust: Trust, given: str | Path | None, no_archive: bool, day: date | None) -> Archives:
    if day and no_archive:
        message = "only an archive can answer for `--as-of`, and `--no-archive` was given"
        raise Refusal(Problem("conflicting-keys", message, fix="leave out one of the two"))
    if day:
        return archives_for_an_earlier_day(trust, given, clock.now())
    if not no_archive:
        return read_archives(trust, given, clock.now())
    if given is not None:
        message = "an archive was given, and also `--no-archive`"
        raise Refusal(Problem("conflicting-keys", message, fix="leave out one of the two"))
    return Archives(trust, clock.now())


def _say_what_was_asked(found: Verification, archives: Archives, no_archive: bool) -> None:
    for archive in archives.usable:
        found.checked.append(f"the archive at {archive}, for a rejection or withdrawal")
    for reason in archives.unusable:
        found.not_checked.append(f"the archive: {reason}")
    if no_archive:
        found.not_checked.append(
            "the archive (--no-archive): it could not look for a rejection of another copy, a withdrawal, a "
            "failed review or an earlier attempt, or see what is live"
        )
    elif not archives.indexes and not archives.out_of_reach:
        found.not_checked.append("whether another copy was rejected: it could not look for a rejection (--archive)")
    record = found.record
    if record and archives.trust.rules_for(record.content.subject.system).review_every:
        reviews = record.facts.archive.reviews
        if not (record.facts.is_review or reviews.due or reviews.failed):
            found.not_checked.append("whether a review is overdue: `review_every` runs from its first archive entry")


def _say_what_time_rests_on(found: Verification) -> None:
    document = found.document
    uncollected = [each.sign_off for each in found.record.uncollected] if found.record else []
    for sign_off in [*document.sign_offs, *uncollected]:
        stamp = sign_off.signature.timestamp
        if stamp and stamp.is_weak:
            found.not_checked.append(f"the timestamp on the signature of {sign_off.name}: it {PROVES_NO_TIME}")
    if document.timestamped:
        return
    words = "when it was signed: there is no trusted timestamp"
    if document.on_issuers_word:
        words += f", and the time for {', '.join(document.on_issuers_word)} is only the issuer's word, in the archive"
    found.not_checked.append(words)


def _paths(given: str | Path | Iterable[str | Path]) -> list[Path]:
    if isinstance(given, str | Path):
        return [Path(given)]
    return [Path(path) for path in given]


def _check_what_is_deployed(
    found: Verification, released: Release, system: str | None, version: str | None, artifacts: list[Path]
) -> None:
    for option, wanted, actual in (("system", system, released.system), ("release", version, released.version)):
        if wanted == actual:
            found.checked.append(f"the {option} is {actual}")
        elif wanted is not None:
            raise NotAuthentic(f"the record is about the {option} `{actual}`, not `{wanted}`")
    if system is None and version is None and not artifacts:
        found.not_checked.append("that it is about what is being deployed (--system, --release, --artifact)")
    _check_artifacts(found, released, artifacts)


def _check_artifacts(found: Verification, released: Release, files: list[Path]) -> None:
    digests = {artifact.sha256 for artifact in released.artifacts}
    given = set()
    for file in files:
        digest = _digest_given(file)
        if digest not in digests:
            raise NotAuthentic(f"{file} is not among the record's {len(released.artifacts)} artifacts")
        given.add(digest)
        found.checked.append(f"{file.name} is a released artifact")
    for artifact in released.artifacts:
        if artifact.sha256 not in given:
            found.not_checked.append(f"the released file {artifact.name}, which was not given (--artifact)")


def _digest_given(artifact: Path) -> str:
    """The digest in `sha256:DIGEST`, or else that of the file or folder. Raises Refusal."""
    if not str(artifact).lower().startswith(_DIGEST_PREFIX):
        return artifact_digest(artifact)
    digest = str(artifact).lower().removeprefix(_DIGEST_PREFIX)
    if not re.fullmatch("[0-9a-f]{64}", digest):
        fix = f"give all 64 hexadecimal digits after `{_DIGEST_PREFIX}`"
        raise Refusal(Problem("bad-value", f"the artifact `{artifact}` is not a SHA-256 digest", fix=fix))
    return digest


def _check_evidence(
    found: Verification, record: VerifiedRecord, evidence: Input | None, settings: Settings, trust: str | Path
) -> None:
    if evidence is None:
        found.not_checked.append("that the counts came from the rows (--evidence)")
        return
    # DuckDB is loaded only when there are rows to read.
    from releaserecord.workflows.steps.evidence import bundle_in
    from releaserecord.workflows.steps.recount import recount

    bundle = bundle_in(Path(evidence)) if isinstance(evidence, str | Path) else evidence
    recount(record.content, read(bundle, settings), trust)
    found.checked.append("the evidence gives the same digests and counts")
