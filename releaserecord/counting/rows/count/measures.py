"""Counts each measure's values, whole and by slice, and how they differ from a baseline's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.count.bins import Numbers
from releaserecord.counting.rows.count.blocks import without_the_judge
from releaserecord.counting.rows.count.draws import drawn_in
from releaserecord.counting.rows.count.group_table import GROUP_HASH, SlicedGroups, numbered
from releaserecord.counting.rows.count.measure_groups import GroupedValues
from releaserecord.counting.rows.count.ranking import value_of_hits
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, in_order, slice_columns, slice_requests
from releaserecord.counting.rows.load.file import PEOPLES_GRADE
from releaserecord.counting.rows.load.lists import value_of_query
from releaserecord.record.base import LARGEST_COUNT, Stored
from releaserecord.record.counted.counts import BY_PEOPLE, DRAWN, PEOPLES_SAMPLE, SAMPLE, Counts, Path
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.groups import MeanSums
from releaserecord.record.counted.named import Differences, Measure, Values
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer, is_on_the_curve
from releaserecord.record.counted.slices import find_dimension, value_in
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds.ranking import leading_metric
from releaserecord.text import fold

if TYPE_CHECKING:
    from releaserecord.counting.rows.baseline.rows import SideBySide

Holder = TypeVar("Holder", bound=Stored)


@dataclass(frozen=True)
class _Allowance:
    """How many bins slices may have, so that a record stays small however many slices it has."""

    each: int
    in_all: int

    def shared_by(self, slices: int) -> int:
        return max(1, min(self.each, self.in_all // max(slices, 1)))


_GATED = _Allowance(each=200, in_all=16_000)
_UNGATED = _Allowance(each=20, in_all=4_000)


@dataclass(frozen=True)
class MeasureColumn:
    """A measure, and its column in one file."""

    name: str
    measure: Measure
    alias: str
    requests: Requests
    path: Path = ()
    """Where its values are kept in a block of counts."""
    is_of_the_draw: bool = False
    """Whether it is over only the answers that were drawn for people."""

    @property
    def number(self) -> str:
        """SQL for a row's value, which is NULL if it is missing."""
        is_known = f"isfinite({self.alias}_number)"
        if self.name == self.requests.terms.quality:  # not where its grader failed, or its row cannot be read
            is_known = self.requests.having(lambda outcome: outcome.right is not None)
        return f"(CASE WHEN {is_known} THEN {self.alias}_number END)"

    @property
    def applies(self) -> str:
        """SQL that is true for the rows that the measure is over."""
        if self.is_of_the_draw:
            is_drawn = drawn_in(self.requests)
            return f"({self.requests.having(lambda one: is_eligible_answer(one) and is_drawn(one))} AND n > 0)"
        if self.measure.over == "answers":
            answered = self.requests.having(is_eligible_answer)
            return f"({answered} AND n > 0)"
        return f"({self.requests.eligible} AND n > 0)"

    @property
    def is_read(self) -> str:
        """SQL that is true where its cell is counted. An answer that is withheld still has its quality on the curve."""
        if self.name != self.requests.terms.quality:
            return self.applies
        return f"({self.requests.having(is_on_the_curve)} AND n > 0)"

    @property
    def errored(self) -> str | None:
        """SQL that is true for the errored requests, whose values help no gate. None if no gate has any to judge."""
        requests = self.requests
        if not self.gates or requests.instructions.rows.is_before_format_3:
            return None
        return requests.having(self._is_errored) if any(map(self._is_errored, requests.outcomes)) else None

    def _is_errored(self, outcome: Outcome) -> bool:
        is_measured = outcome.scope == "eligible" and (self.measure.over == "requests" or outcome.state == "answered")
        return is_measured and (outcome.state == "errored" or outcome.came_with_an_error)

    @property
    def trusted_number(self) -> str:
        """SQL for a row's value, which is NULL also if its request errored."""
        errored = self.errored
        return f"(CASE WHEN NOT ({errored}) THEN {self.number} END)" if errored else self.number

    @property
    def gates(self) -> list[Gate]:
        """The gates on this measure."""
        return [gate for gate in self.requests.instructions.gates if gate.values_judged == self.name]

    @property
    def of_hits(self) -> str:
        """Where rows are hits: an SQL aggregate for their query's value."""
        return f"max({self.number}) FILTER ({self.applies})"


class _OwnMeanColumn(MeasureColumn):
    """One of a ranking's own means. A query that went unanswered, by an error too, is known to score 0."""

    @property
    def errored(self) -> None:
        return None

    @property
    def number(self) -> str:
        is_unanswered = self.requests.having(lambda outcome: outcome.state != "answered")
        is_labelled = self.requests.having(lambda outcome: outcome.right is not None)
        return f"""(CASE WHEN {is_unanswered} AND relevant_items IS NOT NULL THEN 0
            WHEN {is_labelled} THEN {value_of_query(self.name, self.requests.terms.k)} END)"""

    @property
    def of_hits(self) -> str:
        return value_of_hits(self.name, self.requests)


