"""Each gate's result in words: what was observed, its bound, and what would settle it."""

from dataclasses import dataclass

from releaserecord.assess.doubts import doubts_of
from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.doubts.queue import doubts_of_queue
from releaserecord.record.assessment import BEST_TO_WORST, Assessment, GateResult, Status
from releaserecord.record.evaluation import Evaluation
from releaserecord.record.figures import Rate
from releaserecord.record.metrics import CostMetric, CountMetric, RateMetric
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.record.slices import Where, find_dimension, find_slice, value_in
from releaserecord.report import digits
from releaserecord.report.assessed import AssessedEvaluation, AssessedQueue, assessed_evaluations, assessed_queue
from releaserecord.report.digits import DOWN, UP, Shown, plural
from releaserecord.report.doubts import explanation, unused_sample_text
from releaserecord.report.limits import limit_text, with_scope, within_text
from releaserecord.report.prose import sentence, sentences, where_text
from releaserecord.report.queue import measured_text, staffing_text
from releaserecord.report.reasons import gate_reason, reason_text

_FEW_GROUPS = 30


@dataclass(frozen=True, kw_only=True)
class GateRow:
    """One row of the table of gates. The review queue has one too."""

    status: Status
    title: str
    meaning: str
    observed: Shown
    bound: str
    limit: str
    note: str
    shortfall: str
    """For a gate that is unmet: the sentence that explains the verdict, with no full stop."""
    doubt: str
    """The sentences that explain a doubt about the evidence, if one keeps the gate from passing."""
    coverage: Shown | None = None
    why: str | None = None
    """The bundle's reason for the limit."""


@dataclass(frozen=True)
class _Measured:
    observed: Shown
    bound: str = "–"


def gate_rows(assessment: Assessment) -> list[GateRow]:
    """The worst results first, with the queue among them."""
    rows = []
    for assessed in assessed_evaluations(assessment):
        scope = assessed.name if len(assessment.evaluations) > 1 else None
        doubts = doubts_of(assessment.bundle, assessed.name)
        rows += [_gate_row(gate, assessed, scope, doubts) for gate in assessed.gates]
    if queue := assessed_queue(assessment):
        rows.append(_queue_row(queue, list(doubts_of_queue(assessment.bundle))))
    return sorted(rows, key=lambda row: BEST_TO_WORST.index(row.status), reverse=True)


def _gate_row(gate: GateResult, assessed: AssessedEvaluation, scope: str | None, doubts: list[Doubt]) -> GateRow:
    metric = gate.definition
    title = with_scope(metric.title, scope, gate.of_class, where_text(gate.where))
    limit = limit_text(metric, gate.rule, gate.limit)
    measured = _measure(gate, assessed.evaluation)
    found = f"{title}, meaning {metric.meaning}, is {measured.observed}"
    note = sentences(
        sentence(gate_reason(gate, assessed.evaluation)),
        _few_groups(gate, assessed.evaluation),
        _how_to_settle(gate, assessed.evaluation),
        _sample_advice(gate, assessed.evaluation),
    )
    if gate.baseline:
        baseline = _shown(gate, gate.baseline)
        found += f" against the baseline's {baseline}"
        note = sentences(f"The baseline has {baseline}.", note)
    if gate.status == "fail":
        shortfall = f"{found}, but must be {limit}"
    else:
        shortfall = f"{found}; this test cannot show that it is {limit}"
    return GateRow(
        status=gate.status,
        title=title,
        meaning=metric.meaning,
        observed=measured.observed,
        bound=measured.bound,
        limit=limit,
        note=note,
        shortfall=shortfall,
        doubt=_doubt_text(gate, assessed.evaluation, scope, doubts),
        coverage=_coverage(assessed, gate.where),
        why=gate.why,
    )


def _doubt_text(gate: GateResult, evaluation: Evaluation, scope: str | None, doubts: list[Doubt]) -> str:
    text = explanation(gate.reason, doubts)
    if not text and gate.labels_missing:
        text = unused_sample_text(evaluation) or ""
    if text and scope:
        return f"In {scope}: {text}"
    return text


def _measure(gate: GateResult, evaluation: Evaluation) -> _Measured:
    if isinstance(gate.definition, CostMetric):
        return _measure_cost(gate, evaluation.costs.unit)
    if gate.rate is None:
        return _Measured(Shown("undefined"))
    if isinstance(gate.definition, CountMetric):
        return _measure_count(gate, gate.rate)
    if gate.rule == "worsens_at_most":
        return _measure_change(gate, gate.rate)
    return _measure_rate(gate, gate.rate)


def _shown(gate: GateResult, rate: Rate, limit: float | None = None) -> Shown:
    metric = gate.definition
    return digits.shown(rate, metric if isinstance(metric, RateMetric) else None, limit)


