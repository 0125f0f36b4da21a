"""The sizes of groups, against a plain count."""

import random
from collections import Counter

import counted_rows
from world import ROWS, sliced

from releaserecord.counting.engine import open_engine
from releaserecord.record.counted.groups import Squares


def squared(rows):
    sizes = Counter()
    for row in rows:
        sizes[row["group"].strip()] += row["count"]
    return sum(size**2 for size in sizes.values())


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
