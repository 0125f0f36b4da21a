"""Samples of the ids of made-up tests."""

import hashlib

import pytest

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.rows.count.digests import id_sample_of
from releaserecord.counting.rows.interpret.requests import interpret
from releaserecord.counting.rows.load.file import load_rows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.record.counted.terms import Terms


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "rows.csv"
    instructions = Instructions(Terms(kind="answers", abstention="never"), Rows(path="rows.csv"))

    def make(header, lines, wrong=()):
        path.write_text(f"{header},outcome\n" + "".join(f"{line},{line not in wrong}\n" for line in lines))
        return id_sample_of(interpret(load_rows(engine, path, instructions)))

    with open_engine() as engine:
        yield make


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (range(10), range(4, 14), True),
        (range(10), range(5, 15), False),
        (range(5000), range(1500, 6500), True),
        (range(5000), range(3500, 8500), False),
        (range(300), range(30_000), True),
        (range(-300, 0), range(30_000), False),
    ],
)
def test_over_half_of_the_smaller_tests_ids(sample, first, second, expected):
    one, other = sample("id", first), sample("id", second)
    assert (one.shares_most_ids(other), other.shares_most_ids(one)) == (expected, expected)


def test_scores_are_known_again_after_saving_sorting_and_deleting(sample):
    original = sample("id,score", (f"{n},{n / 1000}" for n in range(1000)))
    assert original.has_same_scores(sample("id,score", (f"{n}.0,{n / 1000:.9f}" for n in range(1100, 50, -1))))
    assert not original.has_same_scores(sample("id,score", (f"{n},{n / 999}" for n in range(1000))))
    assert len(original.model_dump_json()) < 4500


@pytest.mark.parametrize(("header", "line"), [("id", "{}"), ("id,score", "{},0.5"), ("id,score", "{},")])
def test_equal_or_missing_scores_are_not_the_same_scores(sample, header, line):
    made = sample(header, map(line.format, range(50)))
    assert not made.has_same_scores(made)


def test_outcomes_are_known_again_after_sorting_and_are_not_scores(sample):
    original = sample("id", range(1000), wrong=range(40))
    sorted_anew = sample("id", range(999, -1, -1), wrong=range(40))
    assert original.has_same_outcomes(sorted_anew)
    assert not original.has_same_scores(sorted_anew)
    assert not original.has_same_outcomes(sample("id", range(1000), wrong=range(20, 60)))


@pytest.mark.parametrize(("wrong", "expected"), [(0, False), (4, False), (5, True), (96, False)])
def test_outcomes_that_are_nearly_all_equal_tell_no_test(sample, wrong, expected):
    made = sample("id", range(100), wrong=range(wrong))
    assert made.has_same_outcomes(made) == expected


def test_more_repeats_are_the_same_test(sample):
    once = sample("id,score", (f"q{n},{n + 1}" for n in range(50)))
    assert once == sample("group,id,score", (f"q{n},{epoch},{n + epoch}" for n in range(50) for epoch in (3, 1, 2)))


def test_rows_with_no_ids_have_no_sample(sample):
    assert sample("score", [0.1, 0.2]) is None


def test_the_way_in_which_it_is_made_never_changes(sample):
    hashed = int.from_bytes(hashlib.md5(b"a").digest()[8:], "little") >> 32
    digest = 1 + int(hashlib.sha256(b"5.00000e-01").hexdigest(), 16) % 255
    assert sample("id,score", ["a,0.5"]).to_json() == {"ids": 1, "lowest": f"{hashed:08x}{digest:02x}"}
