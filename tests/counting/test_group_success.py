"""The groups that succeed, against a plain count."""

import random
from collections import defaultdict

import counted_rows
from world import ROWS, sliced

from releaserecord.counting.engine import open_engine


def succeeded_and_unlabelled(rows):
    outcomes = defaultdict(set)
    for group, outcome, _ in rows:
        outcomes[group].add(outcome)
    groups = list(outcomes.values())
    return groups.count({"right"}), groups.count({""}) + groups.count({"right", ""})


def test_a_group_that_spans_slices_has_its_own_success_in_each(tmp_path):
    draw = random.Random(1)
    words = ["right"] * 6 + ["wrong", "escalated", ""]
    rows = [[f"g{draw.randrange(60)}", draw.choice(words), draw.choice("ab")] for _ in range(200)]
    with open_engine() as engine:
        counter = counted_rows.Counter(engine, tmp_path)
        results = counter.with_rules(ROWS, [["group", "outcome", "tier"], *rows], sliced("tier"))
    whole = results.counts.groups
    assert (whole.succeeded, whole.unlabelled) == succeeded_and_unlabelled(rows)
    for tier in "ab":
        groups = results.slices["tier"][tier].groups
        assert (groups.succeeded, groups.unlabelled) == succeeded_and_unlabelled(row for row in rows if row[2] == tier)
