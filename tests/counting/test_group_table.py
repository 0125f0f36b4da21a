"""The sizes of groups, against a plain count."""

import random
from collections import Counter

import counted_rows
import numpy as np
import pytest
from world import ROWS, sliced

from releaserecord.counting.engine import open_engine
from releaserecord.counting.rows.count.group_table import SlicedGroups, numbered
from releaserecord.record.counted.groups import Squares


def squared(rows):
    sizes = Counter()
    for row in rows:
        sizes[row["group"].strip()] += row["count"]
    return sum(size**2 for size in sizes.values())


@pytest.mark.parametrize("most", [30, 10**15])
def test_keys_are_numbered_in_rising_order(most):
    keys = np.random.default_rng(0).integers(most, size=20).repeat(2)
    assert list(numbered(keys)) == list(np.unique(keys, return_inverse=True)[1])


def test_a_slice_with_no_requests_has_sums_of_nothing():
    for entries, largest in ((0, 0), (3, 3)):
        groups = SlicedGroups(np.ones(entries, int), np.zeros(entries, int), slices=3)
        sizes = groups.by_group(np.ones(entries))
        assert [sums.largest for sums in groups.share_sums(sizes, sizes)] == [0, largest, 0]


def test_groups_that_span_slices_have_their_own_size_in_each(tmp_path):
    draw = random.Random(1)
    rows = [
        {
            "group": f"g{draw.randrange(40)}" + draw.choice(["", " "]),
            "outcome": draw.choice(["right", "wrong", "escalated"]),
            "count": draw.randrange(1, 4),
            "tier": draw.choice("abc"),
        }
        for _ in range(200)
    ]
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    with open_engine() as engine:
        results = counted_rows.Counter(engine, tmp_path).with_rules(ROWS, table, sliced("tier"))
    assert list(results.slices["tier"]) == ["a", "b", "c"]
    for tier, block in results.slices["tier"].items():
        of_tier = [row for row in rows if row["tier"] == tier]
        answered = [row for row in of_tier if row["outcome"] != "escalated"]
        assert block.groups.count == len({row["group"].strip() for row in of_tier})
        assert block.groups.squares["coverage"] == Squares(squared(of_tier), squared(of_tier))
        assert block.groups.squares["selective_risk"] == Squares(squared(answered), squared(answered))
