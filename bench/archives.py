"""Made-up archives for the benchmark: many releases of one system, all tested on the same requests."""

import os
import random
import shutil
from base64 import b64encode
from datetime import timedelta

import rfc8785
from data import WORK

from releaserecord.archive.chain.entry import ENTRY, folder_of, sign_entry
from releaserecord.record.documents.archive_entry import RenewalClaim
from releaserecord.record.documents.record import Record
from releaserecord.signing import html
from releaserecord.signing.document import sign_content
from releaserecord.signing.folder import GIT_ATTRIBUTES, read_folder
from releaserecord.signing.signature import sha256, spell_time
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.sealing import signer_for
from releaserecord.workflows.steps.trust import copy_of, load_trust


def folder(size):
    return WORK / f"archive-{size}"


def page(size):
    """The newest record of the archive of that size."""
    return folder(size) / folder_of(size) / "record/record.html"


def make(sizes):
    """An archive of each size, with entries like that of `WORK/record`. They hold no PDF, which is not opened.

    There is one a day, up to yesterday in the largest. A renewal of today ends each, as the key is no older than that.
    """
    for size in (1, *sizes):
        shutil.rmtree(folder(size), ignore_errors=True)
    signer = signer_for(WORK / "ci.pem", None, None, None)
    files = read_folder(WORK / "record")
    trust = load_trust(WORK / "ci.crt")
    like = store(files, folder(1), trust, signer).entry.claim
    trust_copy = {f"trust/{name}": stored for name, stored in copy_of(trust).items()}
    record = Record.from_json(files["record.json"])
    # Canonical JSON is slow to write, so it is written once, with a gap for the version.
    template = rfc8785.dumps(_with_version(record, "@@").to_json())
    unsealed, original = files["record.html"].split(b"<!-- releaserecord-seal")[0], b64encode(files["record.json"])
    largest, digests = folder(max(sizes)), {}
    for number in range(1, max(sizes) + 1):
        version = f"0.{number}"
        content = _with_version(record, version)
        data = template.replace(b"@@", version.encode())
        envelope = sign_content(signer, content, sha256(data))
        sealed = html.seal(unsealed.replace(original, b64encode(data)), signer, envelope)
        held = {"record/record.json": data, "record/record.dsse.json": envelope, "record/record.html": sealed}
        claim = like.but(
            number=number,
            previous=digests.get(number - 1),
            added_at=spell_time(signer.now - timedelta(days=max(sizes) + 1 - number)),
            record=sha256(data),
            version=version,
            evaluations={name: _with_other_scores(note, number) for name, note in like.evaluations.items()},
        )
        digests[number] = _write(largest, claim, held | trust_copy, signer)
    for size in sorted(sizes)[:-1]:
        for name in map(folder_of, range(1, size + 1)):
            shutil.copytree(largest / name, folder(size) / name, copy_function=os.link)
    for size in sizes:
        shutil.copy(folder(1) / GIT_ATTRIBUTES, folder(size))
        renewal = RenewalClaim(number=size + 1, previous=digests[size], added_at=spell_time(signer.now))
        _write(folder(size), renewal, trust_copy, signer)


def _write(archive, claim, held, signer):
    """Gives the entry's digest."""
    entry = sign_entry(claim, held, signer)
    for name, stored in (held | {ENTRY: entry.envelope}).items():
        path = archive / entry.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(stored)
    return entry.digest


def _with_version(record, version):
    return record.but(bundle=record.bundle.but(release=record.bundle.release.but(version=version)))


def _with_other_scores(note, seed):
    """The same ids, as another version would have scored them."""
    chance, lowest = random.Random(seed), note.id_sample.lowest
    rescored = "".join(f"{lowest[at : at + 8]}{chance.randint(1, 255):02x}" for at in range(0, len(lowest), 10))
    digests = [chance.randbytes(32).hex() for _ in note.digests]
    return note.but(id_sample=note.id_sample.but(lowest=rescored, outcomes=chance.randbytes(4).hex()), digests=digests)
