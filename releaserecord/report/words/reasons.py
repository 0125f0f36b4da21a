"""The words for each reason that the figures can give."""

from releaserecord.problems import suggest
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.slices import find_dimension, value_in
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import CountMetric, Metric, RateMetric
from releaserecord.record.metrics.auc import AucMetric
from releaserecord.record.metrics.named import MeasureMetric

WORDS = {
    Reason.EMPTY: "nothing to count",
    Reason.NO_LABELS: "no labels",
    Reason.NO_CURVE: "there is no curve",
    Reason.CURVE_INCOMPLETE: "the curve does not reach every request",
    Reason.SOME_UNLABELLED: "some answers have no label",
    Reason.MISSING_SCORES: "a case with no score, or that ended in an error, counts as scored wrongly",
    Reason.MISSES_LIMIT: "the result misses the limit",
    Reason.BOUND_TOO_WIDE: "the true figure could be beyond the limit",
    Reason.NO_SUCH_SLICE: "the test has no such request",
    Reason.CLASS_UNSEEN: "these requests have no known case of the class",
    Reason.PREVALENCE_UNKNOWN: (
        "extra cases to catch were added to the test, and their share of real traffic is not given"
    ),
    Reason.NOT_PROJECTABLE: "extra cases to catch were added to the test, so this figure does not hold in use",
    Reason.KNOWN_ERRORS: "the answers known to be wrong, drawn or not, already miss the limit",
    Reason.BASELINE_LACKS_FIGURE: "the current system lacks this figure",
    Reason.BASELINE_UNDEFINED: "the current system's figure is undefined",
    Reason.ONE_SLICE: "a gap needs two kinds of request, and there is only one",
    Reason.NOT_PAIRED: (
        "a mean is compared request by request, so give both systems' rows, with the same ids and, "
        "for a measure over answers, the same requests answered"
    ),
    Reason.OTHER_REQUESTS: "a request that only one of the two systems was given counts against this release",
    Reason.ERRORED_VALUES: "a request that ended in an error counts as the worst case, whatever was logged for it",
    Reason.OUTSIDE_RANGE: "some cases that were left out lie outside the stated range of values",
    Reason.JUDGE_UNCHECKED: "a model made the labels, and nobody has checked them",
    Reason.VERDICT_UNCHECKED: "nobody has checked the answers here that the judge calls right, or the others",
    Reason.AUDIT_UNEVEN: (
        "the checked answers do not look random: they are too unevenly spread, or have too few of the known errors"
    ),
    Reason.JUDGE_UNCORRECTED: "a model made the labels, and this figure needs people's for every answer",
    Reason.JUDGED_BASELINE: "a judge's labels cannot be compared between systems; compare a check instead",
    Reason.RETRIED: "this system did not pass this test before",
    Reason.LEFT_OUT_DECIDES: "it depends on leaving some cases out, and no reason is given for that",
    Reason.ONLY_BAD_LEFT_OUT: "it depends on leaving out cases of which nearly all went badly",
    Reason.PART_OF_SET: "only a part of the data set was run",
    Reason.MAY_BE_PART: "the file cannot show that the run finished",
    Reason.GUESSING: "the system is not shown to beat guessing",
    Reason.OTHER_TEST: "the current system took another test, which may be harder",
    Reason.BORROWED_THRESHOLD: "the current system was judged at this release's threshold",
    Reason.BORROWED_CUTOFF: "the current system was judged at this release's cutoff",
    Reason.CAPACITY_UNMEASURED: "the queue's capacity has not been measured",
    Reason.OVERLOADED: "work arrives as fast as the reviewers can clear it, or faster",
    Reason.MISSES_TARGET: "the reviewers would miss the wait target",
    Reason.MISSES_TARGET_AT_BOUND: (
        "the wait target holds for the share that the test passed on, but the true share could be higher"
    ),
    Reason.LOG_MISSES_TARGET: "its own log already misses the wait target",
    Reason.LOG_TOO_SHORT: "its log has too few finished requests to give a handling time",
    Reason.LOAD_LEAVES_OUT_BUSIER: "its load leaves out an evaluation that passes on more work",
    Reason.BACKLOG: "the unresolved backlog would take over seven days to clear",
}
_RECORD_NOT_PAIRED = (
    "a mean is compared request by request, and an earlier record holds no requests, so it cannot be paired; "
    "give the current system's rows in its place"
)
_OF_SCORES = {
    Reason.KNOWN_ERRORS: "the scores that people gave, drawn or not, already miss the limit",
    Reason.JUDGE_UNCORRECTED: "a model gave the scores, and known cases need people's for every answer",
    Reason.JUDGE_UNCHECKED: "a model gave the scores, and nobody has checked them",
    Reason.AUDIT_UNEVEN: (
        "the answers that people scored do not look random: they are too unevenly spread over the judge's scores or "
        "the kinds of request, or unlike the others that people scored"
    ),
}


def reason_text(reason: Reason | None) -> str:
    """A clause with no capital or full stop. Empty with no reason."""
    if reason is None:
        return ""
    return WORDS[reason]


def why_undefined(reason: Reason | None, metric: Metric | None, in_sample: bool = False) -> str:
    """As `reason_text`, but the metric says what it is that an empty denominator lacks."""
    if reason is not Reason.EMPTY or metric is None:
        return reason_text(reason)
    if in_sample:
        return f"{_what_is_lacking(metric)} in the labelled sample"
    return _what_is_lacking(metric)


def _what_is_lacking(metric: Metric) -> str:
    if isinstance(metric, RateMetric):
        return metric.when_empty
    if isinstance(metric, CountMetric):
        return metric.rate.when_empty
    if isinstance(metric, AucMetric):
        return "no real cases, or no others"
    if isinstance(metric, MeasureMetric):
        return "no values"
    return "no eligible requests"


def gate_reason(gate: GateResult, evaluation: Evaluation) -> str:
    """Why a gate did not pass, where its figures alone do not say."""
    if gate.reason is Reason.NO_SUCH_SLICE:
        return f"{WORDS[gate.reason]}; {_nearest_slice(gate, evaluation)}"
    if gate.reason is Reason.CLASS_UNSEEN:
        return f"{WORDS[gate.reason]} “{gate.undefined_in}”"
    metric = evaluation.worded(gate.definition, gate.of_class)
    if gate.reason is Reason.BASELINE_UNDEFINED and gate.baseline:
        return f"the current system has {why_undefined(gate.baseline.reason, metric)}"
    if gate.reason is Reason.NOT_PAIRED and evaluation.baseline and evaluation.baseline.is_earlier_record:
        return _RECORD_NOT_PAIRED
    if evaluation.quality and gate.reason in _OF_SCORES:
        return _OF_SCORES[gate.reason]
    has_sample = gate.metric is not None and bool(evaluation.counts.sample or evaluation.counts.label_audit)
    why = why_undefined(gate.reason, metric, in_sample=has_sample)
    if gate.undefined_in is not None and gate.each:
        return f"“{gate.undefined_in}” has no rate: {why}"
    return why


def _nearest_slice(gate: GateResult, evaluation: Evaluation) -> str:
    dimension = find_dimension(gate.where, evaluation.dimensions) or ""
    return suggest(value_in(dimension, gate.where), evaluation.slices.get(dimension, {})).replace("`", "")
