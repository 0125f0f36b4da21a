"""How figures are printed."""

import pytest

from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.of_a_class import F1, PRECISION
from releaserecord.report.words import digits


def rate(k, n, missing=0):
    allowed = Interval(k / (n + missing), (k + missing) / (n + missing))
    if n == 0:
        return Rate(k=k, n=n, value=None, range=allowed, interval=None, reason=Reason.NO_LABELS)
    return Rate(k=k, n=n, value=k / n, range=allowed, interval=None)


@pytest.mark.parametrize(
    ("k", "n", "missing", "expected"),
    [
        (2, 3, 0, "2/3"),
        (2, 30, 0, "7% (2/30)"),
        (4, 400, 0, "1.0% (4/400)"),
        (1234, 10_000, 0, "12.34% (1,234/10,000)"),
        (1, 9000, 0, "0.01% (1/9,000)"),
        (999_999, 1_000_000, 0, "99.9999% (999,999/1,000,000)"),
        (4, 380, 20, "1.0–6.0% (4/380)"),
        (0, 0, 5, "undefined (no labels)"),
    ],
)
def test_a_rate_has_its_counts_and_no_more_digits_than_they_support(k, n, missing, expected):
    assert str(digits.shown(rate(k, n, missing))) == expected


def test_rounding_never_hides_a_gates_result():
    assert digits.percent(0.02504, 400, limit=0.025) == "2.504%"
    assert digits.percent(0.02496, 400, digits.UP, limit=0.025) == "2.496%"
    assert digits.percents(Interval(0.01239, 0.04561), 400) == "1.2–4.6%"


def test_the_counts_beside_f1_divide_to_f1():
    f1 = Rate(k=60, n=100, value=0.75, range=Interval(0.75, 0.75), interval=None)
    assert str(digits.shown(f1, F1)) == "75.0% (120/160)"


def test_an_empty_rate_says_what_its_metric_lacks():
    empty = Rate(k=0, n=0, value=None, range=None, interval=None, reason=Reason.EMPTY)
    assert str(digits.shown(empty, PRECISION)) == "undefined (no alarms)"


@pytest.mark.parametrize(
    ("seconds", "expected"), [(45, "45 s"), (90, "1.5 min"), (3600, "1 h"), (86400, "24 h"), (3 * 86400, "3 days")]
)
def test_durations(seconds, expected):
    assert digits.duration(seconds) == expected
