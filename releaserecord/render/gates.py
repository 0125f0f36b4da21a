"""Gates in plain words, for the documents and the terminal alike."""

from dataclasses import dataclass

from releaserecord.assess.results import Assessment, Block, EvaluationResult, GateResult, QueueResult, Rate, Status
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.evaluation import Gate
from releaserecord.bundle.metrics import METRICS
from releaserecord.bundle.queue import ReviewQueue, WaitTarget
from releaserecord.bundle.scalars import fold, spell_duration
from releaserecord.render import digits
from releaserecord.render.digits import DOWN, UP, Shown, plural

_ORDER = {"fail": 0, "unproven": 1, "pass": 2}


@dataclass(frozen=True)
class GateRow:
    status: Status
    name: str
    scope: str
    meaning: str
    observed: Shown
    bound: str
    limit: str
    coverage: Rate | None
    note: str
    why: str | None = None
    baseline: Shown | None = None
    is_queue: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.scope})" if self.scope else self.name


def where_text(where: dict[str, str]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in where.items())


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + "." * (not words.endswith((".", "?", "!"))) if words else ""


def target_text(target: WaitTarget) -> str:
    within = spell_duration(target.within)
    return f"{digits.share(target.share)} within {within}" + " of staffed time" * (target.clock == "staffed")


def limit_text(metric: str, rule: str, limit: float) -> str:
    if rule == "worsens_at_most":
        return f"at most {digits.exact(limit, 100)} point{'s' * (limit != 0.01)} worse"
    return f"{rule.replace('_', ' ')} {digits.share(limit) if METRICS[metric].unit == 'rate' else digits.exact(limit)}"


def gate_text(gate: Gate) -> str:
    scope = ", ".join(filter(None, (*gate.classes, where_text(gate.where), gate.each and f"each {gate.each}")))
    return (
        f"{METRICS[gate.metric].title.lower()}{f' ({scope})' if scope else ''} "
        f"{limit_text(gate.metric, *gate.limits[0])}"
    )


def gate_rows(assessment: Assessment) -> list[GateRow]:
    """Unmet ones first, with the queue among them."""
    rows = [_row(assessment, gate) for gate in assessment.gates]
    if assessment.queue and (queue := assessment.bundle.review_queue):
        rows.append(_queue_row(queue, assessment.queue))
    return sorted(rows, key=lambda row: _ORDER[row.status])


def _coverage(result: EvaluationResult, where: dict[str, str]) -> Rate | None:
    if not where:
        return result.rate("coverage")

    def pieces(names: str, values: str) -> set[tuple[str, str]]:
        return set(zip(map(fold, names.split(CROSS)), map(fold, values.split(CROSS)), strict=False))

    name, value = CROSS.join(where), CROSS.join(where.values())
    block: Block | None = result.slices.get(name, {}).get(value)
    blocks = (
        b for n, values in result.slices.items() for v, b in values.items() if pieces(n, v) == pieces(name, value)
    )
    return block.metrics["coverage"] if (block := block or next(blocks, None)) else None


