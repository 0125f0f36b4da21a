"""The limits that a bundle sets, in words."""

from releaserecord.record.base import spell_duration
from releaserecord.record.gate import Gate, Rule
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.record.queue import WaitTarget
from releaserecord.report import digits
from releaserecord.report.prose import where_text


def limit_text(metric: Metric, rule: Rule, limit: float) -> str:
    """As `at most 2.5%`, or `at most 1 point worse`."""
    if rule == "worsens_at_most":
        unit = "point" if limit == 0.01 else "points"
        return f"at most {digits.exact(limit, 100)} {unit} worse"
    figure = digits.share(limit) if isinstance(metric, RateMetric) else digits.exact(limit)
    return f"{rule.replace('_', ' ')} {figure}"


def with_scope(title: str, *scope: str | None) -> str:
    """A title, with what it is confined to in brackets."""
    confined = ", ".join(filter(None, scope))
    if confined:
        return f"{title} ({confined})"
    return title


def gate_text(gate: Gate) -> str:
    """As `risk (each language) at most 4%`."""
    each = f"each {gate.each}" if gate.each else None
    title = with_scope(gate.definition.title.lower(), *gate.classes, where_text(gate.where), each)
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
