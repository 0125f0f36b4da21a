"""Output appears whole or not at all, and only `replace_file` writes over something that exists."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from releaserecord.counting.scratch import scratch_folder
from releaserecord.problems import Problem, Refusal, reading, writing
from releaserecord.signing.folder import Contents, OnDisk

_BLOCK_BYTES = 1 << 20


def exists(path: Path) -> Refusal:
    """The refusal to overwrite `path`."""
    return Refusal(Problem("output-exists", f"{path} already exists, and nothing is ever overwritten"))


def check_free(folder: Path) -> None:
    """Raises `Refusal` unless the folder is absent or empty, so that a command can stop before its slow work."""
    _check_reachable(folder)
    if folder.is_symlink():
        raise exists(folder)
    is_empty_folder = folder.is_dir() and not any(folder.iterdir())
    if folder.exists() and not is_empty_folder:
        raise exists(folder)


def check_absent(file: Path) -> None:
    """Raises `Refusal` if the name is taken, so that a command can stop before its slow work."""
    _check_reachable(file)
    if os.path.lexists(file):
        raise exists(file)


def _check_reachable(path: Path) -> None:
    """Raises `Refusal` for a path that lies under a file, is too long, or leads through a closed folder."""
    with writing(path), suppress(FileNotFoundError):
        path.lstat()


def make_folder(folder: Path) -> None:
    """Makes the folder and those above it, or raises `Refusal` with none made."""
    with writing(folder), _folder_made(folder):
        return


def flush(folder: Path) -> None:
    """Makes the folder's list of names survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_folder(folder: Path, files: Contents, staging: Path | None = None) -> None:
    """Writes the files to a staging folder, and renames that. Raises `Refusal` if `folder` holds anything.

    A `staging` folder that is given must be the caller's alone: what a killed process left there is discarded.
    """
    if staging is None:
        with _staging_beside(folder) as beside:
            write_folder(folder, files, beside)
        return
    shutil.rmtree(staging, ignore_errors=True)
    try:
        for name, data in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            _write(staging / name, data)
        for parent in {(staging / name).parent for name in files}:
            flush(parent)
        staging.rename(folder.absolute())
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST):
            raise exists(folder) from None
        with writing(folder):
            raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    flush(folder.absolute().parent)


def write_file(path: Path, data: bytes, mode: int = 0o666, staging: Path | None = None) -> None:
    """Writes a staging file, and links it into place. Raises `Refusal` if `path` exists."""
    if staging is None:
        with _staging_beside(path) as beside:
            write_file(path, data, mode, beside)
        return
    try:
        _write(staging, data, mode)
        path.hardlink_to(staging)  # unlike a rename, this fails if the path has appeared meanwhile
    except FileExistsError:
        raise exists(path) from None
    finally:
        staging.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    """Writes a staging file, and renames it over `path`, or over the file that a link there leads to."""
    path = path.resolve()
    with _staging_beside(path) as staged:
        _write(staged, data)
        shutil.copymode(path, staged)
        staged.replace(path)
    flush(path.parent)


def _write(path: Path, data: bytes | OnDisk, mode: int = 0o666) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        if isinstance(data, OnDisk):
            _copy(data, file)
        else:
            file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _copy(original: OnDisk, to: BinaryIO) -> None:
    """Raises `Refusal` unless what was copied has the digest that was expected."""
    hashed = hashlib.sha256()
    with reading(original.path):
        source = original.path.open("rb")
    with source:
        while block := source.read(_BLOCK_BYTES):
            hashed.update(block)
            to.write(block)
    if hashed.hexdigest() != original.sha256:
        message = f"{original.path.name} changed after it was counted"
        raise Refusal(Problem("file-changed", message, file=str(original.path)))


@contextmanager
def _staging_beside(path: Path) -> Iterator[Path]:
    """Raises `Refusal` if nothing can be written at `path`."""
    parent = path.absolute().parent
    _check_reachable(path)
    with writing(path), _folder_made(parent), scratch_folder(parent) as scratch:
        yield scratch / "output"


@contextmanager
def _folder_made(folder: Path) -> Iterator[None]:
    """Makes the folder and those above it. If the block fails, those that were made and are empty are removed."""
    missing = [above for above in (folder, *folder.parents) if not os.path.lexists(above)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for made in missing:
            with suppress(OSError):
                made.rmdir()
        raise
