"""The same results cannot be judged again on easier terms, and honest ways on stay open. All rows are made up."""

import random

import pytest
from attempts import Archive, artifacts, eased
from world import CLASS_ROWS, DROP, RANKING, ROWS, THRESHOLD, UNSLICED, E, counts, edit, scored_rows, sliced

from releaserecord.archive.history.definition import keys_changed, keys_of
from releaserecord.archive.history.same_system import plain_version
from releaserecord.record.counted.evaluation import Dataset
from releaserecord.record.counted.id_sample import digest_of_right_ids
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.history import history_alerts, history_lines

RISK, COVERAGE = {"metric": "selective_risk", "at_most": "5%"}, {"metric": "coverage", "at_least": "35%"}
LATENCY = {"measure": "latency", "percentile": 95, "at_most": 2000}
FIRST = edit(ROWS, {E + "gates": [RISK, COVERAGE]} | artifacts(weights=1))
TIMED = edit(
    FIRST, {E + "measures": {"latency": {"column": "ms", "unit": "ms"}}, E + "gates": [RISK, COVERAGE, LATENCY]}
)
LOOSER = {E + "gates.0.at_most": "15%"}
V2 = {"release.version": "2"}
NEW_MODEL = artifacts(weights=2)


def table(size=300, wrong=range(20), without=(), prefix="t", **columns):
    """`columns` are functions of a row's number."""
    columns = {"id": lambda i: f"{prefix}{i}", "outcome": lambda i: "wrong" if i in wrong else "right"} | columns
    return [list(columns), *([cell(i) for cell in columns.values()] for i in range(size) if i not in without)]


def saved_anew(rows):
    return [rows[0], *rows[:0:-1]]


def retried(assessment):
    return [gate.metric or gate.check or gate.measure for gate in assessment.gates if gate.reason is Reason.RETRIED]


def assert_only_the_archive_stops(archive, changes, why, **files):
    assert Archive(archive.folder, archive.bundle, **archive.files).check(changes, **files).verdict == "pass"
    assessment = archive.check(changes, **files)
    assert (assessment.verdict, eased(assessment)) == ("unproven", why)
    return assessment


@pytest.fixture
def failed(tmp_path):
    archive = Archive(tmp_path, FIRST, rows=table())
    assert archive.add().verdict == "fail"
    return archive


# Easier terms


@pytest.mark.parametrize("column_is_deleted", [False, True])
def test_group_dropped(tmp_path, column_is_deleted):
    rows = table(600, wrong=range(12), task=lambda i: f"task{i // 12}")
    archive = Archive(tmp_path, FIRST, rows=rows)
    assert archive.add({E + "rows.columns": {"group": "task"}}).verdict == "unproven"
    now = table(600, wrong=range(12)) if column_is_deleted else rows
    assessment = assert_only_the_archive_stops(archive, V2, ["rows.columns.group"], rows=now)
    assert "`rows.columns.group` changed" in history_lines(assessment.bundle.history)[0]


def test_a_cost_lowered(tmp_path):
    gates = [{"metric": "cost_per_request", "at_most": 6}, COVERAGE]
    archive = Archive(tmp_path, edit(FIRST, {E + "gates": gates}), rows=table())
    assert archive.add().verdict == "fail"
    assessment = assert_only_the_archive_stops(archive, {E + "costs.wrong_answer": 10}, ["costs.wrong_answer"])
    assert retried(assessment) == ["cost_per_request"]


@pytest.fixture
def enriched(tmp_path):
    gates = [*CLASS_ROWS["evaluations"]["e"]["gates"], {"metric": "precision", "at_least": "70%"}]
    keys = {E + "classes": ["a", "b"], E + "costs.wrong_answer": DROP, E + "dataset.sampling": "enriched"}
    rows = [["id", "label", "prediction"], *([i, "ab"[i % 2], "ab"[(i + (i < 40)) % 2]] for i in range(800))]
    return Archive(tmp_path, edit(CLASS_ROWS, keys | {E + "gates": gates}), rows=rows)


def test_enriched_changed_to_curated(enriched):
    assert enriched.add().verdict == "unproven"
    assert_only_the_archive_stops(enriched, {E + "dataset.sampling": "curated"}, ["dataset.sampling"])


