"""Rows to counts: what is counted, what cannot be, and what only a new release is refused for."""

import pytest
from counted_rows import Counter
from world import CLASS_ROWS, RANKING, ROWS, THRESHOLD, E, scored_rows, sliced

from releaserecord.counting.engine import open_engine
from releaserecord.counting.rows import rules
from releaserecord.counting.rows.count.digests import row_digests_of
from releaserecord.counting.rows.count.groups import one_per_group
from releaserecord.counting.rows.interpret.requests import totals
from releaserecord.problems import Problem, Refusal
from releaserecord.record.counted.counts import PairCell, Point
from releaserecord.record.counted.groups import Squares


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    with open_engine() as engine:
        yield Counter(engine, tmp_path_factory.mktemp("rows"))


def table(text):
    return [line.split(",") for line in text.split()]


def codes(count, *arguments):
    with pytest.raises(Refusal) as caught:
        count(*arguments)
    return sorted(problem.code for problem in caught.value.problems)


def test_classes_are_counted_by_label_and_prediction(counter):
    rows = table("label,prediction,review a,a, A,b, b,b, ,a, a,,right b,errored,")
    counts = counter.with_rules(CLASS_ROWS, rows).counts
    assert counts.to_json() == {
        "coverage": {"eligible": 6, "answered": 4, "errored": 1},
        "label_completion": {"labelled": 3, "unlabelled": {"a": 1}},
        "support": {"a": 3, "b": 2, "c": 0},
        "confusion": {"a": {"a": 1, "b": 1}, "b": {"b": 1}},
        "review": {"right": 1, "wrong": 0, "unresolved": 1},
    }


def test_the_commonest_spelling_names_a_slice_and_numbers_sort_as_numbers(counter):
    rows = table("shop,outcome s10,1 S9,1 s9,0 s9,1 ,1")
    slices = counter.with_rules(ROWS, rows, sliced("shop")).slices["shop"]
    assert [(name, block.coverage.eligible) for name, block in slices.items()] == [
        ("s9", 3),
        ("s10", 1),
        ("(missing)", 1),
    ]


def test_pairs_leave_out_small_cells(counter):
    rows = table("x,y,outcome,count a,c,right,28 a,c,wrong,3 a,c,escalated,2 b,c,right,29")
    (pairs,) = counter.with_rules(ROWS, rows, sliced("x", "y")).pairs
    assert pairs.cells == [PairCell("a", "c", eligible=33, answered=31, labelled=31, wrong=3)]


@pytest.mark.parametrize(
    ("accept", "thresholds", "answered", "wrong"),
    [
        ("at_least", [0.9, 0.5, 0.1], [1, 2, 4], [0, 1, 2]),
        ("above", [0.5, 0.1, None], [1, 2, 4], [0, 1, 2]),
        ("at_most", [0.1, 0.5, 0.9], [2, 3, 4], [1, 2, 2]),
    ],
)
def test_the_curve_follows_the_policy(counter, accept, thresholds, answered, wrong):
    rows = table("score,outcome 0.9,1 0.5,0 0.1,1 0.1,0")
    curve = counter.with_rules(ROWS, rows, THRESHOLD | {E + "abstention.accept": accept}).risk_coverage
    points = zip(thresholds, answered, wrong, strict=True)
    assert curve == [Point(threshold=at, answered=n, wrong=errors, unlabelled=0) for at, n, errors in points]


def test_a_long_curve_is_thinned_but_keeps_the_point_in_use(counter):
    rows = [["score", "outcome"], *([n / 3001, 1] for n in range(3001))]
    results = counter.with_rules(ROWS, rows, THRESHOLD)
    assert len(results.risk_coverage) <= 1000
    assert Point(threshold=0.5, answered=1500, wrong=0, unlabelled=0) in results.risk_coverage


def test_group_sizes_are_those_of_each_rates_denominator(counter):
    rows = table("group,outcome g,right g,wrong g,unlabelled g,escalated h,right h,right")
    groups = counter.with_rules(ROWS, rows).counts.groups
    assert groups.count == 2
    assert groups.squares["coverage"] == Squares(4**2 + 2**2, 4**2 + 2**2)
    assert groups.squares["selective_risk"] == Squares(3**2 + 2**2, 3**2 + 2**2)


