"""Rules on the rows of one query."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.counting.rows.count.ranking import HAS_RANK, hits_of, is_hit
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem


def no_rank_is_shared(sliced: Sliced) -> Iterator[Problem]:
    """With ties, the top k places could hold more than k hits."""
    requests = sliced.requests
    ranked = f"(FROM {hits_of(sliced)} WHERE {HAS_RANK})"
    for tie in repeated(requests.engine, requests.loaded, ranked, "tidy(r_group), rank", "rank", "rank"):
        yield replace(tie, fix="give each hit of a query its own rank, in the order that users see them")


def a_querys_rows_agree(sliced: Sliced) -> Iterator[Problem]:
    """A query is one request. If its rows disagreed it would be counted twice, or with only some of its hits."""
    requests = sliced.requests
    facts = ", ".join([is_hit(requests), *sliced.value_columns])
    yield from _differing(requests, sliced.rows, f"({facts})", "their slice values, or whether it was answered")
    yield from _differing(requests, requests.kept_rows, requests.eligible, "whether it is eligible")


def a_querys_checks_agree(sliced: Sliced) -> Iterator[Problem]:
    """A check is of the query, so its hits may not give it different verdicts."""
    requests = sliced.requests
    hits = f"(FROM {sliced.rows} WHERE {is_hit(requests)})"
    for name, check in requests.checks.items():
        for problem in _differing(requests, hits, check.verdict, f"the check `{name}`"):
            yield replace(problem, fix="a check is of the whole query: give each of its rows the same value")


def _differing(requests: Requests, rows: str, facts: str, what: str) -> Iterator[Problem]:
    mixed = f"SELECT tidy(r_group) FROM {rows} GROUP BY 1 HAVING count(DISTINCT {facts}) > 1"
    found = requests.loaded.find(requests.engine, rows, f"tidy(r_group) IN ({mixed})", "r_group")
    if found:
        message = f"the rows of the query {found.shown} differ in {what}"
        yield requests.loaded.problem("counts-disagree", message, found.rows, found.total)
