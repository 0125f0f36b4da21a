"""Judges a gate whose labels a model made. Only what people checked can pass it.

1. The errors that people found can fail it, whatever else is known: `failure_by_known_errors`.
2. Their audit gives the figure, if it is a labelled sample, corrects the figure, or covers every answer: `_by_people`.
3. Otherwise the judge's word can fail it, and else it is unproven, with what people must check: `_by_the_judge`.
"""

from collections.abc import Callable
from dataclasses import replace

from releaserecord.assess.figures.difference import scale_of
from releaserecord.assess.figures.judge import Verdicts, as_risk, can_correct, labels_to_pass, with_wrong_answers
from releaserecord.assess.figures.rates import fresh_test
from releaserecord.assess.gates import auc
from releaserecord.assess.gates.case import Case
from releaserecord.assess.gates.grading import grades_needed
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import CountMetric, Fraction, RateMetric
from releaserecord.stats.judge import Stratum

AsLabelled = Callable[[Case], Judgement]
"""Judges a case by its labels as they stand."""


def applies(case: Case) -> bool:
    """Whether the figure needs the labels that a judge made. Other checks and measures are named as opinions."""
    metric = case.metric
    if judge_of(case.evaluation) is None:
        return False
    if case.evaluation.quality is not None:
        return case.evaluation.is_quality(case.gate.measure)
    if case.gate.metric is None:
        return False
    return not isinstance(metric, RateMetric) or (metric.needs_labels and not metric.is_fact)


def stands_as_labelled(case: Case) -> bool:
    """Whether these rows have the labels that people would give them, as a gap needs of each of its slices."""
    return not applies(case) or _is_labelled_by_people(case) or _people_agree_on_all(Verdicts.of(case.system.whole))


def _is_labelled_by_people(case: Case) -> bool:
    return case.sampled and case.system.whole.by_people is not None


def _people_agree_on_all(verdicts: Verdicts) -> bool:
    return verdicts.all_checked and verdicts.agreed == verdicts.checked


def judge(case: Case, as_labelled: AsLabelled) -> Judgement:
    """For a case to which this module applies, other than a gap."""
    if case.against_baseline:
        return Judgement(status="unproven", reason=Reason.JUDGED_BASELINE)
    if judgement := _by_people(case, as_labelled):
        return _as_peoples(case, judgement)
    return _by_the_judge(case, as_labelled(case))


def _as_peoples(case: Case, judgement: Judgement) -> Judgement:
    """A rate says itself whose labels it rests on, and a quality's mean does not."""
    return judgement.but(by_people=True) if case.evaluation.quality else judgement


def failure_by_known_errors(case: Case, as_labelled: AsLabelled) -> Judgement | None:
    """The result if the errors that an audit shows, drawn or not, miss the limit even with every other answer right."""
    known = case.tally.by_people
    if case.tally.counts.audit is not None and not _counts_groups(case):
        known = with_wrong_answers(case.tally, case.tally.known_wrong)
    if known is None or case.against_baseline or not applies(case):
        return None
    judgement = as_labelled(replace(case, tally=known))
    if judgement.status != "fail":
        return None
    if not _is_count(case):  # a bound on the best case would say nothing of the truth
        judgement = judgement.but(bound=None, rate=judgement.rate and judgement.rate.but(interval=None))
    return _as_peoples(case, judgement.but(reason=Reason.KNOWN_ERRORS))


def _by_people(case: Case, as_labelled: AsLabelled) -> Judgement | None:
    """None if people's checks do not give this figure."""
    metric = case.metric
    if _is_labelled_by_people(case):
        return _unless_none_were_drawn(case, _with_checks_needed(case, as_labelled(case)))
    if isinstance(metric, RateMetric) and can_correct(metric) and _has_usable_verdicts(case):
        return _corrected(case, metric)
    if labelled := _checked_in_full(case):
        judgement = as_labelled(replace(case, tally=labelled))
        return judgement.but(checks_needed=_left(case)) if judgement.labels_missing else judgement
    return None