def test_one_request_is_drawn_from_each_group_whatever_the_order(counter):
    header, *rows = [["group", "score", "outcome"], *([n % 7, n / 50, n % 3 > 0] for n in range(50))]
    draws = []
    for ordered in (rows, rows[::-1]):
        requests = counter.requests(ROWS, [header, *ordered], THRESHOLD)
        draws.append(totals(requests, one_per_group(requests)))
    assert draws[0] == draws[1]
    assert sum(n for _, n in draws[0]) == 7


def test_a_ranking_counts_queries_and_their_top_hits(counter):
    rows = table("group,rank,outcome q,1,1 q,2,0 q,3, q,4,1 r,,escalated")
    assert counter.with_rules(RANKING, rows).counts.to_json() == {
        "coverage": {"eligible": 2, "answered": 1},
        "label_completion": {"labelled": 2, "unlabelled": 1},
        "relevant": 1,
        "relevant_squares": [1, 4],
    }


def test_marks_survive_another_order_and_tell_ids_from_scores(counter):
    def marks(rows, name="winter"):
        return row_digests_of(counter.requests(ROWS, rows, THRESHOLD), name)

    header, *rows = scored_rows(40)
    of_ids, of_scores = marks([header, *rows])
    assert marks([header, *rows[::-1]], "Winter") == [of_ids, of_scores]
    assert set(marks([header, *rows], "spring")) & {of_ids, of_scores} == {of_scores}
    assert set(marks(scored_rows(40, seed=2))) & {of_ids, of_scores} == {of_ids}


@pytest.mark.parametrize(
    ("bundle", "rows", "changes", "code"),
    [
        (ROWS, "id,outcome 1,maybe", {}, "unknown-word"),
        (ROWS, "id,result 1,1", {}, "missing-column"),
        (ROWS, "score,outcome high,1", THRESHOLD, "bad-number"),
        (ROWS, "outcome,count 1,2.5", {}, "bad-number"),
        (ROWS, "outcome,eligible 1,no", {}, "no-rows"),
        (CLASS_ROWS, "label,prediction a,z", {}, "unknown-class"),
        (CLASS_ROWS, "label,prediction,outcome a,b,right", {}, "counts-disagree"),
        (RANKING, "group,rank,outcome q,0,1", {}, "bad-number"),
    ],
)
def test_what_cannot_be_counted_is_refused_even_without_the_rules(counter, bundle, rows, changes, code):
    assert codes(counter.without_rules, bundle, table(rows), changes) == [code]


@pytest.mark.parametrize(
    ("bundle", "rows", "changes", "code", "eligible"),
    [
        (ROWS, "id,outcome 1,1 1,0", {}, "repeated-id", 2),
        (ROWS, "group,outcome g,1 ,0", {}, "repeated-id", 2),
        (ROWS, "x,outcome,count Total,1,5 Total,0,2 a,1,5 a,0,2", sliced("x"), "bad-table", 14),
        (ROWS, "id,outcome 1,1 2,0", sliced("id"), "names-people", 2),
        (ROWS, "who,outcome a@example.com,1", sliced("who"), "names-people", 1),
        (RANKING, "group,rank,outcome q,1,1 q,1,0", {}, "repeated-id", 1),
        (RANKING, "group,rank,outcome q,1,1 q,,escalated", {}, "counts-disagree", 1),
    ],
)
def test_a_rule_refuses_only_a_new_release(counter, bundle, rows, changes, code, eligible):
    assert codes(counter.with_rules, bundle, table(rows), changes) == [code]
    assert counter.without_rules(bundle, table(rows), changes).counts.coverage.eligible == eligible


def test_unreadable_cells_and_broken_rules_are_reported_together(counter):
    rows = table("id,outcome,count 1,maybe,1 1,right,many")
    named = {"evaluations.e.rows.columns": {"count": "count"}}
    assert codes(counter.with_rules, ROWS, rows, named) == ["bad-number", "repeated-id", "unknown-word"]


def test_a_column_with_too_many_spellings_is_never_counted_in_part(counter):
    rows = [["x", "outcome"], *([n, 1] for n in range(20_002))]
    assert codes(counter.without_rules, ROWS, rows, sliced("x")) == ["over-limit"]


def test_one_line_adds_a_rule(counter, monkeypatch):
    def has_ids(file):
        if not file.has("id"):
            yield Problem("missing-column", "there are no ids")

    monkeypatch.setattr(rules, "FOR_FILES", [*rules.FOR_FILES, has_ids])
    assert codes(counter.with_rules, ROWS, table("x,outcome a,1")) == ["missing-column"]
