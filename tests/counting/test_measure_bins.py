"""Any number of made-up values become a few bins and an exact sum."""

from fractions import Fraction

import numpy as np
import pytest

from releaserecord.counting.rows.count.bins import Numbers
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Bin


def summary(values, counts=None, gates=()):
    values = np.asarray(values, dtype=float)
    counts = np.ones(len(values), dtype=np.int64) if counts is None else np.asarray(counts)
    order = np.argsort(values)
    return Numbers(values[order], counts[order]).summary(200, list(gates))


def test_200_distinct_values_are_kept_exactly():
    stored = summary([*range(200), 7, np.nan], [1] * 200 + [4, 3])
    assert stored.bins == [Bin(value, value, 5 if value == 7 else 1) for value in range(200)]
    assert stored.missing == 3


def test_the_sum_is_exact():
    random = np.random.default_rng(1)
    values = random.normal(size=500) * 10.0 ** random.integers(-9, 9, 500)
    counts = random.integers(1, 10**6, 500)
    exact = sum(Fraction(value) * int(count) for value, count in zip(values, counts, strict=True))
    assert summary(values, counts).total == float(exact)


def test_many_values_make_bins_of_equal_count():
    values = np.random.default_rng(2).lognormal(size=20_000)
    expected = [Bin(part.min(), part.max(), 100) for part in np.split(np.sort(values), 200)]
    assert summary(values).bins == expected


@pytest.mark.parametrize("limit", [-1, 0, 503, 503.5, 9_999, 20_000])
def test_bins_are_split_on_the_right_side_of_a_limit(limit):
    values = np.arange(10_000)
    bins = summary(values, gates=[Gate(measure="m", at_most=limit)]).bins
    assert sum(one.requests for one in bins if one.greatest <= limit) == np.sum(values <= limit)
    bins = summary(values, gates=[Gate(measure="m", at_least=limit)]).bins
    assert sum(one.requests for one in bins if one.least >= limit) == np.sum(values >= limit)


def test_a_common_value_has_its_own_bin():
    assert Bin(500, 500, 9_001) in summary([*range(1000), 500], [1] * 1000 + [9_000]).bins
