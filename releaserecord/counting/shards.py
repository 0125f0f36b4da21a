"""Finds the files that a list, a glob or a folder names."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal, refuse_unfinished_folder, suffix_of
from releaserecord.problems import reading

_PARQUET_SUFFIXES = (".parquet", ".pq")
_PARQUET_START = b"PAR1"
_ONE_OF_SEVERAL = re.compile(r"(?P<series>.*?)[0-9]+[-_]?of[-_]?(?P<total>[0-9]{1,9})", re.IGNORECASE)


@dataclass(frozen=True)
class Shards:
    """Two or more files that hold the rows of one table."""

    paths: tuple[Path, ...]
    """In the order of their names, with `part-2` before `part-10`."""
    whole: Path
    """What a message calls them all: the glob, the folder, or the first of a list."""

    @property
    def name(self) -> str:
        return self.whole.name


Files = Path | Shards
"""What `read_table` reads. A `Path` is one file, or a folder of Parquet parts."""


def paths_of(files: Files) -> tuple[Path, ...]:
    """Each file, in the order in which they are read."""
    return files.paths if isinstance(files, Shards) else (files,)


def find_files(given: str | Path | Sequence[str | Path], folder: Path = Path()) -> Files:
    """The files that a path, a glob, a folder or a list of those names, from `folder`. A real name is never a glob.

    Raises Refusal if one names no file, a file is named twice, or there are too many.
    """
    names = [given] if isinstance(given, str | Path) else given
    whole = folder / names[0]
    if len(names) == 1 and _is_parquet_table(whole):
        return whole
    paths = list(islice((path for name in names for path in _named(name, folder)), limits.FILES + 1))
    if len(paths) > limits.FILES:
        message = f"the rows are in more than the limit of {limits.FILES:,} files"
        raise refusal("over-limit", whole, message, "join them into fewer files, or write a folder of Parquet parts")
    if len(paths) == 1:
        return paths[0]
    _refuse_repeats(paths)
    if len(names) > 1:
        whole = whole.parent / f"{whole.name} and {len(names) - 1:,} more"
    return Shards(tuple(sorted(paths, key=_order_of_names)), whole)


def _named(name: str | Path, folder: Path) -> Iterator[Path]:
    path = folder / name
    if os.path.isdir(path):
        found, fault = _files_in(path), f"the folder {path} holds no file of rows"
    elif os.path.lexists(path) or not re.search(r"[*?[]", str(name)):
        yield path
        return
    else:
        found, fault = _matches(str(name), folder), f"no file matches {path}"
    paths = list(islice(found, limits.FILES + 1))
    if not paths:
        raise refusal("unreadable-file", path, fault)
    if len(paths) <= limits.FILES:
        _refuse_gaps(paths)
    yield from paths


def _refuse_gaps(paths: list[Path]) -> None:
    """A name such as `part-2-of-8` says how many there are, and a job that crashed may have written no file."""
    by_series: dict[tuple[Path, str, int], list[Path]] = {}
    for path in paths:
        if numbered := _ONE_OF_SEVERAL.match(path.name):
            by_series.setdefault((path.parent, numbered["series"], int(numbered["total"])), []).append(path)
    for (_, _, total), found in by_series.items():
        if len(found) < total:
            message = f"{found[0].name} is one of {total:,} files by its name, but only {len(found):,} were found"
            fix = "run the missing jobs again; to test only these, list them by name"
            raise refusal("incomplete-log", found[0], message, fix)


def _matches(pattern: str, folder: Path) -> Iterator[Path]:
    """A folder that matches gives its files, which `**` would then give again."""
    seen = set()
    for path in _shards_among(folder / match for match in glob.iglob(pattern, root_dir=folder, recursive=True)):
        if path not in seen:
            seen.add(path)
            yield path


def _files_in(folder: Path) -> Iterator[Path]:
    with reading(folder):
        entries = sorted(folder.iterdir())
    return _shards_among(entries)


def _shards_among(entries: Iterable[Path]) -> Iterator[Path]:
    for entry in entries:
        refuse_unfinished_folder(entry.parent)
        if _is_marker(entry):
            continue
        if entry.is_dir():
            yield from _files_in(entry)
        else:
            yield entry


def _is_marker(path: Path) -> bool:
    """A hidden file, or one such as `_SUCCESS`. `_retried.csv` and the folder `_retried` may well hold rows."""
    return path.name.startswith(".") or (path.name.startswith("_") and not path.suffix and not path.is_dir())


def _is_parquet_table(path: Path) -> bool:
    """Such a folder is read as one table, as the names of the folders in it are columns."""
    return os.path.isdir(path) and any(map(_is_parquet, _files_in(path)))


def _is_parquet(path: Path) -> bool:
    if suffix_of(path) in _PARQUET_SUFFIXES:
        return True
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as file:
        return file.read(len(_PARQUET_START)) == _PARQUET_START


def _refuse_repeats(paths: list[Path]) -> None:
    """A link to a file is that file, and so is its gzipped copy."""
    first_names: dict[str, Path] = {}
    for path in paths:
        real_name = os.path.realpath(path).removesuffix(".gz")
        if first := first_names.get(real_name):
            also = "" if first == path else f", also as {first.name}"
            raise refusal("repeated-id", path, f"the file {path.name} is given twice{also}", "give each file once")
        first_names[real_name] = path


def _order_of_names(path: Path) -> tuple[list[str | int], Path]:
    pieces = re.split("([0-9]+)", str(path))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path
