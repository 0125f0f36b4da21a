"""Sums up any number of values in a few bins, and adds them exactly. The order of the rows changes nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Bin, Values


@dataclass(frozen=True)
class Numbers:
    """Values in rising order, each with its number of requests. The missing ones are NaN, and come last."""

    values: NDArray[np.float64]
    requests: NDArray[np.int64]
    errored: NDArray[np.bool_] | None = None
    """Which of them are errored requests', where that matters."""
    sides: NDArray[np.int32] | None = None
    """With left-out rows: -1 for each that was below the range, and 1 for each that was above it."""

    def by_slice(self, positions: NDArray[np.int16], slices: int) -> Iterator[Self]:
        """The numbers of each slice in turn. `positions` says which slice each value is in."""
        order = np.argsort(positions, kind="stable")
        ends = np.cumsum(np.bincount(positions, minlength=slices))
        for chosen in np.split(order, ends[:-1]):
            errored = None if self.errored is None else self.errored[chosen]
            sides = None if self.sides is None else self.sides[chosen]
            yield type(self)(self.values[chosen], self.requests[chosen], errored, sides)

    def summary(self, most_bins: int, gates: list[Gate]) -> Values:
        """Up to `most_bins` distinct values are kept exactly. No bin reaches across the limit of one of `gates`."""
        values = self._binned(most_bins, gates)
        if self.sides is not None:
            below, above = (int(self.requests[self.sides == side].sum()) for side in (-1, 1))
            values = values.but(below_range=below, above_range=above)
        if self.errored is None or not self.errored.any():
            return values
        others = type(self)(self.values[~self.errored], self.requests[~self.errored])._binned(most_bins, gates)
        trusted = others.but(missing=values.size - others.known)
        return values.but(without_errored=trusted, errored=int(self.requests[self.errored].sum()))

    def _binned(self, most_bins: int, gates: list[Gate]) -> Values:
        known = int(np.searchsorted(self.values, np.nan))
        missing = int(self.requests[known:].sum())
        if known == 0:
            return Values(total=0.0, missing=missing, bins=[])
        firsts = np.flatnonzero(np.diff(self.values[:known], prepend=-np.inf))
        distinct = self.values[firsts] + 0.0  # adding 0 turns -0 into 0
        requests = np.add.reduceat(self.requests[:known], firsts)
        starts = _starts(distinct, requests, most_bins, gates)
        return Values(total=_exact_sum(distinct, requests), missing=missing, bins=_bins(distinct, requests, starts))


def _starts(distinct: NDArray[np.float64], requests: NDArray[np.int64], most_bins: int, gates: list[Gate]) -> list[int]:
    """The index of the first value in each bin."""
    if len(distinct) <= most_bins:
        return list(range(len(distinct)))
    reached = np.cumsum(requests)
    bin_size = reached[-1] / most_bins
    lasts = np.searchsorted(reached, bin_size * np.arange(1, most_bins))
    # A value that would fill a bin stands alone, or all its requests would be judged as their worst neighbour.
    common = np.flatnonzero(requests >= bin_size)
    starts = {0, *(lasts + 1).tolist(), *common.tolist(), *(common + 1).tolist()}
    for gate in gates:
        if gate.at_most is not None:
            starts.add(int(np.searchsorted(distinct, gate.at_most, side="right")))
        if gate.at_least is not None:
            starts.add(int(np.searchsorted(distinct, gate.at_least, side="left")))
    return sorted(starts - {len(distinct)})


def _bins(distinct: NDArray[np.float64], requests: NDArray[np.int64], starts: list[int]) -> list[Bin]:
    ends = [*starts[1:], len(distinct)]
    sizes = np.add.reduceat(requests, starts).tolist()
    return [
        Bin(float(distinct[start]), float(distinct[end - 1]), size)
        for start, end, size in zip(starts, ends, sizes, strict=True)
    ]


def _exact_sum(distinct: NDArray[np.float64], requests: NDArray[np.int64]) -> float:
    """A value times its count would be rounded, but not times a power of two. So each count is taken bit by bit."""
    terms = []
    for bit in range(int(requests.max()).bit_length()):
        has_bit = (requests >> bit) & 1 == 1
        terms.append((distinct[has_bit] * 2.0**bit).data)
    return math.fsum(chain.from_iterable(terms))
