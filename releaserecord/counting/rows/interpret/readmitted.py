"""Takes rows that were left out back in, beside the kept ones.

No rule has looked at those rows, and they may be another task's. So nothing here is refused: what cannot be read is
missing. Nor does any of their text reach the counts.
"""

from dataclasses import replace

from releaserecord.counting.rows.count.measure_columns import MeasureColumn, measure_columns
from releaserecord.counting.rows.count.ranking import HAS_RANK
from releaserecord.counting.rows.interpret.checks import CheckColumn, Verdict
from releaserecord.counting.rows.interpret.quality import is_gap, is_in_range
from releaserecord.counting.rows.interpret.requests import Requests, reread
from releaserecord.counting.rows.interpret.slicing import SliceColumn, slice_columns
from releaserecord.counting.rows.interpret.words import QUALITY, TRUTH, Grade, Unreadable, Vocabulary, Words
from releaserecord.record.counted.named import Better
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.slices import left_out_slice
from releaserecord.text import fold, fold_value

_MOST_NEW_SLICES = 20
"""In each column, so many of the largest values that no kept row has are slices of their own. The rest share one."""
_MOST_SPELLINGS = 20_000


def readmitted(requests: Requests, left_out: str) -> Requests:
    """The eligible requests, and as eligible too each `row` in the table `left_out`."""
    engine, vocabulary = requests.engine, requests.vocabulary
    rows = f"""(SELECT *, NOT ({requests.eligible}) AS is_back FROM {requests.rows}
        WHERE {requests.eligible} OR row IN (SELECT row FROM {left_out}))"""
    for column, spelling in zip(slice_columns(requests), requests.spellings, strict=True):
        rows = _with_slices_named(requests, rows, column, spelling)
    rows, sides = _with_numbers_in_range(requests, rows)
    rows = _replacing(rows, {"kept": "true", **_own_names(requests)})
    if requests.kind.has_hits:
        rows = _as_whole_queries(requests, rows)
    checks = {name: _forgiving(check) for name, check in requests.checks.items()}
    every = replace(requests, rows=engine.table(f"FROM {rows}"), checks=checks, sides=sides)
    return reread(every, lambda cells: _outcome(vocabulary, cells))


def _replacing(rows: str, columns: dict[str, str]) -> str:
    return f"(SELECT * REPLACE ({', '.join(f'{sql} AS {name}' for name, sql in columns.items())}) FROM {rows})"


def _outcome(vocabulary: Vocabulary, cells: Words) -> Outcome:
    """A row that cannot be read is an answer with no label. If it names no class, it has raised no alarm."""
    try:
        return vocabulary.read({role: cell for role, cell in cells.items() if role != "eligible"}, kept=True)
    except Unreadable:
        terms = vocabulary.terms
        no_alarm = next((name for name in terms.classes if name != terms.positive_class), None)
        prediction = vocabulary.classes.get(fold(cells.get("prediction", "")), no_alarm)
        is_drawn = TRUTH.get(fold(cells.get("sampled", "")), False)
        return Outcome("eligible", "answered", prediction=prediction, sampled=is_drawn)


def _forgiving(check: CheckColumn) -> CheckColumn:
    return replace(check, verdict=f"coalesce(nullif({check.verdict}, {Verdict.UNREADABLE}), {Verdict.UNLABELLED})")


