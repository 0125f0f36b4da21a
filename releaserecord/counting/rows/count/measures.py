"""Counts each measure's values, whole and by slice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.count.bins import Numbers
from releaserecord.counting.rows.count.group_table import GROUP_HASH, SlicedGroups, numbered
from releaserecord.counting.rows.count.measure_columns import (
    MeasureColumn,
    counted_columns,
    peoples_column,
)
from releaserecord.counting.rows.count.measure_groups import GroupedValues
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.record.base import Stored
from releaserecord.record.counted.counts import DRAWN, PEOPLES_SAMPLE, SAMPLE, Counts, Path
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Values
from releaserecord.record.counted.slices import find_dimension, value_in
from releaserecord.text import fold

Holder = TypeVar("Holder", bound=Stored)


@dataclass(frozen=True)
class _Allowance:
    """How many bins slices may have, so that a record stays small however many slices it has."""

    each: int
    in_all: int

    def shared_by(self, slices: int) -> int:
        return max(1, min(self.each, self.in_all // max(slices, 1)))


GATED_BINS = _Allowance(each=200, in_all=16_000)
_UNGATED_BINS = _Allowance(each=20, in_all=4_000)


def _inner_columns(columns: list[MeasureColumn], whole: Counts) -> Iterator[MeasureColumn]:
    """A quality's values are the labels, so a sample and an audit have them too. They have no other measure's."""
    for column in columns:
        if column.name != column.requests.terms.quality:
            continue
        if whole.sample:
            yield replace(column, path=SAMPLE, is_of_the_draw=True)
        if whole.label_audit and (people := peoples_column(column.requests)):
            yield people
            yield replace(people, path=PEOPLES_SAMPLE, is_of_the_draw=True)
            yield replace(column, path=DRAWN, is_of_the_draw=True)


def with_measures(results: Results, sliced: Sliced) -> Results:
    """The same results, with each measure's values in the whole test and in every slice."""
    columns = counted_columns(sliced.requests)
    if not columns:
        return results
    columns += list(_inner_columns(columns, results.counts))
    # One query serves every measure, because finding each row's slices costs more than fetching its values.
    has_groups = results.counts.groups is not None
    engine = sliced.requests.engine
    with engine.joining_as_written():
        fetched = iter(engine.arrays(_values_query(sliced, columns, _slice_names(results), has_groups)))
    positions = [next(fetched) for _ in results.slices]
    groups = _sliced_groups(results, positions, numbered(next(fetched))) if has_groups else {}
    for column in columns:
        values, requests = next(fetched), next(fetched)
        errored = next(fetched) if column.errored else None
        sides = next(fetched) if column.alias in sliced.requests.sides else None
        counted = np.flatnonzero(requests)
        order = counted[np.argsort(values[counted])]
        numbers = Numbers(
            values[order], requests[order], *(one if one is None else one[order] for one in (errored, sides))
        )
        results = _with_measure(results, column, numbers, [position[order] for position in positions], len(columns))
        for dimension, of_slices in groups.items():
            results = _with_sums(results, column, dimension, GroupedValues(of_slices, values, requests, errored))
    return results


def _sliced_groups(
    results: Results, positions: list[NDArray[np.int16]], groups: NDArray[np.int32]
) -> dict[str | None, SlicedGroups]:
    """By dimension, and under None for the whole test."""
    found: dict[str | None, SlicedGroups] = {None: SlicedGroups(np.zeros_like(groups), groups, 1)}
    for (dimension, blocks), position in zip(results.slices.items(), positions, strict=True):
        found[dimension] = SlicedGroups(position, groups, len(blocks))
    return found


def _with_sums(results: Results, column: MeasureColumn, dimension: str | None, grouped: GroupedValues) -> Results:
    blocks = {"": results.counts} if dimension is None else results.slices[dimension]
    summaries = [block.inner.get(column.path, block).measures[column.name] for block in blocks.values()]
    summed = zip(blocks.items(), grouped.added_to(summaries, column.measure.range, column.gates), strict=True)
    blocks = {name: _holding(block, column.path, column.name, values) for (name, block), values in summed}
    if dimension is None:
        return results.but(counts=blocks[""])
    return results.but(slices=results.slices | {dimension: blocks})


