"""JSON and JSON Lines: an array of objects, one object after another, a table, or rows inside a report."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.files import open_text, refusal, suffix_of
from releaserecord.counting.readers.json.lines import objects_in
from releaserecord.counting.readers.json.tables import rows_of_table
from releaserecord.counting.readers.json.values import JsonFile, JsonObject, Placed, RowsAt
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.problems import Refusal

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_HARNESS_HINT = "a harness's log needs `rows.format`"
_MOST_PLACES_SHOWN = 10


def is_named_as_json(path: Path) -> bool:
    """Whether the file's suffix is one of JSON's."""
    return suffix_of(path) in _SUFFIXES


def places_of_rows(path: Path, encoding: str | None) -> list[RowsAt]:
    """What `rows.records` could be, most rows first. Empty if the file needs none. Raises Refusal for a damaged one."""
    report = _only_object(path, encoding)
    if report is None or _key_of_wrapped_rows(report) or rows_of_table(report, path, ()) is not None:
        return []
    return _lists_of_rows(path, encoding)


def _read(job: Job) -> Iterator[Placed]:
    if isinstance(job.table, Rows) and job.table.records:
        return _rows_at(job, job.table.records)
    report = _only_object(job.path, job.table.encoding)
    if report is None:
        return _objects(job)
    wrapped = _key_of_wrapped_rows(report)
    if wrapped:
        return _rows_at(job, wrapped)
    rows = rows_of_table(report, job.path, job.wanted.columns.values())
    if rows is not None:
        return _numbered(job, rows)
    places = _lists_of_rows(job.path, job.table.encoding)
    if places:
        message = f"{job.path.name} is a report, which holds rows at {_listed(places)}"
        raise refusal("missing-column", job.path, message, f"pick one with `rows.records`; {_HARNESS_HINT}")
    return _objects(job)


def _objects(job: Job) -> Iterator[Placed]:
    with open_text(job.path, job.table.encoding) as file:
        yield from objects_in(file, job.path)


def _numbered(job: Job, rows: Iterator[JsonObject]) -> Iterator[Placed]:
    """A table's rows have no lines of their own, so messages count rows."""
    job.reader = replace(job.reader, unit="row")
    return enumerate(rows, 1)


def _only_object(path: Path, encoding: str | None) -> JsonObject | None:
    """The object that a `.json` file holds, if that is all that it holds."""
    if ".json" not in map(str.lower, path.suffixes):
        return None
    with open_text(path, encoding) as file:
        if not file.read(4096).lstrip().startswith("{"):
            return None
        file.seek(0)
        objects = objects_in(file, path)
        _, first = next(objects)
        return first if next(objects, None) is None else None


def _key_of_wrapped_rows(report: JsonObject) -> str | None:
    """Where the rows are, if the object is around one list of objects, as APIs and pandas' `table` form have it."""
    keys = [key for key, value in report.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return keys[0] if len(keys) == 1 else None


def _rows_at(job: Job, records: str) -> Iterator[Placed]:
    """Streams a list of rows. Raises Refusal unless the path leads to rows, and only once."""
    is_found = False
    with open_text(job.path, job.table.encoding) as file:
        report = JsonFile(file, job.path)
        for event in report.go_to(records):
            if is_found:
                raise refusal("bad-table", job.path, f"{job.path.name} has `{records}` twice")
            is_found = True
            if event == "start_array":
                yield from report.items()
                continue
            rows = rows_of_table(report.members(), job.path, job.wanted.columns.values())
            if rows is None:
                raise _no_rows_at(job, records)
            yield from _numbered(job, rows)
        if not is_found:
            raise _no_rows_at(job, records)
        report.refuse_more()


def _no_rows_at(job: Job, records: str) -> Refusal:
    places = _lists_of_rows(job.path, job.table.encoding)
    fix = f"it holds rows at {_listed(places)}" if places else "leave out `rows.records`"
    return refusal("no-rows", job.path, f"{job.path.name} has no rows at `{records}`", fix)


def _lists_of_rows(path: Path, encoding: str | None) -> list[RowsAt]:
    with open_text(path, encoding) as file:
        places = [place for place in JsonFile(file, path).lists_of_rows() if place.records]
    return sorted(places, key=lambda place: -place.rows)


def _listed(places: list[RowsAt]) -> str:
    return ", ".join(f"`{place.records}` ({place.rows:,})" for place in places[:_MOST_PLACES_SHOWN])


READER = Reader("json", _read, suffixes=_SUFFIXES, option_keys=("records",), missing_column_hint=_HARNESS_HINT)
