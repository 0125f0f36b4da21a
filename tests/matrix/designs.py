"""Made-up evaluations, one for each way of combining groups, labels, baselines, slices and filters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from world import CLASS_ROWS, ROWS, E, edit, save, sliced

SIZE = 720
CLASSES = ["a", "b", "c"]
STARS = (1, 5)
RARE = "nl"
"""A language with four requests, which no draw reaches."""


@dataclass(frozen=True)
class Design:
    kind: str
    labels: str
    """`all` rows have one, but for a few; a `sample` has; or a judge gave them, and there is an audit.

    A `drawn-audit` is marked in a `sampled` column, and an `own-audit` is not. A `label-audit` is a classifier's.
    """
    grouped: bool
    baseline: str | None
    """On the `same` requests, or on `fewer` of them."""
    filtered: bool
    crossed: bool
    seed: int

    def __str__(self):
        flags = [name for name in ("grouped", "filtered", "crossed") if getattr(self, name)]
        return "-".join([self.kind, self.labels, f"{self.baseline or 'no'}-baseline", *flags])

    @property
    def audited(self):
        return self.labels.endswith("audit")

    @property
    def is_sampled(self):
        return self.labels in ("sample", "label-audit")

    @property
    def dimensions(self):
        return [["lang"], ["tier"], *([["lang", "tier"]] if self.crossed else [])]


def _designs():
    """Each way of labelling has four designs, so that any two choices meet in some design."""
    labellings = [("answers", labels) for labels in ("all", "sample", "drawn-audit", "own-audit")]
    labellings += [("classes", "all"), ("classes", "sample"), ("classes", "label-audit")]
    for turn, labelling in enumerate(labellings):
        flip, other_flip = turn % 2 == 1, turn % 3 == 1
        choices = [  # grouped, baseline, filtered, crossed
            (False, "same", flip, other_flip),
            (True, "same", not flip, not other_flip),
            (flip, "fewer", other_flip, not flip),
            (not flip, None, not other_flip, flip),
        ]
        for index, choice in enumerate(choices):
            yield Design(*labelling, *choice, seed=4 * turn + index)


DESIGNS = list(_designs())


def requests_of(design):
    """The release's requests, and the baseline's or None. Answers are of the class `right`, and may be `wrong`."""
    random = np.random.default_rng(design.seed)
    rows = pd.DataFrame({"id": [f"q{n}" for n in range(SIZE)]})
    rows["group"] = random.integers(SIZE // 2, size=SIZE) if design.grouped else rows.index
    rows["lang"] = [RARE] * 4 + list(random.choice(["en", "de", "fr"], SIZE - 4, p=[0.5, 0.3, 0.2]))
    rows["tier"] = random.choice(["free", "paid"], SIZE)
    rows["truth"] = random.choice(CLASSES, SIZE)
    rows["difficulty"] = random.random(SIZE)
    rows["kept"] = (rows.lang == RARE) | (random.random(SIZE) > 0.1 * design.filtered)
    rows["eligible"] = (rows.lang == RARE) | (random.random(SIZE) > 0.05 * design.filtered)
    rows["sampled"] = (rows.lang != RARE) & (random.random(SIZE) < 0.6)
    rows["has_label"] = random.random(SIZE) > 0.015
    if design.labels == "sample":
        rows["has_label"] &= rows.sampled | ((rows.lang != RARE) & (random.random(SIZE) < 0.1))

    now = _run(design, rows, random, risk=0.07)
    if design.labels == "label-audit":
        labels = np.where(random.random(SIZE) < 0.03, random.choice([*CLASSES, ""], SIZE), now.truth)
        now["audit"] = np.where(now.sampled, labels, "")
    elif design.audited:
        now = _audited(design, now, random)
    if design.baseline is None:
        return now, None
    before = _run(design, rows, random, risk=random.choice([0.02, 0.08, 0.15]))
    return now, before.iloc[:-40] if design.baseline == "fewer" else before


def _run(design, requests, random, risk):
    """One system's results. It is weak in German, and weaker on its free tier."""
    rows = requests.copy()
    is_german = rows.lang == "de"
    risks = risk * (1 + is_german + 4 * (is_german & (rows.tier == "free")))
    is_wrong = np.where(random.random(SIZE) < 0.7, rows.difficulty, random.random(SIZE)) < risks
    rows["state"] = random.choice(["answered", "escalated", "errored"], SIZE, p=[0.86, 0.12, 0.02])
    rows.loc[rows.lang == RARE, "state"] = "answered"
    if design.kind == "classes":
        others = [random.choice([name for name in CLASSES if name != truth]) for truth in rows.truth]
        rows["prediction"], rows["label"] = np.where(is_wrong, others, rows.truth), rows.truth
    else:
        rows["prediction"], rows["label"] = "right", np.where(is_wrong, "wrong", "right")
        rows["has_label"] &= rows.state == "answered"
    rows["prediction"] = rows.prediction.where(rows.state == "answered", "")
    rows["label"] = rows.label.where(rows.has_label, "")
    rows["polite"] = random.choice(["right", "wrong", ""], SIZE, p=[0.98 - risk, risk, 0.02])
    rows["stars"] = np.where(random.random(SIZE) < 0.01, np.nan, 5 - random.binomial(4, 2 * risk, SIZE))
    return rows


