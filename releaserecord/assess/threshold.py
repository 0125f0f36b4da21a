"""Picks a threshold or a cutoff on development rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from releaserecord.assess.costs import prices
from releaserecord.assess.staffing import Desk
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import POSITIVE, UNLABELLED, WRONG
from releaserecord.bundle.outcome import Outcome
from releaserecord.bundle.queue import ReviewQueue
from releaserecord.stats.binomial import ALPHA, fewest, upper
from releaserecord.stats.curve import Scores, rank_candidates
from releaserecord.stats.week import Floats

CANDIDATES = 20


@dataclass(frozen=True)
class Candidate:
    threshold: float | None
    """None: every request that has an answer is answered."""
    accept: str
    eligible: int
    answered: int
    wrong: int
    unlabelled: int
    coverage: float
    risk: float | None
    """With every unlabelled answer counted as wrong, as `cost` is."""
    bound: float
    cost: float
    f1: float
    reviewers_needed: int | None


@dataclass(frozen=True)
class Choice:
    candidates: list[Candidate]
    chosen: Candidate | None
    by_f1: Candidate | None = None
    rows_needed: int | None = None


class Sweep:
    """The development requests under each possible threshold. Step i takes in the i best distinct scores."""

    def __init__(
        self,
        evaluation: Evaluation,
        queue: ReviewQueue | None,
        counted: list[tuple[Outcome, int]],
        scores: Scores,
        cutoff: bool,
    ) -> None:
        self.evaluation, self.queue, self.counted, self.scores, self.cutoff = evaluation, queue, counted, scores, cutoff
        self.desk = Desk(queue) if queue else None
        self.levels, self.reached = scores.levels()
        self.eligible = sum(n for _, n in counted)
        price, flagged = prices(evaluation), evaluation.sent_to_people or []
        self.answered = self.total(lambda outcome: outcome.state == "answered")
        self.wrong = self.total(lambda outcome: self.part(outcome) in WRONG)
        self.unlabelled = self.total(lambda outcome: self.part(outcome) in UNLABELLED)
        self.cost = self.total(lambda outcome: price[self.part(outcome)], in_traffic=True) / self.eligible
        self.sent = self.total(
            lambda outcome: outcome.state != "answered" or outcome.prediction in flagged, in_traffic=True
        )
        if evaluation.positive_class:
            hits = self.total(lambda outcome: self.part(outcome) == "tp")
            size = hits + self.total(lambda outcome: self.part(outcome) in (*POSITIVE, "fp"))
        else:  # with no classes, F1 treats a right answer as the thing to catch
            hits = self.answered - self.wrong - self.unlabelled
            size = self.answered + hits[-1]
        self.f1 = 2 * hits / np.maximum(size, 1)

    def part(self, outcome: Outcome) -> str:
        return outcome.part(self.evaluation.positive_class)

    def under(self, outcome: Outcome, reached: bool) -> Outcome:
        if self.cutoff and outcome.state == "answered":
            positive = self.evaluation.positive_class
            return outcome._replace(prediction=next(c for c in self.evaluation.classes if (c == positive) == reached))
        if not self.cutoff and outcome.has_answer:
            return outcome._replace(state="answered" if reached else "withheld")
        return outcome

    def total(self, value: Callable[[Outcome], float], in_traffic: bool = False) -> Floats:
        """The sum of `value` over all requests, at each step."""
        weights = self.weights() if in_traffic else [1.0] * len(self.counted)
        inside, outside = (
            np.array([value(self.under(outcome, reached)) for outcome, _ in self.counted]) * weights
            for reached in (True, False)
        )
        totals = np.full(len(self.levels) + 1, np.dot(outside, [n for _, n in self.counted]))
        for gain in set(inside - outside) - {0}:
            totals[1:] += gain * self.scores.reaching(self.levels, (inside - outside == gain).tolist())
        return totals

    def weights(self) -> list[float]:
        """What each kind of request weighs in real traffic, when the set is enriched."""
        positive, prevalence = self.evaluation.positive_class, self.evaluation.dataset.prevalence
        known = sum(n for outcome, n in self.counted if outcome.label is not None)
        share = sum(n for outcome, n in self.counted if outcome.label == positive) / max(1, known)
        if prevalence is None or not 0 < share < 1:
            return [1.0] * len(self.counted)
        by_label = {None: 1.0, positive: prevalence / share}
        return [by_label.get(outcome.label, (1 - prevalence) / (1 - share)) for outcome, _ in self.counted]

    def candidate(self, step: int, strict: bool) -> Candidate:
        """A certified threshold is the first score left out, so it is `strict`; a cheapest one is the last let in."""
        direction = 1 if self.cutoff else self.evaluation.policy.direction
        strict = strict or (step == 0 and not self.cutoff)
        if step == len(self.levels) and not self.cutoff:
            threshold = None
        elif step == 0 and self.cutoff:
            threshold = math.nextafter(self.levels[0], math.inf)
        else:
            threshold = direction * float(self.levels[step if strict else step - 1]) + 0.0
        accept = (("at_least", "above") if direction > 0 else ("at_most", "below"))[strict]
        answered, wrong, unlabelled = (round(counts[step]) for counts in (self.answered, self.wrong, self.unlabelled))
        needed = None
        if self.desk and self.queue:
            needed = self.desk.reviewers_needed(
                self.queue.load.requests_per_hour * upper(self.sent[step], self.eligible)
            )
        return Candidate(
            threshold,
            accept,
            self.eligible,
            answered,
            wrong,
            unlabelled,
            answered / self.eligible,
            (wrong + unlabelled) / answered if answered else None,
            upper(wrong + unlabelled, answered, ALPHA / CANDIDATES),
            float(self.cost[step]),
            float(self.f1[step]),
            needed,
        )


def certify(sweep: Sweep, target: float) -> Choice:
    """Learn-then-Test, with Bonferroni over 20 ranks."""
    candidates = [sweep.candidate(step, strict=True) for step in rank_candidates(sweep.reached, CANDIDATES)]
    if certified := [candidate for candidate in candidates if candidate.bound <= target]:
        return Choice(candidates, certified[-1])

    def rows_needed(candidate: Candidate) -> int | None:
        risk, coverage = candidate.risk or 0.0, candidate.coverage
        return fewest(lambda n: upper(risk * coverage * n, coverage * n, ALPHA / CANDIDATES) <= target)

    return Choice(candidates, None, rows_needed=min(filter(None, map(rows_needed, candidates)), default=None))


def cheapest(sweep: Sweep) -> Choice:
    """Of equally cheap steps, the one that takes in most."""
    least = int(np.flatnonzero(np.isclose(sweep.cost, sweep.cost.min(), rtol=1e-12, atol=0))[-1])
    by_f1 = int(np.argmax(sweep.f1))
    steps = sorted({least, by_f1, *rank_candidates(sweep.reached, CANDIDATES // 2)})
    candidates = {step: sweep.candidate(step, strict=False) for step in steps}
    return Choice(list(candidates.values()), candidates[least], candidates[by_f1])
