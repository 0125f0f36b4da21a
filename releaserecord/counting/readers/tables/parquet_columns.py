"""The columns of Parquet parts. A dotted name steps into a struct, or into a list by position or an item's `name`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from duckdb.sqltypes import DuckDBPyType

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.readers.reader import Job

_PARTS = "read_parquet(?, union_by_name = true, hive_partitioning = false, filename = 'releaserecord: path')"
"""The last column is each row's file. DuckDB's own partitioning lets any folder in the path override a column."""
_NESTED = ("list", "array", "map", "struct")


class ParquetColumn(NamedTuple):
    """A column, or a value inside one."""

    name: str
    sql: str
    """Reaches the column by position, so that the file's names stay out of SQL."""
    sql_type: str


class Parts:
    """Parquet files as one table."""

    def __init__(self, job: Job, patterns: Sequence[str]) -> None:
        self._job = job
        self._patterns = list(patterns)
        self._wanted = [header_key(name) for name in job.wanted.columns.values()]
        self._item_names: list[str] = []
        self._described = job.engine.connection.execute(f"FROM {_PARTS} LIMIT 0", [self._patterns]).description[:-1]
        positions = ", ".join(f"c{index}" for index in range(len(self._described)))
        self.source = f"(SELECT *, ?::VARCHAR[] AS item_names FROM {_PARTS} AS parts({positions}, path))"
        """SQL for the rows, each with its file as `path`."""

    @property
    def parameters(self) -> list[list[str]]:
        """Those of `source`, for the columns that have been listed."""
        return [self._item_names, self._patterns]

    def columns(self) -> list[ParquetColumn]:
        """Every column and field, and the items of lists that a wanted name steps into.

        Raises Refusal if a wanted name fits two items of one list.
        """
        columns: list[ParquetColumn] = []
        for index, (name, sql_type, *_) in enumerate(self._described):
            columns.extend(self._flattened(name, f"c{index}", sql_type))
        return columns

    def _flattened(self, name: str, sql: str, sql_type: DuckDBPyType) -> Iterator[ParquetColumn]:
        if sql_type.id in _NESTED and header_key(name) in self._job.wanted.list_keys:
            yield ParquetColumn(name, f"to_json({sql})", "json")
            return
        if sql_type.id == "struct":
            for index, (field, field_type) in enumerate(_children(sql_type), 1):
                yield from self._flattened(f"{name}.{field}", f"struct_extract_at({sql}, {index})", field_type)
            return
        yield ParquetColumn(name, sql, sql_type.id)
        if sql_type.id == "list":
            ((_, item_type),) = _children(sql_type)
            yield from self._items_by_position(name, sql, item_type)
            yield from self._items_by_name(name, sql, item_type)

    def _steps_below(self, name: str) -> set[str]:
        """What comes after `name` and a dot, in the wanted names."""
        prefix = header_key(f"{name}.0").removesuffix("0")
        return {wanted.removeprefix(prefix) for wanted in self._wanted if wanted.startswith(prefix)}

    def _items_by_position(self, name: str, sql: str, item_type: DuckDBPyType) -> Iterator[ParquetColumn]:
        steps = {rest.partition(".")[0] for rest in self._steps_below(name)}
        for position in sorted(int(step) for step in steps if step.isdecimal()):
            longest = self._job.engine.value(f"SELECT max(len({sql})) FROM {self.source}", *self.parameters)
            if position < (longest or 0):
                yield from self._flattened(f"{name}.{position}", f"{sql}[{position + 1}]", item_type)

    def _items_by_name(self, name: str, sql: str, item_type: DuckDBPyType) -> Iterator[ParquetColumn]:
        steps = self._steps_below(name)
        if not steps or item_type.id != "struct" or "name" not in dict(_children(item_type)):
            return
        names = f"SELECT DISTINCT unnest({sql})['name']::VARCHAR AS name FROM {self.source}"
        for (item_name,) in self._job.engine.all(f"FROM ({names}) WHERE name <> '' ORDER BY 1", *self.parameters):
            if any(f"{rest}.".startswith(f"{header_key(item_name)}.") for rest in steps):
                item = self._only_item(name, sql, item_name)
                yield from self._flattened(f"{name}.{item_name}", item, item_type)

    def _only_item(self, name: str, sql: str, item_name: str) -> str:
        self._item_names.append(item_name)
        items = f"list_filter({sql}, lambda item: item['name']::VARCHAR = item_names[{len(self._item_names)}])"
        if self._job.engine.all(f"SELECT 1 FROM {self.source} WHERE len({items}) > 1 LIMIT 1", *self.parameters):
            message = f"a row has two items named `{item_name}` in `{name}`"
            raise refusal("bad-table", self._job.path, message, f"pick one by position, as in `{name}.0`")
        return f"{items}[1]"


def _children(sql_type: DuckDBPyType) -> list[tuple[str, DuckDBPyType]]:
    return cast("list[tuple[str, DuckDBPyType]]", sql_type.children)
