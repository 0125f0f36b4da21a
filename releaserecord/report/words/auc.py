"""An AUC in words. It is written from 0 to 1, as its field does, and always with the cases behind it."""

from releaserecord.record.figures.evaluation import Auc
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics.auc import AUC
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, UP, Shown, plural
from releaserecord.report.words.reasons import why_undefined


def shown_auc(figure: Auc, limit: float | None = None) -> Shown:
    """Where labels or scores are missing, its range leads."""
    if figure.range is None:
        return Shown("undefined", why_undefined(figure.reason, AUC, in_sample=bool(figure.sampled)))
    counts = f"{plural(figure.positives, 'real case')}, {plural(figure.negatives, 'other')}"
    if figure.sampled:
        counts += ", sampled"
    return Shown(_span(figure.range, limit), counts, _span(figure.interval) if figure.interval else "")


def _span(interval: Interval, limit: float | None = None) -> str:
    if interval.low == interval.high:
        return digits.thousandths(interval.low, limit=limit)
    return f"{digits.thousandths(interval.low, DOWN, limit)}–{digits.thousandths(interval.high, UP, limit)}"
