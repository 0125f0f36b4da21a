"""Made-up files and bundles for the benchmark."""

import json
import shutil
from pathlib import Path

import duckdb
import openpyxl

WORK = Path(__file__).parent.resolve() / ".work"
DIMENSIONS = {"language": 12, "tier": 3, "channel": 5, "region": 8}
THRESHOLD = 0.1
CONSTANT = {"reviewers": 30, "handling_time": "6 min", "measured_on": "Made up."}
SHIFTS = [
    {"days": "mon-sun", "from": "06:00", "to": "22:00", "reviewers": 36},
    {"days": "mon-sun", "from": "22:00", "to": "06:00", "reviewers": 14},
]
CHECKS = {
    "grounded": {"column": "faithfulness", "at_least": 0.05},
    "no_leak": {"column": "leak", "expect": False},
    "polite": {"column": "is_polite", "expect": True},
    "valid": {"column": "is_valid", "expect": True},
    "cited": {"column": "is_cited", "expect": True},
}
MEASURES = {"latency": {"column": "ms", "unit": "ms"}, "helpful": {"column": "rating", "range": [1, 5]}}


def _copy(name, select):
    """The name's suffix gives the format."""
    if not (WORK / name).exists():
        partial = WORK / f"partial-{name}"
        duckdb.sql(f"SET enable_progress_bar = false; COPY ({select}) TO '{partial}'")
        partial.rename(WORK / name)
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


def parquet_rows(count):
    return _copy(f"t-{count}.parquet", f"FROM '{WORK / rows(count)}'")


def unscored_answers(count):
    """Answers that are right or wrong, with the usual ids and slices."""
    return _copy(
        f"unscored-{count}.csv",
        f"""SELECT id, CASE WHEN label = prediction THEN 'right' ELSE 'wrong' END AS outcome, {", ".join(DIMENSIONS)}
            FROM '{WORK / rows(count)}'""",
    )


def scored_rows(count):
    """The usual rows, with a `positive_score` that is nearly always different."""
    score = "hash(id, 5) % 1000000000 / 1e9 + (label = 'ask_human')::INTEGER * 0.6"
    return _copy(f"scored-{count}.csv", f"SELECT *, round({score}, 9) AS positive_score FROM '{WORK / rows(count)}'")


def grouped_rows(count):
    """Ten rows to a `conversation`, far apart in the file. A conversation spans slices, which is the slowest case."""
    source = WORK / rows(count)
    conversation = f"'g' || substr(id, 2)::BIGINT % {count // 10}"
    return _copy(f"grouped-{count}.csv", f"SELECT *, {conversation} AS conversation FROM '{source}'")


def rows_with_task(count):
    """Each row has one of 300 values in `task`."""
    return _copy(f"tasks-{count}.csv", f"SELECT *, 'task' || hash(id) % 300 AS task FROM '{WORK / rows(count)}'")


def agent_rows(count):
    """The usual columns, and those of `CHECKS` and `MEASURES`. Nearly every latency is different."""
    return _copy(
        f"agent-{count}.csv",
        f"""SELECT *, hash(id, 1) % 100 / 100 AS faithfulness, hash(id, 2) % 200 = 0 AS leak,
            hash(id, 3) % 50 > 0 AS is_polite, hash(id, 4) % 40 > 0 AS is_valid, hash(id, 5) % 30 > 0 AS is_cited,
            hash(id, 6) % 2000000 / 1000 AS ms, 1 + hash(id, 7) % 5 AS rating FROM '{WORK / rows(count)}'""",
    )


def judged_rows(count):
    """A judge's grades, nearly all different, of which people gave one in a thousand their own."""
    return _copy(
        f"judged-{count}.csv",
        f"""SELECT id, score, {", ".join(DIMENSIONS)}, 1 + hash(id, 1) % 4000000 / 1000000 AS stars,
            CASE WHEN hash(id, 2) % 1000 = 0 THEN round(stars) END AS audit FROM '{WORK / rows(count)}'""",
    )


def long_answers(count):
    """Labels and predictions of 50 kB each, all different."""
    return _copy(
        f"answers-{count}.csv",
        f"""SELECT 'a' || i AS id, 'Answer ' || i || repeat(' Made up. ', 5000) || 'End' AS label,
            CASE WHEN i % 10 = 0 THEN 'Not ' || label ELSE label END AS prediction FROM range({count}) AS numbers(i)""",
    )


def wide_rows(count, unused):
    """The usual columns, and `unused` more of three digits each."""
    name = f"wide-{count}-{unused}.csv"
    if not (WORK / name).exists():
        header, *lines = (WORK / rows(count)).read_text().splitlines()
        header += "".join(f",feature{index}" for index in range(unused))
        (WORK / f"{name}.partial").write_text("\n".join([header, *(line + ",123" * unused for line in lines)]) + "\n")
        (WORK / f"{name}.partial").rename(WORK / name)
    return name


