"""Opens evidence files, and ties their digests to the bytes that were counted."""

import gzip
import hashlib
import stat
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from releaserecord.problems import Problem, Refusal, reading


@dataclass
class Digest:
    sha256: str = ""
    bytes: int = 0


def refusal(code: str, path: Path, message: str, fix: str | None = None, line: int | None = None) -> Refusal:
    return Refusal(Problem(code, message, fix=fix, file=str(path), line=line))


def parts_of(path: Path) -> list[Path]:
    """A file itself, or a folder's files less the markers and checksums that Spark leaves among them."""
    with reading(path):
        found = sorted(part for part in path.rglob("*") if not part.is_dir()) if path.is_dir() else [path]
        parts = [part for part in found if not any(name[0] in "._" for name in part.relative_to(path).parts)]
        if path.is_dir() and (path / "_temporary").exists():
            raise refusal(
                "file-changed", path, "the folder holds `_temporary`: the job that writes it has not finished"
            )
        if not parts or not all(stat.S_ISREG(part.stat().st_mode) for part in parts):
            raise refusal("unreadable-file", path, f"{path} is not a regular file, or a folder of them")
    return parts


def digest_of(path: Path) -> Digest:
    """A folder's digest is that of its `sha256sum` listing, in sorted order."""
    lines, size = [], 0
    for part in parts_of(path):
        with reading(part), part.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            size += file.tell()
        lines.append(f"{sha256}  {part.relative_to(path).as_posix()}\n")
    return Digest(
        hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest() if path.is_dir() else sha256, size
    )


@contextmanager
def unchanged(path: Path) -> Iterator[Digest]:
    """Hashes `path` while the block reads it, and refuses if it changed meanwhile. The digest is set on exit."""

    def state() -> list[tuple[int, ...]]:
        with reading(path):
            return [(s.st_ctime_ns, s.st_mtime_ns, s.st_size, s.st_ino) for s in map(Path.stat, parts_of(path))]

    before, digest = state(), Digest()
    changed = refusal("file-changed", path, f"{path.name} changed while it was being read")
    # A write in the same clock tick as the one before leaves the times as they were, so a fresh file is hashed twice.
    fresh = time.time_ns() - max(before)[0] < 2_000_000_000
    first = digest_of(path) if fresh else None
    with ThreadPoolExecutor(1) as pool:
        hashing = None if fresh else pool.submit(digest_of, path)
        try:
            yield digest
        except Refusal:
            if state() != before:
                raise changed from None
            raise
        found = hashing.result() if hashing else digest_of(path)
    if state() != before or first not in (None, found):
        raise changed
    digest.sha256, digest.bytes = found.sha256, found.bytes


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    name = "utf-8-sig" if is_utf8(encoding) else str(encoding)
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise refusal("bad-encoding", path, f"`encoding: {encoding}` names no text encoding") from None
    try:
        with reading(path), gzip.open(path, "rt", encoding=name) if is_gzip(path) else path.open(encoding=name) as file:
            yield file
    except UnicodeError:
        raise refusal("bad-encoding", path, f"{path.name} is not {encoding or 'UTF-8'} text") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise refusal("bad-table", path, f"{path.name} is not a whole gzip file: it is damaged or cut short") from None


def is_utf8(encoding: str | None) -> bool:
    return encoding is None or encoding.lower().replace("_", "-") in ("utf-8", "utf8", "utf-8-sig")
