"""Made-up logs in each harness's format."""

import math

import pytest
from made_up_files import SAMPLES, inspect_log, lm_eval_log, promptfoo_log
from world import ROWS, THRESHOLD, E, assessed, edit, refused, sliced


def reading(path, kind, changes=None, **keys):
    return edit(edit(ROWS, {E + "rows": {"path": path, "format": kind, **keys}}), changes or {})


def counted(folder, bundle, *keys):
    counts = assessed(folder, bundle).evaluations["e"].counts
    return [
        getattr(counts, key) for key in keys or ("eligible", "right", "wrong", "unlabelled", "escalated", "errored")
    ]


def codes(folder, bundle):
    return [(problem.code, problem.message) for problem in refused(folder, bundle)]


@pytest.mark.parametrize("name", ["log.eval", "chunked.eval", "log.json"])
def test_inspect(tmp_path, name):
    inspect_log(tmp_path, name, ["C", True, "I", "P", math.nan, "N", None, 1.0])
    bundle = reading(name, "inspect", sliced("metadata.lang"), values={"escalated": ["N"]})
    assert counted(tmp_path, bundle) == [8, 3, 2, 1, 2, 1]
    evaluation = assessed(tmp_path, bundle).bundle.evaluations["e"]
    assert (evaluation.counts.groups.count, evaluation.reading.model) == (4, "made-up")
    assert list(evaluation.slices["metadata.lang"]) == ["en"]
    assert codes(tmp_path, reading(name, "inspect"))[0][0] == "unknown-word"


def test_inspect_needs_one_key_of_a_mapping(tmp_path):
    inspect_log(tmp_path, "log.eval", [{"exact": 1, "fuzzy": 1}, {"exact": 0, "fuzzy": 1}, math.nan])
    for scorer in (None, "judge", "other"):
        ((code, message),) = codes(tmp_path, reading("log.eval", "inspect", scorer=scorer))
        assert code == "several-runs"
        assert "`judge.exact`, `judge.fuzzy`" in message
    assert counted(tmp_path, reading("log.eval", "inspect", scorer="judge.exact"), "right", "wrong", "unlabelled") == [
        1,
        1,
        1,
    ]


@pytest.mark.parametrize("name", ["log.eval", "log.json"])
@pytest.mark.parametrize(
    ("header", "code"),
    [
        ({"status": "cancelled"}, "incomplete-log"),
        ({"results": {"total_samples": 3}}, "incomplete-log"),
        ({"version": 1}, "unsupported-log"),
    ],
)
def test_inspect_refusals(tmp_path, name, header, code):
    inspect_log(tmp_path, name, ["C", "C"], **header)
    assert codes(tmp_path, reading(name, "inspect"))[0][0] == code


def test_lm_eval(tmp_path):
    lm_eval_log(tmp_path)
    assert counted(tmp_path, reading(SAMPLES, "lm_eval", filter="strict"), "right", "wrong") == [1, 2]
    assert counted(tmp_path, reading(SAMPLES, "lm_eval", filter="loose", metric="acc"), "right", "wrong") == [3, 0]
    assert codes(tmp_path, reading(SAMPLES, "lm_eval"))[0][0] == "several-runs"
    points = (
        assessed(tmp_path, reading(SAMPLES, "lm_eval", THRESHOLD, filter="strict"))
        .bundle.evaluations["e"]
        .risk_coverage
    )
    assert points[0].threshold == pytest.approx(1 / (1 + math.exp(-1.9)))


def test_lm_eval_cut_short_or_ambiguous(tmp_path):
    lm_eval_log(tmp_path, effective=1319)
    assert codes(tmp_path, reading(SAMPLES, "lm_eval", filter="strict"))[0][0] == "incomplete-log"
    lm_eval_log(tmp_path, filters=(None, None))
    assert codes(tmp_path, reading(SAMPLES, "lm_eval"))[0][0] == "unsupported-log"
    lm_eval_log(tmp_path, filters=(None,))
    assert counted(tmp_path, reading(SAMPLES, "lm_eval"), "eligible") == [3]


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
def test_promptfoo(tmp_path, name):
    promptfoo_log(tmp_path, name)
    bundle = reading(name, "promptfoo", provider="shy-id", values={"escalated": ["IDK"]})
    assert counted(tmp_path, bundle) == [6, 2, 1, 1, 2, 1]
    evaluation = assessed(tmp_path, bundle).bundle.evaluations["e"]
    assert (evaluation.counts.groups.count, evaluation.risk_coverage) == (5, [])
    assert "`broad`, `shy`" in codes(tmp_path, reading(name, "promptfoo"))[0][1]
    promptfoo_log(tmp_path, name, prompts=("Terse", "Wordy"))
    assert "`Terse`, `Wordy`" in codes(tmp_path, bundle)[0][1]
    assert counted(tmp_path, edit(bundle, {E + "rows.prompt": "Wordy"}), "eligible") == [6]
