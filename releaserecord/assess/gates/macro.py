"""Judges a rate that is averaged over the classes."""

from releaserecord.assess.figures.macro import average_of, span_of, unseen_classes
from releaserecord.assess.gates.case import Case
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.macro import MacroMetric


def judge_macro(case: Case, metric: MacroMetric) -> Judgement:
    """With a class that has no known case it cannot pass, and fails only if no score of that class would do."""
    if case.needs_projecting:
        return Judgement(status="unproven", reason=Reason.NOT_PROJECTABLE)
    tally = case.tally
    average, span = average_of(tally, metric).but(sampled=case.sampled or None), span_of(tally, metric, case.alpha)
    status = case.status(span.range, span.bounds.low)
    missing = tally.counts.coverage.eligible - tally.known or None
    if status != "fail" and (unseen := unseen_classes(tally)):
        open_result = Judgement(status="unproven", average=average, labels_missing=missing)
        if missing and not tally.known:
            return open_result.but(reason=Reason.NO_LABELS)
        return open_result.but(reason=Reason.CLASS_UNSEEN, undefined_in=unseen[0])
    judgement = Judgement(status=status, bound=span.bounds.low, range=span.range, average=average)
    return judgement.but(labels_missing=missing) if status == "unproven" else judgement
