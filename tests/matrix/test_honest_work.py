"""Honest evaluations of a good system are rarely stopped by anything but their bounds, or a missing `out_of_scope`."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from world import CLASS_ROWS, ROWS, E, edit, save, sliced

import releaserecord
from releaserecord.record.figures.reasons import OF_THE_FIGURE, Reason
from releaserecord.workflows.sample import sample

DRAWS = 151
CLASSES = np.array(["a", "b", "c"])
CHOICES = {
    "kind": ("answers", "classes"),
    "labels": ("all", "all", "sample", "sample", "audit"),
    "picks": ("nothing", "nothing", "language", "language with a reason", "run"),
    "grouped": (False, False, True),
    "baseline": (None, None, None, "same", "lacks one"),
    "gates_each_topic": (False, True),
    "size": (400, 900),
}
"""A choice that is listed twice is drawn twice as often."""


class Plan(NamedTuple):
    kind: str
    labels: str
    """People label `all` answers or a `sample`, or else a judge does, and they make an `audit`."""
    picks: str
    """What its `where` picks from the file."""
    grouped: bool
    baseline: str | None
    gates_each_topic: bool
    size: int


def requests_of(plan, random):
    size = plan.size * (2 if plan.picks.startswith("language") else 1)
    requests = pd.DataFrame({"id": [f"q{n}" for n in range(size)]})
    requests["group"] = random.integers(size // 2, size=size) if plan.grouped else requests.index
    requests["topic"] = random.choice(["orders", "refunds", "accounts"], size, p=[0.5, 0.3, 0.2])
    requests["lang"] = "en"
    if plan.picks.startswith("language"):
        requests["lang"] = np.array(["en", "de"])[requests.group % 2]
    requests["truth"] = random.choice(3, size, p=[0.3, 0.4, 0.3])
    requests["difficulty"] = random.exponential(size=size)[requests.group]
    return requests


def results_of(plan, requests, random, risk, run):
    """One run. `people` is what a person would say of each row, and the judge gets about one in fifty wrong."""
    rows, size = requests.assign(run=run), len(requests)
    risks = risk * requests.difficulty * np.where(requests.lang == "de", random.choice([1, 3, 8]), 1)
    is_wrong, is_misjudged = random.random(size) < risks, random.random(size) < 0.02 * (plan.labels == "audit")
    state = random.choice(["answered", "escalated", "errored"], size, p=[0.92, 0.07, 0.01])
    if plan.kind == "classes":
        rows["prediction"] = np.where(state == "answered", CLASSES[(rows.truth + is_wrong) % 3], state)
        rows["people"], rows["label"] = CLASSES[rows.truth], CLASSES[(rows.truth + is_misjudged) % 3]
    else:
        rows["people"] = np.where(state == "answered", np.where(is_wrong, "wrong", "right"), state)
        rows["outcome"] = np.where(state == "answered", np.where(is_wrong ^ is_misjudged, "wrong", "right"), state)
    rows["polite"] = np.where(state == "answered", np.where(random.random(size) < risk, "no", "yes"), "")
    if plan.labels == "sample":
        rows["sampled"] = requests.sampled
        column = "label" if plan.kind == "classes" else "outcome"
        rows[column] = rows[column].where(rows.sampled | ((state != "answered") & (column == "outcome")), "")
    return rows


def bundle_of(plan):
    gates = [{"metric": "selective_risk", "at_most": "10%"}, {"metric": "coverage", "at_least": "80%"}]
    changes = sliced("topic") | {E + "gates": gates}
    if plan.kind == "classes":
        gates.append({"metric": "recall", "at_least": "70%"})
    if plan.gates_each_topic:
        gates.append({"metric": "selective_risk", "at_most": "20%", "each": "topic"})
    if plan.picks != "nothing":
        changes[E + "rows.where"] = {"run": "new"} if plan.picks == "run" else {"lang": "en"}
    if plan.picks == "language with a reason":
        changes[E + "rows.out_of_scope"] = "It is released in English only."
    if plan.labels == "sample":
        changes[E + "dataset.label_sample"] = "Drawn at random."
    if plan.labels == "audit":
        changes[E + "dataset.judge"] = "a made-up model"
    if plan.baseline:
        changes[E + "baseline"] = {"name": "1.9", "rows": "old.csv"}
        gates.append({"metric": "coverage", "worsens_at_most": "6%"})
    if plan.baseline and plan.labels == "audit":  # a judge's labels are never compared
        changes[E + "checks"] = {"polite": {}}
        gates.append({"check": "polite", "worsens_at_most": "5%"})
    elif plan.baseline:
        gates.append({"metric": "selective_risk", "worsens_at_most": "5%"})
    return edit(CLASS_ROWS if plan.kind == "classes" else ROWS, changes)


def as_csv(plan, rows):
    unsaid = ["truth", "difficulty", "people", *([] if plan.grouped else ["group"])]
    return rows.drop(columns=unsaid).to_csv(index=False)


def evaluated(folder, plan, random):
    """Writes the files, has people do their part, and returns the bundle's path."""
    requests = requests_of(plan, random)
    if plan.labels == "sample":
        requests["sampled"] = random.random(len(requests)) < 0.5
    now = results_of(plan, requests, random, risk=0.025, run="new")
    others = [results_of(plan, requests, random, risk, f"try at {risk}") for risk in (0.1, 0.3) if plan.picks == "run"]
    files = {"rows": as_csv(plan, pd.concat([now, *others]))}
    if plan.baseline:
        before = results_of(plan, requests, random, risk=0.04, run="new")
        files["old"] = as_csv(plan, before.iloc[int(plan.baseline == "lacks one") :])
    bundle = bundle_of(plan)
    path = save(folder, bundle, **files)
    if plan.labels != "audit":
        return path
    drawn = sample(path, plan.size // 2, None)
    sheet = pd.read_csv(drawn.path, dtype=str, encoding="utf-8-sig")
    sheet[drawn.columns["audit"]] = sheet.id.map(now.set_index("id").people)
    sheet.to_csv(drawn.path, index=False)
    return save(folder, edit(bundle, {E + "rows.join": drawn.join}))


def outcome_of(folder, plan, random):
    """The verdict, and whatever stood in the way that an honest evaluation should not meet."""
    try:
        assessment = releaserecord.check(evaluated(folder, plan, random))
    except releaserecord.Refusal as refusal:
        return "refused", {problem.message for problem in refusal.problems}
    fair = OF_THE_FIGURE | ({Reason.LEFT_OUT_DECIDES} if plan.picks == "language" else set())
    return assessment.verdict, {reason for gate in assessment.gates for reason in gate.obstacles} - fair


def test_under_one_in_fifty_is_stopped(tmp_path):
    stopped, verdicts = [], Counter()
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        plan = Plan(**{key: values[random.integers(len(values))] for key, values in CHOICES.items()})
        (folder := tmp_path / str(seed)).mkdir()
        verdict, causes = outcome_of(folder, plan, random)
        verdicts[verdict] += 1
        if causes:
            stopped.append((seed, plan, causes))
    assert len(stopped) < 0.02 * DRAWS, "\n".join(map(str, stopped))
    assert verdicts["pass"] > DRAWS / 2, verdicts
