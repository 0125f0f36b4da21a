"""Starts a bundle."""

import os
from pathlib import Path

from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose import Proposal, propose
from releaserecord.workflows.steps.starter import Starter
from releaserecord.workflows.steps.writing import check_absent, write_file


def init(path: Path, rows: Path | None, encoding: str | None = None, sheet: str | None = None) -> Proposal:
    """Writes a bundle to fill in, with what can be read off `rows` already in place.

    Raises Refusal if `path` exists, or `rows` cannot be read.
    """
    check_absent(path)
    proposal = Proposal()
    rows_from_bundle = None
    if rows:
        with open_engine() as engine:
            proposal = propose(engine, rows, encoding, sheet)
        # Only the folder is resolved, as a file's own name may be what tells its format.
        rows_from_bundle = os.path.relpath(rows.parent.resolve() / rows.name, path.parent.resolve())
    write_file(path, Starter(proposal, rows_from_bundle, encoding, sheet).text().encode())
    return proposal
