"""Reads a sealed folder's files as one consistent set, even while a sign-off is being added."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.problems import NotAuthentic, Problem, Refusal, reading

Files = dict[str, bytes]
"""Each file's bytes, by its path within the folder."""
STAGING, PENDING = ".staging", ".signing"
"""A sign-off is written to STAGING, takes effect when that is renamed to PENDING, and is then moved into place."""
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".directory"}


@contextmanager
def locked(folder: Path, exclusive: bool) -> Iterator[None]:
    """Locks the folder itself, so that there is no lock file to add to it or to outlive a killed process."""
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
    return name in _LITTER or name.startswith("._")


def read_file(path: Path) -> bytes:
    with reading(path):
        if path.exists() and (not path.is_file() or path.stat().st_size > limits.MEMBER_BYTES):
            raise NotAuthentic(f"{path.name} is not a regular file, or is larger than any record")
        return path.read_bytes()


def names_in(folder: Path) -> list[str]:
    found = (
        path for path in folder.rglob("*") if (path.is_symlink() or not path.is_dir()) and not is_litter(path.name)
    )
    return sorted(path.relative_to(folder).as_posix() for path in found)


def read_folder(folder: Path) -> Files:
    """Call with the folder locked."""
    if not any(
        (folder / f"{kind}.{end}").exists() for kind in ("record", "handoff") for end in ("json", "pdf", "html")
    ):
        raise NotAuthentic(f"{folder} holds no record or handoff")
    files = {name: read_file(folder / name) for name in names_in(folder) if not name.startswith(f"{STAGING}/")}
    for name in [name for name in files if name.startswith(f"{PENDING}/")]:
        target, data = name.removeprefix(f"{PENDING}/"), files.pop(name)
        # A sign-off only appends, so a pending file can never stand in for one that says something else.
        if not data.startswith(files.get(target, b"" if target.startswith("approvals/") else b"\0")):
            raise NotAuthentic(f"{name} does not continue {target}")
        files[target] = data
    return files
