"""Gaffke's bound on the mean of bounded values. On zeros and ones it is Clopper-Pearson's."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.groups import INDEPENDENT, Allowance
from releaserecord.stats.quantile import upper_quantile

_STEP = 1 / 32
_NODES = np.exp(np.arange(-320, 961) * _STEP)
"""Evenly spaced in their logarithm, from e⁻¹⁰ to e³⁰."""
_FASTEST_TURN = 100
"""In radians for each unit of that logarithm. The nodes cannot follow a wave that is much faster."""
_NEGLIGIBLE = 1e-15
_STRIDE = 32


def mean_upper(
    counted: Iterable[tuple[float, float]], worst: float, alpha: float = ALPHA, groups: Allowance = INDEPENDENT
) -> float:
    """A one-sided upper bound, from each value and its count. Counts may be fractional.

    `worst` is the largest value that could occur. For a lower bound, negate the values, `worst` and the result.
    Raises `ValueError` if a value is above `worst`.
    """
    seen = [(value, count / groups.effect) for value, count in counted if count > 0]
    if any(value > worst for value, _ in seen):
        raise ValueError(f"a value is above {worst}, the worst that could occur")
    if all(value == worst for value, _ in seen):
        return worst

    # The bound is a quantile of the values' mean under Dirichlet weights, with one more group at the worst.
    values, counts = np.array([*seen, (worst, 1 + groups.extra)], dtype=float).T
    mean = float(np.average(values, weights=counts))
    variance = float(np.average((values - mean) ** 2, weights=counts) / (counts.sum() + 1))

    def chance_below(t: float) -> float:
        if t >= worst:
            return 1.0
        return _chance_not_positive(values - t, counts)

    return upper_quantile(chance_below, alpha, mean, variance, worst)


def _chance_not_positive(weights: NDArray[np.float64], shapes: NDArray[np.float64]) -> float:
    """The chance that a weighted sum of Gamma variables is at most 0, by inverting its characteristic function."""
    weights = weights / math.sqrt(shapes @ weights**2)

    def size_at(nodes: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.exp(-0.5 * (shapes @ np.log1p(np.outer(weights, nodes) ** 2)))

    # The wave's size only falls, so a few nodes show where the rest can be skipped.
    needed = _STRIDE * np.count_nonzero(size_at(_NODES[::_STRIDE]) > _NEGLIGIBLE)
    size = size_at(_NODES[:needed])
    size = size[size > _NEGLIGIBLE]
    scaled = np.outer(weights, _NODES[: len(size)])
    angle = shapes @ np.arctan(scaled)
    # With rare values the wave goes on long and fast. There it cancels itself, so it is faded out smoothly.
    turn = shapes @ (scaled / (1 + scaled**2))
    fade = np.exp(-(np.abs(turn / _FASTEST_TURN) ** 8))
    # Before the first node the terms are in proportion to the nodes, and so make a geometric series.
    before = (shapes @ weights) * _NODES[0] / math.expm1(_STEP)
    return 0.5 - _STEP * float(before + np.sum(np.sin(angle) * size * fade)) / math.pi
