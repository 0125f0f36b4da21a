"""Counting a bundle's files, and counting them again against what was stored."""

import subprocess
import sys
from pathlib import Path

import pytest
from world import (
    ANSWERS,
    DROP,
    ROWS,
    THRESHOLD,
    UNSLICED,
    E,
    counted_with_digests,
    edit,
    logged,
    run,
    save,
    scored_rows,
    sliced,
)

from releaserecord.counting.readers import once
from releaserecord.counting.rows import rules
from releaserecord.problems import NotAuthentic, Problem, Refusal
from releaserecord.record.base import FORMAT
from releaserecord.record.documents.record import Record
from releaserecord.workflows.steps.counting import count
from releaserecord.workflows.steps.recount import recount

OLD = Path(__file__).parents[1] / "format-1/wider"
FILES = {
    "rows": [["group", "id", "score", "outcome"], *([n // 2, *row] for n, row in enumerate(scored_rows(60)[1:]))],
    "before": [["group", "id", "score", "outcome"], *([n // 2, *row] for n, row in enumerate(scored_rows(60, 2)[1:]))],
    "development": scored_rows(20, prefix="d"),
    "model.bin": b"made-up weights",
}
BUNDLE = edit(
    ROWS,
    THRESHOLD
    | {
        E + "baseline": {"name": "before", "rows": "before.csv"},
        E + "development": {"rows": "development.csv"},
        "release.artifacts": ["model.bin"],
    },
)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return counted_with_digests(save(tmp_path_factory.mktemp("stored"), BUNDLE, **FILES), None)


def record_of(counted, sources, format=FORMAT):
    """All that a recount reads of a record."""
    return Record.model_construct(format=format, bundle=counted, evidence=sources)


def without_later_metrics(value):
    if not isinstance(value, dict):
        return value
    return {key: without_later_metrics(item) for key, item in value.items() if key != "success_rate"}


def with_evaluation(counted, **changes):
    return counted.but(evaluations={"e": counted.evaluations["e"].but(**changes)})


@pytest.mark.parametrize("name", ["baseline", "cutoff", "enriched", "erlang", "groups", "ranking", "sample"])
def test_the_released_versions_counts_and_digests_are_found_again(name):
    record = Record.from_json((OLD / name / "record/record.json").read_bytes())
    fresh = counted_with_digests(OLD / name / "bundle.yaml", None)
    assert [source.but(id_sample=None, right_ids=None) for source in fresh.sources] == record.evidence
    evaluations = {name: evaluation.as_in_format(1) for name, evaluation in fresh.counted.evaluations.items()}
    as_then = fresh.counted.as_in_format(1).but(evaluations=evaluations)
    assert without_later_metrics(as_then.to_json()) == record.bundle.to_json()
    recount(record, OLD / name / "bundle.yaml", None)


def test_no_later_rule_reaches_an_old_record(tmp_path, stored, monkeypatch):
    def refuse(*_):
        yield Problem("bad-value", "a later rule")

    for name in [name for name in vars(rules) if name.startswith("FOR_")]:
        monkeypatch.setattr(rules, name, [refuse])
    with pytest.raises(Refusal, match="a later rule"):
        count(save(tmp_path, BUNDLE, **FILES), None)
    unneeded = {"release.owner": "TODO", E + "gates": DROP, E + "costs": "free", E + "abstention.threshold": "high"}
    recount(record_of(stored.counted, stored.sources), save(tmp_path, edit(BUNDLE, unneeded)), None)


def test_a_broken_key_that_is_needed_is_refused(tmp_path, stored):
    bundle = save(tmp_path, edit(BUNDLE, {E + "rows.columns": {"id": ["a", "b"]}}), **FILES)
    with pytest.raises(Refusal, match=r"rows\.columns\.id"):
        recount(record_of(stored.counted, stored.sources), bundle, None)


@pytest.mark.parametrize(
    ("changes", "files", "words"),
    [
        ({}, {"rows": FILES["rows"][:-1]}, "the rows of `e` is not the one"),
        ({}, {"rows": "not,the\nright,columns\n"}, "the rows of `e` is not the one"),
        ({}, {"before": FILES["before"][:-1]}, "the baseline of `e` is not the one"),
        ({}, {"development": FILES["development"][:-1]}, "the development of `e` is not the one"),
        ({}, {"model.bin": b"other weights"}, "release.artifacts"),
        ({E + "rows": DROP}, {}, "the rows of `e` is not the one"),
        ({E + "baseline": DROP}, {}, "the baseline of `e` is not the one"),
        ({E + "development": DROP}, {}, "the development of `e` is not the one"),
        ({"release.artifacts": DROP}, {}, "release.artifacts"),
        ({"evaluations": {"other": BUNDLE["evaluations"]["e"]}}, {}, "lacks the record's evaluation `e`"),
        ({E + "rows.values": {"right": "0", "wrong": "1"}}, {}, "evaluations.e.counts.wrong"),
    ],
)
def test_other_evidence_is_not_authentic(tmp_path, stored, changes, files, words):
    with pytest.raises(NotAuthentic, match=words):
        recount(record_of(stored.counted, stored.sources), save(tmp_path, edit(BUNDLE, changes), **FILES | files), None)


def test_a_metric_that_the_record_lacks_is_no_difference_but_dropped_groups_are(tmp_path, stored):
    bundle = save(tmp_path, BUNDLE, **FILES)
    counts = stored.counted.evaluations["e"].counts
    fewer = counts.groups.but(squares={"coverage": counts.groups.squares["coverage"]})
    recount(record_of(with_evaluation(stored.counted, counts=counts.but(groups=fewer)), stored.sources), bundle, None)
    with pytest.raises(NotAuthentic, match=r"counts\.groups"):
        recount(
            record_of(with_evaluation(stored.counted, counts=counts.but(groups=None)), stored.sources), bundle, None
        )


def test_stored_changes_since_the_baseline_are_counted_again(tmp_path, stored):
    baseline = stored.counted.evaluations["e"].baseline
    flattering = baseline.but(paired=baseline.paired.but(fixed=baseline.paired.fixed + 1))
    counted = with_evaluation(stored.counted, baseline=flattering)
    with pytest.raises(NotAuthentic, match=r"paired\.fixed"):
        recount(record_of(counted, stored.sources), save(tmp_path, BUNDLE, **FILES), None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({E + "counts.wrong": 5}, r"counts\.wrong"),
        ({E + "counts": DROP}, r"e\.counts"),
        ({E + "slices.topic.orders.wrong": 2}, r"orders\.wrong"),
        ({"queue.unresolved": 13}, r"queue\.unresolved"),
    ],
)
def test_typed_counts_are_compared_with_the_bundles(changes, words):
    typed = count(ANSWERS, None)
    recount(record_of(typed.counted, typed.sources), ANSWERS, None)
    with pytest.raises(NotAuthentic, match=words):
        recount(record_of(typed.counted, typed.sources), edit(ANSWERS, changes), None)


def test_files_are_checked_although_other_keys_are_broken(tmp_path):
    changes = {E + "gates": "some", "queue": UNSLICED["queue"], "queue.owner": DROP} | logged()
    bundle = save(tmp_path, edit(ROWS, changes), rows="id,outcome\n1,maybe\n", log="id,opened\n1,x\n")
    with pytest.raises(Refusal) as caught:
        count(bundle, None)
    assert {Path(problem.file).name for problem in caught.value.problems} == {"bundle.json", "rows.csv", "log.csv"}


def test_typed_counts_load_neither_duckdb_nor_the_signature_libraries(tmp_path):
    script = (
        "import sys; from releaserecord.workflows.steps import counting, recount; counting.count(sys.argv[1], None); "
        "print(sorted({'duckdb', 'pyhanko'} & set(sys.modules)))"
    )
    ran = subprocess.run([sys.executable, "-c", script, save(tmp_path, ANSWERS)], capture_output=True, check=True)
    assert ran.stdout.strip() == b"[]"


def test_keys_since_format_2_are_compared_only_in_a_record_of_that_format(tmp_path, stored):
    bundle = save(tmp_path, BUNDLE, **FILES)
    evaluation = stored.counted.evaluations["e"]
    baseline = evaluation.baseline
    dropped = {
        r"e\.reading\.mapping": {"reading": evaluation.reading.but(mapping=None)},
        r"baseline\.reading": {"baseline": baseline.but(reading=None)},
        r"baseline\.shared_ids": {"baseline": baseline.but(shared_ids=None)},
        r"paired\.moves": {"baseline": baseline.but(paired=baseline.paired.but(moves=[]))},
    }
    for words, changes in dropped.items():
        with pytest.raises(NotAuthentic, match=words):
            recount(record_of(with_evaluation(stored.counted, **changes), stored.sources), bundle, None)
    without_samples = [source.but(id_sample=None) for source in stored.sources]
    with pytest.raises(NotAuthentic, match="sketch"):
        recount(record_of(stored.counted, without_samples), bundle, None)
    as_of_old = stored.counted.but(evaluations={"e": evaluation.as_in_format(1)})
    recount(record_of(as_of_old, without_samples, format=1), bundle, None)


@pytest.mark.parametrize(
    ("changes", "place"),
    [({}, ("evaluations", "e", "rows")), ({"queue": UNSLICED["queue"]} | logged(), ("queue", "log"))],
)
def test_an_unknown_format_is_refused_at_its_line(tmp_path, changes, place):
    bundle = edit(ROWS, changes | {".".join([*place, "format"]): "cvs"})
    path = save(tmp_path, bundle, rows=scored_rows(5))
    with pytest.raises(Refusal) as caught:
        count(path, None)
    [problem] = caught.value.problems
    assert problem.place == (*place, "format")
    assert "cvs" in path.read_text().splitlines()[problem.line - 1]


@pytest.mark.parametrize(
    ("role", "record_format", "is_mended"), [("audit", 2, True), ("audit", 3, False), ("x", 2, False)]
)
def test_only_an_older_records_pairs_after_an_audit_are_no_difference(tmp_path, role, record_format, is_mended):
    rows = [["outcome", "a", "b", "sampled", role], *([1, n % 2, 0, int(n < 40), "1" * (n < 40)] for n in range(80))]
    judged = {E + "dataset.judge": "made-up judge", E + "dataset.label_sample": "At random."}
    bundle = save(tmp_path, edit(ROWS, sliced("a", "b") | judged), rows=rows)
    found = counted_with_digests(bundle)
    [pairs] = found.counted.evaluations["e"].pairs
    fewer_labels = [pairs.but(cells=[cell._replace(labelled=3) for cell in pairs.cells])]
    record = record_of(with_evaluation(found.counted, pairs=fewer_labels), found.sources, record_format)
    if is_mended:
        recount(record, bundle, None)
    else:
        with pytest.raises(NotAuthentic, match="pairs"):
            recount(record, bundle, None)


@pytest.fixture
def files_read(monkeypatch):
    names, read_table = [], once.read_table

    def noting(engine, path, *others):
        names.append(path.name)
        return read_table(engine, path, *others)

    monkeypatch.setattr(once, "read_table", noting)
    return names


def test_changes_with_an_archive_read_each_file_once(tmp_path, office, files_read):
    (tmp_path / "archive").mkdir()
    options = ["--changes", tmp_path / "changes.csv", "--trust", office.trust, "--archive", tmp_path / "archive"]
    assert run("check", save(tmp_path, BUNDLE, **FILES), *options).code in (0, 4)
    assert sorted(files_read) == ["before.csv", "development.csv", "rows.csv"]


def test_a_file_of_two_runs_is_read_once(tmp_path, files_read):
    rows = "id,run,outcome\na,new,1\nb,new,1\na,old,0\nb,old,1\n"
    baseline = {"name": "before", "rows": "rows.csv", "where": {"run": "old"}}
    bundle = save(tmp_path, edit(ROWS, {E + "rows.where": {"run": "new"}, E + "baseline": baseline}), rows=rows)
    now = count(bundle, None).counted.evaluations["e"]
    assert (now.counts.wrong, now.baseline.counts.wrong, now.baseline.reading.where) == (0, 1, {"run": ["old"]})
    assert files_read == ["rows.csv"]


def test_two_evaluations_of_one_file_each_get_their_own_columns(tmp_path):
    other = edit(ROWS, {E + "rows.columns": {"outcome": "second"}})["evaluations"]["e"]
    bundle = save(tmp_path, edit(ROWS, {"evaluations.other": other}), rows="outcome,second\n1,0\n1,1\n")
    assert [one.counts.wrong for one in count(bundle, None).counted.evaluations.values()] == [0, 1]


@pytest.mark.parametrize(
    ("key", "digest"), [("marks", {"row_digests": ["0" * 64]}), ("right_ids", {"right_ids": "0" * 6})]
)
def test_the_digests_by_which_an_archive_knows_the_test_are_counted_again(tmp_path, stored, key, digest):
    forged = [stored.sources[0].but(**digest), *stored.sources[1:]]
    with pytest.raises(NotAuthentic, match=key):
        recount(record_of(stored.counted, forged), save(tmp_path, BUNDLE, **FILES), None)
