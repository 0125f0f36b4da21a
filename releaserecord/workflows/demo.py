from itertools import count
from pathlib import Path

from releaserecord.example.story import files
from releaserecord.workflows.writing import write_file, write_folder


def lay_out(out: Path) -> Path:
    """Writes the example. A folder in use is left alone, and the run goes into a new one inside it."""
    folder = out
    if out.is_dir() and any(out.iterdir()):
        folder = next(path for number in count(2) if not (path := out / f"run-{number}").exists())
    write_folder(folder, files())
    (folder / "archive").mkdir()
    return folder


def tamper(page: Path, copy: Path) -> None:
    write_file(copy, page.read_bytes().replace(b"</b> wrong", b"</b> right", 1))