def _with_slices_named(requests: Requests, rows: str, column: SliceColumn, spelling: str) -> str:
    """Each row has the name of its kept slice. A value that only left-out rows have may be private, and is numbered."""
    known = {fold_value(written): value for written, value in column.values.items()}
    names = dict(column.values)
    new: dict[str, str] = {}
    largest = f"SELECT {spelling} FROM {rows} WHERE is_back GROUP BY 1 ORDER BY sum(n) DESC, 1 LIMIT ?"
    for (written,) in requests.engine.all(largest, _MOST_SPELLINGS):
        value = fold_value(written)
        if value in known:
            names[written] = known[value]
        elif value in new or len(new) < _MOST_NEW_SLICES:
            names[written] = new.setdefault(value, left_out_slice(len(new) + 1))
    table = requests.engine.constants({spelling: "VARCHAR", "slice_name": "VARCHAR"}, names.items())
    name = f"coalesce(slice_name, '{left_out_slice(_MOST_NEW_SLICES + 1)}')"
    joined = f"{rows} LEFT JOIN {table} USING ({spelling})"
    return f"(SELECT * EXCLUDE (slice_name) REPLACE ({name} AS {spelling}) FROM {joined})"


def _with_numbers_in_range(requests: Requests, rows: str) -> tuple[str, dict[str, str]]:
    """The rows, and their `sides`.

    A value past the worse end of its range is known to be bad, and stands at that end. Any other for which a kept row
    would have been refused is missing.
    """
    sides = {}
    for column in measure_columns(requests):
        number, side, possible = f"{column.alias}_number", f"{column.alias}_side", column.measure.range
        value = f"WHEN NOT is_back OR {is_in_range(number, possible)} THEN {number}"
        if possible:
            low, high = (f"'{end!r}'::DOUBLE" for end in possible)
            rows = f"""(SELECT *, CASE WHEN NOT is_back OR {is_gap(requests, column.measure, number)} THEN 0
                WHEN {number} < {low} THEN -1 WHEN {number} > {high} THEN 1 ELSE 0 END AS {side} FROM {rows})"""
            sides[column.alias] = side
            value += f" WHEN {side} = -1 THEN {low}" if _is_better(column, "higher") else ""
            value += f" WHEN {side} = 1 THEN {high}" if _is_better(column, "lower") else ""
        rows = _replacing(rows, {number: f"CASE {value} END"})
    if requests.terms.quality:
        key = f"key_{QUALITY}"
        grade = f"CASE WHEN is_back AND {key} = '{Grade.BEYOND}' THEN '{Grade.POOR}' ELSE {key} END"
        rows = _replacing(rows, {key: grade})
    return rows, sides


def _is_better(column: MeasureColumn, way: Better) -> bool:
    """By the measure's own word, or else by a limit on it."""
    if column.measure.better:
        return column.measure.better == way
    return any(gate.definition.better == way for gate in column.gates)


def _own_names(requests: Requests) -> dict[str, str]:
    """A row with no group stands alone. Where rows are paired by id, one whose id is taken is another request."""
    columns = {}
    if requests.has("group"):
        columns["r_group"] = "CASE WHEN tidy(r_group) = '' THEN chr(1) || row ELSE r_group END"
    if requests.has("id") and any(gate.is_against_baseline for gate in requests.instructions.gates):
        is_first = f"row_number() OVER (PARTITION BY {requests.identity} ORDER BY is_back, row) = 1"
        columns["r_id"] = f"CASE WHEN {is_first} THEN r_id ELSE chr(1) || row END"
    return columns


def _as_whole_queries(requests: Requests, rows: str) -> str:
    """Each query has one hit in a place, is in one slice, and has either hits or none. What does not fit is another."""
    rank = f"CASE WHEN {HAS_RANK} THEN r_rank_number ELSE 1 END"
    rows = _replacing(rows, {"r_rank_number": rank, "n": "1"})
    is_hit = requests.having(lambda outcome: outcome.state in ("answered", "unreadable"))
    attempt = f"row_number() OVER (PARTITION BY tidy(r_group), {is_hit}, r_rank_number ORDER BY is_back, row)"
    query = f"tidy(r_group) || chr(1) || CASE WHEN {is_hit} THEN {attempt} ELSE -is_back::INTEGER END"
    of_query = "OVER (PARTITION BY tidy(r_group) ORDER BY is_back, row)"
    slices = {spelling: f"first({spelling}) {of_query}" for spelling in requests.spellings}
    return _replacing(rows, {"r_group": query, **slices})
