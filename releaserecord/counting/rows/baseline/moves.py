"""The cross-tables of parts, on the requests that a release and its baseline were both given."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from releaserecord.counting.rows.baseline.groups import with_products
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import slice_columns
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.paired import Move, Moves
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import crossed, find_dimension, value_in
from releaserecord.record.counted.terms import Terms
from releaserecord.text import fold

_PASSES = {Verdict.PASSED: True, Verdict.FAILED: False}


@dataclass(frozen=True)
class Change:
    """The ids that had one outcome under the baseline, and have another or the same one now."""

    before: Outcome
    now: Outcome
    requests: int


def join_by_id(before: Requests, now: Requests, gates: list[Gate]) -> str:
    """A small relation: the shared ids, summed by both files' outcomes and by what these gates slice by or check.

    An id that stands for more requests in one file than in the other is paired as far as both go.
    """
    gated = {column for gate in gates for column in _dimension_of(gate, now)}
    spellings = [_spelling_of(column, now) for column in sorted(gated)]
    checks = [name for name in now.checks if name in {gate.check for gate in gates}]
    names = ["outcome_index", *spellings, *(_verdict_column(name, now) for name in checks)]
    both = [f"old.{name} AS old_{name}, new.{name} AS new_{name}" for name in names]
    return now.engine.table(
        f"""SELECT {", ".join(both)}, sum(least(old.n, new.n)) AS n, count(*) AS ids, min(old.row) AS first_row
        FROM {identified(before, checks)} AS old JOIN {identified(now, checks)} AS new USING (identity) GROUP BY ALL"""
    )


def count_moves(before: Requests, now: Requests, joined: str, gates: list[Gate]) -> list[Moves]:
    """For the whole test, and for each slice, class and check that these gates cover. `joined` is from `join_by_id`."""
    whole = changes_by_slice(before, now, joined, [])[""]
    found = [Moves(cells=_cells(whole, now.terms.positive_class))]
    for gate in gates:
        # A gate on a check that does not exist is refused elsewhere.
        if gate.metric is None and gate.check not in now.checks:
            continue
        columns = _dimension_of(gate, now)
        for value, changes in sorted(changes_by_slice(before, now, joined, columns, gate.check).items()):
            if not gate.where or fold(value) == fold(value_in(crossed(columns), gate.where)):
                found += _moves_for(gate, now.terms, crossed(columns), value, changes)
    once = {(moves.dimension, moves.value, moves.of_class, moves.check): moves for moves in found}
    return with_products(list(once.values()), before, now)


def changes_by_slice(
    before: Requests, now: Requests, joined: str, columns: list[str], check: str | None = None
) -> dict[str, list[Change]]:
    """The changes of eligible requests, for each slice of a dimension. With no columns, the whole test is named ''.

    A request is in a slice when both files put it there. With a `check`, an answer is right where it passes that.
    """
    spellings = [_spelling_of(column, now) for column in columns]
    old_cells = ", ".join(f"old_{name}" for name in spellings)
    new_cells = ", ".join(f"new_{name}" for name in spellings)
    verdicts = "NULL, NULL"
    if check is not None:
        verdicts = f"old_{_verdict_column(check, now)}, new_{_verdict_column(check, now)}"
    sql = f"""SELECT old_outcome_index, new_outcome_index, [{old_cells}], [{new_cells}], {verdicts}, sum(n)
        FROM {joined} WHERE n > 0 GROUP BY 1, 2, 3, 4, 5, 6"""
    old_names, new_names = _SliceNames(before, columns), _SliceNames(now, columns)
    found: dict[str, list[Change]] = defaultdict(list)
    for old, new, old_spelled, new_spelled, old_verdict, new_verdict, n in now.engine.all(sql):
        change = Change(_as_checked(before.outcomes[old], old_verdict), _as_checked(now.outcomes[new], new_verdict), n)
        if change.before.scope == change.now.scope == "eligible":
            name = new_names.of(new_spelled)
            if fold(name) == fold(old_names.of(old_spelled)):
                found[name].append(change)
    return found


def _as_checked(outcome: Outcome, verdict: int | None) -> Outcome:
    if verdict is None:
        return outcome
    return outcome._replace(right=_PASSES.get(Verdict(verdict)))


class _SliceNames:
    """The names that one file gives the slices of a dimension."""

    def __init__(self, requests: Requests, columns: list[str]) -> None:
        values = {column.name: column.values for column in slice_columns(requests)}
        self.values = [values[column] for column in columns]

    def of(self, spellings: list[str]) -> str:
        return crossed(values[spelling] for values, spelling in zip(self.values, spellings, strict=True))


def _moves_for(gate: Gate, terms: Terms, dimension: str, value: str, changes: list[Change]) -> list[Moves]:
    """One slice's moves for a gate's check, or else for each of its classes."""
    in_slice = Moves(dimension=dimension or None, value=value or None, cells=[])
    if gate.check is not None:
        return [in_slice.but(check=gate.check, cells=_cells(changes, None))]
    found = []
    names: list[str | None] = [*gate.classes]
    for name in names or [terms.positive_class]:
        of_class = None if name == terms.positive_class else name
        found.append(in_slice.but(of_class=of_class, cells=_cells(changes, name)))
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


def _verdict_column(check: str, requests: Requests) -> str:
    return f"{requests.checks[check].alias}_verdict"


def identified(requests: Requests, checks: Iterable[str] = ()) -> str:
    """The kept rows, each with its `identity` as one value, and the verdicts of these checks."""
    added = [f"[{requests.identity}] AS identity"]
    added += [f"{requests.checks[name].verdict} AS {_verdict_column(name, requests)}" for name in checks]
    return f"(SELECT {', '.join(added)}, * FROM {requests.kept_rows})"
