"""Counts for pairs of values of two dimensions, among which weak slices are looked for."""

from itertools import combinations

from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.record.counted.counts import PairCell, Pairs
from releaserecord.record.counted.slices import columns_of

_FEWEST_REQUESTS = 30
_MOST_CELLS = 20_000


def count_pairs(sliced: Sliced) -> list[Pairs]:
    """The largest cells of every pair of dimensions that are not crossed themselves."""
    plain = sorted(name for name in sliced.dimensions if len(columns_of(name)) == 1)
    pairs = list(combinations(plain, 2))
    if not pairs:
        return []
    flags = _outcome_flags(sliced.requests)
    found = []
    for first, second in pairs:
        sql = f"""SELECT {sliced.dimensions[first]}, {sliced.dimensions[second]},
                sum(n), sum(n * answered::INTEGER), sum(n * labelled::INTEGER), sum(n * wrong::INTEGER)
            FROM {sliced.sums} JOIN {flags} USING (outcome_index)
            GROUP BY 1, 2 HAVING sum(n) >= ? ORDER BY 3 DESC, 1, 2 LIMIT ?"""
        cells = sliced.requests.engine.all(sql, _FEWEST_REQUESTS, _MOST_CELLS // len(pairs))
        found.append(Pairs(dimensions=(first, second), cells=sorted(PairCell(*cell) for cell in cells)))
    return found


def _outcome_flags(requests: Requests) -> str:
    """A relation that says of each outcome whether it is `answered`, `labelled` and `wrong`.

    Where a sample was drawn for labelling, only its labels count. An audit leaves the judge's as they are.
    """
    flags = []
    for index, outcome in enumerate(requests.outcomes):
        answered = outcome.state == "answered"
        label_counts = outcome.sampled or not requests.has_label_sample
        labelled = answered and label_counts and outcome.right is not None
        flags.append((index, answered, labelled, labelled and not outcome.right))
    types = {"outcome_index": "INTEGER", "answered": "BOOLEAN", "labelled": "BOOLEAN", "wrong": "BOOLEAN"}
    return requests.engine.constants(types, flags)
