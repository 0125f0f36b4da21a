"""JSON and JSON Lines: an array of objects, one object after another, a table, or rows inside a report."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.files import open_text, refusal, suffix_of
from releaserecord.counting.readers import unusable
from releaserecord.counting.readers.json.lines import load_with_duckdb
from releaserecord.counting.readers.json.values import (
    JsonFile,
    JsonObject,
    Outline,
    Placed,
    RowsAt,
    by_item_if_on_one_line,
)
from releaserecord.counting.readers.loaded import Loaded, header_key
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.problems import Refusal

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_HARNESS_HINT = "a harness's log needs `rows.format`"
_MOST_PLACES_SHOWN = 10


def is_named_as_json(path: Path) -> bool:
    """Whether the file's suffix is one of JSON's."""
    return suffix_of(path) in _SUFFIXES


def _read(job: Job) -> Iterator[Placed] | Loaded:
    if isinstance(job.table, Rows) and job.table.records:
        return _rows_at(job, job.table.records)
    report = _outline_of_only_object(job)
    if report is None:
        return load_with_duckdb(job) or _objects(job)
    wrapped = _key_of_wrapped_rows(report.value)
    if wrapped:
        if unusable.is_named_for_failures(wrapped) and not job.table.is_before_format_3:
            raise unusable.only_failures(job.path, wrapped)
        return _rows_at(job, wrapped)
    if _may_be_table(report.value):
        with _opened(job) as file:
            rows = _rows_of_next_table(job, file)
        if rows is not None:
            return rows
    places = _longest_first(report.places)
    if places and job.wanted.takes_any_run:
        job.choices["records"] = [place.records for place in places]
        return _rows_at(job, places[0].records)
    if places:
        message = f"{job.path.name} is a report, which holds rows at {_listed(places)}"
        key = job.table.where_to_give("records", f"`rows.records`; {_HARNESS_HINT}")
        raise refusal("missing-column", job.path, message, f"pick one with {key}")
    if not _may_be_one_row(job, report.value):
        raise unusable.summary(job.path, list(report.value))
    return _objects(job)


def _may_be_one_row(job: Job, only: JsonObject) -> bool:
    """A summary has no yes or no in it, and none of the wanted columns but numbers, such as its `score`."""
    if job.table.is_before_format_3 or not isinstance(job.table, Rows):
        return True
    words = [name for alias, name in job.wanted.columns.items() if alias not in job.wanted.numeric]
    return _holds_a_column(only, words) or any(isinstance(value, bool) for value in only.values())


def _objects(job: Job) -> Iterator[Placed]:
    with _opened(job) as file:
        yield from by_item_if_on_one_line(job, file.objects())


@contextmanager
def _opened(job: Job) -> Iterator[JsonFile]:
    with open_text(job.path, job.table.encoding) as text:
        yield JsonFile(text, job.path)


def _rows_of_next_table(job: Job, file: JsonFile) -> Iterator[Placed] | None:
    """None if the object is no table. A table's rows have no lines of their own, so messages count rows."""
    rows = _rows_of_table(file.next_object(), job.path, job.wanted.columns.values())
    if rows is None:
        return None
    job.reader = replace(job.reader, unit="row")
    return enumerate(rows, 1)


def _outline_of_only_object(job: Job) -> Outline | None:
    """That of the object that a `.json` file holds, if that is all that it holds."""
    if ".json" not in map(str.lower, job.path.suffixes):
        return None
    with _opened(job) as file:
        if file.peek() != "{":
            return None
        outline = file.outline()
        return None if file.peek() else outline


def _key_of_wrapped_rows(report: JsonObject) -> str | None:
    """Where the rows are, if the object is around one list of objects, as APIs and pandas' `table` form have it."""
    keys = [key for key, value in report.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return keys[0] if len(keys) == 1 else None


def _rows_at(job: Job, records: str) -> Iterator[Placed]:
    """Streams a list of rows. Raises Refusal unless the path leads to rows, and only once."""
    is_found = False
    with _opened(job) as report:
        for _ in report.go_to(records):
            if is_found:
                raise refusal("bad-table", job.path, f"{job.path.name} has `{records}` twice")
            is_found = True
            rows = report.items() if report.peek() == "[" else _rows_of_next_table(job, report)
            if rows is None:
                raise _no_rows_at(job, records)
            yield from by_item_if_on_one_line(job, rows)
        if not is_found:
            raise _no_rows_at(job, records)
        report.refuse_more()


def _no_rows_at(job: Job, records: str) -> Refusal:
    with _opened(job) as report:
        places = _longest_first(report.outline().places)
    fix = f"it holds rows at {_listed(places)}" if places else "leave out its `records`"
    return refusal("no-rows", job.path, f"{job.path.name} has no rows at `{records}`", fix)


def _longest_first(places: list[RowsAt]) -> list[RowsAt]:
    return sorted((place for place in places if place.records), key=lambda place: -place.rows)


def _listed(places: list[RowsAt]) -> str:
    return ", ".join(f"`{place.records}` ({place.rows:,})" for place in places[:_MOST_PLACES_SHOWN])


_INDEX = "index"
"""The column that holds a frame's index, as pandas names it."""


def _rows_of_table(table: JsonObject, path: Path, wanted: Collection[str]) -> Iterator[JsonObject] | None:
    """The rows, or None if the object is no table. Raises Refusal for a table that is ragged or ambiguous."""
    if _is_split(table):
        return _split_rows(table, path)
    if _is_lists_by_column(table):
        return (dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True))
    if not _is_grid(table):
        return None
    inner_keys = next(iter(table.values()))
    if _has_columns_outside(table, inner_keys, path, wanted):
        return ({_INDEX: index} | _row_at(table, index) for index in inner_keys)
    return ({_INDEX: index} | row for index, row in table.items())