def _row(assessment: Assessment, gate: GateResult) -> GateRow:
    metric, rate = METRICS[gate.metric], gate.rate
    n = rate.n if rate else 0
    relative = gate.rule == "worsens_at_most"
    observed = (
        digits.shown(rate, metric.name, None if relative or metric.unit == "count" else gate.limit) if rate else None
    )
    outwards, sign = (UP, "≤") if metric.good == "low" or relative else (DOWN, "≥")
    bound = "–"
    if gate.bound is not None and gate.range is not None:
        if metric.unit == "cost":
            unit = assessment.bundle.evaluations[gate.evaluation].costs.unit
            observed, bound = (
                Shown(digits.amounts(gate.range, gate.limit), unit, ""),
                f"≤ {digits.amount(gate.bound, UP, gate.limit)}",
            )
        elif metric.unit == "count":
            counted = "–".join(f"{count:,.0f}" for count in dict.fromkeys(gate.range))
            observed = Shown(counted, f"of {n:,}", "")
            bound = f"rate ≤ {digits.percent(gate.rate_bound, n, UP)}" if gate.rate_bound is not None else bound
        elif relative:
            change = digits.percent(abs(gate.bound), 1000, UP if gate.bound >= 0 else DOWN, gate.limit)[:-1]
            bound = f"≤ {change} points worse" if gate.bound >= 0 else f"≥ {change} points better"
        elif not metric.is_fact:
            bound = f"{sign} {digits.percent(gate.bound, n, outwards, gate.limit)}"
            if gate.projected and observed:
                observed = Shown(
                    digits.percents(gate.range, n, gate.limit), f"projected from {observed.counts or observed.lead}", ""
                )
    several = len(assessment.evaluations) > 1
    counts = assessment.bundle.evaluations[gate.evaluation].counts
    note = _settle(gate, grouped=bool(counts and counts.groups))
    return GateRow(
        gate.status,
        metric.title,
        ", ".join(filter(None, (gate.evaluation * several, gate.of_class, where_text(gate.where)))),
        metric.meaning,
        observed or Shown("undefined", "", ""),
        bound,
        limit_text(gate.metric, gate.rule, gate.limit),
        _coverage(assessment.evaluations[gate.evaluation], gate.where),
        f"The baseline has {digits.shown(gate.baseline, metric.name)}. {note}".strip() if gate.baseline else note,
        gate.why,
        digits.shown(gate.baseline, metric.name) if gate.baseline else None,
    )


def _settle(gate: GateResult, grouped: bool) -> str:
    if gate.status != "unproven":
        return sentence(gate.reason or "")
    steps = []
    if gate.labels_missing:
        steps.append(f"add the {plural(gate.labels_missing, 'missing label')}")
    if gate.fresh_test:
        metric = METRICS[gate.metric]
        noun = {"coverage": "requests", "end_to_end_success": "requests", "precision_at_k": "queries"}.get(metric.name)
        noun = noun or (
            "real cases" if "pe" in metric.top + metric.rest else "other cases" if metric.within_class else None
        )
        noun = noun or ("alarms" if metric.per_class else "answers")
        noun += ", each from a group of its own," * grouped
        steps.append(f"run a fresh test with {gate.fresh_test:,} labelled {noun} at the observed rate")
    if not steps and not gate.reason:
        steps.append("run a larger fresh test, on which it stays clear of the limit")
    return f"{sentence(gate.reason or '')} {sentence('to settle it, ' + ', or '.join(steps)) if steps else ''}".strip()


def staffing_text(queue: ReviewQueue, result: QueueResult) -> str:
    assert result.model is not None
    if result.reviewers_needed is None:
        return "More reviewers in the same hours would not be enough; the shifts must cover more of the week."
    peak = " at the busiest time" * bool(queue.capacity.shifts)
    hours = result.model.backlog_hours
    backlog = ", also to clear its backlog in a week," * (result.unresolved > 0 and hours is not None and hours > 168)
    return f"It needs {plural(result.reviewers_needed, 'reviewer')}{peak}{backlog} and has {result.model.reviewers:,}."


def measured_text(queue: ReviewQueue) -> str:
    if (seen := queue.observed) is None or not seen.matured:
        return ""
    share = seen.met / seen.matured
    shown = digits.shown(Rate(seen.met, seen.matured, share, (share, share), None), limit=queue.wait_target.share)
    return f"Measured in its log up to {seen.as_of.date()}: {shown} were started in time."


def _queue_row(queue: ReviewQueue, result: QueueResult) -> GateRow:
    assert result.model is not None and result.share_within_target is not None
    limit = queue.wait_target.share
    return GateRow(
        result.status,
        "Review queue",
        "",
        f"reviews started {target_text(queue.wait_target).partition(' ')[2]}",
        Shown(digits.modelled(result.share_within_target, limit), "modelled", ""),
        f"≥ {digits.modelled(result.model.share_at_bound, limit, DOWN)}",
        f"at least {digits.share(limit)}",
        None,
        " ".join(
            filter(
                None,
                (sentence(result.reason or ""), measured_text(queue), result.reason and staffing_text(queue, result)),
            )
        ),
        is_queue=True,
    )
