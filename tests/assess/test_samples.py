"""When a declared sample stands for the rest, by Fisher's test in SciPy, and which figures then use it."""

from collections import Counter

import pytest
from counted import class_counts, of_answers, of_classes
from scipy.stats import fisher_exact
from world import counts

from releaserecord.assess.assessment import assess


def is_even(drawn, among, rest_drawn, rest_among, alpha):
    table = [[drawn, among - drawn], [rest_drawn, rest_among - rest_drawn]]
    return min(fisher_exact(table, alternative=side).pvalue for side in ("less", "greater")) >= alpha


def drawn_from(answers, drawn, escalations=0, escalations_drawn=0):
    block = counts(answers + escalations, answers, 0, unlabelled=answers - drawn)
    return block | {"sample": counts(drawn + escalations_drawn, drawn, 0)}


def in_groups(block, size):
    return block | {"groups": {"count": 1, "squares": {"coverage": [block["coverage"]["eligible"] * size] * 2}}}


def stands_for(counted):
    return assess(counted).evaluations["e"].sample_stands_for


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(("german", "even"), [(48, False), (49, True), (115, True), (116, False)])
def test_a_sample_must_be_even_across_slices(german, even, size):
    """Repeats change nothing, as they count as their groups."""
    assert is_even(german, 400, 200, 1000, 0.0005 / 2) == even
    slices = {"de": drawn_from(400 * size, german * size), "en": drawn_from(1000 * size, 200 * size)}
    whole = in_groups(drawn_from(1400 * size, (200 + german) * size), size)
    assert stands_for(of_answers(counts=whole, slices={"language": slices})) == ("requests" if even else "nothing")


@pytest.mark.parametrize(("alarms", "even"), [(47, False), (48, True)])
def test_and_across_predicted_classes_whether_or_not_the_drawn_rows_were_labelled(alarms, even):
    assert is_even(alarms, 400, 200, 1000, 0.0005 / 3) == even
    drawn = Counter({("a", "a"): alarms - 10, ("", "a"): 10, ("b", "b"): 200})
    cells = drawn + Counter({("", "a"): 400 - alarms, ("", "b"): 800})
    block = class_counts(cells) | {"sample": class_counts(drawn)}
    assert stands_for(of_classes(cells, counts=block)) == ("requests" if even else "nothing")


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(("escalations", "even"), [(50, False), (51, True)])
def test_a_sample_with_too_few_escalations_stands_only_for_the_answers(escalations, even, size):
    assert is_even(escalations, 400, 200, 1000, 0.0005) == even
    whole = in_groups(drawn_from(1000 * size, 200 * size, 400 * size, escalations * size), size)
    assert stands_for(of_answers(counts=whole)) == ("requests" if even else "answers")


def test_and_so_does_one_with_none_however_few_there_are():
    assert stands_for(of_answers(counts=drawn_from(1000, 200, escalations=1))) == "answers"


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(("outside", "usable"), [(70, True), (90, False)])
def test_a_drawn_answer_with_no_label_is_one_of_the_samples_errors(outside, usable, size):
    assert (fisher_exact([[outside, 800 - outside], [6, 194]], alternative="greater").pvalue >= 0.001) == usable
    whole = counts(*(size * n for n in (1000, 1000, outside + 2, 300)))
    whole["sample"] = counts(*(size * n for n in (200, 200, 2, 4)))
    assert stands_for(of_answers(counts=in_groups(whole, size))) == ("requests" if usable else "nothing")


@pytest.mark.parametrize(("escalations_drawn", "recall_is_sampled"), [(20, True), (0, None)])
def test_each_figure_uses_the_sample_only_if_that_stands_for_its_rows(escalations_drawn, recall_is_sampled):
    drawn = Counter({("a", "a"): 100, ("b", "b"): 100, ("a", ""): escalations_drawn})
    cells = drawn + Counter({("", "a"): 400, ("", "b"): 400, ("", ""): 80})
    figures = assess(of_classes(cells, counts=class_counts(cells) | {"sample": class_counts(drawn)})).evaluations["e"]
    sampled = [figures.rates[name].sampled for name in ("selective_risk", "recall", "coverage", "label_completion")]
    assert sampled == [True, recall_is_sampled, None, None]
    assert figures.cost.per_request.high == pytest.approx(6 * 20 / 220 if recall_is_sampled else 42_480 / 1080)
