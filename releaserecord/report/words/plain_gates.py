"""A gate as page 1 gives it, for a reader with no statistics. That reader knows a gate as a requirement."""

from dataclasses import dataclass, replace

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate_sorts import CountLimit, Sort
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.report.assessed import AssessedQueue, ModelledQueue
from releaserecord.report.words import digits
from releaserecord.report.words.classes import unanswered_misses
from releaserecord.report.words.digits import Shown, spelled
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.gate_sorts.wording import Wording, is_range, shown_for, with_scope
from releaserecord.report.words.prose import capitalised, sentence, sentences, slice_name
from releaserecord.report.words.reasons import gate_reason, reason_text
from releaserecord.report.words.staffing import within_text


@dataclass(frozen=True, kw_only=True)
class PlainGate:
    subject: str
    result: str
    worst: str
    """What the result could be, as `2.3%` or `4.1 points better`. Empty where it could be no other."""
    limit: str
    note: str
    finding: str
    """The sentence that gives the result, and says why it passes or does not."""


def plain_gate(
    gate: GateResult,
    evaluation: Evaluation,
    scope: str | None,
    weakest_of: int | None = None,
    mean: float | None = None,
) -> PlainGate:
    """`scope` names the evaluation, when there are several. `weakest_of` is how many classes it speaks for.

    `mean` is that of the known values, for a gate on a mean.
    """
    wording, known = wording_of(gate, evaluation), _known_result(gate, mean)
    observed = wording.observed(_with_one_result(gate, known))
    subject, limit = wording.plain_subject(), wording.plain_limit()
    worst = f"{observed.worst} {observed.unit}".strip() if wording.is_judged_by_a_bound() else ""
    result, found = "no result", f"there is no result for {subject}"
    if observed.figure.is_defined:
        result, found = wording.plain_result(observed.figure), wording.plain_finding(gate, observed.figure)

    # Names come after the figure: one that is written right to left would reorder the digits that follow it.
    confined = _confined_to(gate, evaluation, scope)
    found = sentences(found, confined)
    notes = [sentence(gate_reason(gate, evaluation))]
    if current := _current_system(gate):
        found += f", and {current}"
        notes.insert(0, sentences(f"It has {result}, and {current}.", _about_rounding(gate)))
    if change := wording.plain_change(gate):
        found += f". This release is {change}"
        result = change
    if gate.is_against_baseline and is_range(gate):
        result = result.removeprefix("at least ").removeprefix("up to ")  # chance may still take it further
        notes.append(f"Unknown results are counted {'in its favour' if gate.status == 'fail' else 'against it'}.")
    if gate.metric == RECALL.name and gate.of_class is not None and gate.rate and not gate.where:
        notes.append(unanswered_misses(gate.rate, gate.of_class, evaluation))
    if _shows_the_worse_end(gate, known):
        found += ", with unknown results counted against it"
        notes.append("Unknown results are counted against it.")
    finding = sentence(found + _standing(gate, evaluation, wording, worst, observed.is_gain))
    if gate.with_left_out and gate.status != "pass":
        finding = sentences(finding, counting_all(gate.with_left_out, evaluation, scope))
    if gate.is_against_baseline:
        subject = f"against the current system: {subject}"
    weakest = f"the weakest of {weakest_of:,}" if weakest_of else None
    return PlainGate(
        subject=with_scope(capitalised(subject), confined, weakest),
        result=result,
        worst=worst or _most_possible(gate),
        limit=limit,
        note=sentences(*notes),
        finding=finding,
    )


def one_result(gate: GateResult, evaluation: Evaluation) -> Shown:
    """The figure in the row of a gate that is not on a mean."""
    return wording_of(gate, evaluation).observed(_with_one_result(gate, _known_result(gate, None))).figure


def _known_result(gate: GateResult, mean: float | None) -> float | None:
    """What the known labels or values come to. None where only a range was worked out."""
    if gate.range is None or gate.projected or gate.is_against_baseline:
        return None
    if isinstance(gate.sort, CountLimit):
        return gate.range.low
    figure = gate.rate or gate.auc or gate.average
    known = figure.value if figure else mean
    return known if known is not None and gate.range.low <= known <= gate.range.high else None


def _with_one_result(gate: GateResult, known: float | None) -> GateResult:
    """The gate with one figure in place of a range: the known one, or else the worse end."""
    if gate.rate:
        gate = gate.but(rate=digits.as_found(gate.rate))
    if gate.range is None or gate.is_against_baseline:
        return gate
    if known is None:
        known = gate.range.low if gate.rule == "at_least" else gate.range.high
    point = Interval(known, known)
    return gate.but(range=point, auc=gate.auc and gate.auc.but(range=point))


def _shows_the_worse_end(gate: GateResult, known: float | None) -> bool:
    has_its_own_figure = gate.is_against_baseline or (gate.rate is not None and not gate.projected)
    return is_range(gate) and known is None and not has_its_own_figure


