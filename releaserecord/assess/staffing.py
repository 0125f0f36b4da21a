"""Whether given staff can meet the wait target: by Erlang C when all is constant, else by replay."""

import math
from functools import lru_cache

from releaserecord.assess.results import Hour
from releaserecord.bundle import limits
from releaserecord.bundle.queue import ReviewQueue
from releaserecord.problems import Problem, Refusal
from releaserecord.stats import erlang
from releaserecord.stats.binomial import fewest
from releaserecord.stats.replay import Replay, Replayed
from releaserecord.stats.week import HOUR, WEEK, Rota

BACKLOG_HOURS = 7 * 24


class Desk:
    """A queue's staff, hours and handling times. Rates are escalations per hour."""

    def __init__(self, queue: ReviewQueue) -> None:
        observed, capacity = queue.observed, queue.capacity
        self.target = queue.wait_target
        self.rota = Rota.from_shifts(capacity.spans)
        self.unresolved = observed.unresolved if observed else queue.unresolved or 0
        logged = observed.handling if observed and any(observed.handling) else []
        self.handling = max(capacity.handling_time or 0.0, math.fsum(logged) / max(1, len(logged)))
        weights = queue.load.by_hour or (observed and observed.by_hour) or [1.0]
        self.profile = [weight * len(weights) / math.fsum(weights) for weight in weights] * (168 // len(weights))
        self.replays = bool(capacity.shifts or queue.load.by_hour or observed)
        self._replay = Replay(self.profile, self.handling, logged, self.target.clock == "staffed")
        self._run = lru_cache(maxsize=12)(self._replayed)

    def _replayed(self, rate: float, rota: Rota) -> Replayed:
        if rate * 168 > limits.REPLAYED_PER_WEEK:
            message = f"queue.load gives {rate * 168:,.0f} escalations a week; the limit for a replay is 2,000,000"
            fix = "give constant `reviewers`, with no shifts, hourly profile or log, or describe one team's part"
            raise Refusal(Problem("over-limit", message, ("queue", "load"), fix))
        return self._replay.run(max(rate, 0.001), rota)  # rarer arrivals never meet, and their times lose precision

    def throughput(self, rota: Rota) -> float:
        return rota.seconds_per_week / WEEK * HOUR / self.handling

    def keeps_up(self, rate: float, rota: Rota) -> bool:
        return rate * self.handling * WEEK < rota.seconds_per_week * HOUR

    def share_within(self, rate: float, rota: Rota) -> float:
        if rate == 0:
            return 1.0
        if not self.keeps_up(rate, rota):
            return 0.0
        if self.replays:
            return self._run(rate, rota).share_within(self.target.within)
        return erlang.share_within(rota.peak, rate * self.handling / HOUR, self.handling, self.target.within)

    def meets_target(self, rate: float, rota: Rota) -> bool:
        return self.share_within(rate, rota) >= self.target.share

    def wait(self, rate: float, share: float) -> float | None:
        if rate == 0 or not self.keeps_up(rate, self.rota):
            return None
        if self.replays:
            return round(self._run(rate, self.rota).wait_quantile(share), 1)
        return erlang.wait_quantile(self.rota.peak, rate * self.handling / HOUR, self.handling, share)

    def backlog_hours(self, rate: float, rota: Rota) -> float | None:
        """How long spare capacity takes to clear the unresolved requests; None when it never does."""
        if not self.unresolved:
            return 0.0
        spare = self.throughput(rota) - rate
        return self.unresolved / spare if spare > 0 else None

    def clears_backlog(self, rate: float, rota: Rota) -> bool:
        return (hours := self.backlog_hours(rate, rota)) is not None and hours <= BACKLOG_HOURS

    def reviewers_needed(self, rate: float) -> int | None:
        """The fewest at the busiest time, with every shift in proportion. None: more staff in these hours won't do."""
        if rate == 0 and not self.unresolved:
            return 0
        shape = self.rota if self.rota.peak else Rota((0,), (1,))
        floor = fewest(
            lambda n: self.keeps_up(rate, rota := shape.scaled_to(n)) and self.clears_backlog(rate, rota), 10**6
        )
        if floor is None:
            return None

        def enough(extra: int) -> bool:
            return self.meets_target(rate, shape.scaled_to(floor + extra - 1))

        # Staff who already cope are a ceiling, which saves replays.
        copes = floor <= self.rota.peak and self.meets_target(rate, self.rota)
        extra = fewest(enough, self.rota.peak - floor + 1 if copes else min(20 * floor + 44, 20_000))
        return None if extra is None else floor + extra - 1

    def breaking_rate(self, rate: float) -> float | None:
        """The highest rate found at which the target still holds."""
        low, high = 0.0, min(self.throughput(self.rota), limits.REPLAYED_PER_WEEK / 168 if self.replays else math.inf)
        low, high = (rate, high) if self.meets_target(rate, self.rota) else (low, min(rate, high))
        for _ in range(4 if self.replays else 40):
            middle = (low + high) / 2
            low, high = (middle, high) if self.meets_target(middle, self.rota) else (low, middle)
        return low or None

    def week(self, rate: float) -> list[Hour]:
        if not self.replays:
            return []
        settles = rate > 0 and self.keeps_up(rate, self.rota)
        waits = self._run(rate, self.rota).by_hour(self.target.within) if settles else [None] * 168
        return [
            Hour(round(rate * weight, 3), round(staff, 3), wait and round(wait[0], 4), wait and round(wait[1], 1))
            for weight, staff, wait in zip(self.profile, self.rota.by_hour(), waits, strict=True)
        ]
