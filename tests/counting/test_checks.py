"""Checks, `right_when` and the audit's column, counted from made-up rows."""

import hashlib

import pytest
from scipy.stats import beta
from world import RANKING, ROWS, THRESHOLD, E, edit, refused, save, sliced

import releaserecord
from releaserecord.assess.figures.difference import Compared, change
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.named import CheckCounts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.metrics.named import of_check
from releaserecord.workflows.steps.counting import NewRelease, count
from releaserecord.workflows.steps.open_bundle import open_bundle

GATES = ROWS["evaluations"]["e"]["gates"]
CHECKS = {"grounded": {"column": "support", "at_least": 0.8}, "no_leak": {"column": "leak", "expect": False}}
CHECKED = edit(ROWS, {E + "checks": CHECKS})
DECIDED = edit(CHECKED, {E + "right_when": ["grounded", "no_leak"]})
AUDITED = edit(ROWS, {E + "dataset.judge": "model-x"})
COMPARED = edit(CHECKED, {E + "baseline": {"name": "old", "rows": "old.csv"}})
NO_WORSE = {E + "gates": [*GATES, {"check": "no_leak", "worsens_at_most": "5%"}]}


def counted(folder, bundle, **files):
    return count(save(folder, bundle, **files), None).counted.evaluations["e"]


def verdicts(passed, failed, unlabelled=0):
    return CheckCounts(passed=passed, failed=failed, unlabelled=unlabelled)


def test_checks_are_weighted_and_sliced_over_the_answers(tmp_path):
    rows = "outcome,support,leak,topic,count\nright,0.8,No,a,5\nwrong,0.79,,a,3\nright,,TRUE,b,2\nescalated,?,?,c,7\n"
    found = counted(tmp_path, edit(CHECKED, sliced("topic")), rows=rows)
    assert found.counts.checks == {"grounded": verdicts(5, 3, 2), "no_leak": verdicts(5, 2, 3)}
    by_topic = {topic: block.checks["no_leak"] for topic, block in found.slices["topic"].items()}
    assert by_topic == {"a": verdicts(5, 0, 3), "b": verdicts(0, 2), "c": verdicts(0, 0)}


def test_swapping_the_outcomes_words_leaves_checks_alone(tmp_path):
    swapped = edit(CHECKED, {E + "rows.values": {"right": ["false"], "wrong": ["true"], "unlabelled": ["NA"]}})
    found = counted(tmp_path, swapped, rows="outcome,support,leak\nfalse,NA,false\ntrue,1,NA\n")
    assert found.counts.checks == {"grounded": verdicts(1, 0, 1), "no_leak": verdicts(1, 0, 1)}


@pytest.mark.parametrize(
    ("cells", "code"), [("high,no", "bad-number"), ("inf,no", "bad-number"), ("1,0.5", "unknown-word")]
)
def test_a_cell_that_cannot_be_read_is_refused_with_its_line(tmp_path, cells, code):
    (problem,) = refused(tmp_path, CHECKED, rows=f"outcome,support,leak\nright,1,no\nright,{cells}\n")
    assert (problem.code, problem.line) == (code, 3)


def test_a_joined_cell_is_shown_in_its_own_file(tmp_path):
    files = {"rows": "id,outcome,support\n1,right,1\n2,right,1\n", "more": "id,leak\n2,maybe\n"}
    (problem,) = refused(tmp_path, edit(CHECKED, {E + "rows.join": "more.csv"}), **files)
    assert problem.file.endswith("more.csv")
    assert problem.line == 2


def test_right_when_needs_all_to_pass_and_one_to_fail(tmp_path):
    counts = counted(tmp_path, DECIDED, rows="support,leak\n1,no\n1,yes\n,yes\n,no\n0,no\n").counts
    assert (counts.label_completion.labelled, counts.wrong, counts.label_completion.missing) == (4, 3, 1)


def test_under_right_when_the_outcome_only_says_whether_there_is_an_answer(tmp_path):
    counts = counted(tmp_path, DECIDED, rows="outcome,support,leak\nright,0,no\nerrored,1,no\n").counts
    assert (counts.coverage.answered, counts.coverage.errored, counts.wrong) == (1, 1, 1)


def test_a_withheld_answers_check_is_read_only_under_right_when(tmp_path):
    rows = "outcome,score,support,leak\nright,0.9,1,no\nright,0.1,1,?\n"
    assert counted(tmp_path, edit(CHECKED, THRESHOLD), rows=rows).counts.checks["no_leak"] == verdicts(1, 0)
    assert refused(tmp_path, edit(DECIDED, THRESHOLD), rows=rows)[0].line == 3