def _slice_names(results: Results) -> dict[str, list[str]]:
    return {dimension: list(blocks) for dimension, blocks in results.slices.items()}


def _with_measure(
    results: Results, column: MeasureColumn, numbers: Numbers, positions: list[NDArray[np.int16]], measures: int
) -> Results:
    """`positions` says, for each dimension, which slice each of the numbers is in."""
    names = _slice_names(results)
    gates = column.gates
    gated = gated_slices(gates, names)
    if column.requests.instructions.is_baseline:
        gated = set()  # a gate reads a baseline's differences, and not its bins
    many_bins = GATED_BINS.shared_by(measures * len(gated))
    few_bins = _UNGATED_BINS.shared_by(measures * sum(map(len, names.values())))

    slices: dict[str, dict[str, Counts]] = {}
    for (dimension, blocks), position in zip(results.slices.items(), positions, strict=True):
        slices[dimension] = {}
        for name, of_slice in zip(blocks, numbers.by_slice(position, len(blocks)), strict=True):
            most_bins = many_bins if (dimension, name) in gated else few_bins
            values = of_slice.summary(most_bins, gates)
            slices[dimension][name] = _holding(blocks[name], column.path, column.name, values)
    whole = _holding(results.counts, column.path, column.name, numbers.summary(GATED_BINS.each, gates))
    return results.but(counts=whole, slices=slices)


def _holding(outer: Holder, path: Path, name: str, values: Values) -> Holder:
    """A copy in which the block at `path` has these values of the measure `name`."""
    if path:
        return outer.but(**{path[0]: _holding(getattr(outer, path[0]), path[1:], name, values)})
    assert isinstance(outer, Counts), "a path leads to a block"
    return outer.but(measures=outer.measures | {name: values})


def _values_query(sliced: Sliced, columns: list[MeasureColumn], names: dict[str, list[str]], has_groups: bool) -> str:
    """A query for each request's slice in each dimension, its group, and its value and weight in each measure.

    The weight is 0 where the measure is not over the request. Whether it errored comes next, and then its side of
    the range, where those matter.
    """
    selected = [f"position{index}" for index in range(len(names))]
    if has_groups:
        selected.append(GROUP_HASH)
    has_hits = sliced.requests.kind.has_hits
    for index, column in enumerate(columns):
        applies = column.applies
        if has_hits:
            number, weight = column.of_hits, f"bool_or({applies})"
        else:
            number, weight = column.number, f"CASE WHEN {applies} THEN n ELSE 0 END"
        selected.append(f"coalesce({number}, 'nan') AS value{index}")
        selected.append(f"({weight})::BIGINT AS weight{index}")
        if errored := column.errored:
            selected.append(f"{'bool_or' if has_hits else ''}({errored}) AS errored{index}")
        if side := sliced.requests.sides.get(column.alias):
            selected.append(f"coalesce(max(nullif({side}, 0)), 0)" if has_hits else side)
    rows = sliced.rows
    for index, (dimension, slices) in enumerate(names.items()):
        types = {f"position{index}": "SMALLINT", f"slice{index}": "VARCHAR"}
        positions = sliced.requests.engine.constants(types, enumerate(slices))
        rows += f" JOIN {positions} ON slice{index} = {sliced.dimensions[dimension]}"
    if has_hits:
        rows += " GROUP BY " + ", ".join(["tidy(r_group)", *sliced.value_columns, *selected[: len(names)]])
    return f"SELECT {', '.join(selected)} FROM {rows}"


def gated_slices(gates: list[Gate], names: dict[str, list[str]]) -> set[tuple[str, str]]:
    """The dimension and the name of each slice that one of these gates covers."""
    gated = set()
    for gate in gates:
        dimension = find_dimension(gate.columns, names)
        if dimension is None:
            continue
        for name in names[dimension]:
            if gate.each or fold(name) == fold(value_in(dimension, gate.where)):
                gated.add((dimension, name))
    return gated
