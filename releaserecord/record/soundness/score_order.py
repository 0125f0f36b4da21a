"""The counts behind an AUC must fit the requests that they are of."""

from itertools import pairwise

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, disagree, require
from releaserecord.record.counted.parts import NEGATIVE, POSITIVE
from releaserecord.record.counted.score_order import ScoreOrder
from releaserecord.record.counted.tally import Tally


def check_score_order(tally: Tally, place: Place) -> Problems:
    """`place` is that of the block of counts."""
    order, at = tally.counts.score_order, (*place, "score_order")
    if order is None:
        return
    positives, negatives = tally.total(POSITIVE), tally.total(NEGATIVE)
    if order.positives > positives or order.negatives > negatives:
        yield disagree(at, f"has more than the {positives:,} real cases, or the {negatives:,} others")
    if order.twice_u > 2 * order.positives * order.negatives:
        yield disagree((*at, "twice_u"), f"is {order.twice_u:,}, which is over twice the number of pairs")
    if order.curve and not _rises_to_the_totals(order):
        yield disagree((*at, "curve"), "does not rise from none of the requests to all of them")
    if tally.counts.groups:
        yield from require(order, at, "groups")
    for requests, (squares, largest) in zip((positives, negatives), order.groups or (), strict=False):
        if not largest**2 + requests - largest <= squares <= largest * requests:
            yield disagree((*at, "groups"), f"has sizes that no groups of {requests:,} requests could have")


def _rises_to_the_totals(order: ScoreOrder) -> bool:
    has_its_ends = order.curve[0] == (0, 0) and order.curve[-1] == (order.negatives, order.positives)
    steps = pairwise(order.curve)
    return has_its_ends and all(
        low.negatives <= high.negatives and low.positives <= high.positives for low, high in steps
    )
