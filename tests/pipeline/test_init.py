"""What `init` proposes for made-up files is read by `check`, once a person's decisions are filled in."""

import json
import re

import duckdb
import pytest
import yaml
from made_up_files import SAMPLES, inspect_log, lm_eval_log, promptfoo_log, workbook
from world import run, save

import releaserecord

DECISIONS = {
    "split": "held_out",
    "sampling": "random",
    "at_least": "0.5",
    "at_most": "99%",
    "share": "90%",
    "within": "1h",
    "route": "review",
    "capacity": "unmeasured",
    "chosen_on": "autumn",
    "abstention": "never",
    "sent_to_people": "none",
    "judge": "none",
}
REPLY = "I am sorry, but I cannot help with that."


def started(folder, name="rows.csv", *options):
    ran = run("init", folder, "--from", folder / name, *options)
    assert ran.code == 0, ran.err
    return yaml.load((folder / "bundle.yaml").read_text(), yaml.BaseLoader)["evaluations"]["main"]


def checked(folder, **decisions):
    path = folder / "bundle.yaml"
    decided = DECISIONS | decisions
    text = path.read_text().replace(" costs: TODO", " no_costs: Made up.")
    path.write_text(re.sub(r"(\w+): TODO", lambda todo: f"{todo[1]}: {decided.get(todo[1], 3)}", text))
    return releaserecord.check(path)


def right_and_wrong(folder, **decisions):
    counts = checked(folder, **decisions).evaluations["main"].counts
    return counts.right, counts.wrong


def table(names=(), cells=lambda n: ()):
    return [["id", *names, "correct"], *([f"r{n}", *cells(n), int(n % 4 > 0)] for n in range(20))]


def as_json(cases):
    return [{"name": f"case_{n}", "input": REPLY, "success": n % 4 > 0} | cases(n) for n in range(20)]


def metrics(n):
    return {"metricsData": [{"name": "Faithfulness", "score": n / 20, "success": True, "reason": REPLY}]}


