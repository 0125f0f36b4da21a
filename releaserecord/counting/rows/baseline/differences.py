"""Counts how each measure differs from the baseline's, request by request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from releaserecord.counting.rows.count.bins import Numbers
from releaserecord.counting.rows.count.group_table import GROUP_HASH, SlicedGroups, numbered
from releaserecord.counting.rows.count.measure_columns import MeasureColumn, OwnMeanColumn, counted_columns
from releaserecord.counting.rows.count.measure_groups import GroupedValues
from releaserecord.counting.rows.count.measures import GATED_BINS, gated_slices
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, in_order, slice_columns, slice_requests
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.groups import MeanSums
from releaserecord.record.counted.named import Differences

if TYPE_CHECKING:
    from releaserecord.counting.rows.baseline.rows import SideBySide


def differences_of(sides: "SideBySide") -> list[Differences]:
    """For each mean that grades answers or that a gate compares: in the whole test, and in the gates' slices."""
    before = {column.name: column for column in counted_columns(sides.before)}
    compared = [column for column in counted_columns(sides.now) if column.name in before and _is_compared(column)]
    if not compared or sides.joined is None:
        return []
    new = slice_requests(sides.now, slice_columns(sides.now))
    old = slice_requests(sides.before, slice_columns(sides.before))
    only_new, only_old = (one.rows for one in sides.only_one) if sides.only_one else (None, None)
    found: list[Differences] = []
    for column in compared:
        found += _differences(_Side(new, column, only_new), _Side(old, before[column.name], only_old), len(compared))
    return found


def _is_compared(column: MeasureColumn) -> bool:
    is_graded_by = column.name == column.requests.terms.quality or isinstance(column, OwnMeanColumn)
    return is_graded_by or bool(_baseline_gates(column))


def _baseline_gates(column: MeasureColumn) -> list[Gate]:
    return [gate for gate in column.gates if gate.is_against_baseline]


@dataclass(frozen=True)
class _Side:
    """One system's values of one measure."""

    sliced: Sliced
    column: MeasureColumn
    unshared: str | None
    """A table of its rows that the other system was not given."""

    def rows(self, dimension: str | None) -> str:
        """A relation with each request's `identity`, `slice`, `number`, `n` and `group_hash`."""
        return f"""(SELECT [{self.sliced.requests.identity}] AS identity, {self._slice(dimension)} AS slice,
            {self.column.trusted_number} AS number, n, {self._group} AS group_hash
            FROM {self.sliced.rows} WHERE {self.column.applies})"""

    def alone(self, dimension: str | None, number: str) -> str:
        """A query for the `slice`, `n`, `group_hash` and value, called `number`, of each unshared request."""
        value = f"CASE WHEN {self.column.applies} THEN {self.column.trusted_number} END"
        return f"""SELECT {self._slice(dimension)} AS slice, {value} AS {number}, n, {self._group} AS group_hash
            FROM {self.unshared}"""

    @property
    def _group(self) -> str:
        return GROUP_HASH if self.sliced.requests.has("group") else "0"

    def _slice(self, dimension: str | None) -> str:
        return WHOLE if dimension is None else self.sliced.dimensions[dimension]


def _differences(new: _Side, old: _Side, measures: int) -> Iterator[Differences]:
    name = new.column.name
    for numbers, sums in _worsenings(new, old, None, [""]):
        yield Differences(measure=name, bins=numbers.summary(GATED_BINS.each, []).bins, sums=sums)
    names = {dimension: in_order(new.sliced.sizes(dimension)) for dimension in new.sliced.dimensions}
    gated = gated_slices(_baseline_gates(new.column), names)
    most_bins = GATED_BINS.shared_by(measures * len(gated))
    for dimension in sorted({dimension for dimension, _ in gated}):
        values = [value for value in names[dimension] if (dimension, value) in gated]
        for value, (numbers, sums) in zip(values, _worsenings(new, old, dimension, values), strict=True):
            bins = numbers.summary(most_bins, []).bins
            yield Differences(measure=name, dimension=dimension, value=value, bins=bins, sums=sums)


def _worsenings(
    new: _Side, old: _Side, dimension: str | None, slices: list[str]
) -> Iterator[tuple[Numbers, MeanSums | None]]:
    """How much worse each request is, for each of these slices. A shared one is in a slice if both files say so."""
    engine, measure = new.sliced.requests.engine, new.column.measure
    assert measure.range is not None, "a gate on a mean needs the measure's range"
    if measure.better == "higher":
        worse_by = "coalesce(old_value, $2) - coalesce(new_value, $1)"
    else:
        worse_by = "coalesce(new_value, $2) - coalesce(old_value, $1)"
    pairs = f"""SELECT new.slice, new.number AS new_value, old.number AS old_value, least(old.n, new.n) AS n,
        new.group_hash FROM {old.rows(dimension)} AS old JOIN {new.rows(dimension)} AS new USING (identity)
        WHERE fold(old.slice) = fold(new.slice)"""
    if new.unshared:
        pairs = " UNION ALL BY NAME ".join(
            [pairs, new.alone(dimension, "new_value"), old.alone(dimension, "old_value")]
        )
    positions = engine.constants({"position": "SMALLINT", "name": "VARCHAR"}, enumerate(slices))
    sql = f"""SELECT {worse_by} AS worse_by, n::BIGINT AS n, position, group_hash
        FROM ({pairs}) JOIN {positions} ON fold(name) = fold(slice) ORDER BY worse_by"""
    low, high = map(float, measure.range)
    values, requests, position, hashes = engine.arrays(sql, low, high)
    sums: Sequence[MeanSums | None] = [None] * len(slices)
    if new.sliced.requests.has("group"):
        groups = SlicedGroups(position, numbered(hashes), len(slices))
        sums = GroupedValues(groups, values, requests).mean_sums(groups.by_group(requests), low - high, high - low)
    return zip(Numbers(values, requests).by_slice(position, len(slices)), sums, strict=True)
