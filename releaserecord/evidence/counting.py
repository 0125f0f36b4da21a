"""Counts requests into the keys of a counted evaluation."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

import numpy as np

from releaserecord.bundle import limits
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.metrics import UNLABELLED, WRONG, Parts
from releaserecord.bundle.outcome import Outcome
from releaserecord.evidence.files import refusal
from releaserecord.evidence.groups import group_sizes, has_groups
from releaserecord.evidence.privacy import without_folders, without_names
from releaserecord.evidence.ranking import count_ranking
from releaserecord.evidence.requests import Requests
from releaserecord.evidence.slicing import Sliced, in_order, slice_requests
from releaserecord.problems import Place
from releaserecord.stats.curve import spread

Counted = list[tuple[Outcome, int]]
FEWEST_IN_PAIR, MOST_PAIRS = 30, 20_000
_WHOLE = "''"


def totals(requests: Requests) -> Counted:
    sums = dict(requests.engine.all(f"SELECT kind, sum(n) FROM {requests.cells} GROUP BY 1"))
    return [(outcome, sums[kind]) for kind, outcome in enumerate(requests.outcomes)]


def count_rows(requests: Requests, place: Place) -> dict[str, Any]:
    """`counts`, `slices`, `risk_coverage`, `pairs` and `reading`."""
    loaded, everything = requests.loaded, totals(requests)

    def total(scope: str, only_wrong: bool = False) -> int:
        return sum(
            n
            for outcome, n in everything
            if outcome.scope == scope and (not only_wrong or (outcome.state == "answered" and outcome.right is False))
        )

    if not total("eligible"):
        message = f"{loaded.path.name} has no eligible rows: {total('ineligible'):,} are ineligible"
        raise refusal("no-rows", loaded.path, f"{message} and {total('left_out'):,} are left out by `where`")
    sliced = slice_requests(requests, (*place, "rows", "slices"))
    with requests.engine.reporting(f"Counting {loaded.path.name}"):
        if requests.evaluation.kind == "ranking":
            counted = count_ranking(requests, sliced)
        else:
            grouped = has_groups(requests, sliced.rows)
            counted = {
                "counts": _blocks(requests, sliced, _WHOLE, grouped)[""],
                "slices": {
                    name: _blocks(requests, sliced, value, grouped) for name, value in sliced.dimensions.items()
                },
                "pairs": _pairs(requests, sliced),
            }
            counted["counts"]["coverage"]["ineligible"] = total("ineligible")
            counted["risk_coverage"] = _curve(requests, counted["counts"]["coverage"]["answered"])
    assert requests.evaluation.rows is not None
    counted["reading"] = {
        "requests": sum(n for _, n in everything),
        "left_out": total("left_out"),
        "left_out_wrong": total("left_out", only_wrong=True),
        "ineligible_wrong": total("ineligible", only_wrong=True),
        "where": without_names(requests.evaluation.rows.where, requests.loaded),
        "title_rows": loaded.title_rows,
        "blank_rows": loaded.blank_rows,
        "ids_checked": requests.has("id") or requests.evaluation.kind == "ranking",
        "weighted": requests.has("count"),
        "model": without_folders(loaded.notes.get("model", "")),
        "date": loaded.notes.get("date"),
    }
    return counted


def _blocks(requests: Requests, sliced: Sliced, value: str, grouped: bool) -> dict[str, dict[str, Any]]:
    by_value: dict[str, Counted] = defaultdict(list)
    for name, kind, n in requests.engine.all(
        f"SELECT {value}, kind, sum(n) FROM {sliced.cells} WHERE n > 0 GROUP BY ALL"
    ):
        by_value[name].append((requests.outcomes[kind], n))
    whole = value == _WHOLE
    blocks = {name: _block(requests, by_value[name], whole) for name in in_order(list(by_value))}
    if grouped:
        for name, groups in group_sizes(requests, sliced.rows, value, whole).items():
            blocks[name]["groups"] = groups
    if requests.has("sampled"):
        drawn = f"(FROM {sliced.rows} WHERE {requests.of_kind([outcome.sampled for outcome in requests.outcomes])})"
        sizes = group_sizes(requests, drawn, value, whole) if grouped else {}
        for name, block in blocks.items():
            block["sample"] = _block(requests, [item for item in by_value[name] if item[0].sampled], whole=False)
            if grouped:
                block["sample"]["groups"] = sizes.get(name, {"count": 0, "squares": {}})
    return blocks


def _block(requests: Requests, counted: Counted, whole: bool) -> dict[str, Any]:
    states: Counter[str] = Counter()
    reviews: Counter[str | None] = Counter()
    support: Counter[str | None] = Counter()
    unlabelled: Counter[str | None] = Counter()
    confusion: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    wrong = 0
    for outcome, n in counted:
        states[outcome.state] += n
        support[outcome.label] += n
        if outcome.state != "answered":
            reviews[outcome.review] += n
        elif outcome.right is None:
            unlabelled[outcome.prediction] += n
        else:
            confusion[outcome.label][outcome.prediction] += n
            wrong += 0 if outcome.right else n
    labels: dict[str, Any] = {"labelled": states["answered"] - unlabelled.total(), "unlabelled": unlabelled.total()}
    block: dict[str, Any] = {
        "coverage": {"eligible": states.total(), "answered": states["answered"], "errored": states["errored"]},
        "label_completion": labels,
    }
    if classes := requests.evaluation.classes:
        labels["unlabelled"] = {name: unlabelled[name] for name in classes if name in unlabelled} or 0
        block["support"] = {name: support[name] for name in classes if whole or name in support}
        block["confusion"] = {name: dict(sorted(confusion[name].items())) for name in classes if name in confusion}
    else:
        block["wrong"] = wrong
    if requests.has("review"):
        block["review"] = {key: reviews[key] for key in ("right", "wrong", "unresolved")}
    return block


def _pairs(requests: Requests, sliced: Sliced) -> list[dict[str, Any]]:
    def measures(outcome: Outcome) -> tuple[bool, bool, bool]:
        answered = outcome.state == "answered"
        labelled = answered and outcome.right is not None and (outcome.sampled or not requests.has("sampled"))
        return answered, labelled, labelled and not outcome.right

    engine = requests.engine
    types = {"kind": "INTEGER", "answered": "BOOLEAN", "labelled": "BOOLEAN", "wrong": "BOOLEAN"}
    kinds = engine.constants(types, ((kind, *measures(outcome)) for kind, outcome in enumerate(requests.outcomes)))
    sums = ", ".join(f"sum(n * {key}::INTEGER)" for key in list(types)[1:])
    pairs = list(combinations(sorted(name for name in sliced.dimensions if CROSS not in name), 2))
    found = []
    for first, second in pairs:
        cells = engine.all(
            f"SELECT {sliced.dimensions[first]}, {sliced.dimensions[second]}, sum(n), {sums} "
            f"FROM {sliced.cells} JOIN {kinds} USING (kind) GROUP BY 1, 2 HAVING sum(n) >= ? ORDER BY 3 DESC, "
            "1, 2 LIMIT ?",
            FEWEST_IN_PAIR,
            MOST_PAIRS // len(pairs),
        )
        found.append({"dimensions": [first, second], "cells": sorted(cells)})
    return found


def _curve(requests: Requests, operating: int) -> list[dict[str, Any]]:
    evaluation, policy = requests.evaluation, requests.evaluation.policy
    answerable = [outcome.scope == "eligible" and outcome.has_answer for outcome in requests.outcomes]
    scores = requests.scores("score", policy.direction, answerable) if requests.has("score") else None
    nothing = {"threshold": policy.threshold, "answered": 0, "wrong": 0}
    if scores is None:
        return [nothing] if policy.threshold is not None else []
    levels, answered = scores.levels()
    kept = spread(answered, limits.CURVE_POINTS - (len(answered) + (not operating) > limits.CURVE_POINTS))
    kept = np.union1d(kept, np.flatnonzero(answered == operating))
    parts = [outcome.part(evaluation.positive_class, answered=True) for outcome in requests.outcomes]
    columns: dict[str, Parts] = {"wrong": WRONG, "unlabelled": UNLABELLED}
    columns |= {"fp": ("fp",), "fn": ("fn",)} if evaluation.classes else {}
    counts = {
        key: scores.reaching(levels[kept], [part in members for part in parts]) for key, members in columns.items()
    }
    points = [] if operating else [nothing]
    for position, index in enumerate(kept.tolist()):
        # Under `above` or `below`, the threshold that takes in a score is the next score left out.
        level = levels[index + policy.strict : index + policy.strict + 1]
        threshold = policy.direction * float(level[0]) + 0.0 if len(level) else None
        if answered[index] == operating and policy.threshold is not None:
            threshold = policy.threshold
        point = {"threshold": threshold, "answered": int(answered[index])}
        points.append(point | {key: int(values[position]) for key, values in counts.items()})
    return points
