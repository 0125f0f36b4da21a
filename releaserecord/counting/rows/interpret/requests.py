"""A file's rows as requests: each with an outcome, a weight and its slice values.

To read a file for a new release, call `steps.read_requests`, which applies the rules as well.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from releaserecord.counting.rows.interpret.checks import CheckColumn, Verdict, check_columns
from releaserecord.counting.rows.interpret.keys import keys_of
from releaserecord.counting.rows.interpret.unreadable import unreadable_cells, unreadable_check, unreadable_counts
from releaserecord.counting.rows.interpret.words import Unreadable, Vocabulary, Words
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.problems import Problem, refuse_if_any
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer, is_on_the_curve
from releaserecord.stats.curve import Scores

_MOST_UNREADABLE = 2_000
"""Reading stops at so many unreadable combinations for one role, so that a wrong column is refused quickly."""

Choice = Callable[[Outcome], bool]
"""Picks some outcomes."""
Totals = list[tuple[Outcome, int]]
"""Outcomes, each with its number of requests."""
_Combination = tuple[Any, ...]
"""A row's `kept`, and then its keys."""


@dataclass(frozen=True)
class Requests(RowsFile):
    """A file whose `rows` each have an `outcome_index`."""

    outcomes: list[Outcome]
    """Each outcome that the file has, once."""
    sums: str
    """A small relation: `n`, and each check's verdicts, summed by keys, `outcome_index` and spellings."""
    checks: dict[str, CheckColumn]
    sides: dict[str, str] = field(default_factory=dict)
    """With left-out rows, by a measure's alias: a column that is -1 below its range, 1 above it, and else 0."""

    def having(self, choice: Choice) -> str:
        """SQL that is true for the rows with a chosen outcome."""
        chosen = [[index] for index, outcome in enumerate(self.outcomes) if choice(outcome)]
        if len(chosen) == len(self.outcomes):
            return "true"
        return f"outcome_index IN (FROM {self.engine.constants({'outcome_index': 'INTEGER'}, chosen)})"

    @property
    def eligible(self) -> str:
        """SQL that is true for the eligible rows."""
        return self.having(lambda outcome: outcome.scope == "eligible")

    def scores(self, role: str, direction: int, choice: Choice, rows: str | None = None) -> Scores | None:
        """The scores of the chosen outcomes, or None unless each has one.

        `rows` is a relation to take them from in place of the whole file, with one request in each row.
        """
        is_weighted = self.has("count") and rows is None
        columns = f"coalesce({direction} * r_{role}_number, 'nan') AS score, outcome_index"
        if is_weighted:
            columns += ", n"
        sql = f"SELECT {columns} FROM {rows or self.rows} WHERE {self.having(choice)} AND n > 0"
        values, outcome_indices, *weights = self.engine.arrays(sql)
        if len(values) == 0 or not np.isfinite(values).all():
            return None
        return Scores(values, outcome_indices, weights[0] if is_weighted else None)


def totals(requests: Requests, rows: str | None = None) -> Totals:
    """Every outcome in order, with its number of requests in the whole file, or else in the relation `rows`."""
    sql = f"SELECT outcome_index, sum(n) FROM {rows or requests.sums} GROUP BY 1"
    sums = Counter(dict(requests.engine.all(sql)))
    return [(outcome, sums[index]) for index, outcome in enumerate(requests.outcomes)]


@dataclass
class _Meanings:
    """What each combination of keys in a file means."""

    outcome_indices: dict[Outcome, int] = field(default_factory=dict)
    readable: list[_Combination] = field(default_factory=list)
    """Each is followed by the index of its outcome."""
    unreadable: dict[str, list[_Combination]] = field(default_factory=lambda: defaultdict(list))
    """By the role that is at fault."""


