"""The rule against totals in a table of counts."""

from collections.abc import Iterator

from releaserecord.counting.readers.totals import TOTAL
from releaserecord.counting.rows.requests import Requests
from releaserecord.problems import Problem


def no_row_adds_up_others(requests: Requests) -> Iterator[Problem]:
    """Rows that are named as totals, or left blank as ROLLUP leaves them, would count their requests again."""
    if not requests.has("count"):
        return
    loaded = requests.loaded
    for column in (*requests.spellings, "leftmost"):
        if column not in loaded.found or not _holds_totals(requests, column):
            continue
        found = loaded.find(requests.engine, requests.kept_rows, _looks_like_total(column), column)
        if found:
            message = f"some rows of `{loaded.column(column)}` are totals of the others, not requests"
            yield loaded.problem("bad-table", message, found.rows, found.total, "remove the totals and subtotals")
            return


def _is_named_total(column: str) -> str:
    return f"regexp_full_match(fold({column}), '{TOTAL}')"


def _looks_like_total(column: str) -> str:
    return f"({_is_named_total(column)} OR fold({column}) IN ('', 'all', '(all)', 'null'))"


def _holds_totals(requests: Requests, column: str) -> bool:
    """Each level of a ROLLUP counts every request once more, so its rows hold a whole multiple of the rest."""
    by_outcome = f"""SELECT bool_or({_is_named_total(column)}) AS named,
        coalesce(sum(n) FILTER ({_looks_like_total(column)}), 0) AS part, sum(n) - part AS rest
        FROM {requests.kept_rows} GROUP BY outcome_index"""
    sql = f"SELECT min(part / rest), max(part / rest), count(*), bool_or(named) FROM ({by_outcome}) WHERE rest > 0"
    least, most, outcomes, any_named = requests.engine.all(sql)[0]
    if not least or least != most or most != int(most):
        return False
    # With one outcome, a blank slice could be as large as the rest by chance.
    return bool(outcomes > 1 or any_named)
