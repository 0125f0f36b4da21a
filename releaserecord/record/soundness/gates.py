"""A gate must name a figure that its evaluation has, and one limit that can be judged."""

from releaserecord.problems import Place, quoted, suggest
from releaserecord.problems.keys import Problems, problem, unknown_classes
from releaserecord.record.gate import Gate
from releaserecord.record.metrics import METRICS, RateMetric
from releaserecord.record.slices import columns_of, crossed, find_dimension
from releaserecord.record.terms import Terms

_GOOD = {"higher": "high", "lower": "low"}


def check_known(gate: Gate, place: Place) -> Problems:
    """The other checks of a gate need its metric's definition."""
    if gate.metric not in METRICS:
        fix = suggest(gate.metric, METRICS)
        yield problem("bad-value", (*place, "metric"), f"cannot be {quoted([gate.metric])}", fix)


def check_limit(gate: Gate, place: Place, *, has_baseline: bool) -> Problems:
    """A gate has one limit, which points the way that its metric is better."""
    metric = gate.definition
    use_own = f"use `{metric.rule}`"
    if len(gate.rules) != 1:
        yield problem("bad-gate", place, f"needs exactly one limit: `{metric.rule}` or `worsens_at_most`")
    elif gate.limit < 0 or (isinstance(metric, RateMetric) and gate.limit > 1):
        yield problem("bad-value", (*place, gate.rule), f"is {gate.limit}, which `{metric.name}` cannot be")
    elif gate.rule != "worsens_at_most":
        if gate.rule != metric.rule:
            message = f"has `{gate.rule}`, but {_GOOD[metric.better]} `{metric.name}` is better"
            yield problem("gate-direction", place, message, use_own)
    elif metric.is_fact or not isinstance(metric, RateMetric):
        yield problem("bad-gate", place, f"cannot compare `{metric.name}` with a baseline", use_own)
    elif not has_baseline:
        yield problem("bad-gate", place, "has `worsens_at_most`, but the evaluation has no `baseline`")


def check_metric(gate: Gate, terms: Terms, place: Place, *, has_review: bool) -> Problems:
    """The evaluation has the gate's metric, for the classes that the gate names."""
    metric = gate.definition
    if terms.kind not in metric.kinds:
        usable = [name for name, other in METRICS.items() if terms.kind in other.kinds]
        yield problem("bad-gate", place, f"has `{metric.name}`, which `{terms.kind}` lacks", suggest("", usable))
    elif gate.classes and not metric.per_class:
        yield problem("bad-gate", place, f"names a class, but `{metric.name}` is over all classes")
    elif isinstance(metric, RateMetric) and metric.needs_review and not has_review:
        yield problem("bad-gate", place, f"needs `review` counts or a `review` column for `{metric.name}`")
    yield from unknown_classes(gate.classes, terms.classes, (*place, "class"))


def check_slice(gate: Gate, dimensions: list[str], place: Place) -> Problems:
    """A gate on slices names a dimension that exists."""
    if gate.each and gate.where:
        yield problem("bad-gate", place, "cannot have both `each` and `where`")
    elif gate.columns and find_dimension(gate.columns, dimensions) is None:
        name = crossed(gate.columns)
        fix = suggest(name, dimensions) if len(columns_of(name)) == 1 else None
        yield problem("unknown-slice", place, f"names the dimension `{name}`, which the evaluation lacks", fix)