@pytest.mark.parametrize(
    ("bundle", "changes"),
    [
        (CHECKED, {E + "rows.where": {"leak": "no"}}),
        (ROWS, {E + "measures": {"latency": {"column": "support"}}, E + "rows.where": {"support": "1"}}),
        (AUDITED, {E + "rows.columns": {"audit": "leak"}, E + "rows.where": {"leak": "no"}}),
        (AUDITED, {E + "rows.columns": {"audit": "outcome", "outcome": "outcome"}}),
        (DECIDED, {E + "rows.columns": {"eligible": "support"}}),
        (DECIDED, {E + "dataset.judge": "model-x", E + "rows.columns": {"audit": "leak"}}),
    ],
)
def test_a_mapping_may_not_decide_the_result(tmp_path, bundle, changes):
    rows = "outcome,score,support,leak\nright,1,1,no\nwrong,0,0,yes\n"
    problems = refused(tmp_path, edit(bundle, changes), rows=rows)
    assert "mapping-decides-result" in [problem.code for problem in problems]


def test_in_a_ranking_a_check_is_of_the_query(tmp_path):
    bundle = edit(RANKING, {E + "checks": {"no_leak": CHECKS["no_leak"]}})
    rows = "group,rank,outcome,leak\nq,1,right,no\nq,2,wrong,no\nr,1,right,yes\ns,,escalated,\n"
    assert counted(tmp_path, bundle, rows=rows).counts.checks == {"no_leak": verdicts(1, 1)}
    assert refused(tmp_path, bundle, rows=rows + "r,2,right,no\n")[0].code == "counts-disagree"


def test_the_bound_counts_a_missing_label_as_a_failure_and_a_group_as_one_draw(tmp_path):
    leaks = ["no"] * 97 + ["yes", "yes", ""]
    rows = [[group, turn, "right", 1, leak] for group, leak in enumerate(leaks) for turn in range(4)]
    bundle = edit(CHECKED, {E + "gates": [*GATES, {"check": "no_leak", "at_least": "90%"}]})
    path = save(tmp_path, bundle, rows=[["group", "id", "outcome", "support", "leak"], *rows])
    (gate,) = [gate for gate in releaserecord.check(path).gates if gate.check]
    assert gate.bound == pytest.approx(beta.ppf(0.05, 97, 4))


def test_a_check_is_paired_with_the_baselines(tmp_path):
    header = "id,outcome,support,leak\n"
    files = {"rows": header + "1,right,1,no\n2,right,1,yes\n", "old": header + "2,right,1,no\n1,wrong,1,no\n"}
    found = counted(tmp_path, edit(COMPARED, NO_WORSE), **files)
    moves = found.baseline.paired.moves_by_check[None, None, "no_leak"].cells
    assert moves == [("other_right", "other_right", 1), ("other_right", "other_wrong", 1)]
    sides = [Compared(Tally(found, one.counts), Tally(found, one.counts)) for one in (found, found.baseline)]
    assert change(SystemResults.of_release(found), None, of_check("no_leak"), None, *sides).is_paired


def test_a_baseline_needs_a_checks_column_only_if_a_gate_compares_it(tmp_path):
    files = {"rows": "id,outcome,support,leak\n1,right,1,no\n", "old": "id,outcome,support\n1,wrong,0\n"}
    assert counted(tmp_path, COMPARED, **files).baseline.counts.checks == {"grounded": verdicts(0, 1)}
    assert refused(tmp_path, edit(COMPARED, NO_WORSE), **files)[0].code == "missing-column"


def test_with_an_audit_sampled_marks_the_draw_and_the_baseline_needs_neither(tmp_path):
    changes = {
        E + "rows.join": "audit.csv",
        E + "rows.columns": {"audit": "person", "sampled": "drawn"},
        E + "baseline": {"name": "old", "rows": "old.csv"},
    }
    rows = "id,outcome\n1,right\n2,right\n3,right\n"
    digest = hashlib.sha256(rows.encode()).hexdigest()
    found = counted(
        tmp_path,
        edit(AUDITED, changes),
        rows=rows,
        audit=f"id,person,drawn,rows_sha256\n1,right,yes,{digest}\n2,,yes,{digest}\n",
        old="id,outcome\n1,wrong\n",
    )
    passed = found.counts.audit.passed
    assert (passed.answers, passed.wrong, passed.no_verdict) == (2, 1, 1)
    assert found.reading.mapping.columns["audit"] == "person"
    assert found.counts.sample is None
    assert found.baseline.counts.audit is None


def test_changes_list_the_broken_and_the_fixed(tmp_path):
    bundle = edit(ROWS, {E + "baseline": {"name": "old", "rows": "old.csv"}})
    rows, old = "id,outcome\na,right\nb,wrong\nc,right\n", "id,outcome\na,wrong\nb,right\nc,escalated\n"
    with open_bundle(save(tmp_path, bundle, rows=rows, old=old), None) as opened:
        release = NewRelease(opened)
        release.count()
        changes = release.changed_ids()
    assert changes == {"e": [("broken", None, "b"), ("fixed", None, "a"), ("fixed", None, "c")]}


@pytest.mark.parametrize("word", ["pass", "FAIL", "failed", "right", "wrong", "Correct", "incorrect"])
def test_a_verdict_is_not_turned_round_by_expect_false(tmp_path, word):
    (problem,) = refused(tmp_path, CHECKED, rows=f"outcome,support,leak\nright,1,{word}\n")
    assert problem.code == "unknown-word" and "remove `expect: false`" in problem.fix
