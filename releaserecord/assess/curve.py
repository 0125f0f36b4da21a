"""The risk-coverage curve: its areas, and the points that are drawn."""

import numpy as np

from releaserecord.assess.rates import effect_of, plain_rate
from releaserecord.assess.results import Areas, Plotted
from releaserecord.bundle.counts import Point
from releaserecord.bundle.tally import Tally
from releaserecord.stats import curve

PLOTTED = 40


def by_coverage(points: list[Point]) -> list[Point]:
    return sorted(points, key=lambda point: point.answered)


def areas(points: list[Point], tally: Tally) -> Areas:
    if not points:
        return Areas(None, None, "there is no curve")
    ordered = by_coverage(points)
    if ordered[-1].answered < tally.counts.coverage.eligible:
        return Areas(None, None, "the curve does not reach every request")
    if tally.counts.label_completion.missing or any(point.unlabelled for point in points):
        return Areas(None, None, "some answers have no label")
    return Areas(*curve.areas([(point.answered, point.wrong) for point in ordered]))


def plotted(points: list[Point], tally: Tally) -> list[Plotted]:
    """Evenly spaced points, with the operating point and every named one."""
    coverage, effect = tally.counts.coverage, effect_of(tally, "selective_risk")
    order = sorted((i for i, point in enumerate(points) if point.answered), key=lambda i: points[i].answered)
    kept = set(curve.spread(np.array([points[i].answered for i in order]), PLOTTED).tolist())
    found = []
    for rank, index in enumerate(order):
        point = points[index]
        operating = point.answered == coverage.answered
        if rank in kept or point.name or operating:
            missing = tally.counts.label_completion.missing if operating else point.unlabelled or 0
            risk = plain_rate(point.wrong, point.answered - missing, missing, effect)
            found.append(Plotted(index, point.answered / coverage.eligible, risk))
    return found
