"""Tables that are one JSON object: the forms of pandas' `to_json`, and MLflow's `columns` and `data`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.json.values import JsonObject
from releaserecord.counting.readers.loaded import header_key

_INDEX = "index"
"""The column that holds a frame's index, as pandas names it."""


def rows_of_table(table: JsonObject, path: Path, wanted: Collection[str]) -> Iterator[JsonObject] | None:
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
