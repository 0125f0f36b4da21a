"""Verifies a document, and that it is about what is being deployed."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path

from releaserecord import clock
from releaserecord.archive import past
from releaserecord.archive.consulted import Archives
from releaserecord.archive.handed_off import as_it_stands
from releaserecord.archive.index import ArchivedRecord
from releaserecord.bundle.parsing.load import Input, read
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.counting.artifacts import artifact_digest
from releaserecord.problems import NotAuthentic, Problem, Refusal, public_job
from releaserecord.record.counted.bundle import Release
from releaserecord.record.documents.handoff import Handoff, HandoffClearance
from releaserecord.signing.trust import PROVES_NO_TIME, Trust
from releaserecord.verification.clearance import clearance_of
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.verification.ending import next_end
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.earlier_day import archives_for_an_earlier_day, earlier_day
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.verification import Verification

_DIGEST_PREFIX = "sha256:"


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
