"""What `init` proposes for an assistant's made-up export."""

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
        premium=lambda n: n % 3 == 0,
        latency_ms=lambda n: 100 + n,
        rating=lambda n: n % 5 + 1,
        stars=lambda n: n % 2 + 3,
    )
    expected = {name: check["expect"] for name, check in main["checks"].items()}
    assert expected == {"grounded": "true", "pii_found": "false", "no_leak": "true"}
    assert main["measures"] == {
        "latency_ms": {"column": "latency_ms", "unit": "ms"},
        "rating": {"column": "rating", "over": "answers"},
        "stars": {"column": "stars", "over": "answers"},
    }
    assert (main["rows"]["slices"], main["dataset"]["judge"]) == ("TODO", "TODO")
    assert "Such as [premium]" in (tmp_path / "bundle.yaml").read_text()
    assert main["gates"] == [{"metric": "selective_risk", "at_most": "TODO"}]
    assert checked(tmp_path, slices="[premium]").verdict == "pass"


def test_beside_a_judge_and_people_it_asks_whose_verdict_is_the_outcome(tmp_path):
    main = proposed(tmp_path, judge_ok=flag, human_ok=lambda n: flag(n) if n < 9 else "")
    assert main["rows"]["columns"]["outcome"] == "TODO"
    assert "checks" not in main and not isinstance(main["rows"].get("slices"), list)
