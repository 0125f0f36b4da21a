"""Judges a gate whose labels a model made. Only what people checked can pass it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from releaserecord.assess.figures.judge import Verdicts, as_risk, can_correct, with_wrong_answers
from releaserecord.assess.figures.rates import fresh_test
from releaserecord.assess.gates.case import Case
from releaserecord.assess.gates.outcomes import size_for
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.stats.judge import checks_to_pass

AsLabelled = Callable[[Case], Judgement]
"""Judges a case by its labels as they stand."""


def applies(case: Case) -> bool:
    """Whether the figure needs the labels that a judge made. A check or a measure is an opinion that the gate names."""
    metric = case.metric
    if case.gate.metric is None or judge_of(case.evaluation) is None:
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
    metric = case.metric
    if case.against_baseline:
        return Judgement(status="unproven", reason=Reason.JUDGED_BASELINE)
    if isinstance(metric, CountMetric):
        return _judge_count(case, as_labelled)
    if kind_of(case.evaluation).has_classes:
        return _judge_classes(case, as_labelled)
    if not case.tally.counts.coverage.answered:
        return as_labelled(case)  # the judge had no say
    if not case.system.has_usable_audit(case.tally):
        return _on_the_judges_word(case, as_labelled(case))
    if isinstance(metric, RateMetric) and can_correct(metric):
        return _judge_corrected(case, metric)
    return _judge_uncorrected(case, as_labelled)


def with_lack_of_checks(case: Case, judgement: Judgement) -> Judgement:
    """A gate that fails on the judge's word alone would, once it is mended, still need people's."""
    whole = case.system.whole
    if judgement.status != "fail" or case.evaluation.is_regression or whole.counts.audit or whole.by_people:
        return judgement
    takes_audit = kind_of(case.evaluation).takes_audit
    return judgement.lowered("unproven", Reason.JUDGE_UNCHECKED if takes_audit else Reason.JUDGE_UNCORRECTED)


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
    if not isinstance(case.metric, CountMetric):  # a bound on the best case would say nothing of the truth
        judgement = judgement.but(bound=None, rate=judgement.rate and judgement.rate.but(interval=None))
    return judgement.but(reason=Reason.PEOPLE_FOUND_MORE)


def _counts_groups(case: Case) -> bool:
    """An audit of answers does not keep the groups of the answers."""
    return isinstance(case.metric, RateMetric) and case.metric.of_groups


def _checked_in_full(tally: Tally) -> Tally | None:
    """These requests with people's labels, if every answer has one."""
    if tally.by_people is not None:
        return None if tally.by_people.counts.label_completion.missing else tally.by_people
    audit, verdicts = tally.counts.audit, Verdicts.of(tally)
    if audit is None or not verdicts.all_checked or audit.flagged.no_verdict or audit.passed.no_verdict:
        return None
    return with_wrong_answers(tally, verdicts.found_wrong)


def _judge_count(case: Case, as_labelled: AsLabelled) -> Judgement:
    """One error that the judge missed can break a count, and no draw would find it. Known cases claim less."""
    if by_people := _checked_in_full(case.tally):
        return as_labelled(replace(case, tally=by_people))
    own = as_labelled(case)
    if own.status == "fail" or case.evaluation.is_regression or not case.tally.counts.coverage.answered:
        return own
    return own.but(
        status="unproven", reason=Reason.JUDGED_COUNT, rate_bound=None, labels_missing=None, checks_needed=_left(case)
    )


def _judge_classes(case: Case, as_labelled: AsLabelled) -> Judgement:
    """A classifier's audit is a labelled sample, so its gates are judged on people's labels alone."""
    if _is_labelled_by_people(case):
        return _with_labels_needed(case, as_labelled(case))
    if by_people := _checked_in_full(case.tally):
        judgement = as_labelled(replace(case, tally=by_people))
        return judgement.but(checks_needed=_left(case)) if judgement.labels_missing else judgement
    own = as_labelled(case)
    is_audited = case.tally.by_people is not None
    is_usable = is_audited and case.system.draw_stands_for(case.tally) != "nothing"
    if (own.status == "fail" and not is_usable) or not case.tally.counts.coverage.answered:
        return own
    unproven = own.but(status="unproven", bound=None, labels_missing=None)
    if is_audited and not is_usable:
        return unproven.but(reason=Reason.AUDIT_UNEVEN, fresh_test=None)
    if is_audited or _counts_groups(case):
        return unproven.but(reason=Reason.JUDGE_UNCORRECTED, fresh_test=None, checks_needed=_left(case))
    reason = Reason.JUDGED_SAMPLE if case.sampled else Reason.JUDGE_UNCHECKED
    return _with_labels_needed(case, unproven).but(reason=reason)


