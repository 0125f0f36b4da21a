"""A Parquet file, or a folder of parts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import parts_of, refusal
from releaserecord.evidence.loaded import Loaded, Wanted, match, pattern, store


def _leaves(name: str, expression: str, kind: Any) -> Iterator[tuple[str, str]]:
    """Each column, or field of a struct, with SQL that reaches it by position and gives its text."""
    if kind.id == "struct":
        for index, (child, child_kind) in enumerate(kind.children, 1):
            yield from _leaves(f"{name}.{child}", f"struct_extract_at({expression}, {index})", child_kind)
    elif kind.id in ("float", "double"):
        yield name, f"nullif(nullif({expression}::VARCHAR, 'nan'), '-nan')"
    else:
        yield name, f"{expression}::VARCHAR"


def load_parquet(engine: Engine, path: Path, wanted: Wanted) -> Loaded:
    parts = [pattern(part) for part in parts_of(path)]
    partitioned = any("=" in folder for part in parts_of(path) for folder in part.relative_to(path).parts[:-1])
    source = f"read_parquet(?, union_by_name = true, hive_partitioning = {partitioned}, hive_types_autocast = false)"
    try:
        described = engine.connection.execute(f"FROM {source} LIMIT 0", [parts]).description
        leaves = [leaf for index, column in enumerate(described) for leaf in _leaves(column[0], f"c{index}", column[1])]
        header = [name for name, _ in leaves]
        loaded = Loaded(path, header, match(path, header, wanted), unit="row")
        texts = {alias: leaves[index][1] for alias, index in loaded.found.items()}
        names = ", ".join(f"c{index}" for index in range(len(described)))
        store(engine, loaded, wanted, texts, f"{source} AS parts({names})", parts)
    except (duckdb.OutOfMemoryException, duckdb.InterruptException, duckdb.IOException):
        raise
    except duckdb.Error:
        message = "the folder's files are not all whole Parquet parts of one table"
        raise refusal(
            "bad-table", path, message if path.is_dir() else f"{path.name} is not a whole Parquet file"
        ) from None
    return loaded
