"""Picks a threshold or a cutoff on development rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from releaserecord.assess.figures.prices import prices
from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.record.base import Complete
from releaserecord.record.counted.evaluation import Costs
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.parts import POSITIVE, UNLABELLED, WRONG, Part, Parts
from releaserecord.record.counted.queue import ReviewQueue, StaffedQueue
from releaserecord.record.counted.terms import Accept, Terms
from releaserecord.stats.binomial import ALPHA, fewest, upper
from releaserecord.stats.curve import Scores, rank_candidates
from releaserecord.stats.week import Floats

CANDIDATES = 20


@dataclass(frozen=True)
class Job:
    """What is known of an evaluation before anything is counted."""

    terms: Terms
    costs: Costs | None
    prevalence: float | None = None
    sent_to_people: Sequence[str] | None = None


class Candidate(Complete):
    """What one threshold or cutoff does to the development requests."""

    threshold: float | None
    """None: every request that has an answer is answered."""
    accept: Accept
    eligible: int
    answered: int
    wrong: int
    unlabelled: int
    coverage: float
    risk: float | None
    """With every unlabelled answer counted as wrong, as `cost` is."""
    bound: float
    cost: float | None
    """None with no costs."""
    f1: float
    reviewers_needed: int | None


class Choice(Complete):
    candidates: list[Candidate]
    chosen: Candidate | None
    by_f1: Candidate | None = None
    rows_needed: int | None = None
    """When none was certified: how many development rows like these would certify one."""


class Sweep:
    """The development requests under each possible threshold. Step i takes in the i best distinct scores.

    `counted` has each outcome with its number of requests, in the order that `scores.kinds` indexes. With `cutoff`,
    a score decides the predicted class; without, it decides whether the answer is given.
    """

    def __init__(
        self, job: Job, queue: ReviewQueue | None, counted: list[tuple[Outcome, int]], scores: Scores, cutoff: bool
    ) -> None:
        self._job, self._queue, self._scores, self._cutoff = job, queue, scores, cutoff
        self._outcomes = [outcome for outcome, _ in counted]
        self._sizes = [size for _, size in counted]
        self._levels, self.reached = scores.levels()
        self.eligible = sum(self._sizes)

        self.answered = self._total(lambda outcome: outcome.state == "answered")
        self.wrong = self._total_in(WRONG)
        self.unlabelled = self._total_in(UNLABELLED)
        self.f1 = self._f1()

        weights = self._traffic_weights()
        self.cost = self._cost(job.costs, weights) if job.costs else None
        self.sent = self._total(self._goes_to_people, weights)

    def candidate(self, step: int, strict: bool) -> Candidate:
        """A certified threshold is the first score left out, so it is `strict`; a cheapest one is the last let in."""
        if step == 0 and not self._cutoff:
            strict = True  # no score is let in
        answered = round(self.answered[step])
        wrong = round(self.wrong[step])
        unlabelled = round(self.unlabelled[step])
        return Candidate(
            threshold=self._threshold(step, strict),
            accept=self._accept(strict),
            eligible=self.eligible,
            answered=answered,
            wrong=wrong,
            unlabelled=unlabelled,
            coverage=answered / self.eligible,
            risk=(wrong + unlabelled) / answered if answered else None,
            bound=upper(wrong + unlabelled, answered, ALPHA / CANDIDATES),
            cost=None if self.cost is None else float(self.cost[step]),
            f1=float(self.f1[step]),
            reviewers_needed=self._reviewers_needed(step),
        )

    @property
    def _direction(self) -> int:
        if self._cutoff:
            return 1
        return self._job.terms.policy.direction

    def _threshold(self, step: int, strict: bool) -> float | None:
        if step == len(self._levels) and not self._cutoff:
            return None
        if step == 0 and self._cutoff:
            return math.nextafter(self._levels[0], math.inf)
        level = self._levels[step] if strict else self._levels[step - 1]
        return self._direction * float(level) + 0.0  # adding zero turns −0.0 into 0.0

    def _accept(self, strict: bool) -> Accept:
        if self._direction > 0:
            return "above" if strict else "at_least"
        return "below" if strict else "at_most"

    def _reviewers_needed(self, step: int) -> int | None:
        if not isinstance(self._queue, StaffedQueue):
            return None
        rate = self._queue.load.requests_per_hour * upper(float(self.sent[step]), self.eligible)
        return QueueModel(self._queue).reviewers_needed(rate)

    def _cost(self, costs: Costs, weights: Floats) -> Floats:
        price = prices(self._job.terms, costs)
        return self._total(lambda outcome: price[self._part(outcome)], weights) / self.eligible

    def _f1(self) -> Floats:
        if self._job.terms.positive_class:
            caught = self._total_in(Parts({Part.CAUGHT}))
            size = caught + self._total_in(POSITIVE | {Part.FALSE_ALARM})
        else:  # with no classes, a right answer is the thing to catch
            caught = self.answered - self.wrong - self.unlabelled
            size = self.answered + caught[-1]
        return 2 * caught / np.maximum(size, 1)

    def _part(self, outcome: Outcome) -> Part:
        return outcome.part(self._job.terms.positive_class)

    def _goes_to_people(self, outcome: Outcome) -> bool:
        return outcome.state != "answered" or outcome.prediction in (self._job.sent_to_people or ())

    def _if_taken_in(self, outcome: Outcome) -> Outcome:
        if not self._cutoff:
            return outcome.with_no_threshold()
        if outcome.state == "answered":
            return outcome._replace(prediction=self._job.terms.positive_class)
        return outcome

    def _if_left_out(self, outcome: Outcome) -> Outcome:
        if outcome.state != "answered":
            return outcome
        if self._cutoff:
            return outcome._replace(prediction=self._job.terms.negative_class)
        return outcome._replace(state="withheld")

    def _total_in(self, parts: Parts) -> Floats:
        return self._total(lambda outcome: self._part(outcome) in parts)

    def _total(self, value: Callable[[Outcome], float], weights: Floats | float = 1.0) -> Floats:
        """The sum of `value` over all requests at each step: its sum with none taken in, plus what each one gains."""
        taken_in = np.array([value(self._if_taken_in(outcome)) for outcome in self._outcomes]) * weights
        left_out = np.array([value(self._if_left_out(outcome)) for outcome in self._outcomes]) * weights
        gains = taken_in - left_out
        totals = np.full(len(self._levels) + 1, np.dot(left_out, self._sizes))
        for gain in set(gains) - {0}:
            totals[1:] += gain * self._scores.reaching(self._levels, (gains == gain).tolist())
        return totals

    def _traffic_weights(self) -> Floats:
        """What each outcome weighs in real traffic. It is 1 unless the set is enriched."""
        weights, sizes = np.ones(len(self._outcomes)), np.array(self._sizes)
        prevalence = self._job.prevalence
        if prevalence is None:
            return weights
        known = np.array([outcome.label is not None for outcome in self._outcomes])
        positive = np.array([outcome.label == self._job.terms.positive_class for outcome in self._outcomes])
        share = sizes[positive].sum() / max(1, sizes[known].sum())
        if 0 < share < 1:
            weights[known] = (1 - prevalence) / (1 - share)
            weights[positive] = prevalence / share
        return weights


def certify(sweep: Sweep, target: float) -> Choice:
    """The threshold that answers most with its risk shown to be within `target`.

    This is Learn-then-Test, with Bonferroni's correction over 20 ranks.
    """
    candidates = [sweep.candidate(step, strict=True) for step in rank_candidates(sweep.reached, CANDIDATES)]
    certified = [candidate for candidate in candidates if candidate.bound <= target]
    if certified:
        return Choice(candidates=candidates, chosen=certified[-1])
    sizes = [_rows_needed(candidate, target) for candidate in candidates]
    return Choice(candidates=candidates, chosen=None, rows_needed=min(filter(None, sizes), default=None))


def _rows_needed(candidate: Candidate, target: float) -> int | None:
    risk, coverage = candidate.risk or 0.0, candidate.coverage
    return fewest(lambda n: upper(risk * coverage * n, coverage * n, ALPHA / CANDIDATES) <= target)


def cheapest(sweep: Sweep) -> Choice:
    """The cheapest step, beside the one with the best F1. Of equally cheap steps, it is the one that takes in most."""
    assert sweep.cost is not None, "`--cheapest` is refused without costs"
    equally_cheap = np.flatnonzero(np.isclose(sweep.cost, sweep.cost.min(), rtol=1e-12, atol=0))
    by_cost = int(equally_cheap[-1])
    by_f1 = int(np.argmax(sweep.f1))
    steps = sorted({by_cost, by_f1, *rank_candidates(sweep.reached, CANDIDATES // 2)})
    candidates = {step: sweep.candidate(step, strict=False) for step in steps}
    return Choice(candidates=list(candidates.values()), chosen=candidates[by_cost], by_f1=candidates[by_f1])
