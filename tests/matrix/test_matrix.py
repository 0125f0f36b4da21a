"""Every design, from its files to its verdict, against the oracle."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
import oracle
import pandas as pd
import pytest
from designs import CLASSES, DESIGNS, RARE, STARS, Design, bundle_of, gates_of, requests_of, write
from oracle import ALPHA, Audit, negated
from pytest import approx
from scipy.stats import binomtest

import releaserecord

STATUSES = ("pass", "unproven", "fail")


@dataclass
class Checked:
    """The requests that count, and what `check` made of their files."""

    design: Design
    now: pd.DataFrame
    before: pd.DataFrame | None
    result: dict

    @property
    def figures(self):
        return self.result["evaluations"]["e"]

    @property
    def stored(self):
        return self.result["bundle"]["evaluations"]["e"]

    def basis(self, rows, metric=None):
        """The rows that a figure is taken from."""
        if self.design.labels == "label-audit" and metric != "coverage" and "audit" in rows:
            return rows[rows.sampled].assign(label=rows.audit[rows.sampled])
        return rows[rows.sampled] if self.design.labels == "sample" and metric != "coverage" else rows

    def blocks(self):
        """The whole test and each slice, as its rows and its figures."""
        yield self.now, self.figures
        for columns in self.design.dimensions:
            slices = {" × ".join(values): rows for values, rows in self.now.groupby(columns)}
            blocks = self.figures["slices"][" × ".join(columns)]
            assert blocks.keys() == slices.keys()
            yield from ((rows, blocks[name]) for name, rows in slices.items())


def _counted(rows):
    return None if rows is None else rows[rows.kept & rows.eligible]


def _within(rows, where):
    for column, value in where.items():
        rows = rows[rows[column] == value]
    return rows


def test_any_two_choices_meet():
    choices = [((one.kind, one.labels), one.grouped, one.baseline, one.filtered, one.crossed) for one in DESIGNS]
    for first, second in combinations(zip(*choices, strict=True), 2):
        assert set(zip(first, second, strict=True)) == set(product(first, second))


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_a_design(tmp_path, design):
    now, before = requests_of(design)
    assessment = releaserecord.check(write(tmp_path, design, now, before))
    assert_figures(Checked(design, _counted(now), _counted(before), assessment.to_json()))


def assert_figures(checked):
    design = checked.design
    assert checked.figures.get("sample_stands_for") == ("requests" if design.is_sampled else None)
    for rows, block in checked.blocks():
        assert_block(checked, rows, block, corrected=design.audited and not design.is_sampled)
    if design.kind == "classes":
        assert_classes(checked)
    assert_pairs_of_slices(checked)
    if design.baseline:
        assert_block(checked, checked.before, checked.figures["baseline"], corrected=False)
        assert_changes(checked)
    assert_gates(checked)


# Counts and rates


def assert_block(checked, rows, block, corrected):
    totals = oracle.totals(rows)
    assert {name: block["counts"][name] for name in totals} == totals
    for metric in oracle.OF_ANSWERS + (oracle.OF_A_CLASS if checked.design.kind == "classes" else []):
        if corrected and metric != "coverage":
            assert_corrected(block["metrics"][metric], _facing(Audit.of(rows), metric))
        else:
            assert_rate(block["metrics"][metric], oracle.rate(checked.basis(rows, metric), metric))
    assert_success(checked, rows, block, corrected)
    if checked.design.grouped:
        assert_rate(block["metrics"]["group_success"], oracle.group_success(rows))
    assert_rate(block["checks"]["polite"], oracle.rate(oracle.by_check(rows, "polite"), "accuracy"))
    stars = block["measures"]["stars"]
    assert (stars["n"], stars["missing"]) == (rows.stars.count(), rows.stars.isna().sum())
    assert stars["mean"] == (approx(rows.stars.mean()) if stars["n"] else None)


def assert_rate(found, rate):
    assert (found["k"], found["n"]) == (rate.known.k, rate.known.n)
    assert found["value"] == (approx(rate.known.value()) if rate.is_defined else None)
    if not rate.is_defined and max(rate.least.n, rate.most.n) == rate.known.n:  # and no missing label could define it
        assert (found["range"], found["interval"]) == (None, None)
        return
    assert found["range"] == approx(rate.range)
    assert found["interval"] == approx(rate.bounds(ALPHA / 2))


def assert_success(checked, rows, block, corrected):
    found, metrics = block["metrics"]["success_rate"], block["metrics"]
    if corrected and block["counts"]["answered"]:
        assert found["interval"] == approx(
            np.multiply(metrics["coverage"]["interval"], metrics["accuracy"]["interval"])
        )
    elif not corrected and len(basis := checked.basis(rows)):
        rate = oracle.rate(basis, "success_rate")
        assert (found["k"], found["n"]) == (rate.least.k, len(basis))
        assert found["interval"] == approx(rate.bounds(ALPHA / 2))


def assert_corrected(found, audit):
    assert [found["n"], found["k"]] == list(np.add(audit.flagged, audit.passed)[1:])
    assert found["range"] == approx(audit.range)
    assert found["interval"] == [negated(audit.turned().upper(ALPHA / 2), 1), audit.upper(ALPHA / 2)]


def _facing(audit, metric):
    return audit.turned() if metric == "accuracy" else audit


def assert_classes(checked):
    answers = checked.now[(checked.now.prediction != "") & (checked.now.label != "")]
    confusion = {label: dict(Counter(rows.prediction)) for label, rows in answers.groupby("label")}
    assert checked.stored["counts"]["confusion"] == confusion
    for name in CLASSES:
        for metric in ("precision", "recall", "f1"):
            rate = oracle.rate(checked.basis(checked.now), metric, name)
            assert_rate(checked.figures["classes"][name][metric], rate)


def assert_pairs_of_slices(checked):
    def searched(rows):
        return rows if checked.design.audited else checked.basis(rows)

    cells = []
    for values, rows in checked.now.groupby(["lang", "tier"]):
        every, labelled = oracle.totals(rows), oracle.totals(searched(rows))
        if len(rows) >= oracle.FEWEST_SEARCHED:
            cells.append([*values, every["eligible"], every["answered"], labelled["labelled"], labelled["wrong"]])
    assert checked.stored["pairs"] == [{"dimensions": ["lang", "tier"], "cells": cells}]
    found = {
        tuple(sorted(one["where"].items())): (one["k"], one["n"], one["p"]) for one in checked.figures["weak_slices"]
    }
    assert found == oracle.weak_slices(searched(checked.now), ["lang", "tier"])


# The baseline


def assert_changes(checked):
    both = checked.before.merge(checked.now, on="id", suffixes=("_before", "_now"))
    table = Counter(zip(_outcomes(both, "_before"), _outcomes(both, "_now"), strict=True))
    fixed = table["wrong", "right"] + table["escalated", "right"]
    broken, lost = table["right", "wrong"], table["right", "escalated"]
    effect = oracle.size_effect(checked.now.group.to_numpy())
    assert checked.figures["baseline"]["paired"] == {
        "requests": len(both),
        "unmatched": len(set(checked.now.group) ^ set(checked.before.group)),
        "fixed": fixed,
        "broken": broken,
        "lost": lost,
        "newly_escalated": sum(n for (before, now), n in table.items() if now == "escalated" != before),
        "newly_answered": sum(n for (before, now), n in table.items() if before == "escalated" != now),
        "p": approx(binomtest(round(fixed / effect), round(fixed / effect) + round((broken + lost) / effect)).pvalue),
    }

    changes = checked.figures["baseline"]["changes"]
    assert ("selective_risk" in changes) != checked.design.audited
    assert "coverage" in changes
    for metric in changes.keys() & {"coverage", "selective_risk", "recall", "f1"}:
        now, before = (oracle.rate(checked.basis(rows, metric), metric) for rows in (checked.now, checked.before))
        value = now.known.value() - before.known.value()
        before = oracle.rate(checked.basis(_on_all(checked, checked.before, checked.now, metric), metric), metric)
        upper = _bound_on_differences(checked, metric)
        assert changes[metric] == {
            "value": approx(value),
            "interval": [negated(upper(before.most, now.least, ALPHA / 2)), upper(now.most, before.least, ALPHA / 2)],
            "paired": upper is oracle.paired,
        }


def _outcomes(both, suffix):
    said, label = both["prediction" + suffix], both["label" + suffix]
    return np.select([said == "", label == "", said == label], ["escalated", "unlabelled", "right"], "wrong")


def _bound_on_differences(checked, metric):
    return oracle.melded if _is_sampled(checked, metric) else oracle.paired


def _is_sampled(checked, metric):
    return checked.design.labels == "sample" and metric not in ("coverage", None)


def _on_all(checked, before, now, metric):
    """The baseline's rows, and those that it was not given. A sample gets its share of them, of no known class."""
    lacking = now[~now.id.isin(before.id)].assign(prediction=oracle.NOT_GIVEN, polite="", stars=np.nan)
    if checked.design.kind != "classes":
        lacking = lacking.assign(label="")
    if _is_sampled(checked, metric):
        share = max(before.sampled.mean(), before.sampled[before.prediction != ""].mean())
        lacking = lacking.head(math.ceil(share * len(lacking))).assign(label="", sampled=True)
    return pd.concat([before, lacking])


