"""Rules for the columns of measures. They look only at the rows that a measure is over."""

from collections.abc import Iterator

from releaserecord.counting.readers.loaded import FoundRows
from releaserecord.counting.rows.count.measures import MeasureColumn, measure_columns
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.problems import Problem
from releaserecord.record.base import LARGEST_COUNT
from releaserecord.record.figures.interval import Interval

_STORABLE = Interval(-LARGEST_COUNT, LARGEST_COUNT)


def values_are_numbers(requests: Requests) -> Iterator[Problem]:
    """A word such as `timeout` may stand for the worst value of all, so only the bundle can say that it is a gap."""
    for column in measure_columns(requests):
        gaps = requests.engine.constants({"word": "VARCHAR"}, [[word] for word in requests.vocabulary.no_label])
        is_word = f"{column.alias} != '' AND fold({column.alias}) NOT IN (FROM {gaps})"
        if found := _find(column, is_word, column.alias):
            fix = "give a number with no unit; for a missing value leave the cell empty"
            fix += ", or list the word under `rows.values.unlabelled`"
            yield _problem(column, found, "where it needs a finite number", fix)


def values_are_in_range(requests: Requests) -> Iterator[Problem]:
    """The bound on a mean holds only if no value can be outside the range."""
    for column in measure_columns(requests):
        low, high = column.measure.range or _STORABLE
        is_outside = f"{column.number} NOT BETWEEN '{low!r}'::DOUBLE AND '{high!r}'::DOUBLE"
        if found := _find(column, is_outside, f"whole({column.number}::VARCHAR)"):
            fix = f"correct the value, or make `measures.{column.name}.range` hold every value that can occur"
            yield _problem(column, found, f"outside the range from {low:g} to {high:g}", fix)


def a_query_has_one_value(requests: Requests) -> Iterator[Problem]:
    """A ranking's request is the query, so its rows cannot give it two values."""
    if not requests.kind.has_hits:
        return
    for column in measure_columns(requests):
        torn = f"""SELECT tidy(r_group) FROM {requests.rows} WHERE {column.applies}
            GROUP BY 1 HAVING min({column.number}) < max({column.number})"""
        is_torn = f"{column.number} IS NOT NULL AND tidy(r_group) IN ({torn})"
        if found := _find(column, is_torn, f"whole({column.number}::VARCHAR)"):
            fix = "give a query's value on one of its rows, or the same value on each"
            yield _problem(column, found, "where a query has one value", fix)


def _find(column: MeasureColumn, condition: str, shown: str) -> FoundRows | None:
    requests = column.requests
    return requests.loaded.find(requests.engine, requests.rows, f"{column.applies} AND {condition}", shown)


def _problem(column: MeasureColumn, found: FoundRows, fault: str, fix: str) -> Problem:
    """A cell is shown in the file that holds it."""
    requests = column.requests
    message = f"the column `{column.measure.column}` of the measure `{column.name}` holds {found.shown}, {fault}"
    if joined := requests.joined_file_with(column.alias):
        sql = f"SELECT DISTINCT {joined.row_column} FROM {requests.rows} WHERE list_contains(?, row)"
        rows = [row for (row,) in requests.engine.all(sql, found.rows)]
        return joined.loaded.problem("bad-number", message, rows, found.total, fix)
    return requests.loaded.problem("bad-number", message, found.rows, found.total, fix)
