"""How many requests of each sort every group has. The rows are read once, for all slices and all rates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # which loads `sparse` on first use, so that a file with no groups does without it

from releaserecord.counting.rows.interpret.slicing import Sliced


class GroupTable:
    """A sparse matrix with a row for each group, and a column for each *cell*: an outcome with its slice values."""

    def __init__(self, sliced: Sliced) -> None:
        self.engine = engine = sliced.requests.engine
        self.cells = engine.table(
            f"SELECT * EXCLUDE (n), (row_number() OVER () - 1)::INTEGER AS cell FROM {sliced.sums} WHERE n > 0"
        )
        numbered = engine.table(
            "SELECT r_group, (dense_rank() OVER (ORDER BY tidy(r_group)) - 1)::INTEGER AS group_number "
            f"FROM (SELECT DISTINCT r_group FROM {sliced.requests.kept_rows})"
        )
        cell_columns = ", ".join([*sliced.value_columns, "outcome_index"])
        with engine.joining_as_written():
            groups, cells, weights = engine.arrays(
                f"SELECT group_number, cell, n::DOUBLE FROM {sliced.rows} "
                f"JOIN {self.cells} USING ({cell_columns}) JOIN {numbered} USING (r_group) WHERE n > 0"
            )
        engine.all(f"DROP TABLE {numbered}")
        self.sizes = scipy.sparse.csr_array((weights, (groups, cells)))

    def has_repeats(self) -> bool:
        """Whether any group holds more than one request. Groups of one change nothing."""
        return bool(self.sizes.sum(axis=1).max() > 1)


@dataclass(frozen=True)
class GroupSums:
    """Sums over each slice's groups, by the slice's name."""

    count: dict[str, int]
    """How many groups have any of the requests."""
    squares: dict[str, int]
    """The sum of each group's number of them, squared."""


class SlicedGroups:
    """The groups, for each value of an SQL expression. A group that spans two slices is one in each."""

    def __init__(self, table: GroupTable, value: str) -> None:
        self._table = table
        engine = table.engine
        self._slices = [name for (name,) in engine.all(f"SELECT DISTINCT {value} FROM {table.cells} ORDER BY 1")]
        self._slice_of_cell, self._outcome_of_cell = engine.arrays(
            f"SELECT dense_rank() OVER (ORDER BY {value})::INTEGER - 1, outcome_index FROM {table.cells} ORDER BY cell"
        )
        self._sums: dict[bytes, GroupSums] = {}

    def sums(self, is_chosen: Sequence[bool]) -> GroupSums:
        """Over the requests with a chosen outcome. Many rates choose the same ones, so each answer is kept."""
        choice = bytes(is_chosen)
        if choice not in self._sums:
            self._sums[choice] = self._summed(is_chosen)
        return self._sums[choice]

    def _summed(self, is_chosen: Sequence[bool]) -> GroupSums:
        slices = len(self._slices)
        cells = np.flatnonzero(np.array(is_chosen)[self._outcome_of_cell]).astype(np.int32)
        into_slices = scipy.sparse.csr_array(
            (np.ones(len(cells)), (cells, self._slice_of_cell[cells])), shape=(len(self._slice_of_cell), slices)
        )
        sizes = self._table.sizes @ into_slices  # a row for each group, and a column for each slice
        sizes.data **= 2
        squares = sizes.sum(axis=0)
        sizes.data.fill(1)
        counts = sizes.sum(axis=0)
        return GroupSums(
            count=dict(zip(self._slices, map(int, counts), strict=True)),
            squares=dict(zip(self._slices, map(int, squares), strict=True)),
        )