def test_prevalence_may_be_given_but_not_raised(enriched):
    assert enriched.add().gates[2].reason is Reason.PREVALENCE_UNKNOWN
    assert enriched.check({E + "dataset.prevalence": "40%"}).verdict == "pass"
    assert enriched.add({E + "dataset.prevalence": "1%"}).verdict == "fail"
    assert_only_the_archive_stops(enriched, {E + "dataset.prevalence": "40%"}, ["dataset.prevalence"])


def test_dropping_a_key_does_not_earn_the_advice_to_give_it(enriched):
    enriched.add({E + "dataset.prevalence": "1%"})
    enriched.add()
    assert enriched.eased({E + "dataset.prevalence": "40%"}) == ["dataset.prevalence"]


@pytest.mark.parametrize("role", ["error", "grading_error"])
def test_a_telling_column_switched_off(tmp_path, role):
    rows = table(wrong=(), **{role: lambda i: "yes" if i < 250 else ""})
    archive = Archive(tmp_path, FIRST, rows=rows)
    assert archive.add({E + "rows.columns": {role: role}}).verdict != "pass"
    assert f"rows.columns.{role}" in archive.eased(V2 | {E + "rows.columns": {role: "none"}})


def test_the_failed_gate_deleted(tmp_path):
    archive = Archive(tmp_path, TIMED, rows=table(wrong=[1], ms=lambda i: 3000))
    assert archive.add().verdict == "fail"
    assessment = assert_only_the_archive_stops(archive, {E + "gates.2": DROP}, ["gate-gone"])
    assert retried(assessment) == ["selective_risk", "coverage"]


@pytest.mark.parametrize("wrong", [range(20), range(2)])
@pytest.mark.parametrize("saved", [list, saved_anew])
@pytest.mark.parametrize("release", [V2, V2 | NEW_MODEL])
def test_the_same_file_under_a_new_version_with_a_looser_limit(tmp_path, wrong, saved, release):
    archive = Archive(tmp_path, FIRST, rows=table(wrong=wrong))
    archive.add({E + "gates.0.at_most": "0.5%"})
    rows = saved(table(wrong=wrong))
    assessment = assert_only_the_archive_stops(archive, LOOSER | release, ["limit-looser"], rows=rows)
    assert retried(assessment) == ["selective_risk"]
    line = history_lines(assessment.bundle.history)[0]
    assert line.startswith("This is attempt 2.") and line.endswith("as it has the same results.")


@pytest.mark.parametrize("without", [range(20), range(15)])
def test_errors_deleted_under_a_new_version(failed, without):
    why = ["fewer-requests", "fewer-labels", "fewer-errors"]
    assert_only_the_archive_stops(failed, V2 | NEW_MODEL, why, rows=table(without=without))


def test_errors_replaced_by_other_requests(failed):
    assert_only_the_archive_stops(failed, {}, ["fewer-errors"], rows=table(320, without=range(20)))


def test_a_filter_added_to_the_same_file_under_a_new_version(tmp_path):
    archive = Archive(tmp_path, FIRST, rows=table(language=lambda i: "de" if i < 60 else "en"))
    archive.add()
    assert "rows.where.language" in archive.eased(V2 | {E + "rows.where": {"language": "en"}})


@pytest.mark.parametrize("rows", [scored_rows(100), saved_anew(scored_rows(100))])
def test_a_threshold_moved_under_a_new_version(tmp_path, rows):
    archive = Archive(tmp_path, edit(FIRST, THRESHOLD), rows=scored_rows(100))
    archive.add()
    assert "abstention.threshold" in archive.eased(V2 | {E + "abstention.threshold": 0.4}, rows=rows)


def test_errors_moved_out_of_the_slice_that_failed(tmp_path):
    gates = [RISK | {"each": "topic", "at_most": "10%"}, RISK | {"at_most": "20%"}, COVERAGE]
    archive = Archive(tmp_path, edit(FIRST, sliced("topic") | {E + "gates": gates}))
    archive.add(rows=table(600, topic=lambda i: "ab"[i >= 150]))
    rows = table(600, topic=lambda i: "ab"[not 20 <= i < 170])
    assessment = assert_only_the_archive_stops(archive, {}, ["fewer-errors"], rows=rows)
    assert [gate.status for gate in assessment.gates] == ["unproven", "unproven", "pass", "pass"]


