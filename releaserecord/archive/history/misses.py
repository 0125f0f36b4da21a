"""The gates that a record did not pass, and how much was known for each."""

from releaserecord.record.counted.counts import NOTHING_CHECKED, Counts
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Values
from releaserecord.record.counted.parts import UNLABELLED
from releaserecord.record.counted.slices import find_slice, value_in
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.archive_entry import Known, Miss
from releaserecord.record.documents.history import Change
from releaserecord.record.figures.assessment import Assessment, GateResult
from releaserecord.record.kinds import Mean, means_of
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.record.metrics.named import MeasureMetric
from releaserecord.record.metrics.overall import RISK

ROUNDING = 1e-6
"""A file that is saved anew may change a sum of its values by this share."""
_NO_VALUES = Values(total=0, bins=[])


def misses_of(assessment: Assessment) -> dict[str, list[Miss]]:
    """Evaluation → each slice and class in which a gate did not pass."""
    misses: dict[str, list[Miss]] = {name: [] for name in assessment.evaluations}
    for result in assessment.gates:
        if result.status != "pass":
            gate = _gate_of(result)
            known = known_for(gate, assessment.bundle.evaluations[result.evaluation])
            reasons = [str(reason) for reason in result.obstacles]
            misses[result.evaluation].append(Miss(gate=gate, status=result.status, reasons=reasons, known=known))
    return misses


def _gate_of(result: GateResult) -> Gate:
    figure = Gate(metric=result.metric, check=result.check, measure=result.measure, percentile=result.percentile)
    classes = [result.of_class] if result.of_class is not None else []
    gate = figure.but(where=result.where, each=result.each, classes=classes, **{result.rule: 0})
    return gate.with_limit(result.limit)


def known_for(gate: Gate, evaluation: Evaluation) -> Known:
    """What the evaluation knows of a gate's figure, in the gate's one slice and class. It need not have that gate."""
    counts = _counts_for(gate, evaluation)
    if counts is None:
        return Known()
    requests = counts.coverage.eligible
    tally = Tally(evaluation, counts)
    for mean in means_of(evaluation):
        if mean.name == gate.values_judged and mean.name in counts.measures:
            return known_of_grades(mean, tally, gate.limit if gate.percentile is not None else None)
    if isinstance(gate.definition, MeasureMetric):
        return Known(requests=requests)  # its values differ from run to run, and a missing one never helps
    rate = _rate_behind(gate)
    successes, failures = _successes_and_failures(rate, tally, gate.classes[0] if gate.classes else None)
    known = Known(requests=requests, successes=successes, failures=failures)
    if gate.check is not None:
        return known.but(labels=_with_a_result(tally.of_check(gate.check).counts))
    if rate.needs_labels:
        audited, audit_errors = audited_in(tally)
        return known.but(labels=_with_a_result(counts), audited=audited, audit_errors=audit_errors)
    return known


def known_of_grades(mean: Mean, tally: Tally, percentiles_limit: float | None = None) -> Known:
    """A mean's failures are all that its values lack. A percentile's are the values that may miss its limit."""
    counts = tally.counts
    values = counts.measures[mean.name]
    by_people = tally.by_people.counts.measures.get(mean.name, _NO_VALUES) if tally.by_people else _NO_VALUES
    known = Known(
        requests=counts.coverage.eligible,
        labels=_with_a_result(counts),
        values=Values(total=values.total, bins=values.bins),
        audited=audited_in(tally)[0],
    )
    if percentiles_limit is None:
        return known.but(shortfall=_shortfall(mean, values), audit_shortfall=_shortfall(mean, by_people))
    failures, audit_errors = (one.known - one.within(percentiles_limit, mean.better) for one in (values, by_people))
    return known.but(failures=failures, audit_errors=audit_errors)


def _shortfall(mean: Mean, values: Values) -> float:
    best = mean.possible.high if mean.better == "higher" else mean.possible.low
    return abs(best * values.known - values.total)


def _counts_for(gate: Gate, evaluation: Evaluation) -> Counts | None:
    if not gate.where:
        return evaluation.counts
    dimension = evaluation.dimension_of(gate)
    found = find_slice(evaluation.slices, dimension, value_in(dimension, gate.where)) if dimension else None
    return found.counts if found else None


def _rate_behind(gate: Gate) -> RateMetric:
    metric = gate.definition
    if isinstance(metric, CountMetric):
        return metric.rate
    return metric if isinstance(metric, RateMetric) else RISK


def _successes_and_failures(rate: RateMetric, tally: Tally, of_class: str | None) -> tuple[int, int]:
    """A failure is known if no label or review that is still to come can undo it."""
    _, least, most = rate.fractions(tally, of_class)
    if rate.better == "lower":
        return most.n - most.k, least.k
    if rate.rest <= UNLABELLED:
        return least.k, 0
    review = tally.counts.review
    unresolved = review.unresolved if review and rate.needs_review else 0
    return least.k, max(0, most.n - most.k - unresolved)


def _with_a_result(counts: Counts) -> int:
    """An unanswered request counts too, so that a rerun which answers a few less has lost no label."""
    return counts.coverage.eligible - counts.label_completion.missing


def audited_in(tally: Tally) -> tuple[int, int]:
    """The answers that were drawn for people to check, and those that are known to be wrong whatever a judge says."""
    if tally.drawn_for_audit:
        return tally.drawn_for_audit.counts.coverage.eligible, tally.known_wrong
    audit = tally.counts.audit or NOTHING_CHECKED
    return audit.flagged.answers + audit.passed.answers, tally.known_wrong


def evidence_lost(before: Known, now: Known) -> list[Change]:
    """What there is less of."""
    has_fallen: dict[Change, bool] = {
        "fewer-requests": now.requests < before.requests,
        "fewer-labels": now.labels < before.labels,
        "fewer-errors": now.failures < before.failures or _is_less(now.shortfall, before.shortfall),
        "smaller-audit": now.audited < before.audited,
        "fewer-audit-errors": now.audit_errors < before.audit_errors
        or _is_less(now.audit_shortfall, before.audit_shortfall),
    }
    return [change for change, fell in has_fallen.items() if fell]


def _is_less(now: float, before: float) -> bool:
    return now < before * (1 - ROUNDING)