def _may_be_table(outline: JsonObject) -> bool:
    """Whether an object, of whose lists only the first items are known, is worth reading whole."""
    return _is_split(outline) or _is_lists_by_column(outline) or _is_grid(outline)


def _is_split(table: JsonObject) -> bool:
    data = table.get("data")
    if not isinstance(table.get("columns"), list) or not isinstance(data, list):
        return False
    return not data or isinstance(data[0], list)


def _split_rows(table: JsonObject, path: Path) -> Iterator[JsonObject]:
    names = _column_names(table["columns"], path)
    index = table.get(_INDEX)
    if isinstance(index, list) and len(index) != len(table["data"]):
        raise refusal("bad-table", path, f"`index` has {len(index):,} rows, but `data` has {len(table['data']):,}")
    for position, cells in enumerate(table["data"]):
        if not isinstance(cells, list) or len(cells) != len(names):
            message = f"row {position + 1} of `data` does not have one value for each of the {len(names)} `columns`"
            raise refusal("bad-table", path, message)
        row = dict(zip(names, cells, strict=True))
        if isinstance(index, list):
            row.setdefault(_INDEX, index[position])
        yield row


def _column_names(columns: list[object], path: Path) -> list[str]:
    names = [_column_name(column) for column in columns]
    for name, uses in Counter(names).items():
        if uses > 1:
            raise refusal("bad-table", path, f"the column `{name}` appears twice", "rename or remove one")
    return names


def _column_name(column: object) -> str:
    """A frame with several levels of columns has a list for each name."""
    if isinstance(column, list):
        return ".".join(str(level) for level in column if level)
    return str(column)


def _is_lists_by_column(table: JsonObject) -> bool:
    """Lists of objects are left out, as each may be a table of its own."""
    if not all(isinstance(cells, list) and cells and not isinstance(cells[0], dict) for cells in table.values()):
        return False
    return len({len(cells) for cells in table.values()}) == 1


def _is_grid(table: JsonObject) -> bool:
    """Whether the object holds only objects, and they are rows or columns, unlike the sections of a report."""
    inner = list(table.values())
    if not inner or not all(isinstance(members, dict) for members in inner):
        return False
    if _are_numbers(table):
        return True
    if len(inner) == 1:
        return _are_numbers(inner[0])
    return all(members.keys() == inner[0].keys() for members in inner)


def _has_columns_outside(table: JsonObject, inner_keys: Collection[str], path: Path, wanted: Collection[str]) -> bool:
    """pandas' `columns` and `index` forms have one shape, so only the keys can tell which way round a grid is."""
    if any(members.keys() != set(inner_keys) for members in table.values()):
        return False
    named_outside = _holds_a_column(table, wanted)
    if named_outside != _holds_a_column(inner_keys, wanted):
        return named_outside
    if _are_numbers(inner_keys) != _are_numbers(table):
        return _are_numbers(inner_keys)
    if named_outside:
        message = f"the rows of {path.name} cannot be told from its columns, as both have names that the bundle reads"
        raise refusal("bad-table", path, message, 'save it with `to_json(orient="records")`')
    # Neither way has a wanted column, so nothing is counted: this only picks the names to suggest.
    return len(inner_keys) >= len(table)


def _holds_a_column(keys: Iterable[str], wanted: Collection[str]) -> bool:
    starts = [f"{header_key(name)}." for name in wanted]
    return any(start.startswith(f"{header_key(key)}.") for key in keys for start in starts)


def _are_numbers(keys: Collection[str]) -> bool:
    return bool(keys) and all(key.isdecimal() for key in keys)


def _row_at(table: JsonObject, index: str) -> JsonObject:
    return {name: cells[index] for name, cells in table.items()}


READER = Reader("json", _read, suffixes=_SUFFIXES, missing_column_hint=_HARNESS_HINT)
