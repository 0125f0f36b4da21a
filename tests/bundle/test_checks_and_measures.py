"""What may be typed for checks, measures, audits and regression suites, and what is refused."""

import json

import pytest
from world import (
    ANSWERS,
    CLASS_ROWS,
    DROP,
    RANKING,
    ROWS,
    RULE,
    THRESHOLD,
    UNSLICED,
    E,
    assessed,
    counts,
    edit,
    refused,
)

import releaserecord
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing.load import load

GATE = E + "gates.2"
AUDIT = {"flagged": {"answers": 4, "wrong": 3}, "passed": {"answers": 200, "wrong": 0}}
TYPED = edit(
    UNSLICED,
    {
        "release.details": {"tier": "high", "commit": "0123"},
        E + "checks": {"grounded": {"at_least": 0.8}, "civil": {}},
        E + "measures": {"tone": {"range": [-1, 1], "over": "answers", "better": "higher"}},
        E + "counts.checks": {"grounded": {"passed": 396, "failed": 4}, "civil": {"passed": 400, "failed": 0}},
        E + "counts.measures": {"tone": {"0.7": 300, "-0.1": 97, "missing": 3}},
        E + "baseline": {"name": "v1", "counts": counts(1000, 400, 13)},
        E + "gates": [*UNSLICED["evaluations"]["e"]["gates"], {"check": "grounded", "at_least": "95%"}],
    },
)
CHECKED_ROWS = edit(ROWS, {E + "checks": {"ok": {}}, E + "right_when": "ok"})
SUITE = {
    "kind": "answers",
    "dataset": ANSWERS["evaluations"]["e"]["dataset"] | {"split": "regression"},
    "abstention": {"signal": "confidence", "threshold": 0.9},
    "counts": counts(12, 12, 0),
    "gates": [{"metric": "wrong", "at_most": 1}],
}
WITH_SUITE = edit(UNSLICED, {"evaluations.known": SUITE})
KNOWN = "evaluations.known."
SLICED = edit(
    ANSWERS,
    {
        E + "checks": {"civil": {}},
        E + "counts.checks": {"civil": {"passed": 399, "failed": 1}},
        E + "slices.topic.orders.checks": {"civil": {"passed": 379, "failed": 1}},
        E + "slices.topic.disputes.checks": {"civil": {"passed": 20, "failed": 0}},
    },
)
GAP = {"metric": "selective_risk", "each": "topic", "gap_at_most": "3%"}
GROUPS = {"count": 500, "squares": {}}

