"""Made-up bundles that strain the documents' layout."""

import random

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
    scored_rows,
    sliced,
)

LONG = "Donaudampfschifffahrtsgesellschaftskapitän" * 8
NAMES = ["客户支持路由器", "موجه الدعم الفني", "Маршрутизатор", "सहायता राउटर", "ทดสอบ 🙂", LONG[:120], "<b>&amp;</b>"]
MARKUP = '<script>alert(1)</script><img src="x"> {{ 7 * 7 }} --> \u202e \x1b[31m \U0010fffd'


def many_classes():
    draw, names = random.Random(1), [f"intent_{number:02}_card_payment" for number in range(77)]
    labels = draw.choices(names, k=6000)
    rows = [[label, label if draw.random() < 0.85 else draw.choice([*names, ""])] for label in labels]
    return edit(CLASS_ROWS, {E + "classes": names, E + "positive_class": names[3]}), {
        "rows": [["label", "prediction"], *rows]
    }


def many_slices():
    draw = random.Random(2)
    rows = [
        [f"store {n % 500}", draw.choices(["right", "wrong", "escalated", ""], [80, 3, 15, 2])[0]]
        for n in range(20_000)
    ]
    changes = sliced("store") | {E + "gates.0": {"metric": "selective_risk", "at_most": "15%", "each": "store"}}
    return edit(ROWS, changes), {"rows": [["store", "outcome"], *rows]}


def strange_names():
    draw = random.Random(3)
    rows = [[name, draw.choice([name] * 6 + NAMES + [""]), draw.choice(NAMES)] for name in draw.choices(NAMES, k=900)]
    changes = sliced("地域") | {E + "classes": NAMES, E + "positive_class": NAMES[1], "sign_off": ["安全", "qualité"]}
    changes |= {
        "release.system": f"{NAMES[0]} {LONG}",
        "release.owner": NAMES[1],
        "release.purpose": f"{MARKUP} {LONG} " * 3,
    }
    changes |= {"release.limitations": [f"{name} {LONG}" for name in NAMES] * 3, "queue.owner": LONG}
    return edit(CLASS_ROWS, changes), {"rows": [["label", "prediction", "地域"], *rows]}


def crowded():
    """Several kinds of evaluation at once, with a queue that cannot cope."""
    enriched = edit(CLASSES, {E + "dataset.sampling": "enriched", E + "dataset.prevalence": "1%"})["evaluations"]["e"]
    enriched["gates"] += [{"metric": "precision", "at_least": "50%"}, {"metric": "fn", "at_most": 12}]
    enriched["gates"] += [
        {"metric": "cost_per_request", "at_most": 4},
        {"metric": "label_completion", "at_least": "98%"},
    ]
    compared = edit(ROWS, THRESHOLD | {E + "baseline": {"name": "v1", "rows": "old.csv"}})["evaluations"]["e"]
    compared["baseline"]["abstention"] = "never"
    compared["baseline"]["unchanged"] = "Only the threshold is new."
    compared["gates"].append({"metric": "coverage", "worsens_at_most": "2%"})
    ranking = edit(RANKING, {E + "rows.path": "hits.csv"})["evaluations"]["e"]
    shifts = [{"days": "mon-fri", "from": "09:00", "to": "17:00", "reviewers": 60}]
    changes = {"evaluations": {"agent": compared, "alarms": enriched, "retrieval": ranking}} | logged()
    changes |= {"queue.capacity.reviewers": DROP, "queue.capacity.shifts": shifts}
    hits = [
        ["group", "rank", "outcome"],
        *([q, r, ["1", "0", "1", ""][(q * r) % 4]] for q in range(50) for r in (1, 2, 3)),
    ]
    log = "id,arrived,started,resolved\n1,2026-03-19 09:00,2026-03-19 10:00,2026-03-19 10:05\n2,2026-03-19 09:30,,\n"
    return edit(UNSLICED, changes), {"rows": scored_rows(2000), "old": scored_rows(2000), "hits": hits, "log": log}


def agent(audited=True):
    """A judge and its audit, checks, measures, and a gap, beside a regression suite."""
    draw = random.Random(4)
    rows = [["id", "language", "outcome", "person", "faithful", "leak", "ms", "rating"]]
    for n in range(1200):
        right = draw.random() < 0.95
        judged = right if draw.random() < 0.97 else not right
        checked = int(right) if audited and n % 4 == 0 else ""
        scores = [round(draw.betavariate(30, 2), 2), int(draw.random() < 0.004)]
        measured = [round(draw.lognormvariate(6.5, 0.55)), draw.choices([1, 2, 3, 4, 5], [1, 2, 10, 37, 50])[0]]
        rows.append([f"r{n}", draw.choice(["en", "de", "fr"]), int(judged), checked, *scores, *measured])
    changes = sliced("language") | {
        "release.details": {"commit": "0a1b2c3", "Risk tier": "2"},
        E + "dataset.judge": "model-x",
        E + "rows.columns": {"audit": "person"} if audited else {},
        E + "checks": {
            "grounded": {"column": "faithful", "at_least": 0.8, "judge": "model-y"},
            "no_leak": {"column": "leak", "expect": False},
        },
        E + "measures": {
            "latency": {"column": "ms", "unit": "ms"},
            "helpful": {"column": "rating", "unit": "stars", "range": [1, 5]},
        },
        E + "gates": [
            {"metric": "selective_risk", "at_most": "12%"},
            {"metric": "coverage", "at_least": "90%"},
            {"check": "grounded", "at_least": "95%"},
            {"check": "no_leak", "each": "language", "gap_at_most": "3%"},
            {"measure": "latency", "percentile": 95, "at_most": 2000},
            {"measure": "helpful", "at_least": 4.2},
        ],
    }
    bundle = edit(ROWS, changes)
    suite = {E + "dataset.split": "regression", E + "dataset.sampling": "curated", E + "dataset.name": "known cases"}
    suite |= {E + "costs": DROP, E + "rows.path": "known.csv", E + "gates": [{"metric": "wrong", "at_most": 0}]}
    bundle["evaluations"]["known"] = edit(ROWS, suite)["evaluations"]["e"]
    return bundle, {"rows": rows, "known": [["id", "outcome"], *([f"k{n}", 1] for n in range(25))]}


SPECIMENS = {
    "pass": lambda: (ANSWERS, {}),
    "fail": lambda: (edit(ANSWERS, {E + "gates.0.at_most": "0.5%", "queue.capacity.reviewers": 5}), {}),
    "unproven": lambda: (edit(CLASSES, {E + "gates.0.at_least": "80%"}), {}),
    "nothing answered": lambda: (edit(UNSLICED, {E + "counts": counts(40, 0, 0)}), {}),
    "77 classes": many_classes,
    "500 slices": many_slices,
    "strange names": strange_names,
    "crowded": crowded,
    "agent": agent,
}
