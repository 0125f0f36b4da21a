"""What a harness's log shows of its run: which samples failed, and whether it is whole. The logs are made up."""

import json
from collections import Counter

import pytest
from made_up_files import SAMPLES, STAMP
from world import ROWS, SHARED, E, edit, refused

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted

PUBLIC = SHARED / "data"
RIGHT = {"scores": {"judge": {"value": "C"}}}
OUTPUT = {"output": {"completion": "yes"}}
ERROR = {"error": {"message": "made up"}}
LIMIT = {"limit": {"type": "token"}}


@pytest.fixture(scope="module")
def read():
    with open_engine() as engine:

        def read(path, kind, **keys):
            rows = Rows.model_construct(path=str(path), format=kind, **keys)
            loaded = read_table(engine, path, rows, Wanted({"r_outcome": "outcome", "r_id": "id"}))
            return loaded.run, [outcome for (outcome,) in engine.all(f"SELECT r_outcome FROM {loaded.view}")]

        yield read


def extent(run):
    if run.unfinished:
        return run.unfinished.message.partition(" holds ")[2]
    return run.extent, run.set_size


def inspect_file(folder, samples, epochs=1, dataset=None, config=None, **header):
    samples = [{"id": n // epochs, "epoch": n % epochs + 1} | sample for n, sample in enumerate(samples)]
    about = {"dataset": dataset or {}, "config": {"epochs": epochs, **(config or {})}}
    path = folder / "log.json"
    path.write_text(json.dumps({"version": 2, "status": "success", "eval": about, **header, "samples": samples}))
    return path


@pytest.mark.parametrize(
    ("sample", "outcome"),
    [
        (ERROR, "errored"),
        (ERROR | OUTPUT | RIGHT, "errored"),
        (ERROR | OUTPUT, ""),
        (ERROR | {"output": {"choices": [{"message": {"content": "yes"}}]}}, ""),
        (LIMIT | RIGHT, "errored"),
        (LIMIT | OUTPUT | RIGHT, "C"),
    ],
)
def test_inspect_samples_that_went_wrong(read, tmp_path, sample, outcome):
    assert read(inspect_file(tmp_path, [RIGHT, sample]), "inspect")[1] == ["C", outcome]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, ("unknown", None)),
        ({"dataset": {"samples": 2}, "epochs": 3}, ("whole", 2)),
        ({"dataset": {"samples": 6}, "epochs": 3, "config": {"limit": 2}}, ("part", 6)),
        ({"dataset": {"samples": 9, "sample_ids": [0, 1]}, "epochs": 3}, ("part", 9)),
        ({"dataset": {"samples": 3}, "epochs": 3}, "6 samples, but the run was to have 9"),
        ({"total_samples": 7, "results": {"total_samples": 6}}, "6 samples, but the run was to have 7"),
    ],
)
def test_inspect_extent(read, tmp_path, keys, expected):
    assert extent(read(inspect_file(tmp_path, [RIGHT] * 6, **keys), "inspect")[0]) == expected


def test_only_edits_of_the_chosen_scorer_count(read, tmp_path):
    scores = {"judge": {"value": {"ok": 1}, "history": [{"value": {"ok": 0}}, {}]}, "other": {"value": 1}}
    path = inspect_file(tmp_path, [{"scores": scores}])
    assert [read(path, "inspect", scorer=name)[0].edited for name in ("judge.ok", "other")] == [1, 0]


def test_a_run_that_stopped_early_refuses_a_release(tmp_path):
    inspect_file(tmp_path, [RIGHT] * 6, total_samples=200)
    (problem,) = refused(tmp_path, edit(ROWS, {E + "rows": {"path": "log.json", "format": "inspect"}}))
    assert (problem.code, "200" in problem.message) == ("incomplete-log", True)


def lm_eval_file(folder, doc_ids, original=None, **results):
    rows = [{"doc_id": n, "doc": {}, "doc_hash": "", "toxic": float(n == 0)} for n in doc_ids]
    (folder / SAMPLES).write_text("\n".join(map(json.dumps, rows)))
    if original:
        results["n-samples"] = {"sums": {"original": original, "effective": len(doc_ids)}}
        (folder / f"results_{STAMP}.json").write_text(json.dumps(results))
    return folder / SAMPLES


@pytest.mark.parametrize(
    ("doc_ids", "keys", "expected"),
    [
        ([0, 2, 1], {"original": 3}, ("whole", 3)),
        ([0, 1], {"original": 9, "config": {"limit": 2}}, ("part", 9)),
        ([3, 7], {"original": 9}, ("part", 9)),
        ([0, 1], {}, ("unknown", None)),
        ([0, 2], {}, "2 samples, but its `doc_id`s show a run of at least 3"),
        ([1, 2], {"original": 9, "config": {"limit": 3}}, "2 samples, but its `doc_id`s show a run of at least 3"),
    ],
)
def test_lm_eval_extent(read, tmp_path, doc_ids, keys, expected):
    assert extent(read(lm_eval_file(tmp_path, doc_ids, **keys), "lm_eval")[0]) == expected


