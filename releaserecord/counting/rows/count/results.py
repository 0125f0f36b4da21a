"""Sums sliced requests into what a record stores of them."""

from releaserecord.counting.rows.count.blocks import Blocks
from releaserecord.counting.rows.count.curve import count_curve
from releaserecord.counting.rows.count.measures import with_measures
from releaserecord.counting.rows.count.pairs import count_pairs
from releaserecord.counting.rows.count.ranking import QueryBlocks, ineligible_queries
from releaserecord.counting.rows.count.reading import reading_of
from releaserecord.counting.rows.count.score_order import with_score_orders
from releaserecord.counting.rows.interpret.requests import totals
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.evaluation import Results


def count_results(sliced: Sliced) -> Results:
    """Raises Refusal for a ranking whose ranks cannot be counted."""
    requests = sliced.requests
    results = count_for_gates(sliced)
    with requests.engine.reporting(f"Counting {requests.loaded.path.name}"):
        results = results.but(reading=reading_of(requests))
        if requests.kind.has_hits:
            return results
        curve = count_curve(requests, results.counts.coverage.answered) if requests.kind.takes_threshold else []
        return results.but(risk_coverage=curve, pairs=count_pairs(sliced))


def count_for_gates(sliced: Sliced) -> Results:
    """Only the counts and the slices, which are all that gates are judged on."""
    requests = sliced.requests
    with requests.engine.reporting(f"Counting {requests.loaded.path.name}"):
        if requests.kind.has_hits:
            return _results(sliced, QueryBlocks(sliced), ineligible_queries(requests))
        ineligible = sum(n for outcome, n in totals(requests) if outcome.scope == "ineligible")
        return _results(sliced, Blocks(sliced), ineligible)


def _results(sliced: Sliced, blocks: Blocks | QueryBlocks, ineligible: int) -> Results:
    whole: Counts = blocks.by(WHOLE)[""]
    results = Results(
        counts=whole.but(coverage=whole.coverage.but(ineligible=ineligible)),
        slices={name: blocks.by(value) for name, value in sliced.dimensions.items()},
    )
    return with_measures(with_score_orders(results, sliced), sliced)
