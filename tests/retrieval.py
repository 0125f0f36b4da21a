"""A ranking from lists or TREC files, with made-up queries."""

import json
import random

from world import DROP, RANKING, RULE, E, assessed, edit

RECALL = {"metric": "recall_at_k", "at_least": "10%"}
COVERED = {"metric": "coverage", "at_least": "10%"}
LISTS = edit(
    RANKING,
    {
        E + "k": 3,
        E + "rows": {"path": "run.jsonl"},
        E + "abstention": "never",
        E + "costs": DROP,
        E + "no_costs": "Not known.",
        E + "gates": [RECALL],
    },
)
TREC = edit(LISTS, {E + "rows": {"path": "run.txt", "format": "trec", "judgements": "qrels.txt"}})
ABSTAINING = {E + "abstention": RULE, E + "gates": [RECALL, COVERED]}
MEANS = ("recall_at_k", "hit_rate", "mrr", "ndcg_at_k", "precision_at_k")


def queries(found=160, missed=40, prefix="q", **columns):
    """Each has one relevant item, which is first or absent. Each further column is a function of the row's number."""
    return [
        {"id": f"{prefix}{n}", "retrieved": ["a" if n < found else "z", "x", "y"], "relevant": ["a"]}
        | {name: cell(n) for name, cell in columns.items()}
        for n in range(found + missed)
    ]


def random_queries(size, seed=1, graded=False):
    chance, documents = random.Random(seed), [f"d{n}" for n in range(12)]
    rows = []
    for n in range(size):
        relevant = chance.sample(documents, chance.randint(1, 5))
        if graded:
            relevant = {name: chance.randint(-1, 3) for name in relevant} | {relevant[0]: chance.randint(1, 3)}
        rows.append({"id": f"q{n}", "retrieved": chance.sample(documents, chance.randint(0, 6)), "relevant": relevant})
    return rows


def write(folder, rows, name="run.jsonl"):
    (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def from_lists(folder, rows, changes=None):
    write(folder, rows)
    return assessed(folder, edit(LISTS, changes or {}))


def write_trec(folder, run, qrels):
    (folder / "run.txt").write_bytes(run.encode())
    (folder / "qrels.txt").write_bytes(qrels.encode())


def _graded(relevant):
    return relevant if isinstance(relevant, dict) else dict.fromkeys(relevant, 1)


def as_trec(rows):
    """The text of the run and of the qrels."""
    hits = [(row["id"], name, place) for row in rows for place, name in enumerate(row["retrieved"], 1)]
    run = "".join(f"{query} Q0 {name} {place} {-place} made-up\n" for query, name, place in hits)
    graded = [
        row["relevant"] if isinstance(row["relevant"], dict) else dict.fromkeys(row["relevant"], 1) for row in rows
    ]
    judged = [(row["id"], *one) for row, grades in zip(rows, graded, strict=True) for one in grades.items()]
    return run, "".join(f"{query} 0 {name} {grade}\n" for query, name, grade in judged)


def means(assessment):
    return {name: assessment.evaluations["e"].metrics[name].value for name in MEANS}