def _audited(design, rows, random):
    """The judge's `wrong` is checked more often than its `right`, as `sample` draws them."""
    is_flagged = rows.label != "right"
    is_drawn = random.random(SIZE) < np.where(is_flagged, 0.9, 0.35)
    rows["sampled"] = is_drawn & (rows.state == "answered") & (rows.lang != RARE)
    verdicts = np.where(random.random(SIZE) < np.where(is_flagged, 0.8, 0.02), "wrong", "right")
    if design.labels == "drawn-audit":
        verdicts = np.where(random.random(SIZE) < 0.01, "", verdicts)
    # Only where the draw is marked can a file also hold the errors that people came across.
    is_reported = (design.labels == "drawn-audit") & (verdicts == "wrong") & (rows.state == "answered")
    rows["audit"] = np.where(rows.sampled | (is_reported & (rows.lang != RARE)), verdicts, "")
    return rows


def gates_of(design):
    """The limits are near the figures, so that every status occurs."""
    gates = [
        {"metric": "coverage", "at_least": 0.83},
        {"metric": "selective_risk", "at_most": 0.17},
        {"metric": "accuracy", "at_least": 0.85, "each": "lang"},
        {"metric": "selective_risk", "gap_at_most": 0.15, "each": "tier"},
        {"metric": "cost_per_request", "at_most": 16 if design.kind == "answers" else 8, "each": "lang"},
        {"check": "polite", "at_least": 0.89, "each": "tier"},
        {"measure": "stars", "at_least": 4.37},
    ]
    if design.grouped:
        gates.append({"metric": "group_success", "at_least": 0.62})
    if design.crossed:
        gates.append({"metric": "selective_risk", "at_most": 0.2, "where": {"tier": "paid", "lang": "de"}})
    if design.kind == "classes":
        gates += [
            {"metric": "recall", "at_least": 0.65, "each": "lang"},
            {"metric": "precision", "at_least": 0.8, "class": "b"},
            {"metric": "f1", "at_least": 0.75},
        ]
    if design.baseline:
        gates += [
            {"metric": "coverage", "worsens_at_most": 0.03},
            {"metric": "selective_risk", "worsens_at_most": 0.05, "each": "tier"},
            {"check": "polite", "worsens_at_most": 0.04},
            {"measure": "stars", "worsens_at_most": 0.1},
        ]
    if design.baseline and design.kind == "classes":
        gates.append({"metric": "f1", "worsens_at_most": 0.05, "class": "c"})
    return gates


def bundle_of(design):
    """Its files are rows.csv and old.csv."""
    stars = {"column": "stars", "unit": "stars", "range": list(STARS), "better": "higher", "over": "requests"}
    changes = sliced(*design.dimensions) | {
        E + "gates": gates_of(design),
        E + "checks": {"polite": {"column": "polite"}},
        E + "measures": {"stars": stars},
    }
    if design.filtered:
        changes[E + "rows.where"] = {"region": "here"}
    if design.labels == "sample":
        changes[E + "dataset.label_sample"] = "Drawn at random."
    if design.audited:
        changes[E + "dataset.judge"] = "a made-up model"
    if design.baseline:
        changes[E + "baseline"] = {"name": "1.9", "rows": "old.csv"}
    return edit(CLASS_ROWS if design.kind == "classes" else ROWS, changes)


def write(folder, design, now, before):
    """Returns the bundle's path."""
    files = {"rows": _as_csv(design, now)}
    if before is not None:
        files["old"] = _as_csv(design, before.sample(frac=1, random_state=design.seed))
    return save(folder, bundle_of(design), **files)


def _as_csv(design, rows):
    file = rows[["id", "lang", "tier", "polite", "stars"]].copy()
    is_answered = rows.state == "answered"
    if design.kind == "classes":
        file["label"], file["prediction"] = rows.label, rows.prediction.where(is_answered, rows.state)
    else:
        file["outcome"] = rows.label.where(is_answered, rows.state)
    if design.grouped:
        file["group"] = rows.group
    if design.filtered:
        file["region"], file["eligible"] = np.where(rows.kept, "here", "elsewhere"), rows.eligible
    if "audit" in rows:
        file["audit"] = rows.audit
    if design.labels == "sample" or (design.labels != "own-audit" and "audit" in rows):
        file["sampled"] = rows.sampled
    return file.to_csv(index=False)