# Gates


class Expected(NamedTuple):
    """What the missing labels allow, and the bound. A gate with neither is unproven."""

    range: tuple[float, float] | None = None
    bound: object = None
    higher_is_better: bool = False
    paired: bool | None = None


def assert_gates(checked):
    results = iter(checked.result["gates"])
    for gate in gates_of(checked.design):
        if "gap_at_most" in gate:
            assert_gap(checked, gate, next(results))
            continue
        for _ in range(checked.now[gate["each"]].nunique() if "each" in gate else 1):
            assert_gate(checked, gate, next(results))
    assert next(results, None) is None
    assert checked.result["verdict"] == max((gate["status"] for gate in checked.result["gates"]), key=STATUSES.index)


def assert_gate(checked, gate, found):
    rows = _within(checked.now, found["where"])
    if "worsens_at_most" in gate:
        expected = _against_baseline(checked, gate, rows, _within(checked.before, found["where"]))
    else:
        expected = _against_limit(checked, gate, rows)
    if best := _known_to_miss_the_limit(checked, gate, rows):
        assert (found["status"], found["range"], found["bound"]) == ("fail", approx(best), None), found
        return
    if expected.range is None:
        assert (found["status"], found.get("bound")) == ("unproven", None), found
        return
    assert found["range"] == approx(expected.range), found
    assert (found["bound"], found.get("paired")) == (expected.bound, expected.paired), found

    sign = -1 if expected.higher_is_better else 1
    status = "pass" if sign * found["bound"] <= sign * found["limit"] else "unproven"
    if min(sign * end for end in expected.range) > sign * found["limit"]:
        status = "fail"
    if status == "pass" and found.get("reason") == "left-out-decides":
        assert checked.design.filtered and found["with_left_out"]["status"] != "pass"
        status = "unproven"
    assert found["status"] == status, found
    if found["where"] == {"lang": RARE}:
        assert status != "pass"


