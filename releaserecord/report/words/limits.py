"""The limits that a bundle sets, in words."""

from releaserecord.record.base import spell_duration
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import Rule
from releaserecord.record.counted.named import share_needed
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.record.metrics.named import CheckRate, MeasureMetric
from releaserecord.report.words import digits
from releaserecord.report.words.prose import where_text


def limit_text(metric: Metric, rule: Rule, limit: float, unit: str = "") -> str:
    """As `at most 2.5%`, `at most 1 point worse`, or `95% within 2,000 ms`. `unit` is a measure's."""
    if isinstance(metric, MeasureMetric):
        return _measure_limit(metric, rule, f"{digits.exact(limit)} {unit}".strip())
    if rule in ("worsens_at_most", "gap_at_most"):
        points = "point" if limit == 0.01 else "points"
        return f"at most {digits.exact(limit, 100)} {points} {'apart' if rule == 'gap_at_most' else 'worse'}"
    figure = digits.share(limit) if isinstance(metric, RateMetric) else digits.exact(limit)
    return f"{rule.replace('_', ' ')} {figure}"


def _measure_limit(metric: MeasureMetric, rule: Rule, amount: str) -> str:
    if rule == "worsens_at_most":
        return f"at most {amount} worse"
    if metric.percentile is None:
        return f"{rule.replace('_', ' ')} {amount}"
    share = digits.share(round(share_needed(metric.percentile, rule == "at_least"), 12))
    if rule == "at_least":
        return f"{share} at {amount} or more"
    return f"{share} within {amount}"


def title_of(metric: Metric, rule: Rule, each: str | None) -> str:
    """What a gate is about, with a capital. A user's own name for a check or a measure is left as it is."""
    title = metric.title
    if isinstance(metric, CheckRate):
        title = f"Check “{metric.name}”"
    if isinstance(metric, MeasureMetric):
        title = f"{'Mean' if metric.percentile is None else 'Measure'} “{metric.name}”"
    if rule == "gap_at_most":
        return f"Gap by {each} in {_uncapitalised(title)}"
    return title


def _uncapitalised(title: str) -> str:
    return title[0].lower() + title[1:]


def with_scope(title: str, *scope: str | None) -> str:
    """A title, with what it is confined to in brackets."""
    confined = ", ".join(filter(None, scope))
    if confined:
        return f"{title} ({confined})"
    return title


def gate_text(gate: Gate) -> str:
    """As `error rate (each language) at most 4%`."""
    each = f"each {gate.each}" if gate.each and gate.rule != "gap_at_most" else None
    subject = _uncapitalised(title_of(gate.definition, gate.rule, gate.each))
    title = with_scope(subject, *gate.classes, where_text(gate.where), each)
    return f"{title} {limit_text(gate.definition, gate.rule, gate.limit)}"


def within_text(target: WaitTarget) -> str:
    """As `within 15 min`."""
    within = f"within {spell_duration(target.within)}"
    if target.clock == "staffed":
        return f"{within} of staffed time"
    return within


def target_text(target: WaitTarget) -> str:
    """As `90% within 15 min`."""
    return f"{digits.share(target.share)} {within_text(target)}"
