"""Opens the files that a bundle names, and ties their digests to the bytes that were counted."""

import gzip
import hashlib
import stat
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO

from releaserecord.problems import Problem, Refusal, reading

_LONGEST_CLOCK_TICK_NS = 2_000_000_000
_CHARACTERS_TO_RECOGNISE = 200_000
_BLOCK_BYTES = 1 << 20


@dataclass
class Digest:
    """The SHA-256 and the size of a file, or of a folder of parts."""

    sha256: str = ""
    bytes: int = 0
    key: str = field(default="", repr=False)
    """A second digest, which is never stored. Only someone who has the file can work it out."""
    parts: list[str] = field(default_factory=list)
    """For shards: the SHA-256 of each."""


class State(NamedTuple):
    """What a write to a file would change."""

    changed_ns: int
    modified_ns: int
    size: int
    inode: int


def refusal(code: str, path: Path, message: str, fix: str | None = None, line: int | None = None) -> Refusal:
    """A refusal for one problem in a file."""
    return Refusal(Problem(code, message, fix=fix, file=str(path), line=line))


def parts_of(path: Path) -> list[Path]:
    """A file itself, or a folder's files less the markers and checksums that Spark leaves among them.

    Raises Refusal if there is no such file, or the folder is still being written.
    """
    with reading(path):
        parts = _parts_in_folder(path) if path.is_dir() else [path]
        if not parts or not all(stat.S_ISREG(part.stat().st_mode) for part in parts):
            raise refusal("unreadable-file", path, f"{path} is not a regular file, or a folder of them")
    return parts


def refuse_unfinished_folder(folder: Path) -> None:
    """Raises Refusal if Spark or Hadoop is still writing it."""
    if (folder / "_temporary").exists():
        raise refusal("file-changed", folder, "the folder holds `_temporary`: the job that writes it has not finished")


def _parts_in_folder(folder: Path) -> list[Path]:
    refuse_unfinished_folder(folder)
    parts = []
    for part in sorted(folder.rglob("*")):
        is_marker = any(name.startswith((".", "_")) for name in part.relative_to(folder).parts)
        if not is_marker and not part.is_dir():
            parts.append(part)
    return parts


def digest_of(path: Path) -> Digest:
    """A folder's digest is that of its `sha256sum` listing, in sorted order."""
    digests = {part: _digest_of_file(part) for part in parts_of(path)}
    if not path.is_dir():
        return digests[path]
    listing = "".join(f"{digest.sha256}  {part.relative_to(path).as_posix()}\n" for part, digest in digests.items())
    size = sum(digest.bytes for digest in digests.values())
    return _digest(hashlib.sha256(listing.encode(errors="replace")), size)


def digest_as_one_file(paths: Sequence[Path], have_headers: bool) -> Digest:
    """That of the files end to end, with their header once. So rows that are split or joined keep their digest."""
    hashed, size, header = hashlib.sha256(), 0, None
    for path in paths:
        with reading(path), path.open("rb") as file:
            block = file.readline(_BLOCK_BYTES)
            if header is None:
                header = block
            elif have_headers and block == header:
                block = file.read(_BLOCK_BYTES)
            while block:
                hashed.update(block)
                size += len(block)
                block = file.read(_BLOCK_BYTES)
    return _digest(hashed, size)


def _digest_of_file(path: Path) -> Digest:
    with reading(path), path.open("rb") as file:
        return _digest(hashlib.file_digest(file, "sha256"), file.tell())


def _digest(hashed: "hashlib._Hash", size: int) -> Digest:
    """The key is the digest of the same bytes and a few more. It takes no second pass, and none but they give it."""
    sha256 = hashed.hexdigest()
    hashed.update(b"releaserecord key")
    return Digest(sha256, size, hashed.hexdigest())


@contextmanager
def unchanged(path: Path) -> Iterator[Digest]:
    """Hashes `path` while the block reads it. The digest is set on exit. Raises Refusal if it changed meanwhile."""
    changed = refusal("file-changed", path, f"{path.name} changed while it was being read")
    before = states_of(path)
    # A write in the same clock tick as the one before leaves the times as they were,
    # so a fresh file is hashed both before and after.
    is_fresh = time.time_ns() - max(state.changed_ns for state in before) < _LONGEST_CLOCK_TICK_NS
    digest = Digest()
    with ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(digest_of, path)
        if is_fresh:
            hashing.result()
        try:
            yield digest
        except Refusal:
            if states_of(path) != before:
                raise changed from None
            raise
        found = hashing.result()
    if is_fresh and digest_of(path) != found:
        raise changed
    if states_of(path) != before:
        raise changed
    digest.sha256 = found.sha256
    digest.bytes = found.bytes
    digest.key = found.key


def states_of(*paths: Path) -> list[State]:
    """Those of files, or of a folder's parts. Raises Refusal if there is no such file."""
    found = []
    for path in paths:
        with reading(path):
            found += [part.stat() for part in parts_of(path)]
    return [State(part.st_ctime_ns, part.st_mtime_ns, part.st_size, part.st_ino) for part in found]


def is_gzip(path: Path) -> bool:
    """Whether the name ends in `.gz`."""
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: `.csv` for `Rows.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_utf8(encoding: str | None) -> bool:
    """Whether a bundle's `encoding` means UTF-8, as it does when it is left out."""
    return encoding is None or encoding.lower().replace("_", "-") in ("utf-8", "utf8", "utf-8-sig")


@contextmanager
def open_text(path: Path, encoding: str | None, errors: str = "strict") -> Iterator[TextIO]:
    """Opens a text file, which may be gzipped. Raises Refusal if the block meets bytes that cannot be decoded."""
    codec = "utf-8-sig" if is_utf8(encoding) else str(encoding)
    try:
        "a".encode(codec)
    except (LookupError, ValueError):
        raise refusal("bad-encoding", path, f"`encoding: {encoding}` names no text encoding") from None
    try:
        with reading(path), _open(path, codec, errors) as file:
            yield file
    except UnicodeError:
        raise refusal("bad-encoding", path, f"{path.name} is not {encoding or 'UTF-8'} text") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise refusal("bad-table", path, f"{path.name} is not a whole gzip file: it is damaged or cut short") from None


def start_of(path: Path, encoding: str | None) -> str:
    """Enough of a file's text to tell its format by. Empty for a folder."""
    if not path.is_file():
        return ""
    # The file may not be text at all, and a wrong encoding is reported when it is read.
    with open_text(path, encoding, errors="replace") as file:
        return file.read(_CHARACTERS_TO_RECOGNISE)


def _open(path: Path, codec: str, errors: str) -> TextIO:
    if is_gzip(path):
        return gzip.open(path, "rt", encoding=codec, errors=errors)
    return path.open(encoding=codec, errors=errors)