def _known_to_miss_the_limit(checked, gate, rows):
    """The figure if only what people found wrong is wrong, where even that misses the limit."""
    if checked.design.labels == "label-audit" and gate.get("metric") == "group_success":
        best = oracle.group_success(rows.assign(label=rows.audit)).range
        return best if best[1] < gate["at_least"] else None
    if not checked.design.audited or checked.design.is_sampled or gate.get("metric") != "cost_per_request":
        return None
    known = rows.assign(label=np.where(rows.audit == "wrong", "wrong", "right"))
    best, _ = oracle.cost(known, bundle_of(checked.design)["evaluations"]["e"]["costs"])
    return best if best[0] > gate["at_most"] else None


def _rate_of(checked, gate, rows):
    if "check" in gate:
        return oracle.rate(oracle.by_check(rows, gate["check"]), "accuracy")
    if gate["metric"] == "group_success":
        return oracle.group_success(rows)
    return oracle.rate(checked.basis(rows, gate["metric"]), gate["metric"], gate.get("class", "a"))


def _rests_on_a_judge(checked, gate):
    return checked.design.audited and gate.get("metric", "coverage") != "coverage"


def _trusted_stars(rows):
    return rows.stars.where(rows.state != "errored")


def _against_limit(checked, gate, rows):
    metric, is_higher = gate.get("metric"), "at_least" in gate
    if "measure" in gate:
        least, most = _trusted_stars(rows).fillna(STARS[0]), rows.stars.fillna(STARS[1])
        bound = oracle.gaffke(-least, -STARS[0], rows.group.to_numpy())
        return Expected((least.mean(), most.mean()), negated(bound), is_higher)
    if _rests_on_a_judge(checked, gate) and (metric == "group_success" or not checked.design.is_sampled):
        if metric not in oracle.OF_ANSWERS:
            return Expected()
        audit = Audit.of(rows)
        bound = audit.upper(ALPHA)
        return Expected(_facing(audit, metric).range, negated(bound, 1) if is_higher else bound, is_higher)
    if metric == "cost_per_request":
        if checked.basis(rows).empty:
            return Expected()
        allowed, bound = oracle.cost(checked.basis(rows), bundle_of(checked.design)["evaluations"]["e"]["costs"])
        return Expected(allowed, approx(bound))
    rate = _rate_of(checked, gate, rows)
    if not rate.is_defined:
        return Expected()
    low, high = rate.bounds(ALPHA)
    return Expected(rate.range, approx(low if is_higher else high), is_higher)


