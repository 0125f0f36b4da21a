"""Whether given staff can meet the wait target: by Erlang C when all is constant, and otherwise by replay."""

import math
from functools import lru_cache

from releaserecord.problems import Problem, Refusal
from releaserecord.record.counted.queue import StaffedQueue
from releaserecord.record.figures.assessment import Hour
from releaserecord.stats import erlang
from releaserecord.stats.binomial import fewest
from releaserecord.stats.replay import Replay, Replayed
from releaserecord.stats.week import HOUR, HOURS_IN_WEEK, WEEK, Rota

BACKLOG_HOURS = 7 * 24
"""How long the unresolved requests may take to clear."""
REPLAYED_PER_WEEK = 2_000_000
"""The most escalations that a replay takes. Lowering it would refuse stored records."""


class QueueModel:
    """A queue's staff, hours and handling times. Rates are escalations per hour.

    Where it needs a replay of more than `REPLAYED_PER_WEEK`, a method raises `Refusal`.
    """

    def __init__(self, queue: StaffedQueue) -> None:
        log, capacity = queue.observed, queue.capacity
        self.target = queue.wait_target
        self.rota = Rota.from_shifts(capacity.stints)
        self.unresolved = queue.backlog
        logged = _logged_handling(queue)
        self.handling = max(capacity.handling_time or 0.0, math.fsum(logged) / max(1, len(logged)))
        self._rota_time = capacity.rota_time(self.handling)
        self.profile = _profile(queue)
        self.replays = bool(capacity.shifts or queue.load.by_hour or log)
        self._replay = Replay(self.profile, self._rota_time, logged, staffed_clock=self.target.clock == "staffed")

    def throughput(self, rota: Rota) -> float:
        """The reviews per hour that a rota can finish, over a whole week."""
        return rota.seconds_per_week / WEEK * HOUR / self._rota_time

    def keeps_up(self, rate: float, rota: Rota) -> bool:
        return rate * self._rota_time * WEEK < rota.seconds_per_week * HOUR

    def is_overloaded(self, rate: float) -> bool:
        """Whether work arrives as fast as today's staff can clear it, or faster."""
        return rate > 0 and not self.keeps_up(rate, self.rota)

    def share_within(self, rate: float, rota: Rota) -> float:
        """The share of reviews that start within the target."""
        if rate == 0:
            return 1.0
        if not self.keeps_up(rate, rota):
            return 0.0
        if self.replays:
            return _replayed_share(self._replay, rate, rota, self.target.within)
        return erlang.share_within(rota.peak, rate * self._rota_time / HOUR, self._rota_time, self.target.within)

    def meets_target(self, rate: float, rota: Rota) -> bool:
        return self.share_within(rate, rota) >= self.target.share

    def wait(self, rate: float, share: float) -> float | None:
        """The seconds within which this share of reviews start. None when nothing arrives, or waits keep growing."""
        if not self._has_steady_waits(rate):
            return None
        if self.replays:
            return round(_replayed(self._replay, rate, self.rota).wait_quantile(share), 1)
        return erlang.wait_quantile(self.rota.peak, rate * self._rota_time / HOUR, self._rota_time, share)

    def backlog_hours(self, rate: float, rota: Rota) -> float | None:
        """How long spare capacity takes to clear the unresolved requests. None when it never does."""
        if not self.unresolved:
            return 0.0
        spare = self.throughput(rota) - rate
        if spare <= 0:
            return None
        return self.unresolved / spare

    def clears_backlog(self, rate: float, rota: Rota) -> bool:
        hours = self.backlog_hours(rate, rota)
        return hours is not None and hours <= BACKLOG_HOURS

    def reviewers_needed(self, rate: float) -> int | None:
        """The fewest at the busiest time, with every shift in proportion. None: more staff in these hours won't do."""
        if rate == 0 and not self.unresolved:
            return 0
        shape = self.rota if self.rota.peak else Rota.constant(1)

        def clear_the_work(reviewers: int) -> bool:
            rota = shape.scaled_to(reviewers)
            return self.keeps_up(rate, rota) and self.clears_backlog(rate, rota)

        # Arithmetic gives a floor, and staff who already cope are a ceiling. Both save replays.
        floor = fewest(clear_the_work, 10**6)
        if floor is None:
            return None
        too_few = floor - 1
        most_extra = min(20 * floor + 44, 20_000)
        if floor <= self.rota.peak and self.meets_target(rate, self.rota):
            most_extra = self.rota.peak - too_few
        extra = fewest(lambda extra: self.meets_target(rate, shape.scaled_to(too_few + extra)), most_extra)
        if extra is None:
            return None
        return too_few + extra

    def breaking_rate(self, rate: float) -> float | None:
        """The highest rate found at which the target still holds, by halving from `rate`."""
        low, high, halvings = 0.0, self.throughput(self.rota), 40
        if self.replays:
            high, halvings = min(high, REPLAYED_PER_WEEK / HOURS_IN_WEEK), 4
        if self.meets_target(rate, self.rota):
            low = rate
        else:
            high = min(rate, high)
        for _ in range(halvings):
            middle = (low + high) / 2
            if self.meets_target(middle, self.rota):
                low = middle
            else:
                high = middle
        return low or None

    def week(self, rate: float) -> list[Hour]:
        """Each hour of a replayed week. Empty for Erlang C, where all hours are alike."""
        if not self.replays:
            return []
        hours = [
            Hour(arrivals=round(rate * weight, 3), reviewers=round(staff, 3), within=None, wait=None)
            for weight, staff in zip(self.profile, self.rota.by_hour(), strict=True)
        ]
        if self._has_steady_waits(rate):
            for index, waits in _replayed(self._replay, rate, self.rota).by_hour(self.target.within).items():
                hours[index] = hours[index].but(within=round(waits.share_within, 4), wait=round(waits.mean, 1))
        return hours

    def _has_steady_waits(self, rate: float) -> bool:
        return rate > 0 and self.keeps_up(rate, self.rota)


