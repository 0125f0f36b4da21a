"""JSON and JSON Lines: an array of objects, one object after another, or one object around one list of them."""

from collections.abc import Iterator
from pathlib import Path

from releaserecord.counting.files import open_text, suffix_of
from releaserecord.counting.readers.json_values import JsonFile, JsonObject, Placed
from releaserecord.counting.readers.reader import Job, Reader

_SUFFIXES = (".json", ".jsonl", ".ndjson")


def is_named_as_json(path: Path) -> bool:
    """Whether the file's suffix is one of JSON's."""
    return suffix_of(path) in _SUFFIXES


def _read(job: Job) -> Iterator[Placed]:
    key = _key_of_wrapped_rows(job)
    with open_text(job.path, job.table.encoding) as file:
        if key is None:
            yield from JsonFile(file, job.path).objects()
        else:
            yield from JsonFile(file, job.path).objects_under((key,), {})


def _key_of_wrapped_rows(job: Job) -> str | None:
    """Where the rows are, if the file is one object around one list of objects, as APIs return them."""
    if ".json" not in map(str.lower, job.path.suffixes):
        return None
    with open_text(job.path, job.table.encoding) as file:
        if not file.read(4096).lstrip().startswith("{"):
            return None
        file.seek(0)
        objects = JsonFile(file, job.path).objects()
        _, first = next(objects)
        keys = _lists_of_objects(first)
        if len(keys) == 1 and next(objects, None) is None:
            return keys[0]
    return None


def _lists_of_objects(members: JsonObject) -> list[str]:
    return [key for key, value in members.items() if isinstance(value, list) and value and isinstance(value[0], dict)]


READER = Reader("json", _read, suffixes=_SUFFIXES, missing_column_hint="a harness's log needs `rows.format`")
