"""What the folders around Parquet parts say about their table."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from releaserecord.counting.files import refusal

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