def is_in_range(number: str, possible: Interval | None) -> str:
    """SQL for whether a measure or a check may have this number. With no range, it may not be negative or huge."""
    low, high = possible or (0, LARGEST_COUNT)
    return f"({number} BETWEEN '{low!r}'::DOUBLE AND '{high!r}'::DOUBLE)"


def measure_columns(requests: Requests) -> list[MeasureColumn]:
    """The measures whose columns the file has."""
    measures, aliases = requests.instructions.measures, requests.instructions.measure_aliases
    columns = [MeasureColumn(name, measures[name], alias, requests) for name, alias in aliases.items()]
    return [column for column in columns if column.alias in requests.loaded.found]


def _counted_columns(requests: Requests) -> list[MeasureColumn]:
    """Those, and the kind's own means."""
    means = enumerate(requests.instructions.own_means)
    own = [_OwnMeanColumn(mean.name, mean.measure, f"mean{index}", requests) for index, mean in means]
    return [*measure_columns(requests), *own]


def grading_column(requests: Requests) -> MeasureColumn:
    """For graded answers: the quality, or the one of a ranking's means that leads."""
    name = requests.terms.quality or leading_metric(requests.instructions.gates)
    return next(column for column in _counted_columns(requests) if column.name == name)


def peoples_column(requests: Requests) -> MeasureColumn | None:
    """The quality as people gave it in an audit, where the file has one."""
    quality = requests.instructions.quality
    if quality is None or not requests.has("audit"):
        return None
    return MeasureColumn(quality.name, quality.measure, PEOPLES_GRADE, without_the_judge(requests), BY_PEOPLE)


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
    columns = _counted_columns(sliced.requests)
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
        counted = np.flatnonzero(requests)
        order = counted[np.argsort(values[counted])]
        numbers = Numbers(values[order], requests[order], None if errored is None else errored[order])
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
    gated = _gated_slices(gates, names)
    if column.requests.instructions.is_baseline:
        gated = set()  # a gate reads a baseline's differences, and not its bins
    many_bins = _GATED.shared_by(measures * len(gated))
    few_bins = _UNGATED.shared_by(measures * sum(map(len, names.values())))

    slices: dict[str, dict[str, Counts]] = {}
    for (dimension, blocks), position in zip(results.slices.items(), positions, strict=True):
        slices[dimension] = {}
        for name, of_slice in zip(blocks, numbers.by_slice(position, len(blocks)), strict=True):
            most_bins = many_bins if (dimension, name) in gated else few_bins
            values = of_slice.summary(most_bins, gates)
            slices[dimension][name] = _holding(blocks[name], column.path, column.name, values)
    whole = _holding(results.counts, column.path, column.name, numbers.summary(_GATED.each, gates))
    return results.but(counts=whole, slices=slices)


def _holding(outer: Holder, path: Path, name: str, values: Values) -> Holder:
    """A copy in which the block at `path` has these values of the measure `name`."""
    if path:
        return outer.but(**{path[0]: _holding(getattr(outer, path[0]), path[1:], name, values)})
    assert isinstance(outer, Counts), "a path leads to a block"
    return outer.but(measures=outer.measures | {name: values})


def _values_query(sliced: Sliced, columns: list[MeasureColumn], names: dict[str, list[str]], has_groups: bool) -> str:
    """A query for each request's slice in each dimension, its group, and its value and weight in each measure.

    The weight is 0 where the measure is not over the request. Whether it errored comes next, where that matters.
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
    rows = sliced.rows
    for index, (dimension, slices) in enumerate(names.items()):
        types = {f"position{index}": "SMALLINT", f"slice{index}": "VARCHAR"}
        positions = sliced.requests.engine.constants(types, enumerate(slices))
        rows += f" JOIN {positions} ON slice{index} = {sliced.dimensions[dimension]}"
    if has_hits:
        rows += " GROUP BY " + ", ".join(["tidy(r_group)", *sliced.value_columns, *selected[: len(names)]])
    return f"SELECT {', '.join(selected)} FROM {rows}"


def _gated_slices(gates: list[Gate], names: dict[str, list[str]]) -> set[tuple[str, str]]:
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


def differences_of(sides: "SideBySide") -> list[Differences]:
    """For each mean that grades answers or that a gate compares: in the whole test, and in the gates' slices."""
    before = {column.name: column for column in _counted_columns(sides.before)}
    compared = [column for column in _counted_columns(sides.now) if column.name in before and _is_compared(column)]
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
    is_graded_by = column.name == column.requests.terms.quality or isinstance(column, _OwnMeanColumn)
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
        yield Differences(measure=name, bins=numbers.summary(_GATED.each, []).bins, sums=sums)
    names = {dimension: in_order(new.sliced.sizes(dimension)) for dimension in new.sliced.dimensions}
    gated = _gated_slices(_baseline_gates(new.column), names)
    most_bins = _GATED.shared_by(measures * len(gated))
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
