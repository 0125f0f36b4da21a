"""Every job in docs/bundle.md passes on made-up rows, and gives a record that verifies.

To add a job, give it a section there, and a function here for each file that its bundle names.
"""

import json
import re
from pathlib import Path
from textwrap import indent

import pytest
from world import run, save

PAGE = (Path(__file__).parents[2] / "docs/bundle.md").read_text()
JOBS = dict(re.findall(r"### (.*?)\n.*?```yaml\n(.*?)```", PAGE.partition("\n## Keys")[0], re.S))
FILES = {}


def bundle_for(job):
    """A block that is not whole replaces the last three lines of the first, as the page says."""
    if JOBS[job].startswith("format:"):
        return JOBS[job]
    first = next(iter(JOBS.values()))
    return "".join(first.splitlines(keepends=True)[:-3]) + indent(JOBS[job], "    ")


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def file(name):
    """Marks the function that gives this file: as text, or as a list of rows for a CSV file."""
    return lambda content: FILES.setdefault(name, content)


def topic(n):
    return "returns" if n % 3 else "delivery"


def table(columns, rows):
    """With an id and a topic before these columns."""
    return [["id", "topic", *columns], *([n, topic(n), *row] for n, row in enumerate(rows))]


@file("answers.csv")
def answers():
    return table(["outcome"], (["right" if n % 25 else "wrong"] for n in range(400)))


@file("old.csv")
def old_answers():
    return table(["outcome"], (["right" if n % 5 else "wrong"] for n in range(400)))


@file("triage.csv")
def triage():
    return table(["outcome", "score"], [("right", 0.9)] * 294 + [("wrong", 0.85)] * 6 + [("wrong", 0.4)] * 100)


@file("mail.csv")
def mail():
    cells = [("spam", "spam")] * 194 + [("spam", "ham")] * 6 + [("ham", "spam")] * 3 + [("ham", "ham")] * 597
    return table(["label", "prediction"], cells)


@file("comments.csv")
def comments():
    rows = ([int(n < 300), round(n % 100 * 0.006 + 0.5 * (n < 300), 3)] for n in range(1000))
    return table(["label", "positive_score"], rows)


@file("tickets.csv")
def tickets():
    labels = ["billing", "delivery", "returns", "billing"] * 250
    return table(["label", "prediction"], ([label, label if n % 37 else "returns"] for n, label in enumerate(labels)))


@file("ratings.csv")
def ratings():
    return table(["stars"], ([5 - n % 2 if n % 25 else 2] for n in range(400)))


@file("prices.csv")
def prices():
    return table(["label", "prediction"], ([200 + n, 140.5 + n + n * 37 % 120] for n in range(400)))


@file("queries.jsonl")
def queries():
    rows = (
        {"id": n, "topic": topic(n), "retrieved": [n + 1, n + 2], "relevant": [n + 2 * bool(n % 12)]}
        for n in range(400)
    )
    return "\n".join(map(json.dumps, rows))


@file("trials.csv")
def trials():
    rows = (
        [task, trial, topic(task), task > 3 or trial > 0, 0, 900 + task] for task in range(200) for trial in range(4)
    )
    return [["task", "trial", "topic", "solved", "violations", "ms"], *rows]


@pytest.mark.parametrize("job", JOBS)
def test_a_jobs_bundle_gives_a_passing_record(tmp_path, blank_pdfs, job):
    bundle = bundle_for(job)
    save(tmp_path, {}, **{name: content() for name, content in FILES.items() if name in bundle})
    (path := tmp_path / "bundle.yaml").write_text(bundle)
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")
    built = run("build", path, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record")
    assert built.code == 0, built.out + built.err
    assert len(built.out.splitlines()) <= 24, built.out
    verified = run("verify", tmp_path / "record", "--trust", tmp_path / "ci.crt", "--evidence", path)
    assert verified.code == 0, verified.out + verified.err
