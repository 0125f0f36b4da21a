"""Judges how much worse a rate is than the baseline's."""

from releaserecord.assess.figures.difference import change, stored_moves
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import RateMetric
from releaserecord.stats.binomial import ALPHA

_ROUNDING = 1e-12
"""A difference of two floats can miss a limit that the exact difference meets."""


def judge(case: Case, metric: RateMetric) -> Judgement:
    """The range and the bound are how much worse the release is, whichever way the metric points."""
    baseline = case.system.baseline
    if baseline is None or not baseline.has(metric):
        return Judgement(status="unproven", reason=Reason.BASELINE_LACKS_FIGURE)
    tally = _same_slice(case, baseline)
    if tally is None:
        return Judgement(status="unproven", reason=Reason.BASELINE_LACKS_FIGURE)
    before = baseline.rate(tally, metric, case.of_class)
    if before.value is None:
        return Judgement(status="unproven", reason=Reason.BASELINE_UNDEFINED, baseline=before)

    moves = stored_moves(case.system, case.slice, case.of_class, case.gate.check)
    worse_by = change(metric, case.of_class, case.tally, baseline.basis(tally, metric), moves)
    if metric.better == "higher":
        worse_by = worse_by.reversed()

    allowed, bound = worse_by.range(), worse_by.upper(ALPHA)
    judgement = Judgement(status="unproven", bound=bound, range=allowed, baseline=before, paired=worse_by.is_paired)
    if allowed.low > case.gate.limit + _ROUNDING:
        return judgement.but(status="fail")
    if bound <= case.gate.limit:
        return judgement.but(status="pass")
    return judgement.but(labels_missing=case.labels_missing(metric.open_parts))


def _same_slice(case: Case, baseline: SystemResults) -> Tally | None:
    if case.slice is None:
        return baseline.whole
    return baseline.find(case.slice.dimension, case.slice.value)
