"""The columns and the graders that are read off made-up harness logs."""

import json

import pytest
from world import ROWS, E, assessed, edit

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import open_engine
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Wanted

RUBRIC = {"type": "llm-rubric", "provider": {"id": "made-up:grader", "config": {"apiKey": "secret"}}}


def inspect(folder, scores, sample=None, **settings):
    scored = {"epoch": 1, "scores": {name: {"value": value} for name, value in scores.items()}} | (sample or {})
    settings |= {"model": "made-up/own", "dataset": {"samples": 50}}
    log = {"version": 2, "status": "success", "eval": settings, "samples": [scored | {"id": n} for n in range(50)]}
    (folder / "log.json").write_text(json.dumps(log))
    return {"path": "log.json", "format": "inspect"}


def promptfoo(folder, *components, **fields):
    result = {"provider": {"id": "p"}, "success": True, "gradingResult": {"componentResults": components}} | fields
    (folder / "log.jsonl").write_text(json.dumps(result))
    return {"path": "log.jsonl", "format": "promptfoo"}


def graded(assertion, score=1, **fields):
    return {"assertion": assertion, "pass": score >= 0.5, "score": score} | fields


def read(folder, rows, *names, needs_outcome=True):
    aliases = {f"c{index}": name for index, name in enumerate(("id", *names))}
    with open_engine() as engine:
        wanted = Wanted(aliases, needs_outcome=needs_outcome)
        loaded = read_table(engine, folder / rows["path"], Rows.model_construct(**rows), wanted)
        return loaded.run, list(engine.all(f"SELECT {', '.join(aliases)} FROM {loaded.view}")[0][1:])


CALL = {"event": "model", "model": "made-up/called"}
SPAN = {"event": "span_begin", "type": "scorer", "name": "own"}


@pytest.mark.parametrize(
    ("scorer", "events", "settings", "judge"),
    [
        ("model_graded_qa", [], {}, "made-up/own"),
        ("model_graded_fact", [], {"model_roles": {"grader": {"model": "g"}}}, "g"),
        ("own", [], {"model_roles": {"grader": {"model": "g"}}}, "g"),
        ("match", [], {"model_roles": {"grader": {"model": "g"}}}, ""),
        ("own", [], {"scorers": [{"name": "own", "options": {"judge_model": ["a", "hf//home/me/b"]}}]}, "a, b"),
        ("own", [SPAN, CALL], {}, "made-up/called"),
        ("own", [CALL, SPAN], {}, ""),
    ],
)
def test_inspects_judge(tmp_path, scorer, events, settings, judge):
    run, _ = read(tmp_path, inspect(tmp_path, {scorer: "C"}, {"events": events}, **settings))
    assert (run.judge, run.judge_of(f"passed.{scorer}")) == (judge, judge)


def test_inspects_columns(tmp_path):
    usage = {"total_time": 1.25, "model_usage": {"a": {"total_tokens": 5, "total_cost": 1}, "b": {"total_tokens": 2}}}
    rows = inspect(tmp_path, {"a": "C", "b": "P", "c": {"k": 0.7}}, usage)
    names = ("passed.a", "passed.b", "score.b", "score.c.k", "latency_ms", "tokens", "cost", "outcome")
    assert read(tmp_path, rows, *names, needs_outcome=False)[1] == [
        "true",
        "false",
        "0.5",
        "0.7",
        "1250.00",
        "7",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("assertion", "judge"),
    [
        (RUBRIC, "made-up:grader"),
        (RUBRIC | {"weight": 0}, ""),
        ({"type": "assert-set", "assert": [RUBRIC]}, "made-up:grader"),
        ({"type": "not-context-recall"}, "promptfoo's default grader"),
        ({"type": "g-eval", "provider": "file:///home/me/grader.js"}, "grader.js"),
        ({"type": "equals"}, ""),
    ],
)
def test_promptfoos_judge(tmp_path, assertion, judge):
    assert read(tmp_path, promptfoo(tmp_path, graded(assertion)))[0].judge == judge


def test_promptfoos_columns(tmp_path):
    tone = RUBRIC | {"metric": "tone"}
    crashed = graded({"type": "factuality"}, 0, metadata={"graderError": True})
    weightless = graded({"type": "regex", "weight": 0})
    components = graded(tone), graded(tone, 0.2), graded({"type": "is-json"}), crashed, weightless
    names = ("passed.tone", "score.tone", "passed.is-json", "passed.factuality", "passed.regex", "latency_ms")
    run, cells = read(tmp_path, promptfoo(tmp_path, *components, latencyMs=16), *names)
    assert cells == ["false", "0.2", "true", "", "", "16"]
    assert (run.judge_of("score.tone"), run.judge_of("passed.is-json")) == ("made-up:grader", "")


def test_a_cached_answer_has_no_latency(tmp_path):
    assert read(tmp_path, promptfoo(tmp_path, latencyMs=1, response={"cached": True}), "latency_ms")[1] == [""]


@pytest.mark.parametrize(("scorer", "verdict"), [("match", "pass"), ("model_graded_qa", "unproven")])
@pytest.mark.parametrize("by_check", [False, True])
def test_a_graders_word_is_unproven(tmp_path, scorer, verdict, by_check):
    rows = inspect(tmp_path, {"match": "C", "model_graded_qa": "C"})
    changes = {E + "rows": rows | {"scorer": scorer}}
    if by_check:
        changes = {E + "rows": rows, E + "checks": {"ok": {"column": f"passed.{scorer}"}}, E + "right_when": ["ok"]}
    changes[E + "gates"] = [{"metric": "selective_risk", "at_most": "50%"}, {"metric": "coverage", "at_least": "50%"}]
    assert assessed(tmp_path, edit(ROWS, changes)).verdict == verdict
