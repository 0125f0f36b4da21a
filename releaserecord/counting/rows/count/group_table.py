"""How many requests of each sort every group has. The rows are read once, for all slices and all rates."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import scipy  # which loads `sparse` on first use, so that a file with no groups does without it
from numpy.typing import NDArray

from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.record.counted.groups import GroupSums, Product

Array = NDArray[np.float64]


GROUP_HASH = "hash(tidy(r_group))"
"""SQL for 64 bits that stand for a row's group. Among a million groups, two share them in one file of 30 million."""
_DENSE = 4
"""Keys below so many times their number are looked up in a table, and not sorted."""


def numbered(keys: NDArray[Any]) -> NDArray[np.int32]:
    """Numbers the distinct keys from 0, in rising order. It takes a fraction of the time and memory of `np.unique`."""
    if len(keys) and keys.max() < _DENSE * len(keys):
        is_used = np.zeros(int(keys.max()) + 1, np.bool_)
        is_used[keys] = True
        return np.asarray((np.cumsum(is_used, dtype=np.int32) - 1)[keys])
    order = np.argsort(keys)
    rising = keys[order]
    numbers = np.zeros(len(keys), np.int32)
    numbers[order[1:]] = np.cumsum(rising[1:] != rising[:-1], dtype=np.int32)
    return numbers


class SlicedGroups:
    """The groups of each slice, given each entry's slice and group by number. A group in two slices is one in each."""

    def __init__(self, positions: NDArray[Any], groups: NDArray[Any], slices: int) -> None:
        self.group_of_entry = numbered(positions.astype(np.int64) * (int(groups.max(initial=0)) + 1) + groups)
        self.count = int(self.group_of_entry.max(initial=-1)) + 1
        slice_of_group = np.zeros(self.count, np.int32)
        slice_of_group[self.group_of_entry] = positions
        self._slices = slices
        self._starts = np.flatnonzero(np.diff(slice_of_group, prepend=-1))
        self._occupied = slice_of_group[self._starts]

    def by_group(self, of_entries: NDArray[Any]) -> Array:
        """Each group's total."""
        return np.asarray(np.bincount(self.group_of_entry, of_entries, self.count), np.float64)

    def by_slice(self, of_groups: NDArray[Any], how: np.ufunc = np.add) -> list[float]:
        """Each slice's total, or else what `how` makes of its groups' numbers."""
        found = np.zeros(self._slices)
        found[self._occupied] = how.reduceat(of_groups, self._starts, dtype=np.float64)
        return list(found.tolist())

    def sums(self, counted: Array, sizes: Array) -> list[tuple[float, float, float, float]]:
        """Σm², Σwm, Σw² and the largest m of each slice, from each group's w and m."""
        columns = [self.by_slice(sizes * sizes), self.by_slice(counted * sizes), self.by_slice(counted * counted)]
        return list(zip(*columns, self.by_slice(sizes, np.maximum), strict=True))

    def share_sums(self, counted: Array, sizes: Array) -> list[GroupSums]:
        """The same, where w is a count."""
        return [GroupSums(*map(int, sums)) for sums in self.sums(counted, sizes)]

    def products(self, sorts: Mapping[str, Array]) -> list[list[Product]]:
        """Each slice's products that are not 0, from each group's requests of each sort."""
        found: list[list[Product]] = [[] for _ in range(self._slices)]
        for first, second in combinations_with_replacement(sorted(sorts), 2):
            for of_slice, total in zip(found, self.by_slice(sorts[first] * sorts[second]), strict=True):
                if total:
                    of_slice.append(Product(first, second, int(total)))
        return found


