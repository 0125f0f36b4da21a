"""The curve of risk, or of quality, against coverage: its areas, and the points that are drawn."""

import numpy as np

from releaserecord.assess.figures.rates import plain_rate, rate_between
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.counts import Coverage, Point
from releaserecord.record.figures.evaluation import Areas, Plotted
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.overall import RISK
from releaserecord.stats import curve


def by_coverage(system: SystemResults) -> list[Point]:
    """The curve's points, from the fewest answers to the most."""
    return sorted(system.results.risk_coverage, key=lambda point: point.answered)


def areas(system: SystemResults) -> Areas:
    """The areas under the curve, which need an answer and a label for every request."""
    points, counts = by_coverage(system), system.results.counts
    if not points or system.evaluation.quality:
        return Areas(aurc=None, augrc=None, reason=Reason.NO_CURVE)
    if points[-1].answered < counts.coverage.eligible:
        return Areas(aurc=None, augrc=None, reason=Reason.CURVE_INCOMPLETE)
    if counts.label_completion.missing or any(point.unlabelled for point in points):
        return Areas(aurc=None, augrc=None, reason=Reason.SOME_UNLABELLED)
    found = curve.areas([(point.answered, point.wrong) for point in points])
    return Areas(aurc=found.aurc, augrc=found.augrc)


def plotted(system: SystemResults, most: int) -> list[Plotted]:
    """Up to `most` evenly spaced points, with the operating point and every named one."""
    points, counts = system.results.risk_coverage, system.results.counts
    if system.evaluation.quality:
        return _plotted_means(points, counts.coverage, most)
    effect = RISK.effect(system.whole)
    in_use = RISK.fractions(system.whole)
    found = []
    for index in _chosen(points, counts.coverage.answered, most):
        point = points[index]
        missing = point.unlabelled or 0
        if point.answered == counts.coverage.answered:
            missing = counts.label_completion.missing
        risk = plain_rate(point.wrong, point.answered - missing, missing, effect)
        if (point.wrong, point.answered, point.wrong + missing) == (in_use.least.k, in_use.least.n, in_use.most.k):
            risk = rate_between(in_use.least, in_use.most)  # sums over groups are stored for this point alone
        found.append(Plotted(point=index, coverage=point.answered / counts.coverage.eligible, risk=risk))
    return found


def _plotted_means(points: list[Point], coverage: Coverage, most: int) -> list[Plotted]:
    found = []
    for index in _chosen(points, coverage.answered, most):
        point = points[index]
        mean = (point.total or 0) / point.labelled if point.labelled else None
        found.append(Plotted(point=index, coverage=point.answered / coverage.eligible, quality=mean))
    return found


def _chosen(points: list[Point], operating: int, most: int) -> list[int]:
    indices = [index for index, point in enumerate(points) if point.answered]
    indices.sort(key=lambda index: points[index].answered)
    answered = np.array([points[index].answered for index in indices])
    spaced = {indices[rank] for rank in curve.spread(answered, most)}

    def is_listed(index: int) -> bool:
        return index in spaced or bool(points[index].name) or points[index].answered == operating

    return list(filter(is_listed, indices))
