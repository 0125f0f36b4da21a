"""A gate must name a figure that its evaluation has, and one limit that can be judged."""

from collections.abc import Collection, Mapping

from releaserecord.problems import Place, Problem, quoted, suggest
from releaserecord.problems.keys import Problems, problem, unknown_classes
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import sort_of
from releaserecord.record.counted.groups import Groups
from releaserecord.record.counted.named import Measure
from releaserecord.record.counted.slices import columns_of, crossed, find_dimension
from releaserecord.record.counted.terms import Terms
from releaserecord.record.metrics import METRICS, CostMetric, CountMetric, RateMetric
from releaserecord.record.metrics.auc import AucMetric
from releaserecord.record.soundness.named import check_declared

_GOOD = {"higher": "high", "lower": "low"}


def check_known(gate: Gate, place: Place) -> Problems:
    """A gate is about one thing. The other checks of a gate need that thing's definition."""
    subjects = [name for name in (gate.metric, gate.check, gate.measure) if name is not None]
    if len(subjects) != 1:
        yield problem("bad-gate", place, "needs exactly one of `metric`, `check` and `measure`")
    elif gate.metric is not None and gate.metric not in METRICS:
        fix = suggest(gate.metric, METRICS)
        yield problem("bad-value", (*place, "metric"), f"cannot be {quoted([gate.metric])}", fix)


def check_limit(gate: Gate, place: Place, *, has_baseline: bool) -> Problems:
    """A gate has one limit, of a sort and a size that its subject can have."""
    metric = gate.definition
    if len(gate.limits) != 1:
        own = "`at_least`, `at_most`" if gate.measure else f"`{metric.rule}`"
        yield problem("bad-gate", place, f"needs exactly one limit: {own}, `worsens_at_most` or `improves_at_least`")
    elif not _is_possible(gate):
        message = f"is {gate.limits[gate.limit_key]}, which `{metric.name}` cannot be"
        yield problem("bad-value", (*place, gate.limit_key), message, _other_sign(gate))
    elif sort_of(metric, gate.rule, gate.limit, gate.each) is None:
        yield _cannot_be_judged(gate, place)
    elif gate.is_against_baseline and not has_baseline:
        yield problem("bad-gate", place, f"has `{gate.limit_key}`, but the evaluation has no `baseline`")
    elif gate.rule in ("at_least", "at_most") and gate.rule != metric.rule:
        message = f"has `{gate.rule}`, but {_GOOD[metric.better]} `{metric.name}` is better"
        yield problem("gate-direction", place, message, f"use `{metric.rule}`")


def _is_possible(gate: Gate) -> bool:
    written = gate.limits[gate.limit_key]
    if gate.definition.is_a_share:
        return 0 <= written <= 1
    if gate.measure and gate.rule in ("at_least", "at_most"):
        return True
    return written >= 0


def _other_sign(gate: Gate) -> str | None:
    if not gate.is_against_baseline or gate.limits[gate.limit_key] >= 0:
        return None
    meant = gate.with_limit(gate.limit)
    return f"write `{meant.limit_key}: {meant.limits[meant.limit_key]:g}`"


def _cannot_be_judged(gate: Gate, place: Place) -> Problem:
    """Why a gap or a comparison is of no sort, and what to write instead."""
    metric = gate.definition
    if gate.rule == "gap_at_most":
        if isinstance(metric, RateMetric):
            fix = "add `each`: the dimension to compare"
            return problem("bad-gate", place, "has `gap_at_most`, but no `each`", fix)
        message = f"has `gap_at_most`, but `{metric.name}` is not a rate"
        return problem("bad-gate", place, message, "give it a limit on `each` slice instead")
    if gate.measure is not None:
        message = f"cannot be compared with a baseline: `{gate.limit_key}` is for a mean"
        fix = "compare the mean, or give the percentile a limit of its own"
        return problem("bad-gate", (*place, "percentile"), message, fix)
    return problem("bad-gate", place, f"cannot compare `{metric.name}` with a baseline", f"use `{metric.rule}`")


def check_percentile(gate: Gate, place: Place) -> Problems:
    """Only a measure has percentiles, and no test can bound its least or its greatest value."""
    if gate.percentile is None:
        return
    at = (*place, "percentile")
    if gate.measure is None:
        yield problem("bad-gate", at, "applies only to a `measure`", "remove it")
    elif not 0 < gate.percentile < 100:
        message = f"is {gate.percentile:g}, but must be above 0 and below 100: no test shows what every request will do"
        yield problem("bad-value", at, message, "use a percentile such as 95 or 99.9")


def check_named(gate: Gate, checks: Collection[str], measures: Mapping[str, Measure], place: Place) -> Problems:
    """A gate's check or measure is declared, with all that judging it needs."""
    if gate.check is not None:
        yield from check_declared(gate.check, "checks", checks, (*place, "check"))
    if gate.measure is not None:
        yield from check_declared(gate.measure, "measures", measures, (*place, "measure"))
        if gate.measure in measures and len(gate.limits) == 1:
            yield from _check_measure(gate, measures[gate.measure], place)


