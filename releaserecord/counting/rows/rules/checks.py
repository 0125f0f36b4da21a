"""Rules on the columns of checks."""

from collections.abc import Iterator

from releaserecord.counting.rows.count.ranking import is_hit
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.problems import Problem


def a_querys_rows_agree(sliced: Sliced) -> Iterator[Problem]:
    """In a ranking a check is of the query, so its hits may not give it different verdicts."""
    requests = sliced.requests
    if requests.terms.kind != "ranking":
        return
    hits = f"(FROM {sliced.rows} WHERE {is_hit(requests)})"
    for name, check in requests.checks.items():
        mixed = f"SELECT tidy(r_group) FROM {hits} GROUP BY 1 HAVING count(DISTINCT {check.verdict}) > 1"
        found = requests.loaded.find(requests.engine, hits, f"tidy(r_group) IN ({mixed})", "r_group")
        if found:
            message = f"the rows of the query {found.shown} differ in the check `{name}`"
            fix = "a check is of the whole query: give each of its rows the same value"
            yield requests.loaded.problem("counts-disagree", message, found.rows, found.total, fix)
