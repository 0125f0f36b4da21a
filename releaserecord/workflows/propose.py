"""The bundle that `init` would write, as a mapping."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from releaserecord.counting.engine import Engine, open_engine
from releaserecord.counting.frames import save_frame
from releaserecord.problems import Problem, Refusal, public_job
from releaserecord.workflows.starter.draft import TODO
from releaserecord.workflows.starter.starter import Starter


@public_job
def propose(rows: Any, *, encoding: str | None = None, sheet: str | None = None) -> dict[str, Any]:
    """A bundle for a path, a list of paths or a frame, with `TODO` wherever a person must answer.

    Its paths are relative to the working folder, as `check` takes them. Raises `Refusal`, and writes nothing.
    """
    opening = {key: value for key, value in {"encoding": encoding, "sheet": sheet}.items() if value}
    with open_engine() as engine:
        if hasattr(type(rows), "columns"):
            return _for_a_frame(engine, rows)
        return _for_files(engine, _as_paths(rows), opening)


def _as_paths(rows: Any) -> list[Path]:
    names = rows if isinstance(rows, list | tuple) else [rows]
    if not names or not all(isinstance(name, str | os.PathLike) for name in names):
        raise Refusal(Problem("bad-value", "`rows` is not a path, a list of paths, or a pandas, Polars or Arrow frame"))
    return list(map(Path, names))


def _for_files(engine: Engine, paths: Sequence[Path], opening: dict[str, str]) -> dict[str, Any]:
    starter = Starter(engine, Path())
    starter.answer(starter.pointing_at(paths, opening))
    return starter.state().draft.values


def _for_a_frame(engine: Engine, frame: Any) -> dict[str, Any]:
    """It is read from a file that does not last, so nothing in the bundle may come from that file's name."""
    path = engine.scratch / "frame.parquet"
    save_frame(frame, path)
    bundle = _for_files(engine, [path], {})
    if "log" in bundle.get("queue", {}):
        fix = "save it as a file, and give that file's path"
        raise Refusal(Problem("bad-value", "the frame looks like a queue's log, which cannot be a frame", fix=fix))
    (evaluation,) = bundle["evaluations"].values()
    del evaluation["rows"]["path"]
    evaluation["rows"]["data"] = frame
    evaluation["dataset"]["name"] = TODO
    return bundle