def _check_measure(gate: Gate, measure: Measure, place: Place) -> Problems:
    if gate.percentile is None and measure.range is None:
        message = f"judges the mean of `{gate.measure}`, which has no `range`: one unseen value could move it any way"
        fix = "give the measure its `range: [least, greatest]`, or judge a `percentile`"
        yield problem("bad-gate", place, message, fix)
    if measure.better is None:
        if gate.is_against_baseline:
            message = f"has `{gate.limit_key}`, but `{gate.measure}` does not say which way is `better`"
            yield problem("bad-gate", place, message, "give the measure `better: higher` or `better: lower`")
    elif gate.rule in ("at_least", "at_most") and gate.definition.better != measure.better:
        message = f"has `{gate.rule}`, but {_GOOD[measure.better]} `{gate.measure}` is better"
        yield problem("gate-direction", place, message, "turn the limit round, or correct the measure's `better`")


def check_in_suite(gate: Gate, place: Place, quality: str | None) -> Problems:
    """Known cases are no sample, so a regression suite has no rate to bound. Its `quality` is judged as observed."""
    if quality is not None:
        if gate.measure != quality or gate.is_against_baseline:
            message = f"is in a regression suite, which can have only a floor or a ceiling on `{quality}`"
            yield problem("bad-gate", place, message, "give the `quality` a limit on its mean or on a percentile")
    elif not isinstance(gate.definition, CountMetric):
        counts = [name for name, metric in METRICS.items() if isinstance(metric, CountMetric)]
        message = f"judges `{gate.definition.name}`, but a regression suite has only gates on {quoted(counts)}"
        yield problem("bad-gate", place, message, "use a count, such as `{metric: wrong, at_most: 0}`")


def check_groups(gate: Gate, groups: Groups | None, place: Place) -> Problems:
    """A rate of whole groups cannot be worked out from counts of requests."""
    metric = gate.definition
    if isinstance(metric, RateMetric) and metric.of_groups and groups and groups.succeeded is None:
        fix = "add `succeeded` to `counts.groups`, or use `rows`"
        yield problem("bad-gate", place, f"needs the number of groups that succeeded for `{metric.name}`", fix)


def check_scored(gate: Gate, counts: Counts, place: Place) -> Problems:
    """An AUC cannot be worked out from a confusion matrix."""
    if isinstance(gate.definition, AucMetric) and counts.score_order is None:
        message = f"has `{gate.definition.name}`, which typed `counts` cannot give"
        fix = "give `rows` with a `positive_score`; a table of `label`, `positive_score` and `count` will do"
        yield problem("bad-gate", place, message, fix)


def check_metric(gate: Gate, terms: Terms, place: Place, *, has_review: bool) -> Problems:
    """The evaluation has the gate's metric, for the classes that the gate names."""
    metric = gate.definition
    if terms.kind not in metric.kinds:
        usable = [name for name, other in METRICS.items() if terms.kind in other.kinds]
        yield problem("bad-gate", place, f"has `{metric.name}`, which `{terms.kind}` lacks", suggest("", usable))
    elif isinstance(metric, AucMetric) and (terms.no_positive_class or gate.classes):
        beside = "`positive_class: none`" if terms.no_positive_class else "`class`"
        message = f"has `{metric.name}` beside {beside}, but a `positive_score` is of the positive class alone"
        yield problem(
            "bad-gate", place, message, "name the class that it is of as `positive_class`, and not in the gate"
        )
    elif gate.classes and not metric.per_class:
        yield problem("bad-gate", place, f"names a class, but `{metric.name}` is over all classes")
    elif metric.per_class and terms.no_positive_class and not gate.classes:
        message = f"has `{metric.name}`, which is about one class, but `positive_class` is `none`"
        yield problem("bad-gate", place, message, "add `class: each`, or name some classes as its `class`")
    elif isinstance(metric, RateMetric) and metric.needs_review and not has_review:
        yield problem("bad-gate", place, f"needs `review` counts or a `review` column for `{metric.name}`")
    yield from unknown_classes(gate.classes, terms.classes, (*place, "class"))


def check_costed(gate: Gate, no_costs: str | None, place: Place) -> Problems:
    """A gate on cost is in an evaluation that has costs."""
    if no_costs and isinstance(gate.definition, CostMetric):
        fix = "give `costs` in place of `no_costs`, or remove this gate"
        yield problem("missing-costs", place, f"judges `{gate.metric}`, but the evaluation has `no_costs`", fix)


def check_slice(gate: Gate, dimensions: list[str], place: Place) -> Problems:
    """A gate on slices names a dimension that exists."""
    if gate.each and gate.where:
        yield problem("bad-gate", place, "cannot have both `each` and `where`")
    elif gate.columns and find_dimension(gate.columns, dimensions) is None:
        name = crossed(gate.columns)
        fix = suggest(name, dimensions) if len(columns_of(name)) == 1 else None
        yield problem("unknown-slice", place, f"names the dimension `{name}`, which the evaluation lacks", fix)
