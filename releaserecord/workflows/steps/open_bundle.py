"""A bundle that has been read, with access to the files that it names. No rule for a new release is here.

DuckDB and the signature libraries are slow to load, so each is imported only when a file needs it.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord import clock
from releaserecord.bundle.keys import bundle as typed
from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.keys.rows import Rows, Table
from releaserecord.bundle.parsing.load import Document, Input, read, validate
from releaserecord.counting.artifacts import artifact_digest
from releaserecord.counting.rows.load.instructions import FileToJoin, Instructions
from releaserecord.counting.shards import Files, find_files
from releaserecord.problems import Expired, Place, Problem, Refusal, dotted
from releaserecord.record.counted.bundle import Artifact
from releaserecord.record.counted.queue import ReviewQueue

if TYPE_CHECKING:
    from releaserecord.counting.engine import Engine
    from releaserecord.counting.queue_log.reading import QueueLog
    from releaserecord.counting.rows.interpret.requests import Requests
    from releaserecord.verification.verified import VerifiedRecord


def reader_options() -> list[str]:
    from releaserecord.counting.readers import options

    return list(options())


def names_in_key(given: str | list[str]) -> tuple[str, ...]:
    """One form for the value of a key that names files, as it was typed or as it was read."""
    return tuple(str(name).strip() for name in ([given] if isinstance(given, str) else given))


class OpenBundle:
    """Finds and reads files by the names that the bundle gives them.

    If the `bundle` has `problems`, reading one of the keys that they are about raises `Broken`.
    """

    def __init__(self, document: Document, trust: str | Path | None, stack: ExitStack) -> None:
        self.document = document
        with document.locating():
            self.bundle, self.problems = validate(document, typed.Bundle, reader_options)
        self.trust = trust
        self.files_named: dict[tuple[str, ...], Files] = {}
        """What was found so far, by `names_in_key`."""
        self.records_named: dict[str, VerifiedRecord] = {}
        self.first_counted_at: datetime | None = None
        """For a recount: when the record was built."""
        self._saved_frames: dict[str, Path] = {}
        self._stack = stack

    @cached_property
    def engine(self) -> "Engine":
        """One engine for all the files, so that they can be compared."""
        from releaserecord.counting.engine import open_engine

        return self._stack.enter_context(open_engine())

    @property
    def read_beside(self) -> dict[Path, list[Path]]:
        """As the engine has it, without starting one."""
        return self.engine.read_beside if "engine" in vars(self) else {}

    def path_of(self, name: str) -> Path:
        """Where a file of rows is. A frame is first saved in the scratch folder. Raises Refusal if it cannot be."""
        if name not in self.document.frames:
            path = self.files_named[names_in_key(name)] = self.document.folder / name
            return path
        if name not in self._saved_frames:
            from releaserecord.counting.frames import save_frame

            save_frame(self.document.frames[name], self.engine.scratch / name)
            self._saved_frames[name] = self.engine.scratch / name
        return self._saved_frames[name]

    def files_of(self, given: str | list[str]) -> Files:
        """The files that a path, a glob, a folder or a list of those names. Raises Refusal."""
        names = [given] if isinstance(given, str) else given
        saved = [self.path_of(name).absolute() if name in self.document.frames else name for name in names]
        files = self.files_named[names_in_key(given)] = find_files(saved, self.document.folder)
        return files

    def joins(self, rows: Rows) -> tuple[FileToJoin, ...]:
        """Where the files of `rows.join` are."""
        return tuple(FileToJoin(self.path_of(join.path), join) for join in rows.join)

    def counted_frames(self) -> list[bytes]:
        """The Parquet file that was counted for each frame."""
        return [path.read_bytes() for path in self._saved_frames.values()]

    def requests(self, given: str | list[str], instructions: Instructions) -> "Requests":
        """A file's rows, each with its outcome. Raises Refusal."""
        from releaserecord.counting.rows.steps import read_requests

        return read_requests(self.engine, self.files_of(given), instructions)

    def log(self, log: Log, plan: ReviewQueue) -> "QueueLog":
        """The queue's log, read in this plan's time zone. Raises Refusal."""
        from releaserecord.counting.queue_log import read_log

        self.require_known_format(log, ("queue", "log"))
        return read_log(self.engine, self.path_of(log.path), plan, log)

    def require_known_format(self, table: Table, place: Place) -> None:
        """Readers do not know where in the bundle a file is named, so this gives their refusal its place."""
        from releaserecord.counting.readers import reader_for

        try:
            reader_for(Path(), table)
        except Refusal as refusal:
            raise Refusal(*(replace(problem, place=(*place, "format")) for problem in refusal.problems)) from None

    def artifact(self, given: typed.Artifact) -> Artifact | None:
        """A released file or folder, hashed if it is given by its path. None if it is incomplete. Raises Refusal."""
        if given.path:
            path = self.document.folder / given.path
            return Artifact(name=given.name or Path(os.path.abspath(path)).name, sha256=artifact_digest(path))
        if given.name and given.sha256:
            return Artifact(name=given.name, sha256=given.sha256)
        return None

    def record(self, name: str, place: Place) -> "VerifiedRecord":
        """An earlier record. Raises NotAuthentic, or Refusal if there is no trust file to verify it with."""
        from releaserecord.verification.documents import as_record
        from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
        from releaserecord.workflows.steps.trust import load_trust

        if self.trust is None:
            message = f"{dotted(place)} must be verified first, and no trust file was given"
            raise Refusal(Problem("bad-trust", message, place, "pass `--trust`, or set RELEASERECORD_TRUST"))
        archives = read_archives(load_trust(self.trust), None, clock.now())
        path = self.document.folder / name
        try:
            verified = verify_with_archive(path, archives)
        except Expired:
            if self.first_counted_at is None:
                raise
            # The record that is being recounted names this one by its digest, so it existed by then.
            verified = verify_with_archive(path, replace(archives, now=self.first_counted_at))
        self.records_named[name] = as_record(verified)
        return self.records_named[name]


@contextmanager
def open_bundle(given: Input, trust: str | Path | None) -> Iterator[OpenBundle]:
    """What is loaded from its files lasts as long as the block. Raises Refusal if the bundle cannot be read."""
    document = read(given)
    with ExitStack() as stack:
        yield OpenBundle(document, trust, stack)