def test_a_rankings_hits_relabelled_or_cut_short(tmp_path):
    def hits(relevant):
        rows = ([f"q{i // 3}", f"d{i}", i % 3 + 1, int(i % relevant == 0)] for i in range(900))
        return [["group", "id", "rank", "outcome"], *rows]

    archive = Archive(tmp_path, RANKING, rows=hits(9))
    assert archive.add().verdict == "fail"
    assert archive.eased(rows=hits(2)) == ["fewer-errors"]
    assert "k" in archive.eased(V2 | {E + "k": 1})
    assert archive.check(V2, rows=hits(2)).verdict == "pass"


def test_a_renamed_evaluation_and_data_set(failed):
    renamed = edit(FIRST, LOOSER | {E + "dataset.name": "spring"})["evaluations"]["e"]
    assert failed.eased({"evaluations": {"other": renamed}}, rows=saved_anew(table())) == ["limit-looser"]


@pytest.mark.parametrize("release", [{}, V2 | NEW_MODEL])
def test_only_an_evaluation_that_passed_may_be_dropped(tmp_path, release):
    easy, hard = edit(FIRST, LOOSER)["evaluations"]["e"], edit(FIRST, {E + "rows.path": "hard.csv"})["evaluations"]["e"]
    hard["dataset"]["name"] = "hard"
    archive = Archive(tmp_path, FIRST, rows=table(), hard=table(prefix="h"))
    archive.add({"evaluations": {"easy": easy, "hard": hard}})
    assert retried(archive.check(release | {"evaluations": {"easy": easy}})) == ["selective_risk", "coverage"]
    assert archive.eased(release | {"evaluations": {"hard": hard}}) == []


def test_a_retry_neither_launders_the_next_nor_blocks_going_back(failed):
    failed.add(LOOSER | V2)
    assert failed.eased(LOOSER) == ["limit-looser"]
    assert "limit-looser" in failed.eased(LOOSER | V2, rows=table(wrong=range(5, 30)))
    assert failed.check(rows=table(3000)).verdict == "pass"


def test_every_earlier_attempt_counts(failed):
    failed.add(V2 | NEW_MODEL, {"status": "cleared"}, rows=table(wrong=[7]))
    assert [retry.record for retry in failed.check(LOOSER).bundle.history.retried] == [f"{1:064}"]


def test_typed_counts_go_by_name(tmp_path):
    archive = Archive(tmp_path, UNSLICED)
    archive.add({E + "counts": counts(1000, 400, 30)})
    assert archive.eased() == ["fewer-errors"]
    assert archive.eased({E + "dataset.name": "spring"}) == []


def test_a_key_that_nothing_lists_is_compared():
    class Later(Dataset):
        weighting: str | None = None

    before = Later(name="a", split="held_out", eligibility="All.", labels="Made up.", sampling="random")
    assert keys_changed(keys_of(before), keys_of(before.but(weighting="by size", name="b"))) == ["weighting"]


# Which system it is

BETTER = table(wrong=[3, 150])


@pytest.mark.parametrize(
    "release",
    [NEW_MODEL, artifacts(renamed=2), V2, V2 | artifacts(weights=1, prompt=2), {"release.system": "other"}],
    ids=["a new model", "a new file", "a new prompt", "a new prompt as an artifact", "another system"],
)
def test_a_real_fix_can_pass(failed, release):
    assert failed.check(release, rows=BETTER).verdict == "pass"


@pytest.mark.parametrize(
    "release", [{}, {"release.version": "v1.10.0"}, {"release.artifacts": DROP}, artifacts(weights=1, notes=2)]
)
def test_an_unchanged_release_cannot_be_run_until_it_passes(failed, release):
    assessment = assert_only_the_archive_stops(failed, release, ["fewer-errors"], rows=BETTER)
    assert history_lines(assessment.bundle.history)[0].endswith("changed, give it a new version.")


