"""Made-up archives for the benchmark: many releases of one system, all tested on the same requests."""

import os
import random
import shutil
from base64 import b64encode

import rfc8785
from data import WORK

from releaserecord.archive.chain.entry import ENTRY, folder_of, sign_entry
from releaserecord.record.documents.record import Record
from releaserecord.signing import html
from releaserecord.signing.document import sign_content
from releaserecord.signing.folder import GIT_ATTRIBUTES, read_folder
from releaserecord.signing.signature import sha256, spell_time
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.sealing import signer_for
from releaserecord.workflows.steps.trust import load_trust


def folder(size):
    return WORK / f"archive-{size}"


def make(sizes):
    """An archive of each size, with entries like that of `WORK/record`. They hold no PDF, which is not opened."""
    for size in (1, *sizes):
        shutil.rmtree(folder(size), ignore_errors=True)
    signer = signer_for(WORK / "ci.pem", None, None, None)
    files = read_folder(WORK / "record")
    like = store(files, folder(1), load_trust(WORK / "ci.crt"), signer).entry.claim
    record = Record.from_json(files["record.json"])
    # Canonical JSON is slow to write, so it is written once, with a gap for the version.
    template = rfc8785.dumps(_with_version(record, "@@").to_json())
    unsealed, original = files["record.html"].split(b"<!-- releaserecord-seal")[0], b64encode(files["record.json"])
    largest, previous = folder(max(sizes)), None
    for number in range(1, max(sizes) + 1):
        version = f"0.{number}"
        content = _with_version(record, version)
        data = template.replace(b"@@", version.encode())
        envelope = sign_content(signer, content, sha256(data))
        page = html.seal(unsealed.replace(original, b64encode(data)), signer, envelope)
        held = {"record/record.json": data, "record/record.dsse.json": envelope, "record/record.html": page}
        claim = like.but(
            number=number,
            previous=previous,
            added_at=spell_time(signer.now),
            record=sha256(data),
            version=version,
            evaluations={name: _with_other_scores(note, number) for name, note in like.evaluations.items()},
        )
        entry = sign_entry(claim, held, signer)
        (largest / entry.folder / "record").mkdir(parents=True)
        for name, stored in (held | {ENTRY: entry.envelope}).items():
            (largest / entry.folder / name).write_bytes(stored)
        previous = entry.digest
    for size in sorted(sizes)[:-1]:
        for name in map(folder_of, range(1, size + 1)):
            shutil.copytree(largest / name, folder(size) / name, copy_function=os.link)
    for size in sizes:
        shutil.copy(folder(1) / GIT_ATTRIBUTES, folder(size))


def _with_version(record, version):
    return record.but(bundle=record.bundle.but(release=record.bundle.release.but(version=version)))


def _with_other_scores(note, seed):
    """The same ids, as another version would have scored them."""
    chance, lowest = random.Random(seed), note.id_sample.lowest
    rescored = "".join(f"{lowest[at : at + 8]}{chance.randint(1, 255):02x}" for at in range(0, len(lowest), 10))
    digests = [chance.randbytes(32).hex() for _ in note.digests]
    return note.but(id_sample=note.id_sample.but(lowest=rescored, outcomes=chance.randbytes(4).hex()), digests=digests)
