"""A small sample of a test's ids, from which an archive can tell how far two tests overlap.

It keeps the ids with the lowest hashes. Every test picks its ids by the same hash, so two samples are of the
same ids, whatever else was added to either file or taken from it.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from releaserecord.record.base import Count, Stored

SAMPLED_IDS = 400
_HASH_DIGITS = 8
_ENTRY_DIGITS = 10
_NO_SCORE = "00"
_FEWEST_UNUSUAL_OUTCOMES = 5
"""With fewer outcomes than this apart from the commonest, two tests that number their requests alike may just agree."""
_RIGHT_IDS_DIGITS = 6
_FEWEST_WAYS = 2**40
"""Of so many ways to choose the right answers, some 65,000 have each digest, so that trying them all shows nothing."""

RightIds = Annotated[str, Field(pattern="^[0-9a-f]{6}$")]
"""One short digest of all the ids that were answered rightly, or for graded answers of each id with its quality."""


def digest_of_right_ids(right: int, wrong: int, sum_of_hashes: int) -> RightIds | None:
    """None where so few are wrong, or right, that someone who knows the ids could find out which."""
    rarer = min(right, wrong, 40)  # 40 already give enough ways, and more would take long to count
    if math.comb(right + wrong, rarer) < _FEWEST_WAYS:
        return None
    return hashlib.sha256(f"{right} {sum_of_hashes}".encode()).hexdigest()[:_RIGHT_IDS_DIGITS]


class SampledRequest(NamedTuple):
    """What the system did with one request."""

    score: float | None
    right: bool | None


class IdSample(Stored):
    """Holds no id. The way in which it is made can never change, as records store it."""

    ids: Count
    """How many distinct requests, or groups, there are."""
    lowest: Annotated[str, Field(pattern="^([0-9a-f]{10})+$")]
    """For each of the lowest hashes: its eight hex digits, and then two that digest its request's score."""
    outcomes: Annotated[str, Field(pattern="^[0-9a-f]{8}$")] | None = None
    """One short digest of all those requests' outcomes, so that none can be looked up. None if nearly all are equal."""

    @classmethod
    def of(cls, ids: int, requests: Mapping[int, SampledRequest]) -> Self:
        """`requests` are those whose ids have the lowest 32-bit hashes, by that hash."""
        hashes = sorted(requests)
        lowest = "".join(f"{hashed:08x}{_digest(requests[hashed].score)}" for hashed in hashes)
        return cls(ids=ids, lowest=lowest, outcomes=_digest_of_outcomes(requests))

    def shares_most_ids(self, other: "IdSample") -> bool:
        """Whether the two tests share over half of the smaller one's ids.

        This is exact up to `SAMPLED_IDS` ids, and an estimate beyond. It is also true where one test is so much the
        larger that its sample cannot speak for any id of the other: as with no ids, name and file must then decide.
        """
        smaller, larger = sorted([self, other], key=lambda sample: (sample.ids, sample.lowest))
        in_larger = larger._digests()
        comparable = list(smaller._digests())
        if larger.ids > len(in_larger):
            highest = max(in_larger)
            comparable = [hashed for hashed in comparable if hashed <= highest]
        if not comparable:
            return True
        shared = [hashed for hashed in comparable if hashed in in_larger]
        return 2 * len(shared) > len(comparable)

    def has_same_scores(self, other: "IdSample") -> bool:
        """Whether the requests that both samples have got the same scores, and those are not all equal."""
        ours, theirs = self._digests(), other._digests()
        scored = [hashed for hashed in ours.keys() & theirs.keys() if _NO_SCORE not in (ours[hashed], theirs[hashed])]
        if len({ours[hashed] for hashed in scored}) < 2:
            return False
        return all(ours[hashed] == theirs[hashed] for hashed in scored)

    def has_same_outcomes(self, other: "IdSample") -> bool:
        """Whether both samples have the same requests, which ended alike, and not nearly all in one way.

        This tells a test, but not a system: two systems may get the same requests wrong.
        """
        return self.outcomes is not None and self.outcomes == other.outcomes

    def differs_from(self, other: "IdSample") -> bool:
        """Whether they have other ids or scores, or else, with no scores that a cutoff could turn, other outcomes."""
        if (self.ids, self.lowest) != (other.ids, other.lowest):
            return True
        return set(self._digests().values()) == {_NO_SCORE} and self.outcomes != other.outcomes

    def _digests(self) -> dict[str, str]:
        """An id's hash → its score's digest."""
        return _entries_in(self.lowest)


@lru_cache(maxsize=32)
def _entries_in(lowest: str) -> dict[str, str]:
    """One new record is compared with every earlier one."""
    entries = [lowest[start : start + _ENTRY_DIGITS] for start in range(0, len(lowest), _ENTRY_DIGITS)]
    return {entry[:_HASH_DIGITS]: entry[_HASH_DIGITS:] for entry in entries}


def _digest(score: float | None) -> str:
    """Only six digits of a score count, as saving a file anew may change the later ones."""
    if score is None:
        return _NO_SCORE
    rounded = f"{score + 0.0:.5e}"  # adding 0.0 turns −0.0 into 0.0
    number = int.from_bytes(hashlib.sha256(rounded.encode()).digest())
    return f"{1 + number % 255:02x}"


def _digest_of_outcomes(requests: Mapping[int, SampledRequest]) -> str | None:
    commonest = max(Counter(request.right for request in requests.values()).values())
    if len(requests) - commonest < _FEWEST_UNUSUAL_OUTCOMES:
        return None
    listing = "".join(f"{hashed:08x} {requests[hashed].right}\n" for hashed in sorted(requests))
    return hashlib.sha256(listing.encode()).hexdigest()[:8]
