"""Rules for the numbers of measures and checks. They look only at the rows that each is over."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.counting.readers.loaded import FoundRows
from releaserecord.counting.rows.count.measure_columns import (
    MeasureColumn,
    measure_columns,
    peoples_column,
)
from releaserecord.counting.rows.interpret.keys import among
from releaserecord.counting.rows.interpret.quality import is_in_range
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.unreadable import unreadable_cells
from releaserecord.problems import Problem
from releaserecord.record.counted.outcome import is_on_the_curve
from releaserecord.record.figures.interval import Interval


def values_are_numbers(requests: Requests) -> Iterator[Problem]:
    """A word such as `timeout` may stand for the worst value of all, so only the bundle can say that it is a gap."""
    for column in _columns_of_numbers(requests):
        gaps = requests.engine.constants({"word": "VARCHAR"}, [[word] for word in requests.vocabulary.no_label])
        is_word = f"{column.alias} != '' AND fold({column.alias}) NOT IN (FROM {gaps})"
        if found := _find(column, is_word, column.alias):
            fix = "give a number with no unit; for a missing value leave the cell empty"
            fix += ", or list the word under `rows.values.unlabelled`"
            yield _problem(column, found, "where it needs a finite number", fix)


def _columns_of_numbers(requests: Requests) -> list[MeasureColumn]:
    return [*measure_columns(requests), *filter(None, [peoples_column(requests)])]


def compared_cells_are_numbers(requests: Requests) -> Iterator[Problem]:
    """A word in place of a prediction may be a refusal, a crash or a wild guess. Only the bundle can say which."""
    if not requests.instructions.errors:
        return
    fixes = {
        "label": "for a missing label leave the cell empty, or list the word under `rows.values.unlabelled`",
        "prediction": "for no answer leave the cell empty, or list the word under `rows.values.escalated` or `errored`",
    }
    name = next(iter(requests.instructions.errors))
    for role, fix in fixes.items():
        alias = f"r_{role}"
        is_word = f"{alias} != '' AND NOT ({among(requests, alias, requests.vocabulary.no_label)})"
        if found := _in_answers(requests, is_word if role == "label" else f"{alias} != ''", alias):
            message = f"the measure `{name}` holds {found.shown}, where a {role} must be a finite number"
            yield _in_its_file(requests, alias, message, found, f"give a number with no unit; {fix}")


def relative_errors_are_defined(requests: Requests) -> Iterator[Problem]:
    """No miss is a share of 0."""
    for name, measure in requests.instructions.errors.items():
        is_undefined = "r_label_number = 0 AND r_prediction_number != 0"
        if measure.is_share and (found := _in_answers(requests, is_undefined, "'0'")):
            message = f"the measure `{name}` holds {found.shown}, so the relative error is undefined"
            fix = "use `of: absolute_error`; if 0 marks a missing label, list it under `rows.values.unlabelled`"
            yield _in_its_file(requests, "r_label", message, found, fix)


def _in_answers(requests: Requests, condition: str, shown: str) -> FoundRows | None:
    """Finding each row's outcome is slower, so a clean column is cleared without it."""
    engine, loaded = requests.engine, requests.loaded
    if not engine.all(f"SELECT 1 FROM {loaded.view} WHERE {condition} LIMIT 1"):
        return None
    return loaded.find(engine, requests.rows, f"{requests.having(is_on_the_curve)} AND n > 0 AND {condition}", shown)


def scores_are_numbers(requests: Requests) -> Iterator[Problem]:
    """So is a word among the scores of an AUC. Under a cutoff, such a row cannot be read at all."""
    if requests.terms.cutoff or not requests.has("positive_score"):
        return
    gaps = requests.engine.constants({"word": "VARCHAR"}, [[word] for word in requests.vocabulary.no_label])
    is_word = f"r_positive_score != '' AND fold(r_positive_score) NOT IN (FROM {gaps})"
    is_answer = requests.having(is_on_the_curve)
    answers = f"(FROM {requests.rows} WHERE {is_word} AND {is_answer})"
    if requests.engine.all(f"FROM {answers} LIMIT 1"):
        fix = "for a missing score leave the cell empty, or list the word under `rows.values.unlabelled`"
        yield replace(unreadable_cells(requests, "positive_score", answers), fix=fix)


def values_are_in_range(requests: Requests) -> Iterator[Problem]:
    """The bound on a mean holds only if no value can be outside the range."""
    for column in _columns_of_numbers(requests):
        yield from _outside_range(requests, "measure", column.name, column.alias, column.measure.range, column.is_read)


def checked_numbers_are_in_range(requests: Requests) -> Iterator[Problem]:
    """A marker such as -1 would pass `at_most: 0`. An answer that is withheld is still right or wrong on the curve."""
    for name, column in requests.checks.items():
        if column.check.needs_number:
            answers = requests.having(is_on_the_curve)
            yield from _outside_range(requests, "check", name, column.alias, column.check.range, f"{answers} AND n > 0")


def _outside_range(
    requests: Requests, what: str, name: str, alias: str, possible: Interval | None, applies: str
) -> Iterator[Problem]:
    """With no range, a negative number is outside it, as it more often marks a gap than is a value."""
    number = f"{alias}_number"
    is_outside = f"isfinite({number}) AND NOT {is_in_range(number, possible)}"
    engine, loaded = requests.engine, requests.loaded
    # Finding each row's outcome is slower, so a clean column is cleared without it.
    if not engine.all(f"SELECT 1 FROM {loaded.view} WHERE {is_outside} LIMIT 1"):
        return
    found = loaded.find(engine, requests.rows, f"{applies} AND {is_outside}", f"whole({number}::VARCHAR)")
    if found is None:
        return
    key = f"`{what}s.{name}.range`"
    if possible:
        fault = f"outside the range from {possible.low:g} to {possible.high:g}"
        fix = f"correct the value, or make {key} hold every value that can occur"
    else:
        fault = "and a negative or huge number needs a `range`"
        fix = f"if such values can occur, give {key} as `[least, greatest]`"
    if what == "measure" and name in requests.instructions.errors:
        message = f"the measure `{name}` is off by {found.shown}, which is {fault}"
        yield _in_its_file(requests, "r_prediction", message, found, fix)
        return
    fix += "; if a negative number marks a gap, list it, as in `rows.values: {unlabelled: [-1]}`"
    yield _in_its_file(requests, alias, f"the {what} `{name}` holds {found.shown}, {fault}", found, fix)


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
    return requests.loaded.find(requests.engine, requests.rows, f"{column.is_read} AND {condition}", shown)


def _problem(column: MeasureColumn, found: FoundRows, fault: str, fix: str) -> Problem:
    message = f"the measure `{column.name}` holds {found.shown}, {fault}"
    return _in_its_file(column.requests, column.alias, message, found, fix)


def _in_its_file(requests: Requests, alias: str, message: str, found: FoundRows, fix: str) -> Problem:
    """A cell is shown in the file that holds it, and `message` follows the name of its column."""
    message = f"the column `{requests.loaded.column(alias)}` of {message}"
    if joined := requests.joined_file_with(alias):
        sql = f"SELECT DISTINCT {joined.row_column} FROM {requests.rows} WHERE list_contains(?, row)"
        rows = [row for (row,) in requests.engine.all(sql, found.rows)]
        return joined.loaded.problem("bad-number", message, rows, found.total, fix)
    return requests.loaded.problem("bad-number", message, found.rows, found.total, fix)
