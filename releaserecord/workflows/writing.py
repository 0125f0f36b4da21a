"""Output appears whole or not at all, and never over something that exists."""

import errno
import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from releaserecord.problems import Problem, Refusal


def exists(path: Path) -> Refusal:
    return Refusal(Problem("output-exists", f"{path} already exists, and nothing is ever overwritten"))


def check_free(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise exists(folder)


def flush(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _write(path: Path, data: bytes, mode: int = 0o666) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _beside(path: Path) -> Path:
    path.absolute().parent.mkdir(parents=True, exist_ok=True)
    return path.absolute().parent / f".releaserecord-{secrets.token_hex(6)}.tmp"


def write_folder(folder: Path, files: Mapping[str, bytes], staging: Path | None = None) -> None:
    """A `staging` folder that is given must be the caller's alone; what a killed process left there is discarded."""
    staging = staging or _beside(folder)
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
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    flush(folder.absolute().parent)


def write_file(path: Path, data: bytes, mode: int = 0o666, staging: Path | None = None) -> None:
    staging = staging or _beside(path)
    try:
        _write(staging, data, mode)
        path.hardlink_to(staging)  # unlike a rename, this fails if the path has appeared meanwhile
    except FileExistsError:
        raise exists(path) from None
    finally:
        staging.unlink(missing_ok=True)
