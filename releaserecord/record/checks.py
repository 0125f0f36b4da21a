"""Checks: a yes or a no for each answer."""

from releaserecord.record.base import Count, Positioned, Stored


class Check(Positioned):
    """An answer passes if its number is `at_least` or `at_most` a limit, or else if its yes or no is `expect`."""

    column: str | None = None
    """None beside typed counts."""
    at_least: float | None = None
    at_most: float | None = None
    expect: bool | None = None
    judge: str | None = None
    """The model whose opinion it is."""

    @property
    def needs_number(self) -> bool:
        """Whether its column holds numbers, and not a yes or a no."""
        return self.at_least is not None or self.at_most is not None


class CheckCounts(Stored):
    """These add up to the answers."""

    passed: Count
    failed: Count
    unlabelled: Count = 0
