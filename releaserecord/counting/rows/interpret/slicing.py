"""Gives each slice value one name, however the file spelled it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from releaserecord.counting.files import refusal
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.record.counted.slices import CROSS, crossed
from releaserecord.text import fold, fold_value

MISSING = "(missing)"
WHOLE = "''"
"""SQL for a value that every row has, so that the whole test is counted as one slice, named ''."""
_MOST_SPELLINGS = 20_000
"""No more of a column's values are fetched, so that a column of ids is refused quickly."""


@dataclass(frozen=True)
class SliceColumn:
    """The values that a column holds among the eligible requests."""

    name: str
    sizes: dict[str, int]
    """Value → requests."""
    values: dict[str, str]
    """Spelling → value."""


@dataclass(frozen=True)
class Sliced:
    """The eligible requests, with a `value<i>` for each column that is sliced by."""

    requests: Requests
    rows: str
    sums: str
    """A small relation: `n` summed by values and `outcome_index`."""
    sums_with_checks: str
    """The eligible part of `Requests.sums`, with the values."""
    value_columns: list[str]
    dimensions: dict[str, str]
    """Each dimension's name, and SQL for its value."""

    def sizes(self, dimension: str) -> dict[str, int]:
        """Value → requests, for as many values as it takes to know that there are too many."""
        sql = f"SELECT {self.dimensions[dimension]}, sum(n) FROM {self.sums} GROUP BY 1 LIMIT ?"
        return dict(self.requests.engine.all(sql, _MOST_SPELLINGS))


def in_order(values: Iterable[str]) -> list[str]:
    """Values as a person would list them: 9 before 10, and the missing last."""

    def key(value: str) -> tuple[bool, str, str]:
        padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), value.casefold())
        return value == MISSING, padded, value

    return sorted(values, key=key)


def slice_columns(requests: Requests) -> list[SliceColumn]:
    """The values of each column that is sliced by."""
    names = requests.instructions.slice_columns
    return [_column(requests, name, spelling) for name, spelling in zip(names, requests.spellings, strict=True)]


def _column(requests: Requests, name: str, spelling_column: str) -> SliceColumn:
    sql = f"SELECT {spelling_column}, sum(n) FROM {requests.sums} WHERE {requests.eligible} GROUP BY 1 ORDER BY 2, 1"
    instructions = requests.instructions
    compared = fold if instructions.is_format_1 else fold_value
    known = {compared(value): value for value in instructions.slice_names.get(name, [])}
    alike: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, n in requests.engine.all(f"{sql} LIMIT ?", _MOST_SPELLINGS + 1):
        alike[compared(spelling) or MISSING][spelling] = n
    sizes = {}
    values = {}
    for key, spellings in alike.items():
        value = _commonest(spellings).strip() or MISSING
        if key in known and fold(known[key]) != fold(value):
            value = known[key]
        sizes[value] = spellings.total()
        values.update(dict.fromkeys(spellings, value))
    return SliceColumn(name, sizes, values)


def _commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling))


def slice_requests(requests: Requests, columns: list[SliceColumn]) -> Sliced:
    """Raises Refusal if no request is eligible, or a column has more spellings than were fetched."""
    _require_eligible(requests)
    engine = requests.engine
    value_columns = {column.name: f"value{index}" for index, column in enumerate(columns)}
    joins = ""
    for column, spelling in zip(columns, requests.spellings, strict=True):
        if len(column.values) > _MOST_SPELLINGS:
            message = f"the column `{column.name}` is over the limit of {_MOST_SPELLINGS:,} spellings"
            raise refusal("over-limit", requests.loaded.path, message)
        values = engine.constants({spelling: "VARCHAR", value_columns[column.name]: "VARCHAR"}, column.values.items())
        joins += f" JOIN {values} USING ({spelling})"
    summed_by = ", ".join([*value_columns.values(), "outcome_index"])
    eligible = f"{joins} WHERE {requests.eligible}"
    return Sliced(
        requests,
        rows=engine.view(f"FROM {requests.rows}{eligible}"),
        sums=engine.table(f"SELECT {summed_by}, sum(n)::BIGINT AS n FROM {requests.sums}{eligible} GROUP BY ALL"),
        sums_with_checks=engine.view(f"FROM {requests.sums}{eligible}"),
        value_columns=list(value_columns.values()),
        dimensions={crossed(names): _value_of(names, value_columns) for names in requests.instructions.rows.slices},
    )


def _value_of(dimension: list[str], value_columns: dict[str, str]) -> str:
    """SQL for the stored name of a row's slice."""
    return f" || '{CROSS}' || ".join(value_columns[column] for column in dimension)


def _require_eligible(requests: Requests) -> None:
    scopes: Counter[str] = Counter()
    for outcome, n in totals(requests):
        scopes[outcome.scope] += n
    if not scopes["eligible"]:
        path = requests.loaded.path
        others = f"{scopes['ineligible']:,} are ineligible and {scopes['left_out']:,} are left out by `where`"
        raise refusal("no-rows", path, f"{path.name} has no eligible rows: {others}")
