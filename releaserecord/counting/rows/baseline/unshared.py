"""The requests that only one of a release and its baseline was given."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, slice_columns, slice_requests
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.paired import Given, Unshared
from releaserecord.record.counted.slices import find_dimension, value_in
from releaserecord.text import fold


@dataclass(frozen=True)
class Named:
    """One system's requests, with the columns by which each is looked for among the other's."""

    requests: Requests
    columns: list[str]

    @property
    def name(self) -> str:
        """SQL for a row's name."""
        return "[" + ", ".join(f"tidy({column})" for column in self.columns) + "]"

    @property
    def names(self) -> str:
        """A query for the `name` of each eligible request."""
        return f"SELECT {self.name} AS name FROM {self.requests.rows} WHERE {self.requests.eligible} AND n > 0"


@dataclass(frozen=True)
class OnlyOne:
    """The eligible rows that one system has and the other lacks."""

    sliced: Sliced
    rows: str
    """A table, with the columns of `sliced.rows`."""

    @classmethod
    def of(cls, own: Named, other: Named) -> "OnlyOne":
        sliced = slice_requests(own.requests, slice_columns(own.requests))
        query = f"FROM {sliced.rows} ANTI JOIN ({other.names}) AS other ON {own.name} = other.name WHERE n > 0"
        return cls(sliced, own.requests.engine.table(query))

    def by_slice(self, dimension: str | None) -> dict[str, Given]:
        """With no dimension, the whole test is named ''."""
        requests = self.sliced.requests
        answered = requests.having(lambda outcome: outcome.state == "answered")
        size = "count(DISTINCT tidy(r_group))" if requests.kind.has_hits else "sum(n)"
        groups = "count(DISTINCT tidy(r_group))" if requests.has("group") else size
        name = WHOLE if dimension is None else self.sliced.dimensions[dimension]
        sql = f"""SELECT {name} AS slice, {size}, coalesce({size} FILTER ({answered}), 0), {groups}
            FROM {self.rows} GROUP BY slice"""
        return {value: Given(*counts) for value, *counts in requests.engine.all(sql)}


def count_unshared(now: OnlyOne, before: OnlyOne, gates: list[Gate]) -> list[Unshared]:
    """For the whole test, and for each slice that these gates cover. A place that has none is not listed."""
    found = list(_in_slices(now, before, None))
    if not found:
        return []
    for dimension in sorted(now.sliced.dimensions):
        on_it = [gate for gate in gates if find_dimension(gate.columns, now.sliced.dimensions) == dimension]
        if not on_it:
            continue
        named = {fold(value_in(dimension, gate.where)) for gate in on_it if gate.where}
        is_each = any(gate.each for gate in on_it)
        found += [one for one in _in_slices(now, before, dimension) if is_each or fold(one.value or "") in named]
    return found


def _in_slices(now: OnlyOne, before: OnlyOne, dimension: str | None) -> Iterator[Unshared]:
    slices: dict[str, Unshared] = {}
    for key, side in (("only_release", now), ("only_baseline", before)):
        for value, given in side.by_slice(dimension).items():
            empty = Unshared(dimension=dimension, value=value or None)
            slices[fold(value)] = slices.get(fold(value), empty).but(**{key: given})
    return (slices[value] for value in sorted(slices))
