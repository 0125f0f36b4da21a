"""What a mapping from Python may hold that a file cannot: frames, and NumPy's arrays and scalars."""

import re
from collections.abc import Mapping
from typing import Any

from releaserecord.bundle.parsing.scalars import invalid

Frames = dict[str, Any]
"""Each pandas, Polars or Arrow frame, by the file name that stands in for it."""

_FRAME_NAME = re.compile(r"<frame [0-9]+>\.parquet")


def as_plain(value: Any, frames: Frames) -> object:
    """The value as JSON can hold it. A frame is added to `frames`, and its name there takes its place."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {as_plain(key, frames): as_plain(entry, frames) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item, frames) for item in value]
    if hasattr(type(value), "columns"):
        return _name_of(value, frames)
    if hasattr(value, "__array__"):
        return _from_numpy(value, frames)
    return str(value)


def _name_of(frame: object, frames: Frames) -> str:
    for name, known in frames.items():
        if known is frame:
            return name
    name = f"<frame {len(frames) + 1}>.parquet"
    frames[name] = frame
    return name


def _from_numpy(value: object, frames: Frames) -> object:
    import numpy as np

    array = np.asarray(value)
    if array.ndim:
        return [as_plain(item, frames) for item in array]
    if array.dtype == bool:
        return bool(array)
    return str(array[()])  # as a Python float, the float32 0.1 would be 0.10000000149


def frame_name(data: object) -> str:
    """Reads the value of a `data` key. Raises `invalid(…)` unless it stands for a frame."""
    if not isinstance(data, str) or not _FRAME_NAME.fullmatch(data):
        raise invalid("has a `data` that is no pandas, Polars or Arrow frame", "name a file by its path")
    return data
