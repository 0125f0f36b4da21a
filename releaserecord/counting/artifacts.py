"""The digest of something that is released: one file, or a folder with everything in it."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from releaserecord.counting.files import digest_of, refusal
from releaserecord.problems import reading

_ESCAPED_BY_SHA256SUM = frozenset("\\\n\r")


def artifact_digest(path: Path) -> str:
    """A file's SHA-256. For a folder, that of the `sha256sum` listing of its files, in the byte order of their names.

    Hidden files count, and a link counts as what it leads to. Raises Refusal if anything cannot be hashed.
    """
    with reading(path):
        if not path.is_dir():
            return digest_of(path).sha256
        names = sorted(os.fsencode(file.relative_to(path).as_posix()) for file in _files_in(path, set()))
    if not names:
        raise refusal("unreadable-file", path, f"the folder {path} holds no file", "name the folder that is released")
    listing = hashlib.sha256()
    for name in names:
        listing.update(b"%s  %s\n" % (digest_of(path / os.fsdecode(name)).sha256.encode(), name))
    return listing.hexdigest()


def _files_in(folder: Path, enclosing: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in enclosing:
        raise refusal("unreadable-file", folder, f"{folder} links to a folder that holds it", "remove the link")
    for entry in folder.iterdir():
        # Such a name could pose as two lines of the listing, and versions of sha256sum spell it differently.
        if _ESCAPED_BY_SHA256SUM.intersection(entry.name):
            message = f"the name {entry.name!r} holds a backslash or a line break"
            raise refusal("unreadable-file", folder, message, "rename it, or pack the folder into one file")
        if entry.is_dir():
            yield from _files_in(entry, enclosing | {real})
        else:
            yield entry
