"""Counts a ranking whose rows are judged hits. Its requests are the queries that they belong to."""

from collections import defaultdict
from collections.abc import Iterator

from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.interpret.slicing import Sliced, in_order
from releaserecord.problems import Problem, refuse_if_any
from releaserecord.record.counted.counts import Counts, Coverage, LabelCompletion
from releaserecord.record.counted.groups import Squares
from releaserecord.record.counted.named import CheckCounts
from releaserecord.record.kinds.ranking import QUERY_METRICS

HAS_RANK = "coalesce(isfinite(r_rank_number) AND r_rank_number >= 1 AND r_rank_number = floor(r_rank_number), false)"
"""SQL that is true where the rank is a whole number from 1."""


def is_hit(requests: Requests) -> str:
    """SQL that is false for the one row of a query that went unanswered."""
    return requests.having(lambda outcome: outcome.state == "answered")


def hits_of(sliced: Sliced) -> str:
    """A relation with the eligible hits, and the `rank` of each as text."""
    rank = "whole(coalesce(r_rank_number::VARCHAR, r_rank))"
    return f"(SELECT *, {rank} AS rank FROM {sliced.rows} WHERE {is_hit(sliced.requests)})"


def ineligible_queries(requests: Requests) -> int:
    """How many queries are outside the eligibility rule."""
    is_ineligible = requests.having(lambda outcome: outcome.scope == "ineligible")
    sql = f"SELECT count(DISTINCT tidy(r_group)) FROM {requests.rows} WHERE {is_ineligible}"
    return int(requests.engine.value(sql))


def value_of_hits(metric: str, requests: Requests) -> str:
    """An SQL aggregate for a query's value, which is NULL if an unjudged hit could change it."""

    def value(is_relevant: Choice) -> str:
        hits = requests.having(lambda outcome: outcome.state == "answered" and is_relevant(outcome))
        top = f"FILTER ({hits} AND r_rank_number <= {requests.terms.k})"
        facts = {"relevant_hits": f"count(*) {top}", "first_place": f"min(r_rank_number) {top}"}
        return f"({QUERY_METRICS[metric].formula.format(**facts)})::DOUBLE"

    least, most = value(lambda outcome: outcome.right is True), value(lambda outcome: outcome.right is not False)
    return f"CASE WHEN {least} = {most} THEN {least} END"


class QueryBlocks:
    """Counts the queries of each slice. Making one raises Refusal for a rank or a weight that cannot be counted."""

    def __init__(self, sliced: Sliced) -> None:
        refuse_if_any(_bad_numbers(sliced))
        self.engine = sliced.requests.engine
        self.checks = sliced.requests.checks
        self.queries = _queries(sliced)

    def by(self, value: str) -> dict[str, Counts]:
        """A block for each value of an SQL expression, in order."""
        sums = "count(*), count_if(answered), count_if(errored), sum(relevant), sum(irrelevant), sum(unjudged)"
        sums += ", sum(relevant * relevant), sum((relevant + unjudged) * (relevant + unjudged))"
        rows = self.engine.all(f"SELECT {value}, {sums} FROM {self.queries} GROUP BY 1")
        checks = self._checks_by(value)
        blocks = {}
        for name, eligible, answered, errored, relevant, irrelevant, unjudged, least, most in rows:
            blocks[name] = Counts(
                coverage=Coverage(eligible=eligible, answered=answered, errored=errored),
                label_completion=LabelCompletion(labelled=relevant + irrelevant, unlabelled=unjudged),
                relevant=relevant,
                relevant_squares=Squares(least, most),
                checks=checks[name],
            )
        return {name: blocks[name] for name in in_order(blocks)}

    def _checks_by(self, value: str) -> dict[str, dict[str, CheckCounts]]:
        found: dict[str, dict[str, CheckCounts]] = defaultdict(dict)
        for name, check in self.checks.items():
            verdicts = (Verdict.PASSED, Verdict.FAILED, Verdict.UNLABELLED)
            sums = ", ".join(f"count(*) FILTER ({check.alias}_verdict = {verdict})" for verdict in verdicts)
            sql = f"SELECT {value}, {sums} FROM {self.queries} GROUP BY 1"
            for value_name, passed, failed, unlabelled in self.engine.all(sql):
                found[value_name][name] = CheckCounts(passed=passed, failed=failed, unlabelled=unlabelled)
        return found


def _queries(sliced: Sliced) -> str:
    """A relation with a row for each eligible query: its slice values, its state, and what its top places hold."""
    requests = sliced.requests

    def top_hits(right: bool | None) -> str:
        chosen = requests.having(lambda outcome: outcome.state == "answered" and outcome.right is right)
        return f"count(*) FILTER ({chosen} AND r_rank_number <= {requests.terms.k})"

    is_error = requests.having(lambda outcome: outcome.state == "errored")
    verdicts = [
        f"min({check.verdict}) FILTER ({is_hit(requests)}) AS {check.alias}_verdict"
        for check in requests.checks.values()
    ]
    return requests.engine.table(
        f"""SELECT {", ".join(["tidy(r_group) AS query", *sliced.value_columns, *verdicts])},
            bool_or({is_hit(requests)}) AS answered, bool_or({is_error}) AS errored,
            {top_hits(True)} AS relevant, {top_hits(False)} AS irrelevant, {top_hits(None)} AS unjudged
        FROM {sliced.rows} GROUP BY ALL"""
    )


def _bad_numbers(sliced: Sliced) -> Iterator[Problem]:
    engine, loaded = sliced.requests.engine, sliced.requests.loaded
    if sliced.requests.has("count") and (many := loaded.find(engine, sliced.rows, "n != 1", "n")):
        fix = "give each hit its own row; if the column means something else, write `columns: {count: none}`"
        yield loaded.problem("bad-number", "a ranking's row cannot stand for many", many.rows, many.total, fix)
    if unranked := loaded.find(engine, hits_of(sliced), f"NOT {HAS_RANK}", "rank"):
        fix = "ranks are whole numbers from 1; a query with no hits is one row with the outcome `escalated`"
        yield loaded.problem("bad-number", f"the rank is {unranked.shown}", unranked.rows, unranked.total, fix)
