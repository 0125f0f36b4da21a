"""The writes that the demo makes besides its commands."""

from datetime import datetime
from pathlib import Path

from releaserecord.example.assistant import story as assistant
from releaserecord.example.router import story as router
from releaserecord.workflows.steps.writing import write_file, write_folder


def lay_out_router(out: Path, now: datetime) -> Path:
    """Writes the router's files and an empty archive, and returns their folder."""
    folder = _lay_out(out, router.demo_files(now))
    (folder / "archive").mkdir()
    return folder


def lay_out_assistant(out: Path) -> Path:
    """Writes the assistant's files, and returns their folder."""
    return _lay_out(out, assistant.files())


def fill_in_audit(folder: Path) -> None:
    """Stands in for the people who would check the assistant's sample."""
    for name, content in assistant.audited_files((folder / "sample.csv").read_bytes()).items():
        write_file(folder / name, content)


def _lay_out(out: Path, files: dict[str, bytes]) -> Path:
    """Writes an example, and returns its folder. A folder in use is left alone: the run goes into a new one inside."""
    folder = out
    if out.is_dir() and any(out.iterdir()):
        folder = _next_run(out)
    write_folder(folder, files)
    return folder


def _next_run(out: Path) -> Path:
    number = 2
    while (out / f"run-{number}").exists():
        number += 1
    return out / f"run-{number}"


def send_copy(document: Path, copy: Path) -> None:
    """Stands in for sending a document by email."""
    write_file(copy, document.read_bytes())


def tamper(page: Path, copy: Path) -> None:
    """Copies a record's page with one word changed."""
    write_file(copy, page.read_bytes().replace(b" wrong<", b" right<", 1))
