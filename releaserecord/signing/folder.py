"""Reads a sealed folder's files as one consistent set, even while a sign-off is being added."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from releaserecord.problems import NotAuthentic, Problem, Refusal, reading
from releaserecord.record.documents.types import DOCUMENT_TYPES

Files = dict[str, bytes]
"""Each file's bytes, by its path within the folder."""
APPROVALS = "approvals"
STAGING = ".staging"
"""Where a sign-off is written. Readers ignore it."""
PENDING = ".signing"
"""A sign-off takes effect when STAGING is renamed to this. Its files are then moved into place one by one."""
GIT_ATTRIBUTES = ".gitattributes"
KEEP_LINE_ENDS = b"* -text\n"
"""All that GIT_ATTRIBUTES may hold. It stops git from changing line ends, which would break every signature."""
LARGEST_FILE = 256_000_000
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".directory"}


@dataclass(frozen=True)
class OnDisk:
    """A file to copy, which may be too large to hold in memory."""

    path: Path
    sha256: str


Contents = Mapping[str, bytes | OnDisk]
"""What to write in a folder, by each file's path within it."""


@dataclass(frozen=True)
class FileNames:
    """What the four files of one kind of document are called."""

    content: str
    statement: str
    html: str
    pdf: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.content, self.statement, self.html, self.pdf))


def file_names(kind: str) -> FileNames:
    """The names for a `record`, a `handoff` and so on."""
    return FileNames(content=f"{kind}.json", statement=f"{kind}.dsse.json", html=f"{kind}.html", pdf=f"{kind}.pdf")


@contextmanager
def locked(folder: Path, exclusive: bool) -> Iterator[None]:
    """Locks the folder itself, so that there is no lock file to add to it or to outlive a killed process.

    Raises `Refusal` if it is not a readable folder.
    """
    if folder.is_file():
        raise Refusal(Problem("unreadable-file", f"{folder} is a file", fix="give the whole folder"))
    with reading(folder):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if exclusive:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        else:
            with suppress(OSError):  # read-only media may have no locks, and has no writers either
                fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def is_litter(name: str) -> bool:
    """Whether a file manager leaves such a file in any folder that it shows."""
    return name in _LITTER or name.startswith("._")


def read_file(path: Path) -> bytes:
    """Raises `NotAuthentic` for a pipe, a device or a huge file, and `Refusal` for one that cannot be read."""
    with reading(path):
        if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST_FILE):
            raise NotAuthentic(f"{path.name} is not a regular file, or is larger than any record")
        return path.read_bytes()


def names_in(folder: Path) -> list[str]:
    """The path of every file and link below the folder, in order, without litter."""
    names = []
    for path in folder.rglob("*"):
        is_folder = path.is_dir() and not path.is_symlink()
        if not is_folder and not is_litter(path.name):
            names.append(path.relative_to(folder).as_posix())
    return sorted(names)


def read_folder(folder: Path) -> Files:
    """The files as they are once any pending sign-off is in place. Call it with the folder locked.

    Raises `NotAuthentic`, before reading anything, if the folder has no document's files.
    """
    if not _has_a_document(folder):
        raise NotAuthentic(f"{folder} holds no {' or '.join(DOCUMENT_TYPES)}")
    files: Files = {}
    pending: Files = {}
    for name in names_in(folder):
        if name.startswith(f"{PENDING}/"):
            pending[name.removeprefix(f"{PENDING}/")] = read_file(folder / name)
        elif not name.startswith(f"{STAGING}/"):
            files[name] = read_file(folder / name)
    for name, data in pending.items():
        if not _continues(files, name, data):
            raise NotAuthentic(f"{PENDING}/{name} does not continue {name}")
    return files | pending


def _has_a_document(folder: Path) -> bool:
    for kind in DOCUMENT_TYPES:
        names = file_names(kind)
        if any((folder / name).exists() for name in (names.content, names.html, names.pdf)):
            return True
    return False


def _continues(files: Files, name: str, pending: bytes) -> bool:
    """A sign-off only appends to files and adds an approval, so a pending file can never hide what another says."""
    if name in files:
        return pending.startswith(files[name])
    return name.startswith(f"{APPROVALS}/")
