"""Checks and measures in words, for both the terminal and the documents."""

from releaserecord.record.counted.named import Check
from releaserecord.record.figures.evaluation import MeasureFigures
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics.named import of_check
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.mapping import quoted
from releaserecord.report.words.prose import Text, line


def rule_text(check: Check) -> Text:
    """When an answer passes, as `“faithfulness” is at least 0.8`."""
    if check.column is None:
        return "typed counts"
    limits = {"at least": check.at_least, "at most": check.at_most}
    wanted = " and ".join(f"{words} {digits.exact(limit)}" for words, limit in limits.items() if limit is not None)
    if not wanted:
        wanted = "no" if check.expect is False else "yes"
    return line(quoted(check.column), f" is {wanted}")


def mean_text(figures: MeasureFigures) -> str:
    """The mean of the known values."""
    if figures.mean is None:
        return "undefined"
    return digits.amount(figures.mean)


def span_text(span: Interval | None) -> str:
    """A value that is known only to lie in a span, such as a bin."""
    if span is None:
        return "–"
    if span.low == span.high == round(span.low):
        return digits.exact(span.low)
    return digits.amounts(span)


def check_lines(assessed: AssessedEvaluation) -> list[str]:
    """A sentence for each check."""
    return [
        f"Answers that pass “{name}”: {digits.shown(assessed.figures.checks[name], of_check(name))}."
        for name in assessed.evaluation.checks
    ]


def measure_lines(assessed: AssessedEvaluation) -> list[str]:
    """A sentence for each measure."""
    lines = []
    for name, measure in assessed.evaluation.measures.items():
        figures = assessed.figures.measures[name]
        unit = f", in {measure.unit}" if measure.unit else ""
        lines.append(
            f"“{name}”{unit}: mean {mean_text(figures)}, median {span_text(figures.median)}, 95th percentile "
            f"{span_text(figures.ninety_fifth)}, from {plural(figures.n, 'value')} with {figures.missing:,} missing."
        )
    return lines
