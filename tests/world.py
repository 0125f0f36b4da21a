"""Valid made-up bundles and files, for tests to spoil one thing in."""

import copy
import csv
import json
import random
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

import releaserecord
from releaserecord.cli.main import app
from releaserecord.workflows.steps.counting import NewRelease
from releaserecord.workflows.steps.open_bundle import open_bundle

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the public data is not beside this checkout")
DROP = object()
E = "evaluations.e."


def counts(eligible, answered, wrong, unlabelled=0):
    return {
        "coverage": {"eligible": eligible, "answered": answered},
        "label_completion": {"labelled": answered - unlabelled, "unlabelled": unlabelled},
        "wrong": wrong,
    }


ANSWERS = {
    "format": 1,
    "release": {"system": "assistant", "version": "1.10", "purpose": "A made-up test.", "owner": "Test team"},
    "evaluations": {
        "e": {
            "kind": "answers",
            "dataset": {
                "name": "winter",
                "split": "held_out",
                "sampling": "random",
                "eligibility": "Every request.",
                "labels": "Made up.",
            },
            "abstention": {"signal": "confidence", "threshold": 0.9, "chosen_on": "autumn"},
            "counts": counts(1000, 400, 4),
            "slices": {"topic": {"orders": counts(500, 380, 3), "disputes": counts(500, 20, 1)}},
            "risk_coverage": [
                {"name": "cautious", "threshold": 0.9, "answered": 400, "wrong": 4},
                {"name": "broad", "threshold": 0.5, "answered": 900, "wrong": 45},
            ],
            "costs": {"unit": "minutes", "wrong_answer": 120, "escalation": 6},
            "gates": [{"metric": "selective_risk", "at_most": "2.5%"}, {"metric": "coverage", "at_least": "35%"}],
        }
    },
    "queue": {
        "owner": "Support desk",
        "wait_target": {"within": "15 min", "share": "90%"},
        "unresolved": 12,
        "fallback": "An email the next working day.",
        "load": {"requests_per_hour": 100},
        "capacity": {"reviewers": 8, "handling_time": "6 min", "measured_on": "Made up."},
    },
}
NO_REVIEW = {"route": "unresolved", "owner": "Support desk", "fallback": "An apology."}
RULE = {"rule": "When unsure."}


def edit(bundle, changes):
    """A copy with each dotted key set, or removed by DROP."""
    bundle = copy.deepcopy(bundle)
    for path, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        block = bundle
        for step in steps:
            block = block[step]
        if value is DROP:
            del block[last]
        else:
            block[last] = copy.deepcopy(value)
    return bundle


UNSLICED = edit(
    ANSWERS, {E + "slices": DROP, E + "risk_coverage": DROP, E + "no_slices": "None apply.", E + "abstention": RULE}
)
ROWS = edit(UNSLICED, {E + "counts": DROP, E + "rows": {"path": "rows.csv"}, "queue": NO_REVIEW})
_AS_CLASSES = {
    E + "kind": "classes",
    E + "classes": ["a", "b", "c"],
    E + "positive_class": "a",
    E + "sent_to_people": "none",
    E + "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 100, "wrong_answer": 20, "escalation": 6},
    E + "gates": [{"metric": "recall", "at_least": "60%"}, {"metric": "coverage", "at_least": "35%"}],
}
CLASS_ROWS = edit(ROWS, _AS_CLASSES)
CLASSES = edit(
    UNSLICED,
    _AS_CLASSES
    | {
        E + "counts": {
            "coverage": {"eligible": 1000, "answered": 900},
            "label_completion": {"labelled": 890, "unlabelled": {"a": 4, "b": 6}},
            "support": {"a": 200, "b": 500, "c": 280},
            "confusion": {"a": {"a": 170, "b": 10}, "b": {"a": 20, "b": 420, "c": 10}, "c": {"b": 10, "c": 250}},
        }
    },
)
RANKING = edit(
    ROWS,
    {
        E + "kind": "ranking",
        E + "k": 3,
        E + "gates": [{"metric": "precision_at_k", "at_least": "20%"}, {"metric": "coverage", "at_least": "10%"}],
    },
)
RATINGS = edit(
    ROWS,
    {
        E + "kind": "scores",
        E + "quality": "stars",
        E + "measures": {"stars": {"range": [1, 5], "better": "higher"}},
        E + "abstention": "never",
        E + "costs": DROP,
        E + "no_costs": "Not known.",
        E + "gates": [{"measure": "stars", "at_least": 4}],
    },
)
PREDICTIONS = edit(
    RATINGS,
    {
        E + "quality": "miss",
        E + "measures": {"miss": {"of": "absolute_error", "unit": "EUR", "range": [0, 100]}},
        E + "gates": [{"measure": "miss", "at_most": 10}],
    },
)
THRESHOLD = {E + "abstention": {"signal": "confidence", "threshold": 0.5, "chosen_on": "autumn"}}


def sliced(*columns):
    return {E + "no_slices": DROP, E + "rows.slices": list(columns)}


def logged(**keys):
    return {"queue.unresolved": DROP, "queue.log": {"path": "log.csv", "as_of": "2026-03-20 12:00", **keys}}


def save(folder, bundle, **files):
    """Writes a bundle and its files. `rows="…"` becomes rows.csv; a list of lists is written as CSV."""
    for name, content in files.items():
        path = folder / (name if "." in name else f"{name}.csv")
        if isinstance(content, list):
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (path := folder / "bundle.json").write_text(json.dumps(bundle, indent=1))
    return path


def assessed(folder, bundle, **files):
    return releaserecord.check(save(folder, bundle, **files))


def counted_with_digests(bundle, trust=None):
    """As `build` counts it."""
    with open_bundle(bundle, trust) as opened:
        release = NewRelease(opened)
        return release.with_digests(release.count())


def refused(folder, bundle, **files):
    with pytest.raises(releaserecord.Refusal) as caught:
        assessed(folder, bundle, **files)
    return caught.value.problems


def figures(assessment):
    return {key: value for key, value in assessment.to_json().items() if key != "bundle"}


def scored_rows(n, seed=1, prefix="t"):
    """Answers whose errors are commoner at low scores."""
    draw = random.Random(seed)
    scores = [round(draw.random(), 3) for _ in range(n)]
    rows = [[f"{prefix}{i}", score, int(draw.random() > 0.3 * (1 - score) ** 3)] for i, score in enumerate(scores)]
    return [["id", "score", "outcome"], *rows]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*words, **environment):
    result = CliRunner().invoke(app, list(map(str, words)), env=environment, catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)
