"""The files that a bundle names, for counting them and for counting them again.

DuckDB and the signature libraries are slow to load, so each is imported only when a file needs it.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord import clock
from releaserecord.bundle.keys import bundle
from releaserecord.bundle.parsing.load import Document
from releaserecord.counting.artifacts import artifact_digest
from releaserecord.problems import Place, Problem, Refusal, dotted
from releaserecord.record.counted.bundle import Artifact

if TYPE_CHECKING:
    from releaserecord.counting.engine import Engine
    from releaserecord.verification.verified import VerifiedRecord


class BundleFiles:
    """Finds files by the names that a bundle gives them."""

    def __init__(self, document: Document, trust: str | Path | None, stack: ExitStack) -> None:
        self.folder = document.folder
        self.saved_frames: dict[str, Path] = {}
        self._frames = document.frames
        self._trust = trust
        self._stack = stack

    @cached_property
    def engine(self) -> "Engine":
        """One engine for all the files, so that they can be compared."""
        from releaserecord.counting.engine import open_engine

        return self._stack.enter_context(open_engine())

    def rows(self, name: str) -> Path:
        """Where a file of rows is. A frame is first saved in the scratch folder. Raises Refusal if it cannot be."""
        if name not in self._frames:
            return self.folder / name
        if name not in self.saved_frames:
            from releaserecord.counting.frames import save_frame

            save_frame(self._frames[name], self.engine.scratch / name)
            self.saved_frames[name] = self.engine.scratch / name
        return self.saved_frames[name]

    def artifact(self, typed: bundle.Artifact) -> Artifact | None:
        """A released file or folder, hashed if it is given by its path. None if it is incomplete. Raises Refusal."""
        if typed.path:
            path = self.folder / typed.path
            return Artifact(name=typed.name or Path(os.path.abspath(path)).name, sha256=artifact_digest(path))
        if typed.name and typed.sha256:
            return Artifact(name=typed.name, sha256=typed.sha256)
        return None

    def record(self, name: str, place: Place) -> "VerifiedRecord":
        """An earlier record. Raises NotAuthentic, or Refusal if there is no trust file to verify it with."""
        from releaserecord.verification.documents import as_record
        from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
        from releaserecord.workflows.steps.trust import load_trust

        if self._trust is None:
            message = f"{dotted(place)} must be verified first, and no trust file was given"
            raise Refusal(Problem("bad-trust", message, place, "pass `--trust`, or set RELEASERECORD_TRUST"))
        archives = read_archives(load_trust(self._trust), None, clock.now())
        return as_record(verify_with_archive(self.folder / name, archives))


@contextmanager
def open_files(document: Document, trust: str | Path | None) -> Iterator[BundleFiles]:
    """The files of a bundle. What is loaded from them lasts as long as the block."""
    with ExitStack() as stack:
        yield BundleFiles(document, trust, stack)
