"""Made-up files and bundles for the benchmark."""

import json
from pathlib import Path

import duckdb

WORK = Path(__file__).parent.resolve() / ".work"
DIMENSIONS = {"language": 12, "tier": 3, "channel": 5, "region": 8}
THRESHOLD = 0.1
CONSTANT = {"reviewers": 30, "handling_time": "6 min", "measured_on": "Made up."}
SHIFTS = [
    {"days": "mon-sun", "from": "06:00", "to": "22:00", "reviewers": 36},
    {"days": "mon-sun", "from": "22:00", "to": "06:00", "reviewers": 14},
]


def _copy(name, select):
    if not (WORK / name).exists():
        duckdb.sql(f"SET enable_progress_bar = false; COPY ({select}) TO '{WORK / 'partial.csv'}'")
        (WORK / "partial.csv").rename(WORK / name)
    return name


def rows(count, distinct=False, prefix="t"):
    """Scores have six decimals, or are all different."""
    score = f"(i * 7368787 % {count}) / {count}" if distinct else "hash(i, 3) % 1000000 / 1000000"
    slices = ", ".join(f"'{name}' || hash(i, '{name}') % {size} AS {name}" for name, size in DIMENSIONS.items())
    classes = "['search', 'sql', 'ask_human']"
    return _copy(
        f"{prefix}-{count}{'-distinct' * distinct}.csv",
        f"""SELECT '{prefix}' || i AS id, {classes}[1 + (hash(i, 1) % 3)::INTEGER] AS label,
            CASE WHEN hash(i, 2) % 12 = 0 THEN {classes}[1 + (hash(i, 4) % 3)::INTEGER] ELSE label END AS prediction,
            {score} AS score, {slices} FROM range({count}) AS numbers(i)""",
    )


def log(count):
    return _copy(
        f"log-{count}.csv",
        f"""SELECT 'e' || i AS id, TIMESTAMP '2026-01-05' + to_seconds(i * 17) AS arrived,
            arrived + to_seconds((hash(i, 1) % 600)::INTEGER) AS started,
            started + to_seconds(60 + (hash(i, 2) % 600)::INTEGER) AS resolved FROM range({count}) AS numbers(i)""",
    )


def bundle(name, path, replay=False, log_path=None, **more):
    evaluation = {
        "kind": "classes",
        "classes": ["search", "sql", "ask_human"],
        "positive_class": "ask_human",
        "sent_to_people": ["ask_human"],
        "dataset": {
            "name": "bench",
            "split": "held_out",
            "sampling": "random",
            "eligibility": "All.",
            "labels": "Made up.",
        },
        "abstention": {"signal": "score", "threshold": THRESHOLD, "chosen_on": "development"},
        "rows": {"path": path, "slices": list(DIMENSIONS)},
        "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 99, "wrong_answer": 15, "escalation": 6},
        "gates": [{"metric": "recall", "at_least": "80%"}, {"metric": "coverage", "at_least": "85%"}],
    }
    queue = {"owner": "Support", "wait_target": {"within": "15 min", "share": "90%"}, "fallback": "An email."}
    queue |= {"unresolved": 0, "load": {"requests_per_hour": 500}, "capacity": CONSTANT}
    if replay:
        queue["load"]["by_hour"] = [1] * 6 + [3] * 16 + [1] * 2
        queue["capacity"] = CONSTANT | {"reviewers": None, "shifts": SHIFTS}
    if log_path:
        queue |= {"timezone": "Asia/Tokyo", "log": {"path": log_path, "as_of": "2026-12-01"}}
    release = {"system": "bench", "version": "1", "purpose": "A made-up benchmark.", "owner": "Bench"}
    document = {"format": 1, "release": release, "evaluations": {"e": evaluation | more}, "queue": queue}
    (WORK / f"{name}.json").write_text(json.dumps(document))
    return f"{name}.json"