REFUSALS = [
    ("bad-gate", "exactly one of", TYPED, {GATE + ".metric": "accuracy"}),
    ("bad-gate", "exactly one of", TYPED, {E + "gates.0.metric": DROP}),
    ("bad-value", "not in `checks`", TYPED, {GATE + ".check": "grounde"}),
    ("bad-value", "not in `measures`", TYPED, {GATE: {"measure": "civil", "at_least": 1}}),
    ("conflicting-keys", "twice", TYPED, {E + "measures.Civil": {}}),
    ("conflicting-keys", "twice", TYPED, {E + "checks.Accuracy": {}}),
    ("conflicting-keys", "only one", TYPED, {E + "checks.grounded.at_most": 0.9}),
    ("conflicting-keys", "only one", TYPED, {E + "checks.grounded.expect": False}),
    ("bad-value", "maybe", TYPED, {E + "checks.civil.expect": "maybe"}),
    ("gate-direction", "grounded", TYPED, {GATE: {"check": "grounded", "at_most": "5%"}}),
    ("bad-value", "a share", TYPED, {GATE + ".at_least": 95}),
    ("bad-value", "out of 100", TYPED, {GATE: {"measure": "tone", "percentile": 0.95, "at_least": 0}}),
    ("bad-value", "below 100", TYPED, {GATE: {"measure": "tone", "percentile": 100, "at_least": 0}}),
    ("bad-value", "above 0", TYPED, {GATE: {"measure": "tone", "percentile": 0, "at_least": 0}}),
    ("bad-gate", "only to a `measure`", TYPED, {GATE + ".percentile": 95}),
    ("bad-gate", "`range`", TYPED, {GATE: {"measure": "tone", "at_least": 0}, E + "measures.tone.range": DROP}),
    ("bad-value", "must rise", TYPED, {E + "measures.tone.range": [1, 1]}),
    ("bad-value", "the least and", TYPED, {E + "measures.tone.range": "1-5"}),
    (
        "bad-gate",
        "`better`",
        TYPED,
        {GATE: {"measure": "tone", "worsens_at_most": 0.1}, E + "measures.tone.better": DROP},
    ),
    ("bad-gate", "for a mean", TYPED, {GATE: {"measure": "tone", "percentile": 5, "worsens_at_most": 0.1}}),
    ("bad-value", "cannot be", TYPED, {GATE: {"measure": "tone", "worsens_at_most": -0.1}}),
    ("gate-direction", "high `tone`", TYPED, {GATE: {"measure": "tone", "at_most": 0.5}}),
    ("bad-gate", "no `each`", TYPED, {GATE: {"check": "civil", "gap_at_most": "3%"}}),
    ("bad-gate", "not a rate", TYPED, {GATE: {"measure": "tone", "gap_at_most": 0.1}}),
    ("counts-disagree", "400 were answered", TYPED, {E + "counts.checks.civil.failed": 1}),
    ("missing-key", "`civil`", TYPED, {E + "counts.checks.civil": DROP}),
    ("bad-value", "not in `checks`", TYPED, {E + "checks.civil": DROP}),
    ("counts-disagree", "400 answers", TYPED, {E + "counts.measures.tone.missing": 4}),
    ("ratio-without-counts", "counts behind", TYPED, {E + "counts.measures.tone": 0.5}),
    ("slices-disagree", "civil", SLICED, {E + "counts.checks.civil": {"passed": 400, "failed": 0}}),
    ("bad-value", "not in `checks`", TYPED, {E + "right_when": ["polite"]}),
    ("counts-disagree", "right_when", TYPED, {E + "right_when": ["civil"]}),
    ("conflicting-keys", "does not apply", CLASS_ROWS, {E + "checks": {"ok": {}}, E + "right_when": "ok"}),
    ("conflicting-keys", "replaces", CHECKED_ROWS, {E + "rows.columns": {"outcome": "ok"}}),
    ("conflicting-keys", "own score", CHECKED_ROWS, THRESHOLD | {E + "checks.ok": {"column": "Score", "at_least": 1}}),
    ("missing-key", "names no model", TYPED, {E + "counts.audit": AUDIT, E + "dataset.judge": "None"}),
    ("conflicting-keys", "audit does not apply", RANKING, {E + "rows.columns": {"audit": "ok"}}),
    ("counts-disagree", "only 0", UNSLICED, {E + "counts.audit": AUDIT, E + "counts.wrong": 0}),
    ("no-error-gate", "errors", TYPED, {E + "gates.0": DROP}),
    ("no-error-gate", "errors", ANSWERS, {E + "gates.0": GAP}),
    ("no-error-gate", "errors", ANSWERS, {E + "gates.0": {"metric": "group_success", "at_least": "10%"}}),
    ("counts-disagree", "cannot give", UNSLICED, {E + "counts.groups": GROUPS | {"succeeded": 397}}),
    (
        "bad-gate",
        "succeeded",
        TYPED,
        {E + "counts.groups": GROUPS, GATE: {"metric": "group_success", "at_least": "10%"}},
    ),
    ("bad-gate", "regression", WITH_SUITE, {KNOWN + "gates": [{"metric": "accuracy", "at_least": "90%"}]}),
    ("no-error-gate", "regression", WITH_SUITE, {KNOWN + "gates.0.at_most": 12}),
    ("bad-value", "feeds no queue", WITH_SUITE, {"queue.load.evaluations": ["known"]}),
    ("not-held-out", "regression", WITH_SUITE, {"evaluations.e": DROP}),
]


@pytest.mark.parametrize(("code", "words", "bundle", "changes"), REFUSALS)
def test_a_refusal_has_its_line(tmp_path, code, words, bundle, changes):
    problems = refused(tmp_path, edit(bundle, changes), rows="id,ok,score,label,prediction\n1,1,1,a,a\n")
    matching = [found for found in problems if found.code == code and words in found.message]
    assert matching, problems
    assert matching[0].line


@pytest.mark.parametrize(
    "changes",
    [
        {E + "right_when": ["grounded", "civil"]},
        {GATE: {"measure": "tone", "at_least": -0.25}},
        {GATE: {"measure": "tone", "percentile": 5, "at_least": -0.1}},
        {E + "counts.audit": AUDIT, E + "dataset.judge": "model-x", E + "dataset.label_sample": "At random."},
    ],
)
def test_a_counted_bundle_gives_the_same_assessment(tmp_path, changes):
    first = assessed(tmp_path, edit(TYPED, changes)).to_json()
    stored = json.loads(json.dumps(first["bundle"], sort_keys=True))
    again = releaserecord.check(stored)
    assert again.to_json() == first
    assert list(again.bundle.evaluations["e"].checks) == ["grounded", "civil"]
    assert list(again.bundle.release.details) == list(first["bundle"]["release"]["details"])


def test_a_check_reads_its_own_name_and_expects_a_yes():
    typed = edit(ROWS, {E + "checks": {"civil": None, "short": {"column": "words", "at_most": 50}}})
    checks = load(typed, Bundle).evaluations["e"].checks
    assert [(check.column, check.expect) for check in checks.values()] == [("civil", True), ("words", None)]


def test_a_suite_needs_only_counts_and_a_gate_and_feeds_no_queue(tmp_path):
    assessment = assessed(tmp_path, WITH_SUITE)
    assert assessment.verdict == "pass"
    assert list(assessment.bundle.feeding) == ["e"]


def test_a_suite_that_abstains_needs_no_queue(tmp_path):
    never = {E + "abstention": "never", E + "counts": counts(400, 400, 4), KNOWN + "abstention": RULE, "queue": DROP}
    assert assessed(tmp_path, edit(WITH_SUITE, never)).verdict == "pass"
