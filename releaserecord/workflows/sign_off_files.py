"""Writes sign-offs into a record's files, so that a killed command leaves all of them or none."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import PENDING, STAGING, Files, names_in
from releaserecord.signing.sign_off import SignOff
from releaserecord.verification.adding import files_with
from releaserecord.verification.documents import VerifiedRecord, as_record, verify_alone
from releaserecord.workflows.consulting import Archives, overruled, verify_with_archive
from releaserecord.workflows.writing import flush, replace_file, write_folder


def add_to_folder(
    folder: Path, record: VerifiedRecord, sign_offs: Sequence[SignOff], signer: Signer, archives: Archives
) -> VerifiedRecord:
    """The record with these sign-offs. Call it with the folder locked and settled.

    `signer` is their approver, or an issuer. Nothing is written unless the result verifies.
    """
    if not sign_offs:
        return record
    changed: Files = {}
    for sign_off in sign_offs:
        changed |= files_with(record, sign_off, signer)
        record = as_record(verify_with_archive(record.files | changed, replace(archives, now=signer.now)))
    write_folder(folder / PENDING, changed, staging=folder / STAGING)
    settle(folder)
    return record


def add_to_file(
    file: Path, record: VerifiedRecord, sign_off: SignOff, signer: Signer, archives: Archives
) -> VerifiedRecord:
    """The same for a lone PDF or HTML page, which is replaced."""
    ((name, data),) = files_with(record, sign_off, signer).items()
    signed = as_record(verify_alone(name, data, archives.trust, signer.now, archives.witnessed))
    replace_file(file, data)
    return overruled(signed, archives.objection_to(record))


def settle(folder: Path) -> None:
    """Moves pending files into place. Readers see the same record before, during and after."""
    pending = folder / PENDING
    if not pending.exists():
        return
    for name in names_in(pending):
        target = folder / name
        target.parent.mkdir(exist_ok=True)
        (pending / name).replace(target)
        flush(target.parent)
    shutil.rmtree(pending)