def _measure_cost(gate: GateResult, unit: str) -> _Measured:
    if gate.bound is None or gate.range is None:
        return _Measured(Shown("undefined"))
    observed = Shown(digits.amounts(gate.range, gate.limit), unit)
    return _Measured(observed, f"≤ {digits.amount(gate.bound, UP, gate.limit)}")


def _measure_count(gate: GateResult, rate: Rate) -> _Measured:
    if gate.range is None:
        return _Measured(_shown(gate, rate))
    count = f"{gate.range.low:,.0f}"
    if gate.range.high != gate.range.low:
        count += f"–{gate.range.high:,.0f}"
    observed = Shown(count, f"of {rate.n:,}")
    if gate.rate_bound is None:
        return _Measured(observed)
    if gate.definition.better == "higher":
        return _Measured(observed, f"rate ≥ {digits.percent(gate.rate_bound, rate.n, DOWN)}")
    return _Measured(observed, f"rate ≤ {digits.percent(gate.rate_bound, rate.n, UP)}")


def _measure_change(gate: GateResult, rate: Rate) -> _Measured:
    observed = _shown(gate, rate)
    if gate.bound is None:
        return _Measured(observed)
    if gate.bound >= 0:
        return _Measured(observed, f"≤ {digits.hundredths(gate.bound, rounding=UP, limit=gate.limit)} points worse")
    return _Measured(observed, f"≥ {digits.hundredths(-gate.bound, rounding=DOWN, limit=gate.limit)} points better")


def _measure_rate(gate: GateResult, rate: Rate) -> _Measured:
    observed = _shown(gate, rate, gate.limit)
    if gate.bound is None or gate.range is None or gate.definition.is_fact:
        return _Measured(observed)
    if gate.projected:
        projection = digits.percents(gate.range, rate.n, gate.limit)
        observed = Shown(projection, f"projected from {observed.counts or observed.lead}")
    if gate.definition.better == "lower":
        return _Measured(observed, f"≤ {digits.percent(gate.bound, rate.n, UP, gate.limit)}")
    return _Measured(observed, f"≥ {digits.percent(gate.bound, rate.n, DOWN, gate.limit)}")


def _coverage(assessed: AssessedEvaluation, where: Where) -> Shown | None:
    """The coverage of the requests that a gate judges. None when its slice does not exist."""
    if not where:
        return assessed.shown(COVERAGE)
    dimension = find_dimension(where, assessed.evaluation.dimensions) or ""
    found = find_slice(assessed.evaluation.slices, dimension, value_in(dimension, where))
    if found is None:
        return None
    return digits.shown(assessed.figures.slices[found.dimension][found.value].rate(COVERAGE), COVERAGE)


def _few_groups(gate: GateResult, evaluation: Evaluation) -> str | None:
    groups = evaluation.counts.groups
    if gate.status != "unproven" or groups is None or groups.count >= _FEW_GROUPS:
        return None
    return f"The requests are in only {plural(groups.count, 'group')}, so they count as few."


def _sample_advice(gate: GateResult, evaluation: Evaluation) -> str | None:
    """For a test with most labels missing. A ranking cannot declare a sample."""
    if not gate.labels_missing or evaluation.counts.sample or evaluation.kind == "ranking":
        return None
    labels = evaluation.counts.label_completion
    if labels.missing <= labels.labelled:
        return None
    return "If the rows to label were drawn at random, declare that with a `sampled` column and `dataset.label_sample`."


def _how_to_settle(gate: GateResult, evaluation: Evaluation) -> str | None:
    if gate.status != "unproven":
        return None
    steps = []
    if gate.labels_missing:
        steps.append(f"add the {plural(gate.labels_missing, 'missing label')}")
    if gate.fresh_test and isinstance(gate.definition, RateMetric):
        needed = f"{gate.fresh_test:,} labelled {gate.definition.over}"
        if evaluation.counts.groups:
            needed += ", each from a group of its own,"
        steps.append(f"run a fresh test with {needed} for an 80% chance of passing at the observed rate")
    if steps:
        return f"To settle it, {', or '.join(steps)}."
    if gate.reason:
        return None
    return "To settle it, run a larger fresh test, on which it stays clear of the limit."


def _queue_row(queue: AssessedQueue, doubts: list[Doubt]) -> GateRow:
    status, target = queue.result.status, queue.plan.wait_target
    reason = reason_text(queue.result.reason)
    trouble = "cannot cope" if status == "fail" else "is not shown to cope"
    return GateRow(
        status=status,
        title="Review queue",
        meaning=f"reviews started {within_text(target)}",
        observed=Shown(queue.within_target, "modelled"),
        bound=f"≥ {queue.within_target_at_bound}",
        limit=f"at least {digits.share(target.share)}",
        note=sentences(sentence(reason), measured_text(queue.plan), staffing_text(queue) if reason else None),
        shortfall=f"The review queue {trouble}: {reason}",
        doubt=explanation(queue.result.reason, doubts),
    )
