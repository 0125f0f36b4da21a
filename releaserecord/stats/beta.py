"""The Beta variables whose quantiles are the Clopper-Pearson bounds.

To bound a combination of them, take `chance_below` of the one that moves it most, average that over the `nodes` of the
others, and give the result to `stats.quantile`.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, expit, log_expit

Array = NDArray[np.float64]

_STEPS = np.arange(-192, 193) / 16
_OFFSETS, _WIDTHS = np.sinh(_STEPS), np.cosh(_STEPS)
"""Close together at the peak, and ever wider apart, to reach the long tail that a fractional count has."""
_NEGLIGIBLE = 1e-13


class Nodes(NamedTuple):
    """Fixed values that stand for a variable, with weights that sum to 1."""

    values: Array
    weights: Array

    def mean(self) -> float:
        return float(self.weights @ self.values)

    def variance(self) -> float:
        return float(self.weights @ (self.values - self.mean()) ** 2)


@dataclass(frozen=True)
class Beta:
    """A Beta(a, b) variable. It is always 0 when a is 0, and always 1 when b is 0."""

    a: float
    b: float

    @classmethod
    def above(cls, k: float, n: float) -> Self:
        """Its upper quantiles are the upper bounds on k of n."""
        return cls(k + 1, n - k)

    @classmethod
    def below(cls, k: float, n: float) -> Self:
        """Its lower quantiles are the lower bounds on k of n."""
        return cls(k, n - k + 1)

    @property
    def is_constant(self) -> bool:
        return self.a <= 0 or self.b <= 0

    def chance_below(self, x: Array) -> Array:
        """The chance that it is at most x, for x from 0 to 1. It must not be constant."""
        return np.asarray(betainc(self.a, self.b, x))

    @cached_property
    def nodes(self) -> Nodes:
        """The trapezium rule on the log-odds, where the density is smooth and has one peak."""
        if self.is_constant:
            return Nodes(np.array([self.a / (self.a + self.b)]), np.ones(1))
        spread = min(1.0, math.sqrt(1 / self.a + 1 / self.b))
        log_odds = math.log(self.a / self.b) + spread * _OFFSETS
        log_density = self.a * log_expit(log_odds) + self.b * log_expit(-log_odds)
        weights = np.exp(log_density - log_density.max()) * _WIDTHS
        kept = weights > _NEGLIGIBLE
        return Nodes(expit(log_odds[kept]), weights[kept] / weights[kept].sum())