class Cells:
    """Numbers each *cell*: an outcome with its slice values. One number for each row then serves every dimension."""

    def __init__(self, sliced: Sliced) -> None:
        self._sliced, self._engine = sliced, sliced.requests.engine
        self._table = self._engine.table(
            f"SELECT * EXCLUDE (n), (row_number() OVER () - 1)::INTEGER AS cell FROM {sliced.sums} WHERE n > 0"
        )
        (self.outcomes,) = self._engine.arrays(f"SELECT outcome_index FROM {self._table} ORDER BY cell")

    def of_rows(self, *selected: str) -> list[NDArray[Any]]:
        """Each row's cell, and then these SQL expressions."""
        columns = ", ".join([*self._sliced.value_columns, "outcome_index"])
        rows = f"{self._sliced.rows} JOIN {self._table} USING ({columns})"
        with self._engine.joining_as_written():
            return self._engine.arrays(f"SELECT cell, {', '.join(selected)} FROM {rows} WHERE n > 0")

    def slices(self, value: str) -> tuple[list[str], NDArray[np.int16]]:
        """The values of an SQL expression, and the place of each cell's among them."""
        names = [name for (name,) in self._engine.all(f"SELECT DISTINCT {value} FROM {self._table} ORDER BY 1")]
        (places,) = self._engine.arrays(
            f"SELECT (dense_rank() OVER (ORDER BY {value}) - 1)::SMALLINT FROM {self._table} ORDER BY cell"
        )
        return names, places


class GroupTable:
    """A sparse matrix with a row for each group, and a column for each cell."""

    def __init__(self, sliced: Sliced) -> None:
        self.requests = requests = sliced.requests
        self.cells = Cells(sliced)
        verdicts = [f"{check.verdict}::TINYINT AS {check.alias}_verdict" for check in requests.checks.values()]
        cells, hashes, weights, *of_checks = self.cells.of_rows(GROUP_HASH, "n::DOUBLE", *verdicts)
        groups = numbered(hashes)
        self.sizes = scipy.sparse.csr_array((weights, (groups, cells)))
        self._last: dict[str, GroupOutcomes] = {}
        self.with_verdict: dict[tuple[str, Verdict], Array] = {}
        """For each entry of `sizes`: how many of its requests pass a check, or fail it."""
        for name, found in zip(requests.checks, of_checks, strict=True):
            for verdict in (Verdict.PASSED, Verdict.FAILED):
                # SciPy keeps the zeros, so the entries are those of `sizes`.
                of_verdict = scipy.sparse.csr_array((weights * (found == verdict), (groups, cells)))
                self.with_verdict[name, verdict] = of_verdict.data

    def by(self, value: str) -> "GroupOutcomes":
        """For each value of an SQL expression. The last is kept, as a draw asks for the same again."""
        if value not in self._last:
            self._last = {value: GroupOutcomes(self, value)}
        return self._last[value]

    def has_repeats(self) -> bool:
        """Whether any group holds more than one request. Groups of one change nothing."""
        return bool(self.sizes.sum(axis=1).max() > 1)


class GroupOutcomes:
    """The outcomes of each slice's groups, for each value of an SQL expression."""

    def __init__(self, table: GroupTable, value: str) -> None:
        self._table, sizes = table, table.sizes
        self.slices, slice_of_cell = table.cells.slices(value)
        entries = sizes.tocoo(copy=False)
        self.groups = SlicedGroups(slice_of_cell[entries.col], entries.row, len(self.slices))
        self._outcome_of_entry = table.cells.outcomes[entries.col]
        self._by_outcome = scipy.sparse.csc_array(
            (sizes.data, (self.groups.group_of_entry, self._outcome_of_entry)),
            shape=(self.groups.count, len(table.requests.outcomes)),
        )
        self._sums: dict[bytes, list[GroupSums]] = {}

    def having(self, is_chosen: NDArray[np.bool_]) -> Array:
        """Each group's requests with a chosen outcome."""
        chosen = np.flatnonzero(is_chosen)
        return np.asarray(self._by_outcome[:, chosen] @ np.ones(len(chosen)))

    def with_verdict(self, is_chosen: NDArray[np.bool_], check: str, verdict: Verdict) -> Array:
        """Those of them that have this verdict."""
        return self.groups.by_group(self._table.with_verdict[check, verdict] * is_chosen[self._outcome_of_entry])

    def sums(self, is_counted: NDArray[np.bool_], is_among: NDArray[np.bool_]) -> list[GroupSums]:
        """For the share of some outcomes among others. Many rates choose the same ones, so each answer is kept."""
        choice = is_counted.tobytes() + is_among.tobytes()
        if choice not in self._sums:
            self._sums[choice] = self.groups.share_sums(self.having(is_counted), self.having(is_among))
        return self._sums[choice]
