"""Every bundle in docs/jobs.md passes on made-up rows, and gives a record that verifies.

To add a job, give it a section there, and a function here for each file that its bundle names.
"""

import json
import re
from pathlib import Path

import pytest
from world import run, save

PAGE = (Path(__file__).parents[2] / "docs/jobs.md").read_text()
BUNDLES = [
    pytest.param(bundle, id=section.partition("\n")[0])
    for section in PAGE.split("\n## ")[1:]
    for bundle in re.findall(r"```yaml\n(.*?)```", section, re.S)
]
FILES = {}


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def file(name):
    """Marks the function that gives this file: as text, or as a list of rows for a CSV file."""
    return lambda content: FILES.setdefault(name, content)


@file("answers.csv")
def answers():
    rows = [[n, "returns" if n % 3 else "delivery", "right" if n % 25 else "wrong"] for n in range(400)]
    return [["id", "topic", "outcome"], *rows]


@file("new.csv")
def new_answers():
    return [["id", "outcome"], *enumerate(["right"] * 118 + ["wrong"] * 12 + ["escalated"] * 20)]


@file("old.csv")
def old_answers():
    return [["id", "outcome"], *enumerate(["right"] * 75 + ["wrong"] * 8 + ["escalated"] * 67)]


@file("triage.csv")
def triage():
    return [["id", "outcome"], *enumerate(["right"] * 294 + ["wrong"] * 6 + ["escalated"] * 100)]


@file("mail.csv")
def mail():
    cells = [("spam", "spam")] * 194 + [("spam", "ham")] * 6 + [("ham", "spam")] * 3 + [("ham", "ham")] * 597
    return [["id", "label", "prediction"], *([n, *cell] for n, cell in enumerate(cells))]


@file("comments.csv")
def comments():
    rows = [[n, int(n < 300), round(n % 100 * 0.006 + 0.5 * (n < 300), 3)] for n in range(1000)]
    return [["id", "label", "positive_score"], *rows]


@file("digits.csv")
def digits():
    return [["id", "label", "prediction"], *([n, n % 10, n % 10 if n % 37 else 8] for n in range(2000))]


@file("ratings.csv")
def ratings():
    rows = [[n, "returns" if n % 3 else "delivery", 5 - n % 2 if n % 25 else 2] for n in range(400)]
    return [["id", "topic", "stars"], *rows]


@file("graded.csv")
def graded():
    return [["id", "stars", "audit"], *([n, 5 - n % 2, "" if n % 7 else 5 - n % 2] for n in range(1400))]


@file("prices.csv")
def prices():
    return [["id", "label", "prediction"], *([n, 200 + n, 140.5 + n + n * 37 % 120] for n in range(400))]


@file("queries.jsonl")
def queries():
    rows = (
        {"id": n, "language": "en" if n % 3 else "de", "retrieved": [n + 1, n + 2], "relevant": [n + 2 * bool(n % 12)]}
        for n in range(400)
    )
    return "\n".join(map(json.dumps, rows))


@file("run.txt")
def trec_run():
    return "".join(f"q{n} Q0 d{n + place} {place} {9 - place} bm25\n" for n in range(100) for place in range(1, 4))


@file("qrels.txt")
def qrels():
    return "".join(f"q{n} 0 d{n + 1 + n % 3} 2\n" for n in range(100))


@pytest.mark.parametrize("bundle", BUNDLES)
def test_a_jobs_bundle_gives_a_passing_record(tmp_path, blank_pdfs, bundle):
    save(tmp_path, {}, **{name: content() for name, content in FILES.items() if name in bundle})
    (path := tmp_path / "bundle.yaml").write_text(bundle)
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")
    built = run("build", path, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record")
    assert built.code == 0, built.out + built.err
    assert len(built.out.splitlines()) <= 24, built.out
    verified = run("verify", tmp_path / "record", "--trust", tmp_path / "ci.crt", "--evidence", path)
    assert verified.code == 0, verified.out + verified.err
