"""A Parquet file, or a folder of parts."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import duckdb

from releaserecord.counting.files import parts_of, refusal
from releaserecord.counting.readers.loaded import Loaded, header_key, match
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.counting.readers.storing import pattern, store
from releaserecord.counting.readers.tables.parquet_columns import ParquetColumn, Parts

_SIGNS_OF_VERSIONED_TABLES = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}
_NO_VALUE = ("NULL", "__HIVE_DEFAULT_PARTITION__")


def refuse_versioned_table(folder: Path) -> None:
    """Raises Refusal if the folder is, holds or lies in a table whose files keep rows that were deleted."""
    for name, sign in _SIGNS_OF_VERSIONED_TABLES.items():
        if any(folder.rglob(sign)) or any(any(above.glob(sign)) for above in folder.resolve().parents):
            message = f"{folder.name} holds the files of a table in {name} format, which keep deleted and replaced rows"
            fix = "export its current rows, as with Spark's `spark.table(NAME).write.parquet(FOLDER)`, and give that"
            raise refusal("bad-table", folder, message, fix)


def partition_columns(table: Path, parts: Sequence[Path]) -> dict[str, list[str]]:
    """Each key of the `key=value` folders inside the table, with its value for each part.

    Raises Refusal unless all parts lie under the same keys.
    """
    partitions = [_partition(part.relative_to(table)) for part in parts]
    keys = partitions[0].keys()
    if any(partition.keys() != keys for partition in partitions):
        raise refusal("bad-table", table, "the folder's parts do not all lie in `key=value` folders with the same keys")
    columns = {}
    for key in keys:
        columns[key] = [partition[key] for partition in partitions]
    return columns


def _partition(part: Path) -> dict[str, str]:
    values = {}
    for folder in part.parent.parts:
        key, equals, value = folder.partition("=")
        if key and equals:
            values[unquote(key)] = "" if value in _NO_VALUE else unquote(value)
    return values


def _refuse_parts_named_as_markers(folder: Path) -> None:
    for part in sorted(set(folder.rglob("*.parquet")).difference(parts_of(folder))):
        name = part.relative_to(folder)
        if not any(step.startswith(".") for step in name.parts):
            message = f"{name} would be passed over, as a name that starts with `_` marks what is no part of the table"
            raise refusal("bad-table", folder, message, "rename it if it holds rows, or else move it out of the folder")


def _read(job: Job) -> Loaded:
    if job.path.is_dir():
        refuse_versioned_table(job.path)
        if not job.table.is_before_format_3:
            _refuse_parts_named_as_markers(job.path)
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
    files = parts_of(job.path)
    parts = Parts(job, [pattern(file) for file in files])
    columns = parts.columns()

    # A folder's name adds a column only where the files have none of that name.
    in_files = {header_key(column.name) for column in columns}
    partitions = partition_columns(job.path, files)
    for number, key in enumerate(partitions, 1):
        if header_key(key) not in in_files:
            columns.append(ParquetColumn(key, f"partitions[{number}][list_position(paths, path)]", "varchar"))

    header = [column.name for column in columns]
    loaded = Loaded(job.path, job.reader, header, match(job.path, header, job.wanted))
    narrow_parts = _float32_parts(job, files)
    texts = {alias: _text(columns[index], narrow_parts) for alias, index in loaded.found.items()}
    source = f"(SELECT *, ?::VARCHAR[] AS paths, ?::VARCHAR[][] AS partitions FROM {parts.source})"
    paths = [str(file.resolve()) for file in files]
    store(job, loaded, texts, source, paths, list(partitions.values()), *parts.parameters)
    return loaded


def _float32_parts(job: Job, files: Sequence[Path]) -> dict[str, list[int]]:
    """A column's `header_key` → the parts, numbered from 1, that store it as float32."""
    numbers: dict[str, list[int]] = {}
    if len(files) == 1:
        return numbers
    floats = "SELECT DISTINCT file_name FROM parquet_schema(?) WHERE type = 'FLOAT'"
    with_floats = {path for (path,) in job.engine.all(floats, [pattern(file) for file in files])}
    for number, file in enumerate(files, 1):
        if str(file.resolve()) in with_floats:
            for column in Parts(job, [pattern(file)]).columns():
                if column.sql_type == "float":
                    numbers.setdefault(header_key(column.name), []).append(number)
    return numbers


def _text(column: ParquetColumn, narrow_parts: dict[str, list[int]]) -> str:
    """SQL for a column's text. NaN is an empty cell."""
    text = f"{column.sql}::VARCHAR"
    if column.sql_type not in ("float", "double"):
        return text
    numbers = narrow_parts.get(header_key(column.name))
    if numbers and column.sql_type == "double":
        # DuckDB widens float32 parts beside float64 ones, which turns 0.7 into 0.699999988.
        is_narrow = f"list_contains({numbers}, list_position(paths, path))"
        text = f"CASE WHEN {is_narrow} THEN {column.sql}::FLOAT::VARCHAR ELSE {text} END"
    return f"nullif(nullif({text}, 'nan'), '-nan')"


READER = Reader("parquet", _read, suffixes=(".parquet", ".pq"), unit="row", reads_folders=True, has_typed_times=True)
