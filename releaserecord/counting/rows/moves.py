"""The cross-tables of parts, on the requests that a release and its baseline were both given."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from releaserecord.counting.rows.requests import Requests
from releaserecord.counting.rows.slicing import slice_columns
from releaserecord.record.gate import Gate
from releaserecord.record.outcome import Outcome
from releaserecord.record.paired import Move, Moves
from releaserecord.record.parts import Part
from releaserecord.record.slices import crossed, find_dimension, value_in
from releaserecord.record.terms import Terms
from releaserecord.text import fold


@dataclass(frozen=True)
class Change:
    """The ids that had one outcome under the baseline, and have another or the same one now."""

    before: Outcome
    now: Outcome
    requests: int


def join_by_id(before: Requests, now: Requests, gates: list[Gate]) -> str:
    """A small relation: the shared ids, summed by both files' outcomes and by the columns that these gates slice by.

    An id that stands for more requests in one file than in the other is paired as far as both go.
    """
    gated = {column for gate in gates for column in _dimension_of(gate, now)}
    spellings = [_spelling_of(column, now) for column in sorted(gated)]
    both = [f"old.{name} AS old_{name}, new.{name} AS new_{name}" for name in ["outcome_index", *spellings]]
    return now.engine.table(
        f"""SELECT {", ".join(both)}, sum(least(old.n, new.n)) AS n, count(*) AS ids, min(old.row) AS first_row
        FROM {_identified(before)} AS old JOIN {_identified(now)} AS new USING (identity) GROUP BY ALL"""
    )


def count_moves(before: Requests, now: Requests, joined: str, gates: list[Gate]) -> list[Moves]:
    """For the whole test, and for each slice and class that these gates cover. `joined` is from `join_by_id`."""
    whole = changes_by_slice(before, now, joined, [])[""]
    found = [Moves(cells=_cells(whole, now.terms.positive_class))]
    for gate in gates:
        columns = _dimension_of(gate, now)
        for value, changes in sorted(changes_by_slice(before, now, joined, columns).items()):
            if not gate.where or fold(value) == fold(value_in(crossed(columns), gate.where)):
                found += _for_each_class(gate, now.terms, crossed(columns), value, changes)
    once = {(moves.dimension, moves.value, moves.of_class): moves for moves in found}
    return list(once.values())


def changes_by_slice(before: Requests, now: Requests, joined: str, columns: list[str]) -> dict[str, list[Change]]:
    """The changes of eligible requests, for each slice of a dimension. With no columns, the whole test is named ''.

    A request is in a slice when both files put it there.
    """
    spellings = [_spelling_of(column, now) for column in columns]
    old_cells = ", ".join(f"old_{name}" for name in spellings)
    new_cells = ", ".join(f"new_{name}" for name in spellings)
    sql = f"""SELECT old_outcome_index, new_outcome_index, [{old_cells}], [{new_cells}], sum(n)
        FROM {joined} WHERE n > 0 GROUP BY 1, 2, 3, 4"""
    old_names, new_names = _SliceNames(before, columns), _SliceNames(now, columns)
    found: dict[str, list[Change]] = defaultdict(list)
    for old, new, old_spelled, new_spelled, n in now.engine.all(sql):
        change = Change(before.outcomes[old], now.outcomes[new], n)
        if change.before.scope == change.now.scope == "eligible":
            name = new_names.of(new_spelled)
            if fold(name) == fold(old_names.of(old_spelled)):
                found[name].append(change)
    return found


class _SliceNames:
    """The names that one file gives the slices of a dimension."""

    def __init__(self, requests: Requests, columns: list[str]) -> None:
        values = {column.name: column.values for column in slice_columns(requests)}
        self.values = [values[column] for column in columns]

    def of(self, spellings: list[str]) -> str:
        return crossed(values[spelling] for values, spelling in zip(self.values, spellings, strict=True))


def _for_each_class(gate: Gate, terms: Terms, dimension: str, value: str, changes: list[Change]) -> list[Moves]:
    found = []
    names: list[str | None] = [*gate.classes]
    for name in names or [terms.positive_class]:
        of_class = None if name == terms.positive_class else name
        cells = _cells(changes, name)
        found.append(Moves(dimension=dimension or None, value=value or None, of_class=of_class, cells=cells))
    return found


def _cells(changes: list[Change], of_class: str | None) -> list[Move]:
    sums: Counter[tuple[Part, Part]] = Counter()
    for change in changes:
        sums[change.before.part(of_class), change.now.part(of_class)] += change.requests
    return sorted(Move(before, after, n) for (before, after), n in sums.items())


def _dimension_of(gate: Gate, requests: Requests) -> list[str]:
    """The columns of the dimension that a gate names. Empty for a gate on the whole test."""
    dimensions = {crossed(columns): columns for columns in requests.instructions.rows.slices}
    name = find_dimension(gate.columns, dimensions)
    if name is None:
        return []
    return dimensions[name]


def _spelling_of(column: str, requests: Requests) -> str:
    return requests.spellings[requests.instructions.slice_columns.index(column)]


def _identified(requests: Requests) -> str:
    """The kept rows, each with its `identity` as one value."""
    return f"(SELECT [{requests.identity}] AS identity, * FROM {requests.kept_rows})"