def _most_possible(gate: GateResult) -> str:
    """A count claims no bound, but missing labels could add to it."""
    if isinstance(gate.sort, CountLimit) and gate.range and is_range(gate):
        return f"{gate.range.high:,.0f}"
    return ""


def counting_all(other: GateResult, evaluation: Evaluation, scope: str | None) -> str:
    """The finding of a gate's `with_left_out`."""
    return f"With the cases left out counted too: {plain_gate(other, evaluation.unfiltered(), scope).finding}"


def _confined_to(gate: GateResult, evaluation: Evaluation, scope: str | None) -> str:
    test = f"in “{scope}”" if scope else None
    of_class = f"for the class “{gate.of_class}”" if gate.of_class else None
    place = f"where {slice_name(gate.where, evaluation.slices)}" if gate.where else None
    return " ".join(filter(None, [test, of_class, place]))


def _current_system(gate: GateResult) -> str:
    if gate.baseline is None or gate.baseline.value is None:
        return ""
    return f"the current system has {spelled(shown_for(gate, digits.as_found(gate.baseline)))}"


def _about_rounding(gate: GateResult) -> str | None:
    if gate.rate and gate.baseline and not digits.subtract_as_printed(gate.rate, gate.baseline):
        return "The difference is worked out before rounding."
    return None


def _standing(gate: GateResult, evaluation: Evaluation, wording: Wording[Sort], worst: str, is_gain: bool) -> str:
    """The rest of the finding: how the result stands against the limit, and why."""
    limit = wording.plain_limit()
    if gate.reason:
        return f", and it must be {limit}. {_objection(gate)} {gate_reason(gate, evaluation)}"
    if gate.status == "fail":
        return f", but it must be {limit}"
    if gate.status == "pass":
        at_worst = f"is at least {worst}" if is_gain else f"could be {worst}"
        allowing = f"; allowing for {_allowance(gate, wording)} it {at_worst}" if worst else ""
        return f"{allowing}, which meets the limit ({limit})"
    at_worst = f"only {worst}" if is_gain else worst or "worse"
    return f", but {_uncertainty(gate, wording)} it could be {at_worst}, and it must be {limit}"


def _allowance(gate: GateResult, wording: Wording[Sort]) -> str:
    if wording.evaluation and wording.evaluation.is_regression and gate.measure:
        return "unknown results"
    if not is_range(gate) or (gate.rate and gate.rate.corrected):
        return "chance"
    if not gate.labels_missing and (gate.measure is not None or gate.auc or gate.is_against_baseline):
        return "chance and unknown results"  # a request may also have errored, or been given to one system only
    return f"chance and {wording.missing}s"


def _uncertainty(gate: GateResult, wording: Wording[Sort]) -> str:
    if gate.checks_needed:
        return "allowing for chance in what people checked,"
    return f"allowing for {_allowance(gate, wording)}"


def _objection(gate: GateResult) -> str:
    if gate.status == "fail":
        return "It fails, because"
    return "That is not shown, because"


def plain_queue(queue: AssessedQueue) -> PlainGate:
    """The wait target, as one more requirement."""
    target = queue.plan.wait_target
    without_a_forecast = PlainGate(
        subject=f"Reviews started {within_text(target)}",
        result="no forecast",
        worst="",
        limit=f"at least {digits.share(target.share)}",
        note=sentence(reason_text(queue.result.reason)),
        finding=_queue_finding(queue),
    )
    if not isinstance(queue, ModelledQueue):
        return without_a_forecast
    return replace(without_a_forecast, result=f"{queue.within_target} (forecast)", worst=queue.within_target_at_bound)


def _queue_finding(queue: AssessedQueue) -> str:
    target, reason, log = queue.plan.wait_target, queue.result.reason, queue.plan.observed
    because, needed = reason_text(reason), f"at least {digits.share(target.share)} must"
    if isinstance(queue, ModelledQueue):
        forecast = f"{queue.within_target} of reviews would start {within_text(target)}"
        if queue.result.status == "pass":
            return sentence(f"{forecast}, and {needed}")
        if queue.result.status == "fail":
            cause = "" if reason is Reason.MISSES_TARGET else f"{because}. So "
            return f"The reviewers cannot keep up: {cause}{forecast}, but {needed}."
        if reason is Reason.MISSES_TARGET_AT_BOUND:
            because = f"{forecast}, but allowing for chance it could be {queue.within_target_at_bound}, and {needed}"
    if reason is Reason.LOG_MISSES_TARGET and log:
        in_time = spelled(digits.fraction(log.met, log.matured, target.share))
        because = f"in the queue's own log, {in_time} started {within_text(target)}, but {needed}"
    if reason is Reason.BACKLOG:
        because = f"the {queue.result.unresolved:,} requests still waiting would take over seven days to clear"
    return f"The reviewers are not shown to keep up: {because}."