def lacks_handling_time(queue: StaffedQueue) -> bool:
    """Whether neither the bundle nor its log supplies one. Only a stored record can be in that state."""
    if queue.capacity.handling_time is not None:
        return False
    return queue.observed is None or not queue.observed.handling_times


def _logged_handling(queue: StaffedQueue) -> tuple[float, ...]:
    log = queue.observed
    if log is None or not any(log.handling):
        return ()
    if lacks_handling_time(queue):
        return tuple(log.handling)  # too few to rely on, but the record has nothing else
    return tuple(log.handling_times)


def _profile(queue: StaffedQueue) -> tuple[float, ...]:
    """Each hour's arrivals as a multiple of the week's mean: as typed, or as logged, or flat."""
    weights = [1.0]
    if queue.load.by_hour:
        weights = queue.load.by_hour
    elif queue.observed and queue.observed.by_hour:
        weights = queue.observed.by_hour
    total = math.fsum(weights)
    return tuple(weight * len(weights) / total for weight in weights) * (HOURS_IN_WEEK // len(weights))


# Replays are slow, and one command may assess a queue several times. A share is small, so many are remembered.
@lru_cache(maxsize=256)
def _replayed_share(replay: Replay, rate: float, rota: Rota, target: float) -> float:
    return _replayed(replay, rate, rota).share_within(target)


@lru_cache(maxsize=12)
def _replayed(replay: Replay, rate: float, rota: Rota) -> Replayed:
    per_week = rate * HOURS_IN_WEEK
    if per_week > REPLAYED_PER_WEEK:
        message = (
            f"queue.load gives {per_week:,.0f} escalations a week; the limit for a replay is {REPLAYED_PER_WEEK:,}"
        )
        fix = "give constant `reviewers`, with no shifts, hourly profile or log, or describe one team's part"
        raise Refusal(Problem("over-limit", message, ("queue", "load"), fix))
    return replay.run(max(rate, 0.001), rota)  # rarer arrivals never meet, and their times lose precision
