"""The line between what is typed and what is stored: which rules reach which, and what only the tool can supply."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from world import ANSWERS, CLASSES, DROP, ROWS, UNSLICED, E, counts, edit

from releaserecord.bundle import rules
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing.load import load, read, validate
from releaserecord.bundle.stored import Found, to_counted
from releaserecord.problems.keys import problem
from releaserecord.record import soundness
from releaserecord.record.counted.bundle import Artifact, Counted
from releaserecord.record.metrics import METRICS

RECORDS = sorted((Path(__file__).parents[1] / "format-1").rglob("record.json"))
PAIRED = {"requests": 1000, "fixed": 9, "broken": 0, "newly_escalated": 0, "newly_answered": 0}
HISTORY = {"records": 0, "attempts": 0, "not_passed": 0, "rejections": 0}
BASELINE = {"name": "v1", "counts": counts(1000, 400, 13)}


def problems_in(typed):
    bundle, problems = validate(read(typed), Bundle)
    return [*problems, *rules.check_bundle(bundle)]


def codes(problems):
    return {found.code for found in problems}


def as_counted(typed):
    bundle = load(typed, Bundle)
    artifacts = [artifact.stored_as(Artifact) for artifact in bundle.release.artifacts]
    return to_counted(bundle, Found(artifacts=artifacts))


def spoiled(bundle, changes):
    """A stored bundle with changes that no typed rule has seen."""
    return Counted.model_validate(edit(as_counted(bundle).to_json(), changes))


def test_a_records_counted_bundle_reads_back_as_itself():
    assert RECORDS
    for path in RECORDS:
        stored = json.loads(path.read_text())["bundle"]
        assert problems_in(stored) == []
        assert as_counted(stored) == Counted.from_json(json.dumps(stored))
        assert list(rules.check_counted(as_counted(stored))) == []


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"history": HISTORY}, "history"),
        ({E + "baseline": BASELINE | {"paired": PAIRED}}, E + "baseline.paired"),
        ({E + "development": {"checked": 0}}, E + "development.checked"),
        ({E + "reading": {"requests": 1000}}, E + "reading"),
        ({E + "pairs": [{"dimensions": ["topic", "topic"], "cells": []}]}, E + "pairs"),
    ],
)
def test_a_key_of_the_tools_can_be_checked_but_not_built(changes, field):
    typed = edit(ANSWERS, changes)
    assert problems_in(typed) == []
    (found,) = rules.check_only_typed(load(typed, Bundle))
    assert (found.code, found.field) == ("conflicting-keys", field)
    assert found.message.startswith(f"{field} cannot be typed: ")


def test_a_logs_summary_cannot_be_built():
    bundles = [json.loads(path.read_text())["bundle"] for path in RECORDS]
    logged = next(bundle for bundle in bundles if "observed" in bundle.get("queue", {}))
    assert "queue.observed" in [found.field for found in rules.check_only_typed(load(logged, Bundle))]


def test_positions_groups_and_samples_can_be_built():
    more = {"groups": {"count": 1000, "squares": {}}, "sample": counts(100, 40, 1), "position": 0}
    typed = edit(UNSLICED, {E + "counts": counts(1000, 400, 4) | more})
    assert list(rules.check_only_typed(load(typed, Bundle))) == []


def test_a_mistake_in_a_key_of_the_tools_is_named():
    (found,) = problems_in(edit(ANSWERS, {E + "reading": {"requests": 1000, "left": "5"}}))
    assert (found.code, found.field) == ("unknown-key", E + "reading.left")
    assert "schema" in found.help


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({E + "gates.1": DROP}, "no-coverage-gate"),
        ({E + "gates.0": DROP}, "no-error-gate"),
        ({E + "abstention.chosen_on": "winter"}, "chosen-on-test"),
        ({E + "costs.escalation": DROP}, "missing-key"),
        ({E + "risk_coverage": DROP}, "missing-curve"),
        ({E + "slices.topic": {"someone@example.com": counts(1000, 400, 4)}}, "names-people"),
        ({"queue": DROP}, "missing-queue"),
        ({"release.owner": "TBD"}, "placeholder"),
    ],
)
def test_policy_does_not_reach_what_is_stored(changes, code):
    assert codes(problems_in(edit(ANSWERS, changes))) == {code}
    assert list(soundness.check(spoiled(ANSWERS, changes))) == []


@pytest.mark.parametrize(
    ("bundle", "changes", "code"),
    [
        (UNSLICED, {E + "counts.wrong": 401}, "counts-disagree"),
        (UNSLICED, {E + "counts.wrong": DROP}, "missing-key"),
        (UNSLICED, {E + "abstention": "never"}, "abstention-disagrees"),
        (ANSWERS, {E + "slices.topic.orders.wrong": 2}, "slices-disagree"),
        (ANSWERS, {E + "risk_coverage.1.wrong": 3}, "curve-disagrees"),
        (ANSWERS, {E + "reading": {"requests": 999}}, "counts-disagree"),
        (ANSWERS, {E + "baseline": {"name": "v1", "counts": counts(10, 5, 6)}}, "counts-disagree"),
        (ANSWERS, {E + "gates": []}, "bad-value"),
        (ANSWERS, {E + "gates.0.metric": "charm"}, "bad-value"),
        (ANSWERS, {E + "gates.0.at_most": 5}, "bad-value"),
        (ANSWERS, {E + "gates.0.at_least": 0.01}, "bad-gate"),
        (ANSWERS, {E + "gates.0": {"metric": "accuracy", "worsens_at_most": 0.01}}, "bad-gate"),
        (ANSWERS, {E + "gates.0.each": "topics"}, "unknown-slice"),
        (ANSWERS, {"queue.capacity.handling_time": DROP}, "missing-key"),
        (ANSWERS, {"queue.capacity.reviewers": DROP}, "missing-key"),
        (CLASSES, {E + "positive_class": "z"}, "unknown-class"),
    ],
)
def test_arithmetic_reaches_both(bundle, changes, code):
    assert codes(soundness.check(spoiled(bundle, changes))) == {code}
    assert codes(problems_in(edit(bundle, changes))) == {code}


def test_a_broken_block_of_counts_still_says_what_else_it_lacks():
    typed = edit(CLASSES, {E + "counts.coverage": DROP, E + "counts.support": DROP})
    assert codes(problems_in(typed)) == {"missing-coverage", "missing-support"}


def test_a_missing_key_is_described():
    (found,) = problems_in(edit(UNSLICED, {E + "counts.wrong": DROP}))
    assert found.help == "add `wrong`. For `answers`: the wrong ones among the labelled."


def test_one_line_adds_a_rule(monkeypatch):
    def has_limitations(bundle):
        if not bundle.release.limitations:
            yield problem("bad-value", ("release",), "has no limitations")

    monkeypatch.setattr(rules, "BUNDLE_RULES", [*rules.BUNDLE_RULES, has_limitations])
    assert [found.message for found in problems_in(ANSWERS)] == ["release has no limitations"]


def test_a_new_metric_can_be_gated_on_and_guards_as_its_definition_says(monkeypatch):
    typed = edit(ANSWERS, {E + "gates.0.metric": "slips"})
    assert codes(problems_in(typed)) == {"bad-value"}
    monkeypatch.setitem(METRICS, "slips", replace(METRICS["selective_risk"], name="slips"))
    assert problems_in(typed) == []
    monkeypatch.setitem(METRICS, "slips", replace(METRICS["slips"], guards=None))
    assert codes(problems_in(typed)) == {"no-error-gate"}


def test_a_format_is_any_word_in_one_spelling():
    bundle = load(edit(ROWS, {E + "rows.format": "My-Own log"}), Bundle)
    assert bundle.evaluations["e"].rows.format == "my_own_log"
