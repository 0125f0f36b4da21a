"""Seeded, made-up answers of a help-centre assistant, whose judge misses some of the wrong ones."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from releaserecord.example.tables import as_csv

_QUESTIONS = 2000


class _Answer(NamedTuple):
    """A row of the export."""

    id: str
    language: str
    judge_ok: bool
    cites_source: bool
    pii_found: bool
    latency_ms: int


def _is_right(question: str) -> bool:
    """The made-up truth, which the export does not hold."""
    return random.Random(f"truth {question}").random() > 0.025


def _answers() -> Iterator[_Answer]:
    draw = random.Random(1)
    for number in range(1, _QUESTIONS + 1):
        question = f"Q-{number:05}"
        chance_of_approval = 0.994 if _is_right(question) else 0.3
        yield _Answer(
            id=question,
            language=draw.choices(("en", "de", "fr"), (55, 25, 20))[0],
            judge_ok=draw.random() < chance_of_approval,
            cites_source=draw.random() < 0.982,
            pii_found=draw.random() < 0.001,
            latency_ms=round(draw.lognormvariate(6.7, 0.42)),
        )


def files() -> dict[str, bytes]:
    """The example's folder, before any audit."""
    return {
        "judged.yaml": Path(__file__).with_name("judged.yaml").read_bytes(),
        "answers.csv": as_csv(" ".join(_Answer._fields), _answers()),
    }


def audited_files(sample: bytes) -> dict[str, bytes]:
    """A drawn sample with made-up verdicts in place of people's, and the bundle that joins it."""
    rows = list(csv.DictReader(sample.decode("utf-8-sig").splitlines()))
    for row in rows:
        row["audit"] = "right" if _is_right(row["id"]) else "wrong"
    return {
        "bundle.yaml": files()["judged.yaml"].replace(b"# join:", b"join:"),
        "audit.csv": as_csv(" ".join(rows[0]), [list(row.values()) for row in rows]),
    }
