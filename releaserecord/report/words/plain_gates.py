"""A gate as page 1 gives it, for a reader with no statistics. That reader knows a gate as a requirement."""

from dataclasses import dataclass
from typing import Literal

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.named import share_needed
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.report.assessed import AssessedQueue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import Shown, spelled
from releaserecord.report.words.limits import limit_text, with_scope, within_text
from releaserecord.report.words.observed import observed_by, shown_for, unit_of
from releaserecord.report.words.prose import capitalised, sentence, sentences, where_text
from releaserecord.report.words.reasons import gate_reason, reason_text


@dataclass(frozen=True, kw_only=True)
class Picture:
    """A result, its bound and its limit, on one scale. `low` and `high` differ when labels are missing."""

    low: float
    high: float
    bound: float | None
    limit: float
    better: Literal["higher", "lower"]


@dataclass(frozen=True, kw_only=True)
class PlainGate:
    subject: str
    result: str
    worst: str
    """As `could be 2.3%`. Empty where no bound is claimed."""
    limit: str
    note: str
    picture: Picture | None
    finding: str
    """The sentence that gives the result, and says why it passes or does not."""


def plain_gate(gate: GateResult, evaluation: Evaluation, scope: str | None) -> PlainGate:
    """`scope` names the evaluation, when there are several."""
    observed, limit = observed_by(gate, evaluation), _limit(gate, evaluation)
    worst = "" if gate.definition.is_fact else observed.worst
    subject = _subject(gate, evaluation)
    of_class = f"for “{gate.of_class}”" if gate.of_class else None
    place = f"where {where_text(gate.where)}" if gate.where else None
    test = f"in “{scope}”" if scope else None
    confined = " ".join(filter(None, [test, of_class, place]))

    # Names come after the figure: one that is written right to left would reorder the digits that follow it.
    found = sentences(_found(gate, subject, _one_figure(gate, observed.figure)), confined)
    if current := _current_system(gate):
        found += f", and {current}"
    return PlainGate(
        subject=with_scope(capitalised(subject), confined),
        result=_result(gate, observed.figure),
        worst=_could_be(worst, observed.figure.lead),
        limit=limit,
        note=sentences(sentence(_current_system(gate)), sentence(gate_reason(gate, evaluation))),
        picture=_picture(gate),
        finding=sentence(found + _standing(gate, evaluation, worst, limit)),
    )


def _is_range(gate: GateResult) -> bool:
    """Whether missing labels leave the result open."""
    return gate.range is not None and gate.range.low != gate.range.high


def _one_figure(gate: GateResult, figure: Shown) -> Shown:
    """The rate among known labels in place of a range, where the finding's “could be” allows for the rest."""
    rate = gate.rate
    if rate is None or rate.value is None or rate.corrected or gate.projected or gate.reason:
        return figure
    if not isinstance(gate.definition, RateMetric) or gate.rule != gate.definition.rule or not _is_range(gate):
        return figure
    return Shown(digits.percent(rate.value, rate.n, limit=gate.limit), figure.counts)


def _could_be(worst: str, result: str) -> str:
    if worst in ("", result):
        return ""
    return f"could be {worst}"


def _subject(gate: GateResult, evaluation: Evaluation) -> str:
    subject = gate.definition.meaning
    if gate.check is not None:
        subject = f"answers that pass “{gate.check}”"
    if gate.measure is not None:
        subject = f"the average “{gate.measure}”"
    if gate.measure is not None and gate.percentile is not None:
        amount = f"{digits.exact(gate.limit)} {unit_of(gate, evaluation)}".strip()
        subject = f"{evaluation.measures[gate.measure].over} with “{gate.measure}” {_rule(gate)} {amount}"
    if isinstance(gate.definition, CountMetric) and evaluation.is_regression:
        subject += ", counting those not answered"
    if gate.rule == "gap_at_most":
        return f"the widest gap by {gate.each} in {subject}"
    return subject


def _rule(gate: GateResult) -> str:
    return gate.rule.replace("_", " ")


def _plain_limit(gate: GateResult) -> float:
    """A percentile's result is a share of the values, so its limit is given as one too."""
    if gate.percentile is None:
        return gate.limit
    return round(share_needed(gate.percentile, gate.rule == "at_least"), 12)


def _limit(gate: GateResult, evaluation: Evaluation) -> str:
    if gate.percentile is not None:
        return f"at least {digits.share(_plain_limit(gate))}"
    return limit_text(gate.definition, gate.rule, gate.limit, unit_of(gate, evaluation))


