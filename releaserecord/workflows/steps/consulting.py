"""Asks the archive: for the history of a new record, and whether it stands in the way of a signed one."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.chain.links import HeadMissing, read_chain, read_entries
from releaserecord.archive.chain.stored import FOLDER
from releaserecord.archive.consulted import Archives
from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.history.reviews import would_need_a_review
from releaserecord.archive.index import Index
from releaserecord.problems import Expired, IntactDocument, Problem, Refusal
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.documents.record import Record, Source
from releaserecord.signing.folder import Files
from releaserecord.signing.trust import Trust
from releaserecord.verification.documents import Verified, verify_files, verify_path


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
    now = clock.now()
    index = Index(read_entries(archive, trust, now))
    new = NewRecord.of(counted, sources, issued=now.date())
    history = history_of(index, new, trust.withdrawn)
    needs_a_review = not history.review_of and would_need_a_review(index, new.attempt, trust, now.date())
    return counted.but(history=history.but(needs_a_review=needs_a_review))


def read_archives(trust: Trust, given: str | Path | None, now: datetime) -> Archives:
    """Reads the trust file's archive and the given one. Raises `NotAuthentic` if a chain is broken."""
    found = _read_each(archives_named(trust, given), trust, now)
    if trust.archive and given is not None and is_a_stand_in(Path(given), trust):
        found.out_of_reach[trust.archive] = "only-a-copy"
    return found


def is_a_stand_in(given: Path, trust: Trust) -> bool:
    """Whether the trust file's archive is not on this machine, and the given one is."""
    return trust.archive is not None and not trust.archive.is_dir() and given.is_dir()


def archives_with(archive: Path, index: Index, trust: Trust, now: datetime, *, proves_time: bool = True) -> Archives:
    """An archive that an `archive` command has read, and the trust file's if that is another.

    Where the trust file's is not on this machine, the one that was read stands in for it, as an auditor's copy does.
    """
    *others, _ = archives_named(trust, archive)
    found = _read_each([other for other in others if other.is_dir()], trust, now)
    found.indexes[archive] = index
    if not proves_time:
        found.out_of_reach[archive] = "archive-lapsed"
    return replace(found, stand_in=archive if is_a_stand_in(archive, trust) else None)


def _read_each(archives: list[Path], trust: Trust, now: datetime) -> Archives:
    found = Archives(trust, now)
    for archive in archives:
        if not archive.is_dir():
            found.out_of_reach[archive] = "archive-missing"
            continue
        try:
            chain = read_chain(archive, _trust_for(archive, trust), now)
        except HeadMissing:
            found.out_of_reach[archive] = "head-missing"
            continue
        found.indexes[archive] = Index(chain.entries)
        if chain.end_of_proof:
            found.out_of_reach[archive] = "archive-lapsed"
    return found


def _trust_for(archive: Path, trust: Trust) -> Trust:
    """The trust file pins the head of its own archive only."""
    if archive == trust.archive:
        return trust
    return replace(trust, head=None)


def verify_with_archive(document: Path | Files, archives: Archives) -> Verified:
    """The one way in which a workflow verifies: the archives prove its times, and bear on a record's clearance.

    `document` is a path, or the files of a folder that the caller has locked. Raises `NotAuthentic` or `Refusal`.
    """
    try:
        if isinstance(document, Path):
            return verify_path(document, archives.trust, archives.now, archives)
        return verify_files(document, archives.trust, archives.now, archives)
    except Expired as error:
        if error.document and (way_on := _how_to_prove_time(error.document, archives)):
            error.document = replace(error.document, way_on=way_on)
        raise


def _how_to_prove_time(document: IntactDocument, archives: Archives) -> str | None:
    """None: no archive was asked, so one may yet hold it."""
    if document.kind != Record.name:
        return f"make the {document.kind} again, with a key that is trusted today"
    if archives.unusable:
        return f"an archive may prove the time, but {archives.unusable[0]}"
    for path, index in archives.usable.items():
        held = [copy for copy in index.about(document.id).copies if copy.is_by_an_issuer]
        if held:
            folder = path / held[-1].folder / FOLDER
            return f"the archive dates only the files that it holds: verify {folder}. If that fails too, build again"
    if archives.usable:
        return "the archive does not vouch for this record, so build it again, with keys that are trusted today"
    return None
