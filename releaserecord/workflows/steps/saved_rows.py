"""Rows that were given as frames are saved beside the record, so that it can be counted again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from releaserecord.signing.signature import sha256
from releaserecord.workflows.steps.writing import write_file


@contextmanager
def saving_beside(folder: Path, parquet_files: list[bytes]) -> Iterator[list[Path]]:
    """Writes each file under a name that holds its digest, and takes them away again if the block fails.

    Raises Refusal if a file of that name holds anything else.
    """
    folder = folder.absolute()
    files = {folder.with_name(f"{folder.name}.rows-{sha256(data)[:12]}.parquet"): data for data in parquet_files}
    written = []
    try:
        for path, data in files.items():
            if not (path.is_file() and path.read_bytes() == data):
                write_file(path, data)
                written.append(path)
        yield list(files)
    except BaseException:
        for path in written:
            path.unlink()
        raise
