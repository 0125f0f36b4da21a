"""How figures are printed: no more digits than the counts support, and never rounded across a limit."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics import RateMetric
from releaserecord.report.words.reasons import why_undefined

DOWN, NEAREST, UP = ROUND_FLOOR, ROUND_HALF_UP, ROUND_CEILING
FEWEST_FOR_PERCENT = 10
_MOST_PLACES = 11


def _decimal(value: float, scale: int) -> Decimal:
    """Thirteen digits drop the noise of binary arithmetic."""
    return Decimal(f"{value:.13g}") * scale


def _rounded(value: float, scale: int, places: int, rounding: str, marks: list[float | None]) -> str:
    """Adds places until the figure is on the same side of each mark as the value."""
    precise = _decimal(value, scale)
    edges = [_decimal(mark, scale) for mark in marks if mark is not None]
    while True:
        figure = precise.quantize(Decimal(1).scaleb(-places), rounding)
        if places >= _MOST_PLACES or all(figure.compare(edge) == precise.compare(edge) for edge in edges):
            return f"{figure + 0:,f}".replace("-", "−")  # adding 0 turns −0 into 0
        places += 1


def hundredths(value: float, n: int = 1000, rounding: str = NEAREST, limit: float | None = None) -> str:
    """A share of `n` requests in percent or points, with no unit."""
    if n < 100:
        places = 0
    elif n < 10_000:
        places = 1
    else:
        places = 2
    return _rounded(value, 100, places, rounding, [0, 1, limit])


def percent(value: float, n: int = 1000, rounding: str = NEAREST, limit: float | None = None) -> str:
    """A share of `n` requests. It reads as 0%, 100% or `limit` only if it is exactly that."""
    return hundredths(value, n, rounding, limit) + "%"


def percents(interval: Interval, n: int = 1000, limit: float | None = None) -> str:
    """A range or an interval, rounded outwards."""
    low, high = interval
    if low == high:
        return percent(low, n, NEAREST, limit)
    return f"{hundredths(low, n, DOWN, limit)}–{percent(high, n, UP, limit)}"


def thousandths(value: float, rounding: str = NEAREST, limit: float | None = None) -> str:
    """A figure from 0 to 1 that is no share of requests. It reads as 0, 1 or `limit` only if it is exactly that."""
    return _rounded(value, 1, 3, rounding, [0, 1, limit])


def modelled(value: float, limit: float, rounding: str = NEAREST) -> str:
    """A model's share within target. Its tail of nines, or of zeros, is no more than arithmetic."""
    if value > 0.9995 and limit <= 0.999:
        return "over 99.9%" if rounding == NEAREST else "99.9%"
    if value <= 0.0005:
        value = 0.0
    return percent(value, rounding=rounding, limit=limit)


def points(change: float, rounding: str = NEAREST) -> str:
    """A change of a rate in points, with its sign."""
    sign = "+" if change > 0 else ""
    return sign + hundredths(change, rounding=rounding)


def subtract_as_printed(one: Rate, other: Rate) -> bool:
    """False where 11.4% less 8.2% is printed as 3.3 points, as each was rounded by itself."""
    if one.value is None or other.value is None:
        return True
    printed = Decimal(hundredths(one.value, one.n)) - Decimal(hundredths(other.value, other.n))
    return abs(printed) == Decimal(hundredths(abs(one.value - other.value)))


def exact(value: float, scale: int = 1) -> str:
    """A figure that the user gave, as they gave it."""
    return f"{(Decimal(repr(value)) * scale).normalize():,f}"


def share(value: float) -> str:
    """A share that the user gave, in percent."""
    return exact(value, 100) + "%"


def amount(value: float, rounding: str = NEAREST, limit: float | None = None) -> str:
    """A cost or a load, to about three digits."""
    if abs(value) >= 100 or value == 0:
        places = 0
    elif abs(value) >= 10:
        places = 1
    elif abs(value) >= 0.01:
        places = 2
    else:
        places = min(1 - _decimal(value, 1).adjusted(), _MOST_PLACES)
    return _rounded(value, 1, places, rounding, [0, limit])


def amounts(interval: Interval, limit: float | None = None) -> str:
    """A range of amounts, rounded outwards."""
    low, high = interval
    if abs(high - low) < 1e-12:
        return amount(low, NEAREST, limit)
    return f"{amount(low, DOWN, limit)}–{amount(high, UP, limit)}"


