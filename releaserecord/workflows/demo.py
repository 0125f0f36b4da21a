"""The writes that the demo makes besides its commands."""

from pathlib import Path

from releaserecord.example.story import files
from releaserecord.workflows.writing import write_file, write_folder


def lay_out(out: Path) -> Path:
    """Writes the example, and returns its folder. A folder in use is left alone: the run goes into a new one inside."""
    folder = out
    if out.is_dir() and any(out.iterdir()):
        folder = _next_run(out)
    write_folder(folder, files())
    (folder / "archive").mkdir()
    return folder


def _next_run(out: Path) -> Path:
    number = 2
    while (out / f"run-{number}").exists():
        number += 1
    return out / f"run-{number}"


def tamper(page: Path, copy: Path) -> None:
    """Copies a record's page with one word changed."""
    write_file(copy, page.read_bytes().replace(b" wrong<", b" right<", 1))
