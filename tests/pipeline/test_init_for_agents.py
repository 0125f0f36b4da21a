"""What `init` proposes for an assistant's made-up export."""

import pytest
from test_init import checked, started
from world import save


def proposed(folder, **columns):
    rows = [[f"r{n}", *(cell(n) for cell in columns.values())] for n in range(40)]
    save(folder, {}, rows=[["id", *columns], *rows])
    (folder / "bundle.yaml").unlink(missing_ok=True)
    return started(folder)


def flag(n):
    return n % 5 > 0


def test_checks_and_measures_come_with_no_limit(tmp_path):
    main = proposed(
        tmp_path,
        correct=flag,
        grounded=flag,
        pii_found=flag,
        no_leak=flag,
        premium=flag,
        latency_ms=lambda n: 100 + n,
        rating=lambda n: n % 5 + 1,
        stars=lambda n: n % 2 + 3,
    )
    expected = {name: check["expect"] for name, check in main["checks"].items()}
    assert expected == {"grounded": "true", "pii_found": "false", "no_leak": "true"}
    assert main["measures"] == {
        "latency_ms": {"column": "latency_ms", "unit": "ms"},
        "rating": {"column": "rating", "range": ["1", "5"], "over": "answers"},
        "stars": {"column": "stars", "over": "answers"},
    }
    assert (main["rows"]["slices"], main["dataset"]["judge"]) == (["premium"], "TODO")
    assert main["gates"] == [{"metric": "selective_risk", "at_most": "TODO"}]
    assert checked(tmp_path).verdict == "pass"


@pytest.mark.parametrize(
    ("by_people", "roles"),
    [
        (lambda n: flag(n) if n < 9 else "", {"outcome": "judge_ok", "audit": "human_ok"}),
        (flag, {"outcome": "human_ok"}),
    ],
)
def test_peoples_verdicts_are_the_audit_unless_they_are_complete(tmp_path, by_people, roles):
    main = proposed(tmp_path, judge_ok=flag, human_ok=by_people)
    assert main["rows"]["columns"] == {"id": "id", **roles}
    assert "checks" not in main and "slices" not in main["rows"]
