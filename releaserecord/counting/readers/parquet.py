"""A Parquet file, or a folder of parts."""

from collections.abc import Iterator
from typing import NamedTuple

import duckdb
from duckdb.sqltypes import DuckDBPyType

from releaserecord.counting.files import parts_of, refusal
from releaserecord.counting.readers.loaded import Loaded, match
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.counting.readers.storing import pattern, store


class _Column(NamedTuple):
    name: str
    text: str
    """SQL that gives its text. It reaches the column by position, so that the file's names stay out of SQL."""


def _read(job: Job) -> Loaded:
    try:
        return _load(job)
    except (duckdb.OutOfMemoryException, duckdb.InterruptException, duckdb.IOException):
        raise  # the machine's fault, and not the file's
    except duckdb.Error:
        message = f"{job.path.name} is not a whole Parquet file"
        if job.path.is_dir():
            message = "the folder's files are not all whole Parquet parts of one table"
        raise refusal("bad-table", job.path, message) from None


def _load(job: Job) -> Loaded:
    parts = parts_of(job.path)
    patterns = [pattern(part) for part in parts]
    partitioned = any("=" in str(part.relative_to(job.path).parent) for part in parts)
    source = f"read_parquet(?, union_by_name = true, hive_partitioning = {partitioned}, hive_types_autocast = false)"
    described = job.engine.connection.execute(f"FROM {source} LIMIT 0", [patterns]).description
    positions = [f"c{index}" for index in range(len(described))]
    columns: list[_Column] = []
    for position, (name, sql_type, *_) in zip(positions, described, strict=True):
        columns.extend(_flattened(name, position, sql_type))
    header = [column.name for column in columns]
    loaded = Loaded(job.path, job.reader, header, match(job.path, header, job.wanted))
    texts = {alias: columns[index].text for alias, index in loaded.found.items()}
    store(job, loaded, texts, f"{source} AS parts({', '.join(positions)})", patterns)
    return loaded


def _flattened(name: str, sql: str, sql_type: DuckDBPyType) -> Iterator[_Column]:
    """A column itself, or each field of a struct under a dotted name."""
    if sql_type.id == "struct":
        for index, (field, field_type) in enumerate(sql_type.children, 1):
            assert isinstance(field_type, DuckDBPyType)
            yield from _flattened(f"{name}.{field}", f"struct_extract_at({sql}, {index})", field_type)
    elif sql_type.id in ("float", "double"):
        yield _Column(name, f"nullif(nullif({sql}::VARCHAR, 'nan'), '-nan')")
    else:
        yield _Column(name, f"{sql}::VARCHAR")


READER = Reader("parquet", _read, suffixes=(".parquet", ".pq"), unit="row", reads_folders=True, has_typed_times=True)
