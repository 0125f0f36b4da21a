"""Certifies a threshold or a cutoff against an evaluation's own gates, each judged as a check judges it.

1. `usable_gates.py` says which gates count, and which of those only ever get easier, or harder, as more is taken in.
2. If all are of that sort, any value may be tried. The values that truly miss a gate then lie beyond one of two edges,
   so only those two can be misjudged, and each has half of the 5%.
3. Otherwise the values are fixed by rank before any is judged, and share the 5% (Learn-then-Test). A value must pass
   every gate, so having more gates costs nothing.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from releaserecord.assess.doubts import with_doubts
from releaserecord.assess.doubts.evidence import guessing
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.assess.threshold import CANDIDATES
from releaserecord.assess.usable_gates import Pull, pull_of
from releaserecord.record.base import Complete
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.terms import Abstention, Terms
from releaserecord.record.figures.assessment import GateResult, Status, worst
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.curve import Scores, rank_candidates
from releaserecord.stats.week import Floats

_FOR_TWO_EDGES = (ALPHA / CANDIDATES, ALPHA / 2)
"""The second is all that is needed. The first leaves more room for the held-out test, and so is tried first."""
_SPACED = 9

CountAt = Callable[[float | None], Evaluation]
"""The development rows at one value, as an evaluation that has only the usable gates, each for one class at most."""


class Tried(Complete):
    """One value, with each gate's result at the certificate's level."""

    threshold: float | None
    """None: every request that has an answer is answered."""
    status: Status
    gates: list[GateResult]


class Certificate(Complete):
    alpha: float
    """The level of each bound."""
    candidates: list[Tried]
    """From the value that takes in least."""
    chosen: Tried | None
    conflict: list[int]
    """If none is chosen, indices in each candidate's `gates`: one that no value passes, or else two, or else all."""
    more_rows_may_help: bool
    """Whether none is chosen, although some value's observed figures meet every limit."""


class Search:
    """Judges the values that are asked for, and counts each once. Step i takes in the i best distinct scores."""

    def __init__(self, name: str, count_at: CountAt, scores: Scores, terms: Terms, is_cutoff: bool) -> None:
        self._name, self._count_at, self._scores, self._terms = name, count_at, scores, terms
        self.is_cutoff = is_cutoff
        self._levels, self._reached = scores.levels()
        self.steps = range(1, len(self._levels) + 1)
        self._counted: dict[int, SystemResults] = {}
        self._results: dict[tuple[int, float], list[GateResult]] = {}
        self.pulls = [pull_of(gate, terms, is_cutoff) for gate in self._system(self.steps[-1]).evaluation.gates]

    def by_rank(self, kinds: Sequence[bool] | None = None) -> list[int]:
        """Steps that are evenly spaced among all the rows, or among those of some kinds."""
        reached = self._reached if kinds is None else self._scores.reaching(self._levels, kinds)
        steps = rank_candidates(reached, CANDIDATES) if reached[-1] else []
        if kinds is None:
            return steps
        return sorted({int(np.searchsorted(reached, reached[step - 1])) + 1 for step in steps})

    def window(self, alpha: float, is_good: Callable[[GateResult], bool]) -> range:
        """The steps at which each gate that pulls one way has a good result. It runs backwards if there are none."""

        def holds(step: int, pull: Pull) -> bool:
            results = zip(self._judged(step, alpha), self.pulls, strict=True)
            return all(is_good(result) for result, its_pull in results if its_pull is pull)

        start, stop = self.steps.start, self.steps.stop
        if Pull.MORE in self.pulls:
            start = 1 + bisect_left(self.steps, True, key=lambda step: holds(step, Pull.MORE))
        if Pull.LESS in self.pulls:
            stop = 1 + bisect_left(self.steps, True, key=lambda step: not holds(step, Pull.LESS))
        return range(start, stop)

    def tried(self, step: int, alpha: float, is_reviewed: bool) -> Tried:
        """As in a check, no gate passes unless a classifier is shown to beat guessing."""
        doubts = list(guessing(self._system(step), is_reviewed))
        gates = [with_doubts(result, doubts) for result in self._judged(step, alpha)]
        return Tried(threshold=self._value(step), status=worst(*(gate.status for gate in gates)), gates=gates)

    def _judged(self, step: int, alpha: float) -> list[GateResult]:
        if (step, alpha) not in self._results:
            self._results[step, alpha] = list(judge_gates(self._name, self._system(step), alpha))
        return self._results[step, alpha]

    def _system(self, step: int) -> SystemResults:
        if step not in self._counted:
            self._counted[step] = SystemResults.of_release(self._count_at(self._value(step)))
        return self._counted[step]

    def _value(self, step: int) -> float | None:
        if step == self.steps[-1]:
            return float(self._levels[-1]) if self.is_cutoff else None
        policy = Abstention() if self.is_cutoff else self._terms.policy  # a cutoff is always `at_least`
        return policy.direction * _between(self._levels, step, policy.strict) + 0.0  # adding 0 turns −0 into 0


