"""Sums sliced requests into what a record stores of them."""

from collections import Counter

from releaserecord.counting.privacy import without_folders, without_names
from releaserecord.counting.rows.blocks import Blocks
from releaserecord.counting.rows.curve import count_curve
from releaserecord.counting.rows.pairs import count_pairs
from releaserecord.counting.rows.ranking import QueryBlocks, ineligible_queries
from releaserecord.counting.rows.requests import Requests, totals
from releaserecord.counting.rows.slicing import WHOLE, Sliced
from releaserecord.record.counts import Counts
from releaserecord.record.evaluation import Results
from releaserecord.record.reading import Reading


def count_results(sliced: Sliced) -> Results:
    """Raises Refusal for a ranking whose ranks cannot be counted."""
    requests = sliced.requests
    with requests.engine.reporting(f"Counting {requests.loaded.path.name}"):
        if requests.terms.kind == "ranking":
            return _results(sliced, QueryBlocks(sliced), ineligible_queries(requests))
        ineligible = sum(n for outcome, n in totals(requests) if outcome.scope == "ineligible")
        results = _results(sliced, Blocks(sliced), ineligible)
        curve = count_curve(requests, results.counts.coverage.answered)
        return results.but(risk_coverage=curve, pairs=count_pairs(sliced))


def _results(sliced: Sliced, blocks: Blocks | QueryBlocks, ineligible: int) -> Results:
    """What every kind of evaluation has."""
    whole: Counts = blocks.by(WHOLE)[""]
    return Results(
        counts=whole.but(coverage=whole.coverage.but(ineligible=ineligible)),
        slices={name: blocks.by(value) for name, value in sliced.dimensions.items()},
        reading=_reading(sliced.requests),
    )


def _reading(requests: Requests) -> Reading:
    in_scope: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for outcome, n in totals(requests):
        in_scope[outcome.scope] += n
        if outcome.state == "answered" and outcome.right is False:
            wrong[outcome.scope] += n
    loaded = requests.loaded
    return Reading(
        requests=in_scope.total(),
        left_out=in_scope["left_out"],
        left_out_wrong=wrong["left_out"],
        ineligible_wrong=wrong["ineligible"],
        where=without_names(loaded.where, loaded),
        title_rows=loaded.title_rows,
        blank_rows=loaded.blank_rows,
        ids_checked=requests.has("id") or requests.terms.kind == "ranking",
        weighted=requests.has("count"),
        model=without_folders(loaded.run.model) or None,
        date=loaded.run.date or None,
    )
