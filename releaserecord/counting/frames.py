"""Saves a pandas, Polars or Arrow frame as Parquet, so that it is counted, and has a digest, as any file does."""

from collections import Counter
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from releaserecord.counting.files import refusal

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,  # so that the same frame gives the same bytes
    "pandas_analyze_sample": 2**62,  # a column of objects takes its type from all of them
}


def save_frame(frame: Any, path: Path) -> None:
    """Raises Refusal if two columns have one name, or DuckDB cannot read the frame."""
    if hasattr(frame, "reset_index"):
        frame = _plain_pandas(frame)
    # DuckDB would rename the second in silence.
    names = Counter(name.lower() for name in _column_names(frame))
    for name, times in names.items():
        if times > 1:
            raise refusal("bad-table", path, f"the column `{name}` appears twice", "rename or remove one")
    with duckdb.connect(config=_SETTINGS | {"temp_directory": str(path.parent / "frames")}) as connection:
        try:
            connection.register("frame", frame)
            connection.execute("COPY frame TO ? (FORMAT parquet)", [str(path)])
        except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise  # the machine's fault, and not the frame's
        except (duckdb.Error, ImportError) as error:
            message = f"the frame cannot be saved as Parquet: {str(error).splitlines()[0]}"
            raise refusal("bad-table", path, message, "pass only the columns that the bundle uses") from None


def _column_names(frame: Any) -> list[str]:
    if hasattr(frame, "column_names"):  # Arrow's `columns` are the data
        return list(frame.column_names)
    return list(frame.columns)


def _plain_pandas(frame: Any) -> Any:
    """A copy with its index as columns, its column names as text, its categories as values and arrays as lists."""
    frame = frame.set_axis([_as_name(column) for column in frame.columns], axis="columns")
    index = frame.index
    only_numbers_rows = index.names == [None] and index.dtype.kind in "iu"
    is_also_columns = set(index.names) <= set(frame.columns)
    frame = frame.reset_index(drop=only_numbers_rows or is_also_columns, allow_duplicates=True).rename(columns=str)
    frame = frame.astype({name: object for name, dtype in frame.dtypes.items() if dtype.name == "category"})
    for place, (_, cells) in enumerate(frame.items()):
        if cells.dtype == object and np.ndarray in set(map(type, cells)):  # DuckDB cannot read an array of text
            frame.isetitem(place, cells.map(lambda cell: cell.tolist() if isinstance(cell, np.ndarray) else cell))
    return frame


def _as_name(column: object) -> str:
    """The levels of a nested header make a dotted name."""
    if isinstance(column, tuple):
        return ".".join(str(level) for level in column if level != "")
    return str(column)
