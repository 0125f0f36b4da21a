"""Judges a gate whose labels a model made. Only what people checked can pass it."""

from collections.abc import Callable
from dataclasses import replace

from releaserecord.assess.figures.judge import Verdicts, as_risk, can_correct, with_peoples_labels
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.gate_sorts import RateGap
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.stats.judge import checks_to_pass
from releaserecord.stats.sample_size import size_to_pass

AsLabelled = Callable[[Case], Judgement]
"""Judges a case by its labels as they stand."""


def applies(case: Case) -> bool:
    """Whether the figure rests on a judge's labels. A check or a measure is an opinion that the gate names itself."""
    metric = case.metric
    if case.gate.metric is None or judge_of(case.evaluation) is None:
        return False
    if isinstance(metric, RateMetric) and (metric.is_fact or not metric.needs_labels):
        return False
    if case.against_baseline:
        return True
    if isinstance(case.gate.sort, RateGap):
        return not _people_agree_on_all(Verdicts.of(case.system.whole))
    return not _is_peoples_sample(case)


def _people_agree_on_all(verdicts: Verdicts) -> bool:
    return verdicts.all_checked and verdicts.agreed == verdicts.checked


def _is_peoples_sample(case: Case) -> bool:
    """A classifier's declared sample holds people's labels. But if no other row has a label, they are the judge's."""
    whole = case.system.whole
    if not kind_of(case.evaluation).has_classes or not case.sampled or whole.sample is None:
        return False
    return whole.known > whole.sample.known


def judge(case: Case, as_labelled: AsLabelled) -> Judgement:
    """For a case to which this module applies, other than a gap."""
    metric = case.metric
    if isinstance(metric, CountMetric):
        return _judge_count(case, as_labelled(case))
    if case.against_baseline:
        return Judgement(status="unproven", reason=Reason.JUDGED_BASELINE)
    if not case.tally.counts.coverage.answered:
        return as_labelled(case)  # the judge had no say
    if not case.system.has_usable_audit:
        return _on_the_judges_word(case, as_labelled(case))
    if isinstance(metric, RateMetric) and can_correct(metric):
        return _judge_corrected(case, metric)
    return _judge_uncorrected(case, as_labelled)


def _judge_count(case: Case, judgement: Judgement) -> Judgement:
    """A count is the judge's, but cannot excuse the errors that people found."""
    audit = case.tally.counts.audit
    if audit is None or judgement.status == "fail":
        return judgement
    found = sum(checked.wrong - checked.no_verdict for checked in (audit.flagged, audit.passed))
    if case.meets(found):
        return judgement
    return judgement.but(status="fail", reason=Reason.PEOPLE_FOUND_MORE, labels_missing=None)


def _on_the_judges_word(case: Case, judgement: Judgement) -> Judgement:
    """The judge's own figure can fail a gate. Its bound says nothing of the truth, so none is given."""
    if judgement.status == "fail":
        return judgement
    unproven = judgement.but(status="unproven", bound=None, labels_missing=None, fresh_test=None)
    if case.system.whole.counts.audit is not None:
        return unproven.but(reason=Reason.AUDIT_UNEVEN)
    if not kind_of(case.evaluation).takes_audit:
        return unproven.but(reason=Reason.JUDGE_UNCORRECTED)
    metric = case.metric
    if isinstance(metric, RateMetric) and can_correct(metric):
        return _with_advice(case, metric, unproven.but(reason=Reason.JUDGE_UNCHECKED))
    return unproven.but(reason=Reason.JUDGE_UNCORRECTED, checks_needed=_all_unchecked(case))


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
    is_of_groups = isinstance(case.metric, RateMetric) and case.metric.of_groups
    if verdicts.all_checked and not is_of_groups:  # an audit does not keep the groups of the answers
        return as_labelled(replace(case, tally=with_peoples_labels(case.tally)))
    own = as_labelled(case)
    return Judgement(
        status="unproven", rate=own.rate, reason=Reason.JUDGE_UNCORRECTED, checks_needed=_all_unchecked(case)
    )


def _all_unchecked(case: Case) -> int | None:
    whole = case.system.whole
    return whole.counts.coverage.answered - Verdicts.of(whole).checked or None


def _with_advice(case: Case, metric: RateMetric, judgement: Judgement) -> Judgement:
    """How many more answers of the whole test to check, or else how large a test to run."""
    verdicts = Verdicts.of(case.tally)
    flagged, passed = verdicts.flagged, verdicts.passed
    limit = as_risk(metric, case.gate.limit)
    more = checks_to_pass(flagged, passed, limit, verdicts.effect)
    if more is not None:
        # An audit is drawn from the whole test, and a slice gets only its share.
        unchecked_here = case.tally.counts.coverage.answered - verdicts.checked
        return judgement.but(checks_needed=round(more * (_all_unchecked(case) or 0) / unchecked_here))
    wrong = flagged.answers * flagged.risk(if_unchecked=1) + passed.answers * passed.risk(if_unchecked=0)
    risk = wrong / (flagged.answers + passed.answers)
    if risk >= limit:
        return judgement
    return judgement.but(fresh_test=size_to_pass(risk, limit))
