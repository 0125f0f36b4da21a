"""Sums over groups, which are repeats or turns of one request. They say how many requests make one independent draw."""

from typing import Annotated, Literal, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_2, SINCE_FORMAT_3, Amount, Count, Stored


class Squares(NamedTuple):
    """The sum over groups of (the group's part of a rate's denominator) squared, at each end of the rate's range."""

    least: Count
    most: Count


class GroupSums(NamedTuple):
    """For one share. Each group has m requests in its denominator, and w of those in its numerator."""

    size_squares: Count
    """Σm²."""
    products: Count
    """Σwm."""
    squares: Count
    """Σw²."""
    largest: Count
    """The largest m."""


class Ends(NamedTuple):
    """The sums of a share at the least and at the most that the missing labels allow."""

    least: GroupSums
    most: GroupSums


class MeanSums(NamedTuple):
    """For one bound on a mean. Each value x is scaled from 0 to 1, where 1 is the bound's end of the range.

    A missing value is 1. Each group has m values, which add up to w.
    """

    total: Amount
    """Σx."""
    value_squares: Amount
    """Σx²."""
    size_squares: Count
    products: Amount
    squares: Amount
    largest: Count


class MeanEnds(NamedTuple):
    lower: MeanSums
    upper: MeanSums


class Product(NamedTuple):
    """The sum over groups of (the group's requests of one sort) × (those of another, or the same)."""

    first: str
    second: str
    total: Count


Checked = Literal["all", "flagged", "passed"]
SentAmong = Literal["all", "positives", "others"]


class Groups(Stored):
    count: Count
    squares: dict[str, Squares]
    """By metric, for the rates over all classes."""
    classes: dict[str, dict[str, Squares]] = {}
    """By class and then by metric, for the rates of one class."""
    succeeded: Annotated[Count | None, SINCE_FORMAT_2] = None
    """The groups in which every request is answered and right. None: they were not counted."""
    unlabelled: Annotated[Count, SINCE_FORMAT_2] = 0
    """The groups that only missing labels keep from success."""
    sums: Annotated[dict[str, Ends], SINCE_FORMAT_3] = {}
    """By metric, for the rates over all classes."""
    class_sums: Annotated[dict[str, dict[str, Ends]], SINCE_FORMAT_3] = {}
    check_sums: Annotated[dict[str, Ends], SINCE_FORMAT_3] = {}
    """By check, for the share of answers that pass it."""
    audit_sums: Annotated[dict[Checked, GroupSums], SINCE_FORMAT_3] = {}
    """For the share that people found wrong: of all the answers that they checked, and within each verdict."""
    sent_sums: Annotated[dict[SentAmong, Ends], SINCE_FORMAT_3] = {}
    """For the share of the whole test that is sent to people."""
    products: Annotated[list[Product], SINCE_FORMAT_3] = []
    """Of the parts, for the positive class. They give the sums of the shares behind a cost or a projected rate."""

    @property
    def largest(self) -> int | None:
        """How many requests the largest group has. None if that was not stored."""
        of_all_requests = self.sums.get("coverage")
        return of_all_requests.most.largest if of_all_requests else None


def sum_of_products(products: list[Product], first: dict[str, float], second: dict[str, float]) -> float:
    """The sum over groups of one weighted sum of the group's requests times another. The weights are by sort."""
    total = 0.0
    for one, other, product in products:
        total += product * first.get(one, 0) * second.get(other, 0)
        if one != other:
            total += product * first.get(other, 0) * second.get(one, 0)
    return total