def _result(gate: GateResult, figure: Shown) -> str:
    if not figure.is_defined:
        return "no result"
    if gate.rate is None and gate.rule == "worsens_at_most":
        return str(figure)
    if gate.rate is None or isinstance(gate.definition, CountMetric):
        return f"{figure.lead} {figure.counts}".strip()  # what follows is a unit, or `of 25`
    return spelled(figure)


def _found(gate: GateResult, subject: str, figure: Shown) -> str:
    metric = gate.definition
    if not figure.is_defined:
        return f"there is no result for {subject}"
    if isinstance(metric, RateMetric) and gate.rule != "gap_at_most":
        return rate_clause(metric, figure)
    return f"{subject} came to {_result(gate, figure)}"


def rate_clause(metric: RateMetric, figure: Shown) -> str:
    """As `1.0% of answers were wrong (8 of 808)`."""
    return spelled(Shown(f"{figure.lead} {metric.said or f'were {metric.meaning}'}", figure.counts))


def _current_system(gate: GateResult) -> str:
    if gate.baseline is None or gate.baseline.value is None:
        return ""
    return f"the current system has {spelled(shown_for(gate, gate.baseline))}"


def _standing(gate: GateResult, evaluation: Evaluation, worst: str, limit: str) -> str:
    """The rest of the finding: how the result stands against the limit, and why."""
    if gate.reason:
        return f", and it must be {limit}. {_objection(gate)} {gate_reason(gate, evaluation)}"
    if gate.status == "fail":
        return f", but it must be {limit}"
    if gate.status == "pass":
        allowing = f"; allowing for {_allowance(gate)} it could be {worst}" if worst else ""
        return f"{allowing}, which meets the limit ({limit})"
    return f", but {_uncertainty(gate)} it could be {worst or 'worse'}, and it must be {limit}"


def _allowance(gate: GateResult) -> str:
    if not _is_range(gate) or (gate.rate and gate.rate.corrected):
        return "chance"
    return "chance and missing labels" if gate.measure is None else "chance and missing values"


def _uncertainty(gate: GateResult) -> str:
    if gate.checks_needed:
        return "with so few checked by people"
    if gate.labels_missing:
        return f"allowing for {_allowance(gate)}"
    return "with so few cases"


def _objection(gate: GateResult) -> str:
    if gate.status == "fail":
        return "It fails, because"
    return "That is not shown, because"


def _picture(gate: GateResult) -> Picture | None:
    if gate.range is None:
        return None
    better = gate.definition.better
    if gate.percentile is not None:
        better = "higher"
    if gate.rule in ("worsens_at_most", "gap_at_most"):
        better = "lower"
    bound = None if gate.definition.is_fact else gate.bound
    return Picture(low=gate.range.low, high=gate.range.high, bound=bound, limit=_plain_limit(gate), better=better)


def plain_queue(queue: AssessedQueue) -> PlainGate:
    """The wait target, as one more requirement."""
    target, share = queue.plan.wait_target, queue.result.share_within_target or 0.0
    return PlainGate(
        subject=f"Reviews started {within_text(target)}",
        result=f"{queue.within_target} (forecast)",
        worst=_could_be(queue.within_target_at_bound, queue.within_target),
        limit=f"at least {digits.share(target.share)}",
        note=sentence(reason_text(queue.result.reason)),
        picture=Picture(low=share, high=share, bound=queue.model.share_at_bound, limit=target.share, better="higher"),
        finding=_queue_finding(queue),
    )


def _queue_finding(queue: AssessedQueue) -> str:
    target, reason, log = queue.plan.wait_target, queue.result.reason, queue.plan.observed
    start, needed = f"of reviews would start {within_text(target)}", f"at least {digits.share(target.share)} must"
    if queue.result.status == "pass":
        return sentence(f"{queue.within_target} {start}, and {needed}")
    if queue.result.status == "fail":
        return f"The reviewers cannot keep up: {reason_text(reason)}. So {queue.within_target} {start}, but {needed}."
    because = reason_text(reason)
    if reason is Reason.MISSES_TARGET_AT_BOUND:
        because = f"{queue.within_target} {start}, but with so few cases it could be {queue.within_target_at_bound}"
        because += f", and {needed}"
    if reason is Reason.LOG_MISSES_TARGET and log:
        in_time = spelled(digits.fraction(log.met, log.matured, target.share))
        because = f"in the queue's own log, {in_time} started {within_text(target)}, but {needed}"
    if reason is Reason.BACKLOG:
        because = f"the {queue.result.unresolved:,} requests still waiting would take over seven days to clear"
    return f"The reviewers are not shown to keep up: {because}."
