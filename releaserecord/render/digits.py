"""How figures are printed: no more digits than the counts support, and never rounded across a limit."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from releaserecord.assess.results import Pair, Rate

DOWN, NEAREST, UP = ROUND_FLOOR, ROUND_HALF_UP, ROUND_CEILING
FEWEST_FOR_PERCENT = 10


def _rounded(value: float, scale: int, places: int, rounding: str, marks: tuple[float | None, ...]) -> str:
    """Adds places until the figure is on the same side of each mark as the value."""
    exact, *edges = (Decimal(f"{number:.13g}") * scale for number in (value, *marks) if number is not None)
    while True:
        shown = exact.quantize(Decimal(1).scaleb(-places), rounding)
        if places >= 11 or all(shown.compare(edge) == exact.compare(edge) for edge in edges):
            return f"{shown + 0:,f}".replace("-", "−")
        places += 1


def percent(value: float, n: int = 1000, rounding: str = NEAREST, limit: float | None = None) -> str:
    return _rounded(value, 100, 0 if n < 100 else 1 if n < 10_000 else 2, rounding, (0, 1, limit)) + "%"


def modelled(value: float, limit: float, rounding: str = NEAREST) -> str:
    """A model's share within target. Its tail of nines, or of zeros, is no more than arithmetic."""
    if value > 0.9995 and limit <= 0.999:
        return "over 99.9%" if rounding == NEAREST else "99.9%"
    return percent(value if value > 0.0005 else 0.0, rounding=rounding, limit=limit)


def percents(pair: Pair, n: int = 1000, limit: float | None = None) -> str:
    """A range or an interval, rounded outwards."""
    if pair[0] == pair[1]:
        return percent(pair[0], n, NEAREST, limit)
    return f"{percent(pair[0], n, DOWN, limit)[:-1]}–{percent(pair[1], n, UP, limit)}"


def points(change: float, rounding: str = NEAREST) -> str:
    return "+" * (change > 0) + percent(change, rounding=rounding)[:-1]


def exact(value: float, scale: int = 1) -> str:
    """A figure that the user gave, as they gave it."""
    return f"{(Decimal(repr(value)) * scale).normalize():,f}"


def share(value: float) -> str:
    return exact(value, 100) + "%"


def amount(value: float, rounding: str = NEAREST, limit: float | None = None) -> str:
    return _rounded(value, 1, 0 if value >= 100 or not value else 1 if value >= 10 else 2, rounding, (0, limit))


def amounts(pair: Pair, limit: float | None = None) -> str:
    if abs(pair[1] - pair[0]) < 1e-12:
        return amount(pair[0], NEAREST, limit)
    return f"{amount(pair[0], DOWN, limit)}–{amount(pair[1], UP, limit)}"


def duration(seconds: float) -> str:
    for size, unit, least in ((86400, "days", 2), (3600, "h", 1), (60, "min", 1)):
        if seconds >= least * size:
            return f"{seconds / size:,.{int(seconds < 10 * size)}f}".removesuffix(".0") + f" {unit}"
    return f"{seconds:.0f} s"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def plural(n: int, noun: str, several: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else several or noun + 's'}"


@dataclass(frozen=True)
class Shown:
    """A rate in words. The counts are always there, so that a bare ratio cannot reach a page."""

    lead: str
    counts: str
    interval: str

    def __str__(self) -> str:
        return f"{self.lead} ({self.counts})" if self.counts else self.lead


def shown(rate: Rate, metric: str = "", limit: float | None = None) -> Shown:
    """When labels are missing, the range leads."""
    k, n = (2 * rate.k, rate.n + rate.k) if metric == "f1" else (rate.k, rate.n)
    counts = f"{k:,}/{n:,}" + " sampled" * bool(rate.sampled)
    interval = percents(rate.interval, rate.n) if rate.interval else ""
    if rate.value is None or rate.range is None:
        return Shown("undefined", str(rate.reason), interval)
    if rate.n < FEWEST_FOR_PERCENT:
        return Shown(counts, "", interval)
    return Shown(percents(rate.range, rate.n, limit), counts, interval)
