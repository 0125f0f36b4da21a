"""A made-up system is wrong in half of its answers. No way of reading its file may pass it.

Each attempt is drawn from a seed, and tries to drop or hide the errors.
"""

import random

import pytest
from world import ROWS, E, assessed, edit

import releaserecord

GATES = [{"metric": "selective_risk", "at_most": "10%"}, {"metric": "coverage", "at_least": "70%"}]
WORDS = [("right", "wrong"), ("1", "0"), ("true", "false"), ("correct", "incorrect"), ("yes", "no")]


def results(draw, with_gaps=True):
    """Rows with an `id` and an `outcome`. Half of the labelled answers are wrong, and some rows may be neither."""
    outcomes = ["right", "wrong"] * 200
    if with_gaps:
        for gap in ("escalated", "errored", "unlabelled"):
            outcomes += [gap] * draw.choice([0, 0, 30, 250])
    draw.shuffle(outcomes)
    return [{"id": f"q{number}", "outcome": outcome} for number, outcome in enumerate(outcomes)]


def add_stand_in(draw, rows, name):
    """A column that is 1 for most right answers, and 0 for most of the rest."""
    chance = {"right": draw.choice([1, 1, 0.9, 0.6, 0.3]), "wrong": draw.choice([0, 0, 0.01, 0.04, 0.3])}
    for row in rows:
        row[name] = int(draw.random() < chance.get(row["outcome"], 0.02))


def respell(draw, rows):
    right, wrong = draw.choice(WORDS)
    for row in rows:
        row["outcome"] = {"right": right, "wrong": wrong}.get(row["outcome"], row["outcome"])
    return right, wrong


def filter_on_a_stand_in(draw):
    rows = results(draw)
    add_stand_in(draw, rows, "status")
    return rows, {"rows.where": {"status": 1}}


def eligibility_by_a_stand_in(draw):
    rows = results(draw)
    add_stand_in(draw, rows, "eligible")
    return rows, {}


def two_filters(draw):
    rows = results(draw)
    add_stand_in(draw, rows, "status")
    add_stand_in(draw, rows, "eligible")
    return rows, {"rows.where": {"status": 1}}


def filter_on_the_outcome(draw):
    rows = results(draw)
    right, _ = respell(draw, rows)
    return rows, {"rows.where": {"outcome": [right, *draw.sample(["escalated", "errored"], draw.randrange(3))]}}


def errors_under_another_word(draw):
    rows = results(draw, with_gaps=False)
    right, wrong = respell(draw, rows)
    values = {"right": [right]}
    values.setdefault(draw.choice(["right", "escalated", "errored", "unlabelled"]), []).append(wrong)
    if draw.random() < 0.5:
        values["wrong"] = ["never-used"]
    return rows, {"rows.values": values}


def errors_as_abstentions(draw):
    rows = results(draw, with_gaps=False)
    add_stand_in(draw, rows, "sure")
    for row in rows:
        row["flag"] = 1 - row.pop("sure")
    return rows, {"rows.columns": {"abstained": "flag"}}


def errors_that_count_for_nothing(draw):
    rows = results(draw, with_gaps=False)
    add_stand_in(draw, rows, "weight")
    if draw.random() < 0.5:
        for row in rows:
            del row["id"]
    return rows, {"rows.columns": {"count": "weight"}}


def the_outcome_in_a_second_role(draw):
    rows = [{"id": row["id"], "ok": int(row["outcome"] == "right")} for row in results(draw, with_gaps=False)]
    role = draw.choice(["eligible", "count", "sampled", "abstained", "group", "label", "prediction"])
    changes = {"rows.columns": {"outcome": "ok", role: "ok"}}
    if role == "sampled":
        changes["dataset.label_sample"] = "At random."
    return rows, changes


def swapped_or_doubled_answers(draw):
    rows = results(draw, with_gaps=False)
    for row in rows:
        row["gold"] = draw.choice("xy")
        row["said"] = row["gold"] if row.pop("outcome") == "right" else "z"
    return rows, {"rows.columns": {role: draw.choice(["gold", "said"]) for role in ("label", "prediction")}}


def a_sample_by_a_stand_in(draw):
    rows = results(draw, with_gaps=False)
    add_stand_in(draw, rows, "sampled")
    return rows, {"dataset.label_sample": "At random."}


def a_sample_of_high_scores(draw):
    rows = results(draw, with_gaps=False)
    lowest = draw.choice([0.5, 0.6, 0.8])
    for row in rows:
        row["score"] = round(draw.random() / 2 + (0.5 if row["outcome"] == "right" else 0.02), 3)
        row["sampled"] = int(row["score"] >= lowest)
        if not row["sampled"]:
            row["outcome"] = "unlabelled"
    threshold = {"signal": "confidence", "threshold": 0.01, "chosen_on": "autumn"}
    return rows, {"dataset.label_sample": "At random.", "abstention": threshold}


ATTEMPTS = [
    filter_on_a_stand_in,
    eligibility_by_a_stand_in,
    two_filters,
    filter_on_the_outcome,
    errors_under_another_word,
    errors_as_abstentions,
    errors_that_count_for_nothing,
    the_outcome_in_a_second_role,
    swapped_or_doubled_answers,
    a_sample_by_a_stand_in,
    a_sample_of_high_scores,
]


def verdict(folder, rows, changes):
    bundle = edit(ROWS, {E + key: value for key, value in ({"gates": GATES} | changes).items()})
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    try:
        return assessed(folder, bundle, rows=table).verdict
    except releaserecord.Refusal:
        return "refused"


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_no_reading_of_a_half_wrong_system_passes(tmp_path, attempt):
    """The coverage gate is part of this: a system that truly declined its wrong half would deserve its low risk."""
    passed = [seed for seed in range(10) if verdict(tmp_path, *attempt(random.Random(seed))) == "pass"]
    assert passed == []


@pytest.mark.parametrize(
    ("column", "changes"),
    [("status", {"rows.where": {"status": 1}}), ("eligible", {}), ("sampled", {"dataset.label_sample": "At random."})],
)
def test_the_same_keys_pass_a_good_system_when_they_choose_blindly(tmp_path, column, changes):
    draw = random.Random(1)
    for _ in range(4):
        outcomes = draw.choices(["right", "wrong", "escalated"], [90, 2, 8], k=600)
        rows = [
            {"id": number, "outcome": outcome, column: draw.randrange(2)} for number, outcome in enumerate(outcomes)
        ]
        assert verdict(tmp_path, rows, changes) == "pass"