def _against_baseline(checked, gate, now, before):
    before = _on_all(checked, before, now, gate.get("metric"))
    if "measure" in gate:
        most = _trusted_stars(before).fillna(STARS[1]) - _trusted_stars(now).fillna(STARS[0])
        least = before.stars.fillna(STARS[0]) - now.stars.fillna(STARS[1])
        bound = oracle.gaffke(most, STARS[1] - STARS[0], now.group.to_numpy())
        return Expected((least.mean(), most.mean()), bound, paired=True)
    if _rests_on_a_judge(checked, gate):
        return Expected()
    worse, better = _rate_of(checked, gate, now), _rate_of(checked, gate, before)
    if gate.get("metric", "accuracy") in oracle.HIGHER_IS_BETTER:
        worse, better = better, worse
    allowed = (worse.least.value() - better.most.value(), worse.most.value() - better.least.value())
    upper = _bound_on_differences(checked, gate.get("metric"))
    return Expected(allowed, upper(worse.most, better.least), paired=upper is oracle.paired)


def assert_gap(checked, gate, found):
    if _rests_on_a_judge(checked, gate) and not checked.design.is_sampled:
        assert found["status"] == "unproven"
        return
    rates = [_rate_of(checked, gate, rows) for _, rows in checked.now.groupby(gate["each"])]
    uppers = [oracle.melded(first.most, second.least) for first, second in permutations(rates, 2)]
    assert found["bound"] == max(uppers, key=lambda bound: bound.expected)
    is_met = found["status"] == "pass" or (checked.design.filtered and found.get("reason") == "left-out-decides")
    assert is_met == (found["bound"] <= gate["gap_at_most"]), found
    if found["status"] == "fail":
        assert -min(bound.expected - bound.abs for bound in uppers) > gate["gap_at_most"]