@dataclass(frozen=True)
class Unit:
    """How the values of a measure are printed. Only `after` adds the unit's name."""

    name: str = ""
    is_share: bool = False

    def amount(self, value: float, rounding: str = NEAREST, limit: float | None = None) -> str:
        return percent(value, rounding=rounding, limit=limit) if self.is_share else amount(value, rounding, limit)

    def amounts(self, interval: Interval, limit: float | None = None) -> str:
        return percents(interval, limit=limit) if self.is_share else amounts(interval, limit)

    def exact(self, value: float) -> str:
        return share(value) if self.is_share else exact(value)

    def change(self, value: float, rounding: str = NEAREST) -> str:
        """With its sign. That of a share is in points."""
        if self.is_share:
            return points(value, rounding)
        return ("+" if value > 0 else "") + amount(value, rounding)

    def after(self, number: str) -> str:
        return f"{number} {self.name}".strip()


def duration(seconds: float) -> str:
    """A measured or modelled time, to about two digits."""
    if seconds >= 2 * 86400:
        return _in_unit(seconds / 86400, "days")
    if seconds >= 3600:
        return _in_unit(seconds / 3600, "h")
    if seconds >= 60:
        return _in_unit(seconds / 60, "min")
    return f"{seconds:.0f} s"


def _in_unit(value: float, unit: str) -> str:
    places = 1 if value < 10 else 0
    return f"{value:,.{places}f}".removesuffix(".0") + f" {unit}"


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.3f}"


def plural(n: int, noun: str, several: str | None = None) -> str:
    """A count with its noun. `several` is for a plural that adding an s does not make."""
    if n == 1:
        return f"1 {noun}"
    return f"{n:,} {several or noun + 's'}"


@dataclass(frozen=True)
class Shown:
    """A figure in words, with the counts behind it, so that a bare ratio cannot reach a page."""

    lead: str
    counts: str = ""
    interval: str = ""

    @property
    def is_defined(self) -> bool:
        return self.lead != "undefined"

    def __str__(self) -> str:
        if self.counts:
            return f"{self.lead} ({self.counts})"
        return self.lead


def counts_of(figure: Shown) -> str:
    """As `8 of 808`."""
    return figure.counts.replace("/", " of ")


def spelled(figure: Shown) -> str:
    """As `1.0% (8 of 808)`, for a reader who might take `8/808` for something else."""
    lead = figure.lead
    if not figure.counts:
        lead = lead.replace("/", " of ", 1)  # with few cases, the counts lead
    return str(Shown(lead, counts_of(figure)))


def shown(rate: Rate, metric: RateMetric | None = None, limit: float | None = None) -> Shown:
    """A rate with its counts. When labels are missing its range leads, and with few cases the counts alone do."""
    interval = percents(rate.interval, rate.n) if rate.interval else ""
    if rate.corrected and rate.range:
        # An audit favours what the judge flagged, so its own ratio would mislead beside the corrected one.
        return Shown(percents(rate.range, rate.n, limit), f"estimated from {rate.n:,} that people checked", interval)
    if rate.value is None or rate.range is None:
        return Shown("undefined", why_undefined(rate.reason, metric, in_sample=bool(rate.sampled)), interval)
    if rate.times_coverage:
        return Shown(percents(rate.range, rate.n, limit), f"estimated, {rate.n:,} sampled", interval)
    k, n = metric.shown_counts(rate.k, rate.n) if metric else (rate.k, rate.n)
    counts = f"{k:,}/{n:,}"
    if rate.sampled:
        counts += " sampled"
    if rate.n < FEWEST_FOR_PERCENT:
        return Shown(counts, "", interval)
    return Shown(percents(rate.range, rate.n, limit), counts, interval)


def as_found(rate: Rate) -> Rate:
    """The rate among known labels, in place of the range that missing ones allow. Page 1 shows only that."""
    if rate.value is None or rate.range is None:
        return rate
    return rate.but(range=Interval(rate.value, rate.value))


def fraction(k: int, n: int, limit: float | None = None) -> Shown:
    """`k` of `n`, shown as a rate that has no missing labels and claims no interval."""
    if n == 0:
        return Shown("undefined", "no requests")
    return shown(Rate(k=k, n=n, value=k / n, range=Interval(k / n, k / n), interval=None), limit=limit)


def passed_on(k: int, n: int) -> Shown:
    """As `fraction`, but a half is rounded down, so that with the share that was kept it comes to 100%."""
    if n < FEWEST_FOR_PERCENT:
        return fraction(k, n)
    return Shown(percent(k / n, n, ROUND_HALF_DOWN), f"{k:,}/{n:,}")