@pytest.mark.parametrize(("score", "expected"), [(lambda i: i / 300, ["fewer-errors"]), (lambda i: 0.9, [])])
def test_the_same_scores_unless_all_are_equal(tmp_path, score, expected):
    archive = Archive(tmp_path, edit(FIRST, THRESHOLD | {E + "abstention.threshold": 0}))
    archive.add(rows=table(score=score))
    assert archive.eased(V2, rows=table(wrong=[3], score=score)) == expected


def test_a_guard_that_withholds_the_wrong_answers_is_a_fix(failed):
    rows = table(outcome=lambda i: "escalated" if i < 18 else "wrong" if i < 20 else "right")
    assert failed.check(V2, rows=rows).verdict == "pass"


def test_a_fix_to_a_check_leaves_the_answers_as_they_were(tmp_path):
    gate = {"check": "safe", "at_least": "98%"}
    archive = Archive(tmp_path, edit(FIRST, {E + "checks": {"safe": {"column": "safe"}}, E + "gates.0": RISK}))
    keys = {E + "gates": [RISK | {"at_most": "15%"}, COVERAGE, gate]}
    assert archive.add(keys, rows=table(safe=lambda i: i < 290)).verdict == "fail"
    assert archive.check(keys | V2, rows=table(safe=lambda i: True)).verdict == "pass"
    assert "fewer-errors" in archive.eased(keys | V2, rows=table(290, safe=lambda i: True))


@pytest.mark.parametrize("how", ["column", "filter", "join"])
def test_one_file_may_serve_two_systems(tmp_path, how):
    runs = {"old": table(), "new": BETTER}
    both = [["id", *runs], *([old[0], old[1], new[1]] for old, new in zip(table()[1:], BETTER[1:], strict=True))]
    stacked = [["id", "outcome", "run"], *([*row, run] for run, rows in runs.items() for row in rows[1:])]
    rows, pick = {
        "column": (both, lambda run: {E + "rows.columns": {"outcome": run}}),
        "filter": (stacked, lambda run: {E + "rows.where": {"run": run}}),
        "join": ([[row[0], "x"] for row in table()], lambda run: {E + "rows.join": f"{run}.csv"}),
    }[how]
    archive = Archive(tmp_path, FIRST, rows=rows, **runs)
    assert archive.add(pick("old")).verdict == "fail"
    assert archive.check(pick("new") | V2).verdict == "pass"
    assert archive.check(pick("new")).verdict == "unproven"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("v1.0", "1.0.0", True),
        ("1.00", "1", True),
        ("1.0-rc1", "V1.0.0rc.1", True),
        ("1.0-rc1", "1.0", False),
        ("1.10", "1.1", False),
        ("1.0.1", "1.1", False),
        ("0.1", "1", False),
    ],
)
def test_versions(first, second, same):
    assert (plain_version(first) == plain_version(second)) == same


# Honest ways on


@pytest.mark.parametrize("seed", range(6))
def test_a_rerun_of_a_stochastic_system_after_only_latency_failed(tmp_path, seed):
    draw = random.Random(seed)

    def outcome(i):
        return draw.choices(["right", "wrong", "escalated"], [90, 1, 9])[0]

    archive = Archive(tmp_path, TIMED)
    first = archive.add(rows=table(600, outcome=outcome, ms=lambda i: 3000))
    assert [gate.status for gate in first.gates] == ["pass", "pass", "fail"]
    assert archive.check(rows=table(600, outcome=outcome, ms=lambda i: 900)).verdict == "pass"


def test_a_rerun_with_fewer_errors_after_only_latency_failed(tmp_path):
    archive = Archive(tmp_path, TIMED)
    assert archive.add(rows=table(wrong=range(5), ms=lambda i: 3000)).verdict == "fail"
    assert archive.check(rows=table(wrong=[9], ms=lambda i: 900)).verdict == "pass"


