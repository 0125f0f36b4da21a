"""Judges an AUC by Hoeffding's bound. It does not depend on the mix of classes, so it holds in an enriched set."""

import math
from dataclasses import replace

from releaserecord.assess.figures.auc import RankedPairs
from releaserecord.assess.gates.case import Case
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.evaluation import Auc
from releaserecord.record.figures.reasons import Reason
from releaserecord.stats.auc import size_for_auc


def judge_auc(case: Case) -> Judgement:
    """An unproven result says what could settle it: the missing scores or labels, or a larger test."""
    pairs = RankedPairs.of(case.tally)
    figure, missing = pairs.figure().but(sampled=case.sampled or None), pairs.unlabelled or None
    if figure.value is None:
        return Judgement(status="unproven", auc=figure, reason=figure.reason, labels_missing=missing)
    bound = pairs.lower(case.alpha)
    judgement = Judgement(status=case.status(pairs.range, bound), bound=bound, range=pairs.range, auc=figure)
    if judgement.status != "unproven":
        return judgement
    if _is_held_back_by_scores(case, pairs):
        return judgement.but(reason=Reason.MISSING_SCORES, labels_missing=missing)
    if missing:
        return judgement.but(labels_missing=missing)
    return judgement.but(fresh_test=size_for_auc(figure.value, case.gate.limit))


def more_to_label(case: Case, figure: Auc, drawn: int) -> int | None:
    """How many more rows of the whole test people should label, if their labels give this figure. None: no plan."""
    whole = case.system.whole.counts
    size = size_for_auc(figure.value or 0, case.gate.limit)
    if size is None or whole.groups:
        return None
    rows_behind_it = drawn if case.sampled else whole.coverage.eligible
    needed = math.ceil(size * rows_behind_it / min(figure.positives, figure.negatives))
    return needed - drawn if needed > drawn else None


def _is_held_back_by_scores(case: Case, pairs: RankedPairs) -> bool:
    """Whether it would pass without the requests that have no score, or they alone take it below the limit."""
    if not pairs.unscored:
        return False
    if not case.meets(replace(pairs, unlabelled=0).range.low):
        return True
    scored = replace(pairs, positives=pairs.order.positives, negatives=pairs.order.negatives)
    return pairs.order.groups is None and case.meets(scored.lower(case.alpha))
