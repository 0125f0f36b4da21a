"""Slices. A crossed dimension is stored under its columns joined by ` × `, and only this module takes that apart."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from releaserecord.record.base import in_position
from releaserecord.record.counted.counts import Counts
from releaserecord.text import fold

CROSS = " × "
_LEFT_OUT = "(left out "
Where = dict[str, str]
"""Column → value."""
Slices = dict[str, Annotated[dict[str, Counts], AfterValidator(in_position)]]
"""Dimension → value → counts."""


def left_out_slice(number: int) -> str:
    """Stands for a value that only left-out rows have. No rule has looked at it, so it may not enter a record."""
    return f"{_LEFT_OUT}{number})"


def is_left_out_slice(value: str) -> bool:
    """Whether a slice, crossed or not, has such a value."""
    return any(part.startswith(_LEFT_OUT) for part in value.split(CROSS))


def crossed(names: Iterable[str]) -> str:
    """The stored name of a dimension with these columns, or of a slice with these values."""
    return CROSS.join(names)


def columns_of(dimension: str) -> tuple[str, ...]:
    return tuple(dimension.split(CROSS))


def find_dimension(wanted: Iterable[str], dimensions: Iterable[str]) -> str | None:
    """The dimension that has the wanted columns, in any order and letter case."""
    columns = sorted(map(fold, columns_of(crossed(wanted))))
    for dimension in dimensions:
        if sorted(map(fold, columns_of(dimension))) == columns:
            return dimension
    return None


def value_in(dimension: str, where: Mapping[str, str]) -> str:
    """The stored name of the slice that `where` picks from a dimension with the same columns."""
    if len(where) == 1:
        return next(iter(where.values()))
    folded = {fold(column): value for column, value in where.items()}
    return crossed(folded.get(fold(column), "") for column in columns_of(dimension))


def by_column(where: Where) -> Where:
    """Each column of a crossed dimension with its own value, unless the values cannot be told apart again."""
    apart: Where = {}
    for dimension, value in where.items():
        columns, values = columns_of(dimension), value.split(CROSS)
        apart |= dict(zip(columns, values, strict=True)) if len(columns) == len(values) else {dimension: value}
    return apart


@dataclass(frozen=True)
class Slice:
    """The requests that have one value in one dimension."""

    dimension: str
    value: str
    counts: Counts

    @property
    def where(self) -> Where:
        return by_column({self.dimension: self.value})


def find_slice(slices: Slices, dimension: str, value: str) -> Slice | None:
    """The slice with these names, in any letter case."""
    stored_dimension = _spelling(dimension, slices)
    if stored_dimension is None:
        return None
    stored_value = _spelling(value, slices[stored_dimension])
    if stored_value is None:
        return None
    return Slice(stored_dimension, stored_value, slices[stored_dimension][stored_value])


def _spelling(name: str, known: Mapping[str, object]) -> str | None:
    if name in known:
        return name
    return next((other for other in known if fold(other) == fold(name)), None)
