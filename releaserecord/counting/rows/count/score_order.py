"""Counts how a `positive_score` orders the classes, for an AUC. The rows are sorted once, for all slices and draws."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.files import refusal
from releaserecord.counting.rows.count.blocks import without_the_judge
from releaserecord.counting.rows.count.draws import drawn_in
from releaserecord.counting.rows.count.group_table import GROUP_HASH, Cells, numbered
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced
from releaserecord.record.base import LARGEST_COUNT
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.score_order import CURVE_POINTS, ClassGroups, GroupSizes, Reached, ScoreOrder
from releaserecord.stats.auc import roc_points, twice_u
from releaserecord.stats.curve import Integers

Rows = NDArray[np.intp]
"""Indices of rows, from the highest score to the lowest, and then those with none."""


def with_score_orders(results: Results, sliced: Sliced) -> Results:
    """The same results, with the order of the scores in every block that a gate may be judged on, if one needs it."""
    requests = sliced.requests
    if not requests.instructions.gates_an_auc or not requests.has("positive_score"):
        return results
    rows = _ScoredRows(sliced, has_groups=results.counts.groups is not None)
    slices = {
        name: _with_orders(results.slices[name], rows, value, requests) for name, value in sliced.dimensions.items()
    }
    return results.but(counts=_with_orders({"": results.counts}, rows, WHOLE, requests)[""], slices=slices)


def _with_orders(blocks: dict[str, Counts], rows: "_ScoredRows", value: str, requests: Requests) -> dict[str, Counts]:
    """With that of each block's labelled sample too, and the same again by people's labels."""
    of_all = rows.by(value, requests, lambda outcome: True)
    found = {name: block.but(score_order=of_all[name]) for name, block in blocks.items()}
    if samples := {name: block.sample for name, block in blocks.items() if block.sample}:
        of_drawn = rows.by(value, requests, drawn_in(requests))
        for name, sample in samples.items():
            found[name] = found[name].but(sample=sample.but(score_order=of_drawn[name]))
    if audits := {name: block.label_audit for name, block in blocks.items() if block.label_audit}:
        by_people = {name: audit.by_people for name, audit in audits.items()}
        for name, block in _with_orders(by_people, rows, value, without_the_judge(requests)).items():
            found[name] = found[name].but(label_audit=audits[name].but(by_people=block))
    return found


def _has_usable_score(outcome: Outcome) -> bool:
    """Whatever was logged for a request that ended in an error, it is no score."""
    return outcome.state != "errored" and not outcome.came_with_an_error


class _ScoredRows:
    """The eligible rows, in the order of their scores."""

    def __init__(self, sliced: Sliced, has_groups: bool) -> None:
        self._cells = Cells(sliced)
        score = "CASE WHEN isfinite(r_positive_score_number) THEN r_positive_score_number ELSE 'nan' END"
        cells, scores, weights, *hashes = self._cells.of_rows(score, "n::BIGINT", *([GROUP_HASH] if has_groups else []))
        is_usable = np.array([_has_usable_score(outcome) for outcome in sliced.requests.outcomes])
        scores = np.where(is_usable[self._cells.outcomes][cells], scores, np.nan)

        order = np.argsort(-scores)
        self._scores, self._cell, self._weights = scores[order], cells[order], weights[order]
        self._outcome = self._cells.outcomes[self._cell]
        self._group = numbered(hashes[0])[order] if hashes else None

    def by(self, value: str, requests: Requests, among: Choice) -> dict[str, ScoreOrder]:
        """For each value of an SQL expression: the rows with a chosen outcome, by the labels that `requests` has."""
        labels = [outcome.label if among(outcome) else None for outcome in requests.outcomes]
        positive = requests.terms.positive_class
        positives = self._weights * np.array([label == positive for label in labels])[self._outcome]
        negatives = self._weights * np.array([label not in (None, positive) for label in labels])[self._outcome]
        if 2 * int(positives.sum()) * int(negatives.sum()) > LARGEST_COUNT:
            message = f"an AUC is over pairs of requests, and these are over the limit of {LARGEST_COUNT // 2:,}"
            raise refusal("over-limit", requests.loaded.path, message, "give a random sample of the requests")
        return {
            name: self._order_of(rows, positives[rows], negatives[rows], with_curve=value == WHOLE)
            for name, rows in self._slices(value)
        }

    def _slices(self, value: str) -> Iterator[tuple[str, Rows]]:
        names, slice_of_cell = self._cells.slices(value)
        positions = slice_of_cell[self._cell]
        ends = np.cumsum(np.bincount(positions, minlength=len(names)))
        return zip(names, np.split(np.argsort(positions, kind="stable"), ends[:-1]), strict=True)

    def _order_of(self, rows: Rows, positives: Integers, negatives: Integers, with_curve: bool) -> ScoreOrder:
        scores = self._scores[rows]
        scored = np.count_nonzero(~np.isnan(scores))
        firsts = np.flatnonzero(np.diff(scores[:scored], prepend=np.inf))
        real, others = (np.add.reduceat(weights[:scored], firsts) for weights in (positives, negatives))
        order = ScoreOrder(positives=int(real.sum()), negatives=int(others.sum()), twice_u=twice_u(real, others))
        if with_curve and order.positives and order.negatives:
            order = order.but(curve=[Reached(*point) for point in roc_points(real, others, CURVE_POINTS)])
        if self._group is None:
            return order
        groups = numbered(self._group[rows])
        return order.but(groups=ClassGroups(_sizes(groups, positives), _sizes(groups, negatives)))


def _sizes(groups: NDArray[np.int32], weights: Integers) -> GroupSizes:
    sizes = np.bincount(groups, weights)
    return GroupSizes(int(np.dot(sizes, sizes)), int(sizes.max()))
