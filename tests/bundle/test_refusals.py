"""Every refusal code, each from a valid bundle with one thing spoiled."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from pydantic import TypeAdapter
from world import (
    ANSWERS,
    CLASS_ROWS,
    CLASSES,
    DROP,
    RANKING,
    ROWS,
    THRESHOLD,
    UNSLICED,
    E,
    counts,
    edit,
    logged,
    refused,
    run,
    save,
    sliced,
)

import releaserecord
from releaserecord.bundle.keys import bundle as model
from releaserecord.bundle.keys import counts as count_models
from releaserecord.bundle.keys import evaluation, queue
from releaserecord.bundle.keys.base import Context
from releaserecord.counting.readers import options
from releaserecord.problems import catalogue

OK = "id,outcome\n1,1\n2,0\n"
LOG = "id,arrived,started,resolved\n"
SHIFT = {"days": "mon-fri", "from": "09:00", "to": "17:00", "reviewers": 3}


def shift(**keys):
    return {"queue.capacity.reviewers": DROP, "queue.capacity.shifts": [SHIFT | keys]}


# (code, a word of the message, bundle, changes, files)
CASES = [
    ("unreadable-file", "rows.csv", ROWS, {}, {}),
    ("unreadable-file", "model.bin", ANSWERS, {"release.artifacts": ["model.bin"]}, {}),
    ("unknown-key", "`rollback`", ANSWERS, {"release.rolback": "Flip the flag."}, {}),
    ("missing-key", "wait_target", ANSWERS, {"queue.wait_target": DROP}, {}),
    ("missing-key", "escalation", ANSWERS, {E + "costs.escalation": None}, {}),
    (
        "missing-key",
        "handling_time",
        ANSWERS,
        logged() | {"queue.capacity.handling_time": DROP},
        {"log": LOG + "1,2026-03-01,,\n"},
    ),
    ("missing-support", "support", CLASSES, {E + "counts.support": DROP}, {}),
    ("missing-support", "`c`", CLASSES, {E + "counts.support.c": DROP}, {}),
    ("missing-coverage", "coverage", ANSWERS, {E + "counts.coverage": DROP}, {}),
    ("missing-label-completion", "label_completion", ANSWERS, {E + "counts.label_completion": DROP}, {}),
    ("missing-costs", "costs", ANSWERS, {E + "costs": DROP}, {}),
    ("missing-slices", "slices", UNSLICED, {E + "no_slices": "TODO"}, {}),
    ("missing-curve", "risk_coverage", ANSWERS, {E + "risk_coverage": DROP}, {}),
    ("missing-queue", "queue", ANSWERS, {"queue": DROP}, {}),
    ("placeholder", "TBD", ANSWERS, {"queue.owner": "TBD"}, {}),
    ("placeholder", "nobody", ANSWERS, {"queue.owner": "nobody"}, {}),
    ("placeholder", "sign_off", ANSWERS, {"sign_off": "TODO"}, {}),
    ("bad-value", "35%", ANSWERS, {E + "gates.1.at_least": 35}, {}),
    ("bad-value", "unit", ANSWERS, {"queue.wait_target.within": 15}, {}),
    ("bad-value", "number", ANSWERS, {E + "costs.escalation": float("nan")}, {}),
    ("bad-value", "negative", UNSLICED, {E + "counts.wrong": -1}, {}),
    ("bad-value", "Europe/Berlin", ANSWERS, {"queue.timezone": "Europe/Berlim"}, {}),
    ("bad-value", "role", ANSWERS, {"sign_off": ["../outside"]}, {}),
    ("bad-value", "per predicted class", CLASSES, {E + "counts.label_completion.unlabelled": 10}, {}),
    ("ratio-without-counts", "eligible", ANSWERS, {E + "counts.coverage": 0.4}, {}),
    ("ratio-without-counts", "whole number", UNSLICED, {E + "counts.wrong": "1%"}, {}),
    ("conflicting-keys", "beside `rows`", ROWS, {E + "counts": counts(10, 5, 0)}, {"rows": OK}),
    ("conflicting-keys", "two meanings", ROWS, {E + "rows.values": {"right": ["A"], "wrong": ["a"]}}, {"rows": OK}),
    ("unknown-class", "`z`", CLASSES, {E + "positive_class": "z"}, {}),
    ("unknown-class", "line 3", CLASS_ROWS, {}, {"rows": "label,prediction\na,a\nb,zebra\n"}),
    (
        "counts-disagree",
        "400 labelled + 5 unlabelled = 405",
        UNSLICED,
        {E + "counts.label_completion.unlabelled": 5},
        {},
    ),
    ("counts-disagree", "confusion holds 180", CLASSES, {E + "counts.support.a": 179}, {}),
    (
        "counts-disagree",
        "1 + 1 + 1 = 3",
        UNSLICED,
        {E + "counts.review": {"right": 1, "wrong": 1, "unresolved": 1}},
        {},
    ),
    (
        "counts-disagree",
        "groups",
        UNSLICED,
        {
            E + "counts.groups": {
                "count": 10,
                "squares": {"coverage": [1000, 1000]},
                "sums": {"coverage": [[1000, 400, 400, 1]] * 2},
            }
        },
        {},
    ),
    ("slices-disagree", "2 + 1 = 3", ANSWERS, {E + "slices.topic.orders.wrong": 2}, {}),
    ("curve-disagrees", "operating point", ANSWERS, {E + "risk_coverage.0.wrong": 2}, {}),
    ("curve-disagrees", "monotonic", ANSWERS, {E + "risk_coverage.1.wrong": 3}, {}),
    ("curve-disagrees", "monotonic", ANSWERS, {E + "abstention.accept": "at_most"}, {}),
    ("not-held-out", "held_out", ANSWERS, {E + "dataset.split": "validation"}, {}),
    ("chosen-on-test", "held-out", ANSWERS, {E + "abstention.chosen_on": "Winter."}, {}),
    (
        "development-overlap",
        "`2.0`",
        ROWS,
        {E + "development": {"rows": "dev.csv"}},
        {"rows": OK, "dev": "id\n9\n2.0\n"},
    ),
    (
        "development-overlap",
        "groups",
        ROWS,
        {E + "development": {"rows": "dev.csv"}},
        {"rows": "id,group,outcome\n1,g,1\n", "dev": "id,group\n2,g\n"},
    ),
    (
        "development-overlap",
        "without ids",
        ROWS,
        {E + "development": {"rows": "dev.csv"}},
        {"rows": "outcome\n1\n", "dev": OK},
    ),
    ("abstention-disagrees", "never", UNSLICED, {E + "abstention": "never"}, {}),
    ("sample-undeclared", "label_sample", ROWS, {}, {"rows": "outcome,sampled\n1,1\n,0\n"}),
    ("names-people", "email", ROWS, sliced("user"), {"rows": "outcome,user\n1,someone@example.com\n"}),
    ("names-people", "under five", ROWS, sliced("user"), {"rows": [["user", "outcome"], *([n, 1] for n in range(60))]}),
    (
        "bad-gate",
        "recall",
        ANSWERS,
        {E + "gates": [*ANSWERS["evaluations"]["e"]["gates"], {"metric": "recall", "at_least": 0.5}]},
        {},
    ),
    ("bad-gate", "baseline", ANSWERS, {E + "gates.0": {"metric": "accuracy", "worsens_at_most": "1%"}}, {}),
    ("gate-direction", "at_most", ANSWERS, {E + "gates.0": {"metric": "selective_risk", "at_least": "1%"}}, {}),
    ("no-coverage-gate", "coverage", ANSWERS, {E + "gates.1.at_least": "0%"}, {}),
    ("no-coverage-gate", "coverage", ANSWERS, {E + "gates.1.where": {"topic": "orders"}}, {}),
    (
        "no-coverage-gate",
        "coverage",
        ROWS,
        {E + "abstention": "never", E + "gates.1": DROP},
        {"rows": OK + "3,errored\n"},
    ),
    ("no-error-gate", "selective_risk", ANSWERS, {E + "gates.0": {"metric": "wrong", "at_most": 5}}, {}),
    ("no-error-gate", "selective_risk", ANSWERS, {E + "gates.0.at_most": "100%"}, {}),
    ("no-error-gate", "positive class", CLASSES, {E + "gates.0.class": "b"}, {}),
    (
        "no-error-gate",
        "recall",
        CLASS_ROWS,
        {E + "gates.0": {"metric": "silent_miss_rate", "at_most": 0.1}},
        {"rows": "label,prediction\na,a\n"},
    ),
    ("unknown-slice", "`topic`", ANSWERS, {E + "gates.0.each": "topics"}, {}),
    (
        "baseline-differs",
        "eligible",
        ROWS,
        {E + "baseline": {"name": "v1", "rows": "old.csv"}},
        {"rows": OK, "old": "id,outcome,eligible\n1,1,1\n2,0,0\n"},
    ),
    ("baseline-is-candidate", "byte for", ROWS, {E + "baseline": {"name": "v1", "rows": "./rows.csv"}}, {"rows": OK}),
    ("bad-value", "only a path", ROWS, {E + "baseline": {"name": "v1", "rows": {"path": "old.csv"}}}, {"rows": OK}),
    ("bad-shift", "no hours", ANSWERS, shift(to="09:00"), {}),
    ("bad-shift", "no day", ANSWERS, shift(days="mon-fry"), {}),
    ("queue-disagrees", "12", ANSWERS, {"queue.log": logged()["queue.log"]}, {"log": LOG + "1,2026-03-01,,\n"}),
    ("bad-encoding", "rows.encoding", ROWS, {}, {"rows": "id,outcome\né,1\n".encode("cp1252")}),
    ("bad-encoding", "UTF-8", ROWS, {}, {"rows": OK.encode("utf-16")}),
    ("bad-table", "line 3 has 1 cells", ROWS, {}, {"rows": "id,outcome\n1,1\n2"}),
    ("bad-table", "line 2 has 3 cells", ROWS, {}, {"rows": "id,outcome\n1,a,1\n"}),
    ("bad-table", "quote", ROWS, {}, {"rows": 'id,outcome\n"1,1\n2,0\n'}),
    ("bad-table", "header is repeated", ROWS, {}, {"rows": "label,prediction\nx,x\nlabel,prediction\n"}),
    ("bad-table", "line 3 has 3 cells", ROWS, {}, {"rows": "id,outcome\n1,0\nid,outcome,score\n2,1,0.9\n"}),
    ("bad-table", "down to line 4", ROWS, {}, {"rows": 'text\toutcome\n"Why\t0\nplain\t0\n15"\t1\n'}),
    ("unknown-word", "TIMED_OUT", CLASS_ROWS, {}, {"rows": "label,prediction,outcome\na,a,TIMED_OUT\n"}),
    ("counts-disagree", "contradicts", CLASS_ROWS, {}, {"rows": "label,prediction,outcome\na,a,wrong\n"}),
    (
        "unknown-word",
        "unsure",
        ROWS,
        {E + "rows.format": "json"},
        {"rows": '{"outcome": 1, "abstained": {"why": "unsure"}}'},
    ),
    ("names-people", "requests' id", ROWS, sliced("id"), {"rows": OK}),
    ("no-error-gate", "could fail", ANSWERS, {E + "gates.0": {"metric": "cost_per_request", "at_most": 120}}, {}),
    ("bad-number", "stand for many", RANKING, {}, {"rows": "group,rank,outcome,count\nq,1,0,900\n"}),
    ("bad-date", "202603011000", ANSWERS, logged(), {"log": LOG + "1,202603011000,,\n"}),
    ("bad-date", "short name", ANSWERS, logged(), {"log": LOG + "1,2026-03-01 10:00:00 BST,,\n"}),
    ("bad-date", "no time", ANSWERS, logged(), {"log": LOG + "1,2026-03-01,2026-03-01,\n"}),
    ("bad-table", "twice", ROWS, {}, {"rows": "id,outcome,Outcome\n1,1,0\n"}),
    ("bad-table", "total", ROWS, {}, {"rows": OK + "Total,1\n"}),
    ("missing-column", "`language`", ROWS, sliced("langauge"), {"rows": "outcome,language\n1,en\n"}),
    ("no-rows", "no rows", ROWS, {}, {"rows": "id,outcome\n"}),
    ("no-rows", "`v2`", ROWS, {E + "rows.where": {"model": "v22"}}, {"rows": "model,outcome\nv2,1\n"}),
    ("unknown-word", "line 5", ROWS, {}, {"rows": 'id,outcome\n\n"two\nlines",1\n3,maybe\n'}),
    ("unknown-word", "both `NA`", ROWS, {}, {"rows": "label,prediction\nx,x\nNA,NA\n"}),
    ("unknown-word", "action state", ANSWERS, logged(), {"log": "arrived,resolved,action_state\n2026-03-01,,done\n"}),
    ("bad-number", "NaN", ROWS, THRESHOLD, {"rows": "outcome,score\n1,0.9\n0,NaN\n"}),
    ("unclear-number", "1.000", ROWS, {}, {"rows": "outcome;count\n1;1.000\n"}),
    ("bad-number", "2.5", ROWS, {}, {"rows": "outcome,count\n1,2.5\n"}),
    ("bad-number", "from 1", RANKING, {}, {"rows": "group,rank,outcome\nq,0,1\n"}),
    ("bad-number", "handling_unit", ANSWERS, logged(), {"log": "arrived,resolved,handling\n2026-03-01,2026-03-02,6\n"}),
    ("repeated-id", "lines 2 and 4", ROWS, {}, {"rows": OK + " 1,1\n"}),
    ("bad-join", "`9`", ROWS, {E + "rows.join": "more.csv"}, {"rows": OK, "more": "id,topic\n9,a\n"}),
    ("repeated-id", "empty", ROWS, {}, {"rows": OK + ",1\n"}),
    ("repeated-id", "rank", RANKING, {}, {"rows": "group,rank,outcome\nq,1,1\nq,1,1\n"}),
    ("repeated-id", "lines 2 and 3", ANSWERS, logged(), {"log": LOG + "1,2026-03-01,,\n1,2026-03-02,,\n"}),
    ("bad-date", "line 3", ANSWERS, logged(), {"log": LOG + "1,2026-03-01,,\n2,yesterday,,\n"}),
    ("bad-date", "02/03/26", ANSWERS, logged(), {"log": LOG + "1,02/03/26 09:00,,\n"}),
    ("ambiguous-date", "02/03/2026", ANSWERS, logged(), {"log": LOG + "1,02/03/2026 09:00,,\n"}),
    ("ambiguous-date", "month first, while", ANSWERS, logged(), {"log": LOG + "1,13/03/2026,,\n2,03/14/2026,,\n"}),
    ("times-out-of-order", "line 2", ANSWERS, logged(), {"log": LOG + "1,2026-03-02,2026-03-01,\n"}),
    ("times-out-of-order", "as_of", ANSWERS, logged(), {"log": LOG + "1,2026-04-02,,\n"}),
]


@pytest.mark.parametrize(("code", "word", "bundle", "changes", "files"), CASES, ids=[f"{c[0]} {c[1]}" for c in CASES])
def test_refusal(tmp_path, code, word, bundle, changes, files):
    problems = refused(tmp_path, edit(bundle, changes), **files)
    assert {problem.code for problem in problems} == {code}
    assert word in " ".join(f"{problem.message} {problem.help}" for problem in problems)
    assert all(problem.file for problem in problems)


def test_every_code_is_in_the_catalogue_and_has_a_test(pytestconfig):
    root = pytestconfig.rootpath
    source = " ".join(path.read_text() for path in (root / "releaserecord").rglob("*.py"))
    raised = set(re.findall(r'(?:[Pp]roblem|refusal)\(\s*"([a-z]+(?:-[a-z]+)+)"', source))
    assert raised <= set(catalogue())
    # The codes that need a key, a harness's log or a race are tested beside the code that raises them.
    others = " ".join(path.read_text() for path in (root / "tests").rglob("test_*.py") if path != Path(__file__))
    assert [code for code in catalogue() if code not in {case[0] for case in CASES} and code not in others] == []


@pytest.mark.parametrize("code", catalogue())
def test_each_explanation_has_a_valid_example(code):
    example = catalogue()[code].example
    assert example.splitlines()[0] in run("explain", code).out
    if example.startswith("$"):
        words = shlex.split(example.partition("releaserecord ")[2])
        usage = run(words[0], "--help", COLUMNS="200").out
        assert all(word in usage for word in words if word.startswith("--"))
        return
    if example.startswith("# trust.yaml"):
        return  # tests/pipeline/test_terminal.py signs with it
    models = (model.Bundle, model.Release, evaluation.Evaluation, evaluation.Dataset, count_models.Counts)
    for key, value in yaml.load(example, yaml.BaseLoader).items():
        owner = next(item for item in (*models, queue.ReviewQueue, queue.Capacity) if key in item.model_fields)
        assert TypeAdapter(owner.model_fields[key].rebuild_annotation()).validate_python(
            value, context=Context(options)
        )


def test_independent_problems_come_in_one_run_in_file_order(tmp_path):
    changes = {"release.owner": "?", E + "costs": DROP, E + "gates.1": DROP, "queue.fallback": DROP}
    problems = refused(tmp_path, edit(ROWS, changes), rows=OK + "1,1\n3,maybe\n")
    codes = ["placeholder", "missing-costs", "no-coverage-gate", "missing-key", "repeated-id", "unknown-word"]
    assert [problem.code for problem in problems] == codes
    assert '"owner": "?"' in (tmp_path / "bundle.json").read_text().splitlines()[problems[0].line - 1]


def test_a_log_is_read_beside_a_broken_owner(tmp_path):
    problems = refused(tmp_path, edit(ANSWERS, logged() | {"queue.owner": "TBD"}), log=LOG + "1,yesterday,,\n")
    assert {problem.code for problem in problems} == {"placeholder", "bad-date"}


def test_a_contradiction_is_found_beside_a_broken_key(tmp_path):
    problems = refused(tmp_path, edit(ANSWERS, {E + "abstention": "sometimes", E + "slices.topic.orders.wrong": 2}))
    assert {problem.code for problem in problems} == {"bad-value", "slices-disagree"}


def paths(value, place=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield ".".join(map(str, (*place, key)))
        yield from paths(child, (*place, key))


@pytest.mark.parametrize("bundle", [ANSWERS, CLASSES], ids=["answers", "classes"])
def test_no_value_anywhere_gives_anything_but_a_verdict_or_a_refusal(bundle):
    for path in paths(bundle):
        for value in (DROP, 0, "x", [], {}, [{"x": []}], 10**15):
            try:
                json.dumps(releaserecord.check(edit(bundle, {path: value})).to_json(), allow_nan=False)
            except releaserecord.Refusal as refusal:
                assert all(problem.code in catalogue() for problem in refusal.problems)
                assert "Input should" not in str(refusal)


def test_a_refused_build_writes_nothing(tmp_path, office):
    bundle = save(tmp_path, edit(ANSWERS, {"queue": DROP}))
    ran = run("build", bundle, "--key", office.key("ci"), "--out", tmp_path / "new" / "record")
    assert (ran.code, ran.out) == (3, "")
    assert "error[missing-queue]" in ran.err
    assert list(tmp_path.iterdir()) == [bundle]