def sheet(far_cell=None):
    """A hundred rows. `far_cell` is formatted and empty, as a stray click leaves one."""
    name = f"sheet-{far_cell or 'plain'}.xlsx"
    if not (WORK / name).exists():
        book = openpyxl.Workbook()
        for line in (WORK / rows(100)).read_text().splitlines():
            book.active.append(line.split(","))
        if far_cell:
            book.active[far_cell].number_format = "0.00"
        book.save(WORK / name)
    return name


def attempted_log(count):
    """Open requests, each with an action that was attempted."""
    return _copy(
        f"attempted-{count}.csv",
        f"""SELECT 'e' || i AS id, TIMESTAMP '2026-01-05' + to_seconds(i * 17) AS arrived, NULL AS started,
            NULL AS resolved, 'Refund made-up order ' || i AS action, 'attempted' AS action_state
            FROM range({count}) AS numbers(i)""",
    )


def remove(name):
    shutil.rmtree(WORK / name, ignore_errors=True)


def log(count):
    return _copy(
        f"log-{count}.csv",
        f"""SELECT 'e' || i AS id, TIMESTAMP '2026-01-05' + to_seconds(i * 17) AS arrived,
            arrived + to_seconds((hash(i, 1) % 600)::INTEGER) AS started,
            started + to_seconds(60 + (hash(i, 2) % 600)::INTEGER) AS resolved FROM range({count}) AS numbers(i)""",
    )


def bundle(name, path, replay=False, log_path=None, mapping=None, **more):
    """Writes a bundle, and gives its name. `mapping` adds keys to `rows`, and `more` to the evaluation."""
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
        "rows": {"path": path, "slices": list(DIMENSIONS)} | (mapping or {}),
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


def judged_bundle(name, path):
    """Scores from a judge, under a threshold."""
    stars = {"range": [1, 5], "better": "higher", "judge": "a made-up model"}
    keys = dict.fromkeys(["classes", "positive_class", "sent_to_people", "costs"])
    keys |= {"kind": "scores", "quality": "stars", "measures": {"stars": stars}, "no_costs": "Made up."}
    gates = [{"measure": "stars", "at_least": 2.8}, {"metric": "coverage", "at_least": "85%"}]
    return bundle(name, path, gates=gates, **keys)


def agent_bundle(name, path, checks=None, measures=None):
    """The usual bundle, with a gate on each check, and on `MEASURES` if they are given."""
    gates = [{"metric": "recall", "at_least": "80%"}, {"metric": "coverage", "at_least": "85%"}]
    gates += [{"check": check, "at_least": "90%"} for check in checks or {}]
    if measures:
        gates += [{"measure": "latency", "percentile": 95, "at_most": 1950}, {"measure": "helpful", "at_least": 2.5}]
    return bundle(name, path, checks=checks or {}, measures=measures or {}, gates=gates)


def equal_classes_bundle(count, classes):
    """The usual rows with so many named classes, none of them positive. A mistake is one of the next three classes."""
    path = _copy(
        f"classes-{classes}-{count}.csv",
        f"""SELECT * REPLACE (hash(id) % {classes} AS label,
            (hash(id) % {classes} + (label != prediction)::INTEGER * (1 + hash(score) % 3)) % {classes} AS prediction)
            FROM '{WORK / rows(count)}'""",
    )
    gates = [{"metric": "macro_f1", "at_least": "80%"}, {"metric": "recall", "class": "each", "at_least": "75%"}]
    return bundle(
        f"classes-{classes}",
        path,
        classes={number: f"intent {number}" for number in range(classes)},
        positive_class="none",
        sent_to_people="none",
        costs={"unit": "minutes", "wrong_answer": 15, "escalation": 6},
        gates=[*gates, {"metric": "coverage", "at_least": "85%"}],
    )


def answers_bundle(name, path, slices=()):
    only_for_classes = dict.fromkeys(["classes", "positive_class", "sent_to_people"])
    return bundle(
        name,
        path,
        kind="answers",
        abstention="never",
        rows={"path": path, "slices": list(slices)},
        no_slices=None if slices else "The answers are made up.",
        costs={"unit": "minutes", "wrong_answer": 15, "escalation": 6},
        gates=[{"metric": "accuracy", "at_least": "80%"}],
        **only_for_classes,
    )


SCORES = {
    "ratings": ("1 + hash(id) % 5 AS quality", {"range": [1, 5], "better": "higher"}, {"at_least": 2.5}),
    "predictions": (
        "hash(id, 1) % 100000 / 100 AS label, hash(id, 1) % 100000 / 100 + 80 * (score - 0.5) AS prediction",
        {"of": "absolute_error", "range": [0, 100]},
        {"at_most": 25},
    ),
}
"""The columns, the measure, and its limit. Nearly every prediction's error is different."""


def scores_bundle(job, count):
    columns, measure, limit = SCORES[job]
    path = _copy(f"{job}-{count}.csv", f"SELECT id, {columns}, {', '.join(DIMENSIONS)} FROM '{WORK / rows(count)}'")
    keys = dict.fromkeys(["classes", "positive_class", "sent_to_people", "costs"])
    keys |= {"kind": "scores", "quality": "quality", "measures": {"quality": measure}, "abstention": "never"}
    return bundle(job, path, no_costs="Made up.", gates=[{"measure": "quality"} | limit], **keys)
