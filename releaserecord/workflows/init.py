import os
from pathlib import Path

from releaserecord.evidence.engine import open_engine
from releaserecord.evidence.survey import Proposal, survey
from releaserecord.render.environment import starter_bundle
from releaserecord.workflows.writing import exists, write_file


def init(path: Path, rows: Path | None, encoding: str | None = None, sheet: str | None = None) -> Proposal:
    """Writes a bundle to fill in, with what can be read off `rows` already in place."""
    if path.exists():
        raise exists(path)
    proposal = Proposal("csv")
    if rows:
        with open_engine() as engine:
            proposal = survey(engine, rows, encoding, sheet)
    relative = rows and os.path.relpath(rows.parent.resolve() / rows.name, path.parent.resolve())
    write_file(path, starter_bundle(found=proposal, path=relative, encoding=encoding, sheet=sheet).encode())
    return proposal
