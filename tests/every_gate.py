"""Made-up evaluations of every kind, and every gate that could be typed for them, whether or not it makes sense."""

import random
from itertools import product

from world import CLASS_ROWS, DROP, RANKING, ROWS, E, assessed, counts, edit, sliced

import releaserecord
from releaserecord.record.documents.record import Record
from releaserecord.record.metrics import METRICS
from releaserecord.report.documents import record_document
from releaserecord.report.layout.document import Layout

OPTIONS = {
    "kind": ["answers", "classes", "equal classes", "ranking"],
    "baseline": ["none", "rows", "other rows", "typed"],
    "groups": [False, True],
    "judge": ["none", "unchecked", "audited"],
    "test": ["random", "enriched", "regression"],
    "rows": ["whole", "with gaps", "unanswered"],
}
_MEASURES = {
    "stars": {"column": "stars", "unit": "stars", "range": [1, 5], "better": "higher", "over": "answers"},
    "delay": {"column": "ms", "unit": "ms", "range": [0, 1000], "better": "lower"},
    "no_range": {"column": "ms", "better": "lower"},
    "no_direction": {"column": "ms", "range": [0, 1000]},
}
_EQUAL = {E + "positive_class": "none", E + "costs": ROWS["evaluations"]["e"]["costs"], E + "gates.0.class": "each"}
_BUNDLES = {"answers": ROWS, "classes": CLASS_ROWS, "equal classes": edit(CLASS_ROWS, _EQUAL), "ranking": RANKING}
_SCOPES = [{}, {"each": "language"}, {"where": {"language": "de"}}, {"where": {"language": "xx"}}]
_RULES = ["at_least", "at_most", "worsens_at_most", "gap_at_most"]


def every_gate(draw):
    """Each subject, with each rule, in each scope. The limits are drawn, so that all three statuses arise."""
    subjects = [{"metric": name} for name in METRICS]
    subjects += [{"metric": name, "class": ["a", "b"]} for name in ("recall", "fp", "coverage")]
    subjects += [{"metric": name, "class": "each"} for name in ("precision", "fn")]
    subjects += [{"check": "polite"}, {"check": "undeclared"}, {"measure": "undeclared"}]
    subjects += [{"measure": name} | more for name in _MEASURES for more in ({}, {"percentile": 90})]
    combinations = product(subjects, _RULES, _SCOPES)
    return [subject | scope | {rule: _limit(subject, rule, draw)} for subject, rule, scope in combinations]


def _limit(subject, rule, draw):
    if rule == "gap_at_most" or "check" in subject or ("metric" in subject and METRICS[subject["metric"]].is_a_share):
        return draw.choice(["1%", "15%", "60%", "88%"])
    return draw.choice([1, 4, 40, 950])


def _rows(world, draw, prefix="r"):
    gaps = 0.05 if world["rows"] == "with gaps" else 0

    def unless_missing(value):
        return "" if draw.random() < gaps else value

    table = []
    for n in range(120):
        language = ["en", "de", "fr"][n // 2 % 3]
        is_answered = draw.random() < 0.9 and not (world["rows"] == "unanswered" and language == "de")
        is_right = draw.random() < 0.9
        row = {"id": f"{prefix}{n}", "language": language, "polite": unless_missing(int(draw.random() < 0.9))}
        row |= {"ms": unless_missing(draw.randrange(1000)), "stars": unless_missing(draw.choice([3, 4, 5, 5]))}
        if world["groups"]:
            row["group"] = f"{prefix}-task{n // 2}"
        if world["kind"] == "ranking":
            query = row | {"group": row.pop("id")}
            for rank in (1, 2, 3):
                table.append(query | {"rank": rank, "outcome": unless_missing(int(draw.random() < 0.7))})
        elif world["kind"].endswith("classes"):
            label = "abc"[n // 6 % 3]  # the same in a baseline
            prediction = label if is_right else draw.choice("abc")
            row["positive_score"] = (n % 10 + 5 * (prediction == "a")) / 15
            table.append(row | {"label": unless_missing(label), "prediction": prediction if is_answered else ""})
        else:
            if world["judge"] == "audited":
                row["audit"] = int(is_right) if is_answered and n % 2 else ""
            table.append(row | {"outcome": unless_missing(int(is_right)) if is_answered else "escalated"})
    return [list(table[0]), *(list(row.values()) for row in table)]


def _typed_baseline(kind):
    if kind == "answers":
        return counts(120, 100, 10)
    whole = {"coverage": {"eligible": 120, "answered": 120}}
    if kind == "ranking":
        return whole | {"label_completion": {"labelled": 360, "unlabelled": 0}, "relevant": 260}
    confusion = {"a": {"a": 35, "b": 5}, "b": {"b": 40}, "c": {"a": 4, "c": 36}}
    labels = {"labelled": 120, "unlabelled": 0}
    return whole | {"label_completion": labels, "support": dict.fromkeys("abc", 40), "confusion": confusion}


def bundle_of(world, draw):
    """A valid bundle and its files. `world` has one choice for each of `OPTIONS`."""
    changes = sliced("language") | {E + "checks": {"polite": {"column": "polite"}}, E + "measures": _MEASURES}
    files = {"rows": _rows(world, draw)}
    if world["judge"] != "none":
        changes |= {E + "dataset.judge": "model-x", E + "checks.polite.judge": "model-y"}
        changes[E + "measures.stars.judge"] = "model-z"
    if world["baseline"] == "typed":
        changes[E + "baseline"] = {"name": "v1", "counts": _typed_baseline(world["kind"])}
    elif world["baseline"] != "none":
        changes[E + "baseline"] = {"name": "v1", "rows": "old.csv"}
        files["old"] = _rows(world, draw, "r" if world["baseline"] == "rows" else "other")
    if world["test"] == "enriched" and world["kind"] == "classes":
        changes |= {E + "dataset.sampling": "enriched", E + "dataset.prevalence": "5%"}
    bundle = edit(_BUNDLES[world["kind"]], changes)
    if world["test"] == "regression" and world["kind"] != "ranking":
        bundle["evaluations"]["main"] = edit(bundle, {})["evaluations"]["e"]
        suite = {E + "dataset.split": "regression", E + "costs": DROP, E + "gates": [{"metric": "wrong", "at_most": 0}]}
        bundle = edit(bundle, suite)
    return bundle, files


def judged(folder, world, seed, share=1.0):
    """Types this share of every gate, and assesses those that are accepted. Any other problem is raised."""
    draw = random.Random(seed)
    bundle, files = bundle_of(world, draw)
    gates = bundle["evaluations"]["e"]["gates"] + [gate for gate in every_gate(draw) if draw.random() < share]
    while True:
        try:
            return assessed(folder, edit(bundle, {E + "gates": gates}), **files)
        except releaserecord.Refusal as refusal:
            places = [problem.place for problem in refusal.problems]
            refused = {place[3] for place in places if len(place) > 3 and place[2] == "gates"}
            if not refused:
                raise
            gates = [gate for index, gate in enumerate(gates) if index not in refused]


def html_of(assessment):
    """The record's page, with no signing."""
    issuer = {"name": "Test ci", "certificate_sha256": "0" * 64}
    record = Record(**assessment.to_json(), evidence=[], issuer=issuer, issued_at="2026-03-02T12:00:00Z", tool="test")
    return record_document(record, assessment, "0" * 64).render(Layout(sealed=b"{}"))
