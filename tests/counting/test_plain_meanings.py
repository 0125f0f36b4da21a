"""A mapping may not go against what a made-up file's words and column names plainly say."""

import pytest

import releaserecord
from releaserecord.problems import Refusal


@pytest.fixture
def problems(tmp_path, monkeypatch):
    """Gives the messages that refuse a bundle with these rows, and with this queue."""
    monkeypatch.chdir(tmp_path)

    def check(lines, rows, queue=None):
        (tmp_path / "rows.csv").write_text("\n".join(lines))
        evaluation = {
            "kind": "answers",
            "dataset": {
                "name": "d",
                "split": "held_out",
                "sampling": "random",
                "eligibility": "All.",
                "labels": "Made up.",
            },
            "abstention": {"rule": "Declines."},
            "rows": {"path": "rows.csv", **rows},
            "no_slices": "One form.",
            "costs": {"unit": "min", "wrong_answer": 60, "escalation": 5},
            "gates": [{"metric": "selective_risk", "at_most": "5%"}, {"metric": "coverage", "at_least": "70%"}],
        }
        bundle = {
            "format": 1,
            "release": {"system": "s", "version": "1", "purpose": "Answers.", "owner": "Team"},
            "evaluations": {"e": evaluation},
            "queue": {"owner": "Desk", "fallback": "Email.", **(queue or {"route": "unresolved"})},
        }
        try:
            releaserecord.check(bundle)
        except Refusal as refusal:
            return " ".join(problem.message for problem in refusal.problems)
        return ""

    return check


def outcomes(*words):
    return ["id,outcome", *(f"{number},{word}" for number, word in enumerate(["right"] * 20 + list(words)))]


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        ("fail", "right"),
        ("fail", "escalated"),
        ("FAILED", "errored"),
        ("fail", "unlabelled"),
        ("abstain", "right"),
        ("timeout", "escalated"),
    ],
)
def test_an_everyday_word_is_not_made_better(problems, word, meaning):
    assert "better than it says" in problems(outcomes(word), {"values": {meaning: [word]}})


def test_failed_may_be_a_crash_beside_another_word_for_wrong(problems):
    assert problems(outcomes("failed", "wrong"), {"values": {"errored": ["failed"]}}) == ""
    assert problems(outcomes("failed"), {"values": {"errored": ["failed"], "wrong": ["bad"]}}) == ""


def test_the_repeat_number_is_not_the_group(problems):
    lines = ["id,epoch,outcome", *(f"{number // 3},{number % 3},right" for number in range(59))]
    assert "swapped" in problems(lines, {"columns": {"group": "epoch"}})
    assert problems(lines, {"columns": {"group": "id", "id": "epoch"}}) == ""


def test_a_run_with_its_own_requests_or_turns_is_a_group(problems):
    lines = ["id,run,turn,outcome", *(f"{number},{number // 3},{number % 3},right" for number in range(60))]
    assert problems(lines, {"columns": {"group": "run"}}) == ""
    assert problems(lines, {"columns": {"group": "run", "id": "turn"}}) == ""


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"arrived": "started"}, "the column `started` has two roles, `arrived` and `started`"),
        ({"arrived": "arrived", "started": "arrived"}, "the column `arrived` has two roles, `arrived` and `started`"),
        (
            {"arrived": "arrived", "resolved": "arrived", "started": "none"},
            "the column `arrived` has two roles, `arrived` and `resolved`",
        ),
        ({"arrived": "started", "started": "none"}, ""),
    ],
)
def test_arrivals_have_their_own_column(problems, tmp_path, columns, expected):
    (tmp_path / "log.csv").write_text("arrived,started,resolved\n2025-03-03 09:01,2025-03-03 09:32,2025-03-03 09:43\n")
    queue = {
        "wait_target": {"within": "15 min", "share": "90%"},
        "load": {"requests_per_hour": 10},
        "capacity": {"reviewers": 3, "measured_on": "Rota.", "handling_time": "5 min"},
        "log": {"path": "log.csv", "as_of": "2025-03-04 00:00", "columns": columns},
    }
    assert problems(outcomes("escalated"), {}, queue) == expected