@pytest.mark.parametrize(
    ("changes", "rows"),
    [
        ({}, table(3000)),
        ({E + "gates.0.at_most": "2%"}, table(3000)),
        ({E + "dataset.eligibility": "Other words.", E + "abstention.rule": "In other words."}, table(3000)),
        (sliced("topic"), table(3000, topic=lambda i: "ab"[i % 2])),
        ({key: TIMED["evaluations"]["e"][key[len(E) :]] for key in (E + "gates", E + "measures")}, table(3000, ms=str)),
        (LOOSER, table(prefix="fresh")),
        (LOOSER | {E + "dataset.name": "spring"}, table(wrong=range(50, 70))),
    ],
    ids=["requests", "a tighter limit", "prose", "slices", "a measure", "a fresh test", "one numbered alike"],
)
def test_what_may_be_added(failed, changes, rows):
    assert failed.eased(changes, rows=rows) == []


def test_a_queue_that_failed_may_be_fixed_in_any_way(tmp_path):
    archive = Archive(tmp_path, FIRST, rows=BETTER)
    archive.add(claimed={"verdict": "fail"})
    assert archive.eased(LOOSER) == []


# Earlier formats


@pytest.mark.parametrize("number", [1, 2])
def test_an_older_entry_binds_every_gate(failed, number):
    failed.as_in_format(number)
    assert retried(failed.check(LOOSER | V2)) == ["selective_risk", "coverage"]
    assert failed.eased({E + "costs.wrong_answer": 10}) == []  # it did not note that
    lost = ["rows-not-comparable"] if number == 1 else ["fewer-errors"]
    assert failed.eased(rows=BETTER) == lost


def test_an_entry_of_format_2_shows_deleted_errors_and_its_own_keys(failed):
    failed.as_in_format(2)
    assert "fewer-errors" in failed.eased(V2 | NEW_MODEL, rows=table(without=range(20)))
    assert failed.eased({E + "dataset.split": "production"}) == ["dataset.split"]
    assert failed.check(NEW_MODEL, rows=BETTER).verdict == "pass"


@pytest.mark.parametrize("entry", [2, 3])
def test_an_older_record_is_held_to_what_it_was(failed, entry):
    if entry == 2:
        failed.as_in_format(2)
    assert failed.eased(LOOSER | V2 | NEW_MODEL, record_format=2) == []
    assert failed.eased({E + "costs.wrong_answer": 10}, record_format=2) == []
    assert failed.eased(NEW_MODEL, record_format=2, rows=BETTER) == ["fewer-errors"]
    assert failed.eased(V2, record_format=2, rows=BETTER) == ["fewer-errors"]


# What is stored and said


def test_a_digest_is_given_only_where_trying_every_choice_shows_nothing():
    assert [digest_of_right_ids(1000 - wrong, wrong, 1) is None for wrong in (0, 1, 4, 5, 999)] == [1, 1, 1, 0, 1]


def test_a_private_filter_is_in_no_entry_and_is_no_difference_in_another_file(tmp_path):
    def rows(size):
        return table(size, contact=lambda i: "someone@example.com")

    archive = Archive(tmp_path, edit(FIRST, {E + "rows.where": {"contact": "someone@example.com"}}))
    archive.add(rows=rows(300))
    assert "someone" not in archive.entries[0].claim.model_dump_json()
    assert archive.check(rows=rows(3000)).verdict == "pass"


def test_history_lists_every_attempt_since_the_last_cleared_record(tmp_path):
    archive = Archive(tmp_path, FIRST, rows=BETTER)
    archive.add({"release.version": "0.1"}, rows=table())
    archive.add({"release.version": "0.2"}, {"status": "cleared"})
    archive.add({"release.version": "0.3"}, {"sign_offs": {"safety": "reject"}}, rows=table())
    archive.add({"release.version": "0.4"}, rows=table(wrong=range(14)))
    assert history_lines(archive.check().bundle.history)[0] == (
        "This release had 2 earlier attempts: "
        "version 0.3, which failed and was rejected; 0.4, which was unproven. Since the release of version 0.2, "
        "nothing changed in the artifacts, threshold, cutoff, test set, owner or limits."
    )


def test_the_same_results_for_other_artifacts_are_pointed_out(failed):
    def alerts(changes):
        return history_alerts(failed.check(changes).bundle.history)

    assert "byte for byte those of assistant 1.10" in alerts(V2 | NEW_MODEL)[0]
    assert alerts(V2) == alerts(V2 | {"release.artifacts": DROP}) == []