def test_where_lower_is_better_1_is_wrong(read, tmp_path):
    path = lm_eval_file(tmp_path, [0, 1], original=2, higher_is_better={"sums": {"toxic": False}})
    run, outcomes = read(path, "lm_eval")
    assert (run.lower_is_better, outcomes) == (True, ["wrong", "right"])


def result(number, provider="a", **changes):
    asked = {"provider": {"id": provider}, "promptIdx": 0, "testIdx": number, "vars": {"n": number}}
    return asked | {"testCase": {"assert": [{}]}, "response": {"output": "yes"}, "success": True} | changes


def promptfoo_file(folder, results, config=None, **options):
    path = folder / "out.json"
    path.write_text(
        json.dumps({"results": {"version": 3, "results": results}, "config": config, "runtimeOptions": options})
    )
    return path


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"success": False, "failureReason": 2, "response": None}, "errored"),
        ({"success": False, "failureReason": 2}, ""),
        ({"success": False, "gradingResult": {"componentResults": [{"metadata": {"graderError": True}}]}}, ""),
        ({"testCase": {"assert": [{"weight": 0}, {"assert": [{"weight": 0.0}]}]}}, ""),
        ({"testCase": {"assert": [{"weight": 0}, {"weight": 0.5}]}}, "true"),
        ({"success": False}, "false"),
    ],
)
def test_promptfoo_results_that_went_wrong(read, tmp_path, changes, outcome):
    assert read(promptfoo_file(tmp_path, [result(0, **changes)]), "promptfoo")[1] == [outcome]


@pytest.mark.parametrize(
    ("config", "options", "expected"),
    [
        ({"tests": [{}] * 4}, {}, ("whole", 4)),
        ({"tests": [{}] * 2}, {"repeat": 2}, ("whole", 2)),
        ({"tests": [{"options": {"repeat": 1}}, {}]}, {"repeat": 3}, ("whole", 2)),
        ({"tests": [{"vars": {"x": ["a", "b"]}}] * 2}, {}, ("whole", 4)),
        ({"tests": [{"vars": {"x": ["a", "b"]}}] * 3}, {}, ("unknown", None)),
        ({"tests": [{}] * 4 + [{"providers": ["b"]}]}, {}, ("unknown", None)),
        ({"tests": "file://tests.csv"}, {}, ("unknown", None)),
        ({"tests": ["file://tests.csv"] * 5}, {}, ("unknown", None)),
        ({"tests": [{}] * 4, "scenarios": [{}]}, {}, ("unknown", None)),
        ({"tests": [{}] * 9}, {"filterRange": "0:4"}, ("part", 9)),
        ({"tests": [{}] * 5}, {}, "4 results, but the run was to have 5"),
        ({"tests": [{}] * 4}, {"repeat": 2}, "4 results, but the run was to have 8"),
    ],
)
def test_promptfoo_extent(read, tmp_path, config, options, expected):
    path = promptfoo_file(tmp_path, [result(n) for n in range(4)], config, **options)
    assert extent(read(path, "promptfoo")[0]) == expected


def test_each_provider_must_finish_the_tests_that_are_meant_for_it(read, tmp_path):
    results = [result(0), result(0, "b"), result(1, "b")]
    path = promptfoo_file(tmp_path, results, {"tests": [{}, {"providers": ["b"]}]})
    assert extent(read(path, "promptfoo", provider="a")[0]) == ("whole", 2)
    path = promptfoo_file(tmp_path, results, {"tests": [{}, {}]})
    assert read(path, "promptfoo", provider="a")[0].unfinished
    assert extent(read(path, "promptfoo", provider="b")[0]) == ("whole", 2)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="needs the public logs")
@pytest.mark.parametrize(
    ("name", "expected", "outcomes", "edited"),
    [
        ("inspect/scripted-edited.eval", ("whole", 100), {"C": 100}, 30),
        ("inspect/scripted-scorer-crash.eval", ("whole", 40), {"C": 32, "": 8}, 0),
        ("inspect/scripted-timed-out.eval", ("whole", 100), {"C": 30, "errored": 70}, 0),
        ("inspect/two-epochs.eval", ("part", 100), {"C": 3, "I": 1}, 0),
        ("inspect/scripted-stopped-then-edited.eval", "60 samples, but the run was to have 200", {"C": 60}, 1),
        ("lm_eval/scripted-lower-is-better/samples*", ("whole", 100), {"wrong": 100}, 0),
        ("promptfoo/scripted-grader-error.json.gz", ("whole", 60), {"true": 50, "": 10}, 0),
        ("promptfoo/scripted-interrupted.jsonl.gz", ("unknown", None), {"true": 60}, 0),
        (
            "promptfoo/scripted-aborted.json.gz",
            "61 results, but the run was to have 200",
            {"true": 60, "errored": 1},
            0,
        ),
    ],
)
def test_logs_that_the_harnesses_wrote(read, name, expected, outcomes, edited):
    run, found = read(next(PUBLIC.glob(name)), name.partition("/")[0])
    assert (extent(run), Counter(found), run.edited) == (expected, outcomes, edited)