def _between(levels: Floats, step: int, is_strict: bool) -> float:
    """A short number that parts the last score taken in from the first left out."""
    taken, left = float(levels[step - 1]), float(levels[step])
    middle, room = taken / 2 + left / 2, taken / 4 - left / 4
    for digits in range(1, 17):
        rounded = float(f"{middle:.{digits}g}")
        if abs(rounded - middle) <= room and left < rounded < taken:
            return rounded
    return left if is_strict else taken


def certify_gates(search: Search, is_reviewed: bool, rare: Sequence[bool] | None = None) -> Certificate:
    """`rare` marks the kinds of row of the smaller class, among which a cutoff is also tried."""
    if Pull.EITHER in search.pulls:
        steps = sorted({*search.by_rank(), *(search.by_rank(rare) if rare else ())})
        return _certificate(search, steps, ALPHA / len(steps), is_reviewed)
    for alpha in _FOR_TWO_EDGES:
        window = search.window(alpha, lambda result: result.status == "pass")
        if window and (found := _certificate(search, _around(window, search), alpha, is_reviewed)).chosen:
            return found
    observed = search.window(alpha, lambda result: result.status != "fail")
    steps = sorted({*_around(window, search), *_around(observed, search), search.steps[0], search.steps[-1]})
    return _certificate(search, steps, alpha, is_reviewed)


def _around(window: range, search: Search) -> list[int]:
    """Some steps across a window, and the one beyond each end."""
    spaced = np.linspace(window.start, window.stop - 1, _SPACED).round().astype(int).tolist()
    return sorted({step for step in (window.start - 1, *spaced, window.stop) if step in search.steps})


def _certificate(search: Search, steps: Iterable[int], alpha: float, is_reviewed: bool) -> Certificate:
    candidates = [search.tried(step, alpha, is_reviewed) for step in steps]
    certified = [one for one in candidates if one.status == "pass"]
    return Certificate(
        alpha=alpha,
        candidates=candidates,
        chosen=_best(certified, search) if certified else None,
        conflict=[] if certified else next(_conflicts(candidates)),
        more_rows_may_help=not certified and any(one.status == "unproven" for one in candidates),
    )


def _best(certified: list[Tried], search: Search) -> Tried:
    """A threshold answers all that it may. A cutoff keeps clear of two edges, or makes fewest ungated errors at one."""
    if not search.is_cutoff or set(search.pulls) == {Pull.LESS}:
        return certified[-1]
    if set(search.pulls) == {Pull.MORE}:
        return certified[0]
    return certified[len(certified) // 2]


def _conflicts(candidates: list[Tried]) -> Iterator[list[int]]:
    """The gates that no candidate meets together, the fewest first. What was observed comes before what is shown."""
    every = list(range(len(candidates[0].gates)))
    is_only_unproven = any(one.status == "unproven" for one in candidates)
    good = ("pass",) if is_only_unproven else ("pass", "unproven")
    for indices in (*combinations(every, 1), *combinations(every, 2), every):
        if not any(all(one.gates[index].status in good for index in indices) for one in candidates):
            yield list(indices)
