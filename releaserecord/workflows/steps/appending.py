"""The one way in which an entry of any sort is added to an archive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.chain.disowning import STEPS
from releaserecord.archive.chain.entry import ENTRIES, ENTRY, Entry, sign_entry
from releaserecord.archive.chain.links import head_of, read_entries
from releaserecord.archive.chain.vouching import is_open_to_its_signer, may_sign_at
from releaserecord.archive.index import Index
from releaserecord.problems import MachineFailure, Problem, Refusal
from releaserecord.record.documents.archive_entry import Claim, Place
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import GIT_ATTRIBUTES, KEEP_LINE_ENDS, STAGING, Contents, locked
from releaserecord.signing.signature import name_of, spell_time
from releaserecord.signing.trust import Trust
from releaserecord.workflows.steps.consulting import require_archive
from releaserecord.workflows.steps.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.steps.trust import copy_of, load_trust
from releaserecord.workflows.steps.writing import write_file, write_folder

_README = b"""\
# An archive of release records

Each folder in `entries/` is one signed entry, which names the digest of the one before. It holds a record of an AI
system's evaluation (open `record/record.pdf`), or notes that one was deployed, retired or withdrawn, or renews the
chain's signature. Never edit, move or delete anything in `entries/`.

Check it and read it with the program `releaserecord`, which needs no network:

    releaserecord archive verify --archive . --trust TRUST.yaml --head DIGEST
    releaserecord archive report --archive . --trust TRUST.yaml --out ../register.html

Get the trust file and the newest head digest from whoever answers for this archive, and not from this folder. Without
the digest, nobody can tell whether the newest entries were cut off. This note is not signed.
"""


def chosen_archive(given: Path | None, trust: Trust) -> Path:
    """The archive that was given, or else the trust file's. Raises `Refusal` if there is neither."""
    archive = given or trust.archive
    if archive is None:
        fix = "pass `--archive`, or add `archive: PATH` to the trust file"
        raise Refusal(Problem("bad-trust", "no archive is named", fix=fix))
    return archive


@dataclass(frozen=True)
class Writer:
    """Who is to add an entry, to which archive, and under which trust file."""

    archive: Path
    trust: Trust
    signer: Signer


def writer_for(
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    passphrase: Secret,
    timestamp_url: str | None,
    *,
    may_be_new: bool = False,
) -> Writer:
    """Finds the archive before it opens the key, so that a wrong path asks for no passphrase. Raises `Refusal`."""
    trusted = load_trust(trust)
    chosen = chosen_archive(archive, trusted)
    if not may_be_new:
        require_archive(chosen)
    return Writer(chosen, trusted, signer_for(key, passphrase, timestamp_url, trusted))


def roles_of(signer: Signer, trust: Trust) -> list[str]:
    """The roles in which someone who is no issuer may sign: none for an issuer. Raises `Refusal` for a stranger."""
    if may_sign_at(signer.now, signer.key.chain, None, trust):
        return []
    roles = [role for role in trust.approvers if may_sign_at(signer.now, signer.key.chain, role, trust)]
    if not roles:
        require_listed(signer, trust, None)
    return roles


def not_open_to_an_approver(signer: Signer) -> Refusal:
    """The refusal of any entry but a withdrawal or a rejection from someone who is no issuer."""
    message = f"the trust file does not name {name_of(signer.key.certificate)} as an issuer"
    fix = "use an issuer's key: an approver may only withdraw a record, or add a copy that they rejected"
    return Refusal(Problem("signer-not-allowed", message, fix=fix))


def append(
    archive: Path,
    trust: Trust,
    signer: Signer,
    make_claim: Callable[[Index, Place], Claim],
    files: Contents,
    head: str | None = None,
    *,
    to_renew: bool = False,
) -> Entry:
    """Locks the archive's folder, checks the chain, and adds an entry that holds `files` and a copy of the trust file.

    `make_claim` is given the index of the entries so far and the new one's place, and may refuse.
    `to_renew` is as for `read_chain`.
    Raises `Refusal`, `NotAuthentic` or `MachineFailure`, with nothing added.
    """
    approver = next(iter(roles_of(signer, trust)), None)
    files = dict(files) | {f"trust/{name}": data for name, data in copy_of(trust).items()}
    with locked(archive, exclusive=True):
        signer = replace(signer, now=clock.now())  # another writer may have held the lock for a while
        entries = read_entries(archive, trust, signer.now, head, to_renew=to_renew)
        _check_clock(entries, signer)
        place = Place(
            number=len(entries) + 1, previous=head_of(entries), added_at=spell_time(signer.now), approver=approver
        )
        claim = make_claim(Index(entries), place)
        if not is_open_to_its_signer(claim):
            raise not_open_to_an_approver(signer)
        require_listed(signer, trust, claim.approver)
        entry = sign_entry(claim, files, signer)
        _prepare(archive, is_new=not entries)
        write_folder(archive / entry.folder, files | {ENTRY: entry.envelope}, staging=archive / STAGING)
    return entry


def _check_clock(entries: list[Entry], signer: Signer) -> None:
    for entry in reversed(entries):
        if entry.added_at > signer.now:
            raise MachineFailure(
                f"this machine's clock says {spell_time(signer.now)}, but entry {entry.number} is dated "
                f"{entry.claim.added_at}, and no later entry may be dated before it: set the clock right, or wait. "
                f"{STEPS}"
            )


def _prepare(archive: Path, is_new: bool) -> None:
    """Gives a new archive its folder of entries, its README, and the file that stops git from changing line ends."""
    (archive / ENTRIES).mkdir(exist_ok=True)
    if not (archive / GIT_ATTRIBUTES).exists():
        _write_beside_entries(archive, GIT_ATTRIBUTES, KEEP_LINE_ENDS)
    if is_new and not any(archive.glob("README*")):
        _write_beside_entries(archive, "README.md", _README)


def _write_beside_entries(archive: Path, name: str, data: bytes) -> None:
    staged = archive / STAGING / name
    staged.parent.mkdir(exist_ok=True)
    staged.unlink(missing_ok=True)
    write_file(archive / name, data, staging=staged)
