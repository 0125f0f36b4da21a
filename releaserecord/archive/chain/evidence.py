"""Where is a record's evidence, and is it still there? An entry signs it, but it may be erased. No row is read here."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from releaserecord.archive.chain.entry import Entry

EVIDENCE = "evidence"
"""Where an entry keeps the bundle that recounts its record, and that bundle's files."""
BUNDLE = "bundle.yaml"


@dataclass(frozen=True)
class Evidence:
    """The evidence that one entry was given."""

    entry: int
    folder: str
    """Within the archive."""
    state: Literal["kept", "partly erased", "erased"]

    @property
    def is_kept(self) -> bool:
        return self.state == "kept"


def is_evidence(name: str) -> bool:
    """Whether this path within an entry is part of its evidence."""
    return name.startswith(f"{EVIDENCE}/")


def evidence_in(folder: Path, entry: Entry) -> Evidence | None:
    """That of the entry in this folder. None: it never had any. Raises `NotAuthentic`."""
    signed = [subject.name for subject in entry.unseal().subjects if is_evidence(subject.name)]
    if not signed:
        return None
    within = f"{entry.folder}/{EVIDENCE}"
    present = [os.path.lexists(folder / name) for name in signed]
    if all(present):
        return Evidence(entry.number, within, "kept")
    return Evidence(entry.number, within, "partly erased" if any(present) else "erased")


def evidence_among(archive: Path, copies: Sequence[Entry]) -> Evidence | None:
    """For the entries that hold one record: the newest evidence that is kept, or else the newest that was erased."""
    given = [found for copy in reversed(copies) if (found := evidence_in(archive / copy.folder, copy))]
    return next((found for found in given if found.is_kept), next(iter(given), None))
