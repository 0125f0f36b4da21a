"""What pandas adds to the files that it writes: decimals on whole numbers, its index, and words for gaps."""

import pytest
from world import ROWS, E, assessed, edit, sliced

from releaserecord.problems import Refusal

JOINED = edit(ROWS, {E + "rows.join": "labels.csv"})
CLASSES = edit(
    ROWS,
    {
        E + "kind": "classes",
        E + "classes": ["0", "1"],
        E + "positive_class": "1",
        E + "sent_to_people": "none",
        E + "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 100, "escalation": 6},
        E + "gates": [{"metric": "recall", "at_least": "60%"}, {"metric": "coverage", "at_least": "35%"}],
    },
)


@pytest.mark.parametrize("title", ["", "Made-up rows\n"])
def test_a_whole_number_with_a_decimal_comma_is_that_number(tmp_path, title):
    bundle = edit(CLASSES, {E + "rows.where": {"tier": "2"}} | sliced("topic"))
    rows = "id;label;prediction;tier;topic\n1,0;1,0;1;2,0;7,0\n2,0;0,00;1,0;2;7\n3,0;1;1;3,0;7\n"
    plain = "id,label,prediction,tier,topic\n1,1,1,2,7\n2,0,1,2,7\n3,1,1,3,7\n"
    counted = assessed(tmp_path, bundle, rows=title + rows).bundle.evaluations["e"]
    assert counted.counts.coverage.eligible == 2
    assert counted.counts == assessed(tmp_path, bundle, rows=plain).bundle.evaluations["e"].counts
    assert list(counted.slices["topic"]) == ["7"]


def test_what_may_be_a_thousand_is_not_one(tmp_path):
    with pytest.raises(Refusal, match="1,000"):
        assessed(tmp_path, CLASSES, rows="id;label;prediction\na;1,000;1\n")


@pytest.mark.parametrize("index", ["index", "__index_level_0__", "Unnamed: 0", ""])
def test_an_unused_index_in_both_files_is_no_conflict(tmp_path, index):
    files = {"rows": f"{index},id,prediction\n0,a,x\n1,b,x\n", "labels": f"{index},id,label\n0,b,y\n1,a,x\n"}
    assert assessed(tmp_path, JOINED, **files).bundle.evaluations["e"].counts.wrong == 1


@pytest.mark.parametrize("use", [sliced("index"), {E + "rows.where": {"index": "0"}}])
def test_an_index_that_is_used_must_be_in_one_file(tmp_path, use):
    files = {"rows": "index,id,prediction\n0,a,x\n", "labels": "index,id,label\n1,a,x\n"}
    with pytest.raises(Refusal, match="already have"):
        assessed(tmp_path, edit(JOINED, use), **files)


@pytest.mark.parametrize(("cells", "meaning"), [("NaN,1", "unlabelled"), ("1,NA", "escalated")])
def test_a_word_for_a_gap_is_not_first_offered_as_a_class(tmp_path, cells, meaning):
    with pytest.raises(Refusal) as refusal:
        assessed(tmp_path, CLASSES, rows=f"id,label,prediction\na,{cells}\nb,1,1\n")
    fix = refusal.value.problems[0].fix
    assert fix.index(f"rows.values.{meaning}") < fix.index("`classes`")