def interpret(file: RowsFile) -> Requests:
    """Gives each row its outcome. Raises Refusal for cells that cannot be read."""
    engine = file.engine
    vocabulary = file.vocabulary
    checks = check_columns(file)
    keys = keys_of(file, vocabulary, checks)
    types = {"kept": "BOOLEAN"} | {f"key_{role}": "VARCHAR" for role in keys}
    columns = ", ".join(types)
    rows = _with_keys(file, keys)
    with engine.reporting(f"Counting {file.loaded.path.name}"):
        sums = _summed(file, rows, [columns, *file.spellings], checks)
        meanings = _read_combinations(vocabulary, list(keys), _distinct(file, columns, sums))
        problems = []
        for role, combinations in meanings.unreadable.items():
            at_fault = f"{rows} JOIN {engine.constants(types, combinations)} USING ({columns})"
            problems.append(unreadable_cells(file, role, at_fault))
        refuse_if_any([*problems, *unreadable_counts(file)])
    indices = engine.constants(types | {"outcome_index": "INTEGER"}, meanings.readable)
    requests = Requests(
        engine=engine,
        loaded=file.loaded,
        instructions=file.instructions,
        joined=file.joined,
        outcomes=list(meanings.outcome_indices),
        rows=engine.view(f"FROM {rows} JOIN {indices} USING ({columns})"),
        sums=engine.view(f"FROM {sums} JOIN {indices} USING ({columns})"),
        checks=checks,
    )
    refuse_if_any(_unreadable_checks(requests))
    return requests


def reread(requests: Requests, read: Callable[[Words], Outcome]) -> Requests:
    """The same `rows`, which may have been changed, with the outcomes that `read` gives for their keys."""
    engine = requests.engine
    keys = [name for name, *_ in engine.all(f"DESCRIBE {requests.rows}") if name.startswith("key_")]
    roles, columns = [key.removeprefix("key_") for key in keys], ", ".join(keys)
    rows = f"(SELECT * EXCLUDE (outcome_index) FROM {requests.rows})"
    sums = _summed(requests, rows, ["kept", columns, *requests.spellings], requests.checks)
    outcome_indices: dict[Outcome, int] = {}
    combinations = []
    for cells in _distinct(requests, columns, sums):
        outcome = read(dict(zip(roles, cells, strict=True)))
        combinations.append((*cells, outcome_indices.setdefault(outcome, len(outcome_indices))))
    indices = engine.constants(dict.fromkeys(keys, "VARCHAR") | {"outcome_index": "INTEGER"}, combinations)
    return replace(
        requests,
        outcomes=list(outcome_indices),
        rows=engine.view(f"FROM {rows} JOIN {indices} USING ({columns})"),
        sums=engine.view(f"FROM {sums} JOIN {indices} USING ({columns})"),
    )


def _summed(file: RowsFile, rows: str, columns: list[str], checks: dict[str, CheckColumn]) -> str:
    selected = [*columns, "sum(n) AS n"]
    for check in checks.values():
        selected += check.sums
    return file.engine.table(f"SELECT {', '.join(selected)} FROM {rows} GROUP BY ALL")


def _unreadable_checks(requests: Requests) -> Iterator[Problem]:
    """Only answers are checked. One that is withheld is on the curve, for which it must be right or wrong."""
    for name, check in requests.checks.items():
        if name in requests.instructions.right_when:
            is_counted = requests.having(is_on_the_curve)
        else:
            is_counted = requests.having(is_eligible_answer)
        if requests.engine.value(
            f"SELECT sum({check.sum_of(Verdict.UNREADABLE)}) FROM {requests.sums} WHERE {is_counted}"
        ):
            yield unreadable_check(requests, check, f"(FROM {requests.rows} WHERE {is_counted})")


def _with_keys(file: RowsFile, keys: dict[str, str]) -> str:
    """The file's rows, with a `key_<role>` for each key."""
    named = ", ".join(f"{sql} AS key_{role}" for role, sql in keys.items())
    return file.engine.view(f"SELECT *, {named} FROM {file.rows}")


def _distinct(file: RowsFile, columns: str, relation: str) -> Iterator[_Combination]:
    """They are sorted so that outcomes are numbered alike whatever the order of the rows."""
    result = file.engine.connection.execute(f"SELECT DISTINCT {columns} FROM {relation} ORDER BY ALL")
    while batch := result.fetchmany(10_000):
        yield from batch


def _read_combinations(vocabulary: Vocabulary, roles: list[str], combinations: Iterator[_Combination]) -> _Meanings:
    meanings = _Meanings()
    for combination in combinations:
        kept, *cells = combination
        try:
            outcome = vocabulary.read(dict(zip(roles, cells, strict=True)), kept)
        except Unreadable as fault:
            meanings.unreadable[fault.role].append(combination)
            if len(meanings.unreadable[fault.role]) > _MOST_UNREADABLE:
                break
        else:
            index = meanings.outcome_indices.setdefault(outcome, len(meanings.outcome_indices))
            meanings.readable.append((*combination, index))
    return meanings
