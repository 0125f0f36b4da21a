"""Groups, which are repeats or turns of one request: the sizes that each rate's bounds need, and a draw from each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.instructions import Instructions
from releaserecord.counting.rows.requests import Requests
from releaserecord.counting.rows.slicing import WHOLE, Sliced
from releaserecord.record.counts import Groups, Squares
from releaserecord.record.metrics import RateMetric, rates_of
from releaserecord.record.parts import Parts


def has_groups(sliced: Sliced) -> bool:
    """Whether any group holds more than one request. Groups of one change nothing."""
    if not sliced.requests.has("group"):
        return False
    sql = f"SELECT count(DISTINCT tidy(r_group)) < sum(n) FROM {sliced.rows} WHERE n > 0"
    return bool(sliced.requests.engine.value(sql))


def group_sizes(requests: Requests, rows: str, value: str) -> dict[str, Groups]:
    """The groups among `rows`, for each value of an SQL expression."""
    table = _GroupTable(requests, rows, value)
    if not table.slices:
        return {}
    terms = requests.terms
    overall = table.squares([rate for rate in rates_of(terms.kind) if not rate.per_class], terms.positive_class)
    by_class = {}
    for name in terms.classes:
        if rates := _rates_of_class(requests.instructions, name, is_whole=value == WHOLE):
            by_class[name] = table.squares(rates, name)
    found = {}
    for value_name, count in table.group_counts().items():
        classes = {name: squares[value_name] for name, squares in by_class.items()}
        found[value_name] = Groups(count=count, squares=overall[value_name], classes=classes)
    return found


def _rates_of_class(instructions: Instructions, name: str, is_whole: bool) -> list[RateMetric]:
    """The rates whose sizes are kept for a class. To keep records small, slices have only the judged classes."""
    rates = [rate for rate in rates_of(instructions.terms.kind) if rate.per_class]
    if name == instructions.terms.positive_class or name in instructions.gated_classes:
        return rates
    if is_whole:
        return [rate for rate in rates if rate.for_every_class]
    return []


class _GroupTable:
    """How many requests have each outcome in each group, as arrays. A group that spans two slices is one in each."""

    def __init__(self, requests: Requests, rows: str, value: str) -> None:
        engine = requests.engine
        columns = f"{value} AS value, tidy(r_group) AS name, outcome_index, sum(n) AS n"
        table = engine.table(f"SELECT {columns} FROM {rows} WHERE n > 0 GROUP BY ALL")
        self.outcomes = requests.outcomes
        self.slices: list[str] = [name for (name,) in engine.all(f"SELECT DISTINCT value FROM {table} ORDER BY 1")]
        slice_indices, self.group_indices, self.outcome_indices, self.weights = engine.arrays(
            "SELECT dense_rank() OVER (ORDER BY value)::INTEGER - 1, "
            f"dense_rank() OVER (ORDER BY value, name)::INTEGER - 1, outcome_index, n::DOUBLE FROM {table}"
        )
        engine.all(f"DROP TABLE {table}")
        self.slice_of_group = np.zeros(self.group_indices.max(initial=-1) + 1, dtype=np.int32)
        self.slice_of_group[self.group_indices] = slice_indices

    def group_counts(self) -> dict[str, int]:
        """Slice → how many groups it has."""
        return dict(zip(self.slices, np.bincount(self.slice_of_group).tolist(), strict=True))

    def squares(self, rates: Sequence[RateMetric], of_class: str | None) -> dict[str, dict[str, Squares]]:
        """Slice → metric → its squares."""
        denominators = {rate.least.denominator for rate in rates} | {rate.most.denominator for rate in rates}
        sums = {parts: self._sums_of_squares(parts, of_class) for parts in denominators}
        found: dict[str, dict[str, Squares]] = {name: {} for name in self.slices}
        for rate in rates:
            least, most = sums[rate.least.denominator], sums[rate.most.denominator]
            for index, name in enumerate(self.slices):
                found[name][rate.name] = Squares(int(least[index]), int(most[index]))
        return found

    def _sums_of_squares(self, parts: Parts, of_class: str | None) -> NDArray[np.float64]:
        """For each slice, the sum over its groups of (their requests in these parts) squared."""
        is_in_parts = np.array([outcome.part(of_class) in parts for outcome in self.outcomes])
        sizes = np.bincount(self.group_indices, self.weights * is_in_parts[self.outcome_indices])
        return np.asarray(np.bincount(self.slice_of_group, sizes * sizes), dtype=np.float64)


def one_per_group(requests: Requests) -> str:
    """A relation with one eligible request from each group, for `totals` and `Requests.scores`.

    The group's name makes the draw, so that the order of the rows does not matter.
    """
    group = "PARTITION BY tidy(r_group)"
    numbered = f"""SELECT *,
        sum(n) OVER ({group} ORDER BY r_score_number, outcome_index ROWS UNBOUNDED PRECEDING) AS so_far,
        md5_number_lower(tidy(r_group)) % (sum(n) OVER ({group})) AS drawn
        FROM {requests.rows} WHERE {requests.eligible} AND n > 0"""
    return requests.engine.table(
        f"SELECT outcome_index, r_score_number, 1 AS n FROM ({numbered}) WHERE drawn < so_far AND drawn >= so_far - n"
    )