def _unless_none_were_drawn(case: Case, judgement: Judgement) -> Judgement:
    """A slice whose answers the draw missed lacks people's grades, and not answers."""
    if not (case.evaluation.quality and judgement.reason is Reason.EMPTY and case.every_row.counts.coverage.answered):
        return judgement
    too_few = [] if judgement.checks_needed else [Reason.BOUND_TOO_WIDE]
    return judgement.with_reasons([Reason.JUDGE_UNCHECKED, *too_few])


def _corrected(case: Case, metric: RateMetric) -> Judgement:
    if case.evaluation.dataset.sampling == "enriched":
        return Judgement(status="unproven", reason=Reason.NOT_PROJECTABLE)
    verdicts = Verdicts.of(case.tally)
    rate = case.system.rate(case.tally, metric)
    allowed, bound = verdicts.range(metric), verdicts.bound(metric, case.alpha)
    judgement = Judgement(status=case.status(allowed, bound), bound=bound, range=allowed, rate=rate)
    if judgement.status == "unproven":
        return _with_checks_needed(case, judgement.but(reason=rate.reason))
    return judgement


def _checked_in_full(case: Case) -> Tally | None:
    """These requests with people's labels, if every answer has one."""
    tally, audit = case.tally, case.tally.counts.audit
    if tally.by_people is not None:
        return None if tally.by_people.counts.label_completion.missing else tally.by_people
    verdicts = Verdicts.of(tally)
    if audit is None or not verdicts.all_checked:
        return None
    relabelled = with_wrong_answers(tally, verdicts.found_wrong)
    if _is_count(case):  # it is a fact, so no answer can be taken to be wrong for lack of a verdict
        return None if audit.flagged.no_verdict or audit.passed.no_verdict else relabelled
    if not _has_usable_verdicts(case):
        return None
    if _people_agree_on_all(verdicts):
        return tally
    return None if _counts_groups(case) else relabelled


def _by_the_judge(case: Case, own: Judgement) -> Judgement:
    """The judge's `own` result can be a failure, unless a usable audit disputes its labels. Its bound says nothing."""
    if not case.tally.counts.coverage.answered:
        return _with_lack_of_checks(case, own)  # the judge had no say
    if _is_count(case) and case.evaluation.is_regression:
        return own  # known cases claim less
    if not _is_count(case) and _has_usable_audit(case):
        own = Judgement(status="unproven", rate=own.rate)
    if own.status == "fail":
        return _with_lack_of_checks(case, own)

    bound = own.bound if _is_count(case) else None
    unproven = own.but(status="unproven", bound=bound, rate_bound=None, labels_missing=None, fresh_test=None)
    if not _a_draw_would_do(case):
        return unproven.but(reason=Reason.JUDGE_UNCORRECTED, checks_needed=_left(case))
    if _drawn(case):
        return unproven.but(reason=Reason.AUDIT_UNEVEN)
    unchecked = _with_checks_needed(case, unproven.but(reason=Reason.JUDGE_UNCHECKED, fresh_test=own.fresh_test))
    if unchecked.checks_needed or not case.evaluation.quality:
        return unchecked
    if own.status == "pass":  # but only just
        return unchecked.but(checks_needed=_left(case))
    return unchecked.with_reasons([Reason.JUDGE_UNCHECKED, *own.obstacles])


def _with_lack_of_checks(case: Case, judgement: Judgement) -> Judgement:
    """A gate that fails on the judge's word alone would, once it is mended, still need people's."""
    if judgement.status != "fail" or case.evaluation.is_regression or _drawn(case):
        return judgement
    takes_audit = kind_of(case.evaluation).takes_audit
    return judgement.lowered("unproven", Reason.JUDGE_UNCHECKED if takes_audit else Reason.JUDGE_UNCORRECTED)