FILES = {
    "repeated header": ("r.csv", table(["note", "Note"], lambda n: "ab")),
    "total in an unused column": ("r.csv", table(["topic"], lambda n: ["Total" if n == 19 else f"t{n}"])),
    "wide": ("r.csv", table([f"x{n}" for n in range(3000)], lambda n: [n] * 3000)),
    "title": ("r.csv", [["Model", "made-up"], [], *table()]),
    "huge column": ("r.csv", table(["trace"], lambda n: [f"step {n} " * 30_000])),
    "unused field twice": ("r.json", json.dumps(as_json(lambda n: {"a.b": 1, "a": {"b": 2}}))),
    "deepeval": (
        "r.json",
        json.dumps({"testRunData": {"testCases": as_json(metrics), "metricsScores": [{"metric": "Faithfulness"}]}}),
    ),
    "mlflow": (
        "r.json",
        json.dumps(
            {"columns": ["inputs", "correctness/value"], "data": [[REPLY, "yes" if n % 4 else "no"] for n in range(20)]}
        ),
    ),
    "ragas": (
        "r.jsonl",
        "\n".join(
            json.dumps({"retrieved_contexts": [REPLY], "reference": REPLY, "exact_match": int(n % 4 > 0)})
            for n in range(20)
        ),
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_init_reads_what_check_reads(tmp_path, kind):
    name, content = FILES[kind]
    save(tmp_path, {}, **{name: content})
    assert "score" not in started(tmp_path, name)["rows"].get("columns", {})
    assert "sorry" not in (tmp_path / "bundle.yaml").read_text()
    assert right_and_wrong(tmp_path, size=20) == (15, 5)


@pytest.mark.parametrize(("others", "options"), [({}, ()), ({"Old": table()[:5]}, ("--sheet", "Test"))])
def test_sheets(tmp_path, others, options):
    workbook(tmp_path / "r.xlsx", Test=table(), **others)
    started(tmp_path, "r.xlsx", *options)
    assert right_and_wrong(tmp_path) == (15, 5)


def test_parquet_with_odd_columns(tmp_path):
    odd = "'\\xFF'::BLOB AS image, [i, i] AS vector, MAP {'k': i} AS tags"
    duckdb.sql(f"COPY (SELECT i AS id, i % 4 > 0 AS correct, {odd} FROM range(20) t(i)) TO '{tmp_path}/r.parquet'")
    started(tmp_path, "r.parquet")
    assert right_and_wrong(tmp_path) == (15, 5)


@pytest.mark.parametrize(("name", "size"), [("chunked.eval", 2), (SAMPLES, 3), ("out.jsonl", 6)])
def test_harnesses(tmp_path, name, size):
    inspect_log(tmp_path, "chunked.eval", ["C", "I"])
    lm_eval_log(tmp_path)
    promptfoo_log(tmp_path, "out.jsonl")
    started(tmp_path, name)
    assert all(right_and_wrong(tmp_path, size=size, filter="strict", provider="shy"))


def test_a_repeated_column_with_a_roles_name_is_left_to_the_user(tmp_path):
    save(tmp_path, {}, rows=table(["score", "score"], lambda n: [n, n]))
    assert started(tmp_path)["rows"]["columns"]["score"] == "TODO"
    assert right_and_wrong(tmp_path, score="none") == (15, 5)


@pytest.mark.parametrize("name", ["judge", "label"])
def test_a_column_whose_values_look_like_verdicts_is_only_a_candidate(tmp_path, name):
    save(tmp_path, {}, rows=[["id", name], *([n, "correct" if n % 4 else "incorrect"] for n in range(20))])
    assert started(tmp_path)["rows"]["columns"]["outcome"] == "TODO"
    assert f"Perhaps one of [{name}]" in (tmp_path / "bundle.yaml").read_text()
    assert right_and_wrong(tmp_path, outcome=name) == (15, 5)


@pytest.mark.parametrize("name", ["p_spam", "probability"])
def test_a_lone_probability_is_the_positive_score(tmp_path, name):
    save(tmp_path, {}, rows=[["label", name], *(["spam" if n > 4 else "ham", n / 20] for n in range(20))])
    assert started(tmp_path)["rows"]["columns"] == {"label": "label", "positive_score": name}
    assert right_and_wrong(tmp_path, positive_class="spam") == (15, 5)


@pytest.mark.parametrize("label", ["billing", REPLY])
@pytest.mark.parametrize("column", ["prediction", "outcome", "result"])
def test_no_reply_is_copied(tmp_path, label, column):
    save(tmp_path, {}, rows=[["label", column, REPLY], *[[label, REPLY, 5], ["other", "other", 5]] * 10])
    assert started(tmp_path)["kind"] in ("answers", "TODO")
    assert "sorry" not in (tmp_path / "bundle.yaml").read_text()


def test_a_queue_log_goes_under_the_queue(tmp_path):
    times = [[f"2026-03-02 {hour}:{minute}:00" for minute in (10, 15, 20)] for hour in range(10, 20)]
    log = [["ticket", "Created at", "picked_up", "closed_at", "sla_met"], *([n, *t, 1] for n, t in enumerate(times))]
    save(tmp_path, {}, log=log)
    assert "look like a queue log" in run("init", tmp_path, "--from", tmp_path / "log.csv").out
    bundle = yaml.safe_load((tmp_path / "bundle.yaml").read_text())
    assert bundle["evaluations"]["main"]["rows"]["path"] == "TODO"
    columns = {"id": "ticket", "arrived": "Created at", "started": "picked_up", "resolved": "closed_at"}
    assert bundle["queue"]["log"]["columns"] == columns


def test_results_with_times_are_no_queue_log(tmp_path):
    save(tmp_path, {}, rows=table(["created_at", "finished_at"], lambda n: [f"2026-03-02 10:{n + 10}:00"] * 2))
    assert started(tmp_path)["rows"]["path"] == "rows.csv"
