"""Turns counts of requests that come in groups into counts of independent draws.

One group is added, as large as the largest and at the worst end, as Clopper-Pearson's bound adds one request. Every
count is then divided by the design effect.

- Melded, gap, cost, projected, percentile and queue bounds take the Beta variables that result, each from its own
  share's sums.
- For a mean or a paired difference, a group's value is the sum of its requests'. The effect is the groups' sum of
  squares over the requests'. Gaffke's bound has each count over the effect, with the added group at the worst end.
- In an audit, the flagged share and each verdict's checked answers have their own effect and largest group. No effect
  is less than that of all the checked answers.
- Findings, tests of a draw, and the intervals of the curve's other points and of constant answers only divide their
  counts by Σm² / Σm.
"""

import math
from typing import NamedTuple

Sums = tuple[float, float, float, float]
"""Σm², Σwm, Σw² and the largest m, over groups of m requests whose values add up to w."""


class Allowance(NamedTuple):
    """What one bound allows for groups."""

    effect: float = 1.0
    """How many requests make one independent draw."""
    added: float = 1.0
    """How many requests the added group has."""

    @property
    def extra(self) -> float:
        """The added group in draws, less the one draw that every bound adds itself."""
        return (self.added - self.effect) / self.effect

    def above(self, k: float, n: float) -> tuple[float, float]:
        """k of n in independent draws, for an upper bound."""
        return k / self.effect + self.extra, n / self.effect + self.extra

    def below(self, k: float, n: float) -> tuple[float, float]:
        """The same, for a lower bound."""
        return k / self.effect, n / self.effect + self.extra

    def at_least(self, effect: float) -> "Allowance":
        """With no smaller a design effect than this."""
        return Allowance(max(self.effect, effect), max(self.added, effect))


INDEPENDENT = Allowance()


def allowance(sums: Sums, n: float, total: float, squares: float | None = None, worst: float = 1.0) -> Allowance:
    """For an upper bound on the mean of n values that add up to `total`, of which none could be above `worst`.

    `squares` is the sum of each value's square, which for zeros and ones is `total`.
    """
    largest = sums[3]
    if largest <= 1:
        return INDEPENDENT
    if squares is None:
        squares = total
    mean = (total + largest * worst) / (n + largest)
    of_groups = deviations(sums, mean) + (largest * (worst - mean)) ** 2
    of_requests = squares + largest * worst**2 - (n + largest) * mean**2
    if of_groups >= largest * of_requests:  # also where every value is the worst, and both are 0
        return Allowance(largest, largest)
    return Allowance(max(1.0, of_groups / of_requests), largest)


def allowance_like(n: float, rate: float, variance: float, mean_size: float, largest: float) -> Allowance:
    """For n requests yet to be seen. `variance` is Σ(w − rate × m)² / n, and `mean_size` is Σm² / n."""
    size_squares = n * mean_size
    return allowance((size_squares, rate * size_squares, rate**2 * size_squares + n * variance, largest), n, n * rate)


def deviations(sums: Sums, mean: float) -> float:
    """Σ(w − mean × m)²."""
    size_squares, products, squares, _ = sums
    return max(0.0, math.fsum([squares, -2 * mean * products, mean**2 * size_squares]))


def with_more(sums: Sums, requests: float, value: float) -> Sums:
    """With more requests that have this value. Their groups are not known, so are taken to be as large as any."""
    size_squares, products, squares, largest = sums
    more = requests * min(requests, largest)
    return size_squares + more, products + more * value, squares + more * value**2, largest


def turned(sums: Sums) -> Sums:
    """The sums of m − w: with good and bad swapped."""
    size_squares, products, squares, largest = sums
    return size_squares, size_squares - products, size_squares - 2 * products + squares, largest