def _a_draw_would_do(case: Case) -> bool:
    """Whether an even audit of only some of the answers would give this figure, which none has yet."""
    if not kind_of(case.evaluation).takes_audit or _is_count(case) or _counts_groups(case) or _has_usable_audit(case):
        return False
    if case.evaluation.is_regression:
        return False
    return _audit_is_a_sample(case) or can_correct(case.metric)


def _audit_is_a_sample(case: Case) -> bool:
    return kind_of(case.evaluation).audit_is_a_sample


def _has_usable_audit(case: Case) -> bool:
    if case.tally.by_people is not None:
        return case.system.draw_stands_for(case.tally) != "nothing"
    return _has_usable_verdicts(case)


def _has_usable_verdicts(case: Case) -> bool:
    return case.tally.counts.coverage.answered > 0 and case.system.has_usable_audit(case.tally)


def _is_count(case: Case) -> bool:
    """One error that the judge missed can break a count, and no draw would find it."""
    return isinstance(case.metric, CountMetric)


def _counts_groups(case: Case) -> bool:
    """An audit of answers does not keep the groups of the answers."""
    return isinstance(case.metric, RateMetric) and case.metric.of_groups


def _drawn(case: Case) -> int:
    """How many rows of the whole test people were given."""
    whole = case.system.whole
    if whole.drawn_for_audit:
        return whole.drawn_for_audit.counts.coverage.eligible
    return Verdicts.of(whole).checked


def _left(case: Case) -> int | None:
    """How many more they could be given."""
    if not kind_of(case.evaluation).takes_audit:
        return None
    coverage = case.system.whole.counts.coverage
    return (coverage.eligible if kind_of(case.evaluation).has_classes else coverage.answered) - _drawn(case) or None


def _with_checks_needed(case: Case, judgement: Judgement) -> Judgement:
    """How many more rows of the whole test people should check, if that is likely to settle it."""
    metric = case.metric
    if judgement.status != "unproven":
        return judgement
    if _audit_is_a_sample(case):
        more = _labels_needed(case, judgement)
        return judgement.but(checks_needed=more, fresh_test=None) if more else judgement
    assert isinstance(metric, RateMetric), "verdicts correct only a rate"
    verdicts, limit = Verdicts.of(case.tally), as_risk(metric, case.gate.limit)
    if more := verdicts.checks_to_pass(limit, Verdicts.of(case.system.whole)):
        return judgement.but(checks_needed=more, fresh_test=None)
    if verdicts.likely_risk >= limit:
        return judgement.but(fresh_test=None)
    fresh = fresh_test(verdicts.likely_risk, limit, verdicts.groups.flagged)
    return judgement.but(fresh_test=fresh.size, in_like_groups=fresh.in_like_groups)


def _labels_needed(case: Case, judgement: Judgement) -> int | None:
    """All that are left, for a figure that has no plan. None if it is the drawn rows or the test that falls short."""
    metric, left, drawn = case.metric, _left(case), _drawn(case)
    if left is None or case.obstacle_to_projecting:
        return None
    if judgement.auc:
        return min(left, auc.more_to_label(case, judgement.auc, drawn) or left)
    if case.evaluation.quality is not None:
        return grades_needed(case, Stratum(drawn + left, drawn))
    if not isinstance(metric, RateMetric) or case.needs_projecting or not (judgement.rate and judgement.rate.n):
        return left
    labelled = _bad_share(case, metric, case.tally) if drawn else Fraction(0, 0)
    limit = as_risk(metric, scale_of(metric).share(float(case.gate.limit)))
    more = labels_to_pass(labelled, _bad_share(case, metric, case.every_row), Stratum(drawn + left, drawn), limit)
    if more is None and not drawn and not judgement.fresh_test:
        return left  # the judge's labels only just pass
    return more


def _bad_share(case: Case, metric: RateMetric, tally: Tally) -> Fraction:
    """Among the labelled rows, with the groups of all."""
    known, least, most = metric.fractions(tally, case.of_class)
    if metric.better == "higher":
        known, most = known.turned(), least.turned()
    return replace(most, k=known.k, n=known.n)
