"""A Parquet file, or a folder of parts."""

from collections.abc import Iterator
from typing import NamedTuple

import duckdb
from duckdb.sqltypes import DuckDBPyType

from releaserecord.counting.files import parts_of, refusal
from releaserecord.counting.readers.loaded import Loaded, header_key, match
from releaserecord.counting.readers.parquet_folders import partition_columns, refuse_versioned_table
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.counting.readers.storing import pattern, store

_PARTS = "read_parquet(?, union_by_name = true, hive_partitioning = false, filename = 'releaserecord: path')"
"""The last column is each row's file. DuckDB's own partitioning lets any folder in the path override a column."""


class _Column(NamedTuple):
    name: str
    text: str
    """SQL that gives its text. It reaches the column by position, so that the file's names stay out of SQL."""


def _read(job: Job) -> Loaded:
    if job.path.is_dir():
        refuse_versioned_table(job.path)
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
    described = job.engine.connection.execute(f"FROM {_PARTS} LIMIT 0", [patterns]).description[:-1]
    positions = [f"c{index}" for index in range(len(described))]
    columns: list[_Column] = []
    for position, (name, sql_type, *_) in zip(positions, described, strict=True):
        columns.extend(_flattened(name, position, sql_type))

    # A folder's name adds a column only where the files have none of that name.
    in_files = {header_key(column.name) for column in columns}
    partitions = partition_columns(job.path, parts)
    for number, key in enumerate(partitions, 1):
        if header_key(key) not in in_files:
            columns.append(_Column(key, f"partitions[{number}][list_position(paths, path)]"))

    header = [column.name for column in columns]
    loaded = Loaded(job.path, job.reader, header, match(job.path, header, job.wanted))
    texts = {alias: columns[index].text for alias, index in loaded.found.items()}
    source = f"""(
        SELECT *, ?::VARCHAR[] AS paths, ?::VARCHAR[][] AS partitions
        FROM {_PARTS} AS parts({", ".join(positions)}, path))"""
    paths = [str(part.resolve()) for part in parts]
    store(job, loaded, texts, source, paths, list(partitions.values()), patterns)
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