def _with_labels_needed(case: Case, judgement: Judgement) -> Judgement:
    """How many more requests of the whole test people should label, if that could settle it."""
    left, whole = _left(case), case.system.whole
    if judgement.status != "unproven" or left is None or case.obstacle_to_projecting:
        return judgement
    metric, rate = case.metric, judgement.rate
    more = left
    if isinstance(metric, RateMetric) and rate and rate.n and not case.needs_projecting:
        size, in_like_groups = size_for(case, metric)
        effect = 1.0 if in_like_groups else metric.effect(case.tally)
        if size is None:
            return judgement
        counted = (whole.drawn_for_audit or whole.sample or whole) if case.sampled else whole
        needed = math.ceil(size * effect * counted.counts.coverage.eligible / rate.n)
        more = needed - (whole.counts.coverage.eligible - left)
        if more <= 0 or (more > left and judgement.fresh_test):
            return judgement  # it is the drawn rows that lack labels, or the test that is too small
    return judgement.but(checks_needed=min(more, left), fresh_test=None)


def _on_the_judges_word(case: Case, judgement: Judgement) -> Judgement:
    """The judge's own figure can fail a gate. Its bound says nothing of the truth, so none is given."""
    if judgement.status == "fail":
        return judgement
    unproven = judgement.but(status="unproven", bound=None, labels_missing=None, fresh_test=None)
    if Verdicts.of(case.system.whole).checked:
        return unproven.but(reason=Reason.AUDIT_UNEVEN)
    if not kind_of(case.evaluation).takes_audit:
        return unproven.but(reason=Reason.JUDGE_UNCORRECTED)
    metric = case.metric
    if isinstance(metric, RateMetric) and can_correct(metric):
        return _with_advice(case, metric, unproven.but(reason=Reason.JUDGE_UNCHECKED))
    return unproven.but(reason=Reason.JUDGE_UNCORRECTED, checks_needed=_left(case))


def _judge_corrected(case: Case, metric: RateMetric) -> Judgement:
    if case.evaluation.dataset.sampling == "enriched":
        return Judgement(status="unproven", reason=Reason.NOT_PROJECTABLE)
    verdicts = Verdicts.of(case.tally)
    rate = case.system.rate(case.tally, metric)
    allowed, bound = verdicts.range(metric), verdicts.bound(metric)
    judgement = Judgement(status=case.status(allowed, bound), bound=bound, range=allowed, rate=rate)
    if judgement.status == "unproven":
        return _with_advice(case, metric, judgement.but(reason=rate.reason))
    return judgement


def _judge_uncorrected(case: Case, as_labelled: AsLabelled) -> Judgement:
    """A figure that an audit cannot correct needs people's verdict on every answer."""
    verdicts = Verdicts.of(case.tally)
    if _people_agree_on_all(verdicts):
        return as_labelled(case)
    if verdicts.all_checked and not _counts_groups(case):
        return as_labelled(replace(case, tally=with_wrong_answers(case.tally, verdicts.found_wrong)))
    own = as_labelled(case)
    return Judgement(status="unproven", rate=own.rate, reason=Reason.JUDGE_UNCORRECTED, checks_needed=_left(case))


def _left(case: Case) -> int | None:
    """How many rows of the whole test could still be drawn for its audit."""
    whole = case.system.whole
    if kind_of(case.evaluation).has_classes:
        drawn = whole.drawn_for_audit.counts.coverage.eligible if whole.drawn_for_audit else 0
        return whole.counts.coverage.eligible - drawn or None
    return whole.counts.coverage.answered - Verdicts.of(whole).checked or None


def _with_advice(case: Case, metric: RateMetric, judgement: Judgement) -> Judgement:
    """How many more answers of the whole test to check, or else how large a test to run."""
    verdicts = Verdicts.of(case.tally)
    flagged, passed = verdicts.flagged, verdicts.passed
    limit = as_risk(metric, case.gate.limit)
    whole, groups = Verdicts.of(case.system.whole), partial(verdicts.groups.expected, (flagged, passed))
    more = checks_to_pass(flagged, passed, limit, groups, (whole.flagged, whole.passed))
    if more is not None:
        return judgement.but(checks_needed=more)
    wrong = flagged.answers * flagged.risk(if_unchecked=1) + passed.answers * passed.risk(if_unchecked=0)
    risk = wrong / (flagged.answers + passed.answers)
    if risk >= limit:
        return judgement
    fresh = fresh_test(risk, limit, verdicts.groups.flagged)
    return judgement.but(fresh_test=fresh.size, in_like_groups=fresh.in_like_groups)
