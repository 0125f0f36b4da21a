"""A quality's values are compared when a system meets a test again. All rows are made up."""

import random

import pytest
from attempts import Archive, eased
from world import PREDICTIONS, RATINGS, E, edit

V2 = {"release.version": "2"}


def ratings(seed=1, weights=(1, 1, 2, 3, 4), size=600):
    stars = random.Random(seed).choices(range(1, 6), weights, k=size)
    return [["id", "stars"], *map(list, enumerate(stars))]


def predictions(seed=1, spread=15, size=600):
    draw = random.Random(seed)
    return [["id", "label", "prediction"], *([n, 100, 100 + draw.gauss(0, spread)] for n in range(size))]


def only(rows, keep):
    return [rows[0], *filter(keep, rows[1:])]


JOBS = {
    "ratings": (RATINGS, ratings(), lambda row: row[1] > 2, ratings(2, (0, 0, 1, 3, 4)), {"at_least": 3.5}),
    "predictions": (PREDICTIONS, predictions(), lambda row: abs(row[2] - 100) < 17, predictions(2, 5), {"at_most": 15}),
}


@pytest.fixture(params=JOBS)
def job(request, tmp_path):
    bundle, rows, *rest = JOBS[request.param]
    archive = Archive(tmp_path, bundle, rows=rows)
    assert archive.add().verdict == "fail"
    return archive, rows, *rest


@pytest.mark.parametrize("version", [{}, V2])
def test_the_worst_answers_cannot_be_deleted(job, version):
    archive, rows, is_good, _, _ = job
    assert Archive(archive.folder, archive.bundle).check(rows=only(rows, is_good)).verdict == "pass"
    assert archive.eased(version, rows=only(rows, is_good)) == ["fewer-requests", "fewer-labels", "fewer-errors"]


def test_a_looser_limit_does_not_pass_the_same_values_saved_anew(job):
    archive, rows, _, _, looser = job
    gate = archive.bundle["evaluations"]["e"]["gates"][0] | looser
    assert archive.eased(V2 | {E + "gates": [gate]}, rows=[rows[0], *rows[:0:-1]]) == ["limit-looser"]


def test_better_values_need_a_new_version_and_then_pass(job):
    archive, _, _, better, _ = job
    assert archive.eased(rows=better) == ["fewer-errors"]
    assert archive.check(V2, rows=better).verdict == "pass"
    assert archive.check(V2, rows=better[:-20]).verdict == "pass"


@pytest.mark.parametrize("possible", [[0, 5], [1, 10]])
def test_the_range_cannot_change(tmp_path, possible):
    archive = Archive(tmp_path, RATINGS, rows=ratings())
    archive.add()
    changes = V2 | {E + "measures.stars.range": possible}
    assert "measures.stars.range" in archive.eased(changes, rows=[ratings()[0], *ratings()[:0:-1]])


def test_missing_ratings_may_be_added(tmp_path):
    rows = ratings(weights=(0, 1, 1, 4, 8))
    archive = Archive(tmp_path, RATINGS, rows=[rows[0], *([n, "" if n < 90 else stars] for n, stars in rows[1:])])
    assert archive.add().verdict == "unproven"
    assert archive.check(rows=rows).verdict == "pass"


def test_a_percentiles_failures_are_the_values_beyond_its_limit(tmp_path):
    bundle = edit(RATINGS, {E + "gates": [{"measure": "stars", "percentile": 10, "at_least": 3}]})
    archive = Archive(tmp_path, bundle, rows=ratings())
    archive.add()
    assert archive.eased(rows=[ratings()[0], *([n, 3] for n in range(600))]) == ["fewer-errors"]


def test_another_systems_column_in_the_same_file_is_another_system(tmp_path):
    rows = [[*row, "new" if row[0] == "id" else 5 - row[0] % 2] for row in ratings()]
    archive = Archive(tmp_path, RATINGS, rows=rows)
    archive.add()
    assert archive.check(V2 | {E + "measures.stars.column": "new"}).verdict == "pass"


def test_the_evaluation_that_failed_cannot_be_dropped(tmp_path):
    other = edit(RATINGS, {E + "dataset.name": "spring", E + "rows.path": "other.csv"})["evaluations"]["e"]
    good = [["id", "stars"], *([f"s{n}", 5 - n % 2] for n in range(200))]
    archive = Archive(tmp_path, edit(RATINGS, {"evaluations.other": other}), rows=ratings(), other=good)
    archive.add()
    again = archive.check(V2 | {"evaluations": {"other": other}}, other=[good[0], *good[:0:-1]])
    assert eased(again) == ["test-dropped"]


def audited(people):
    """A judge gives four or five stars. `people` has their own for the first few answers."""
    return [["id", "stars", "audit"], *([n, 4 + n % 2, people[n] if n < len(people) else ""] for n in range(600))]


@pytest.mark.parametrize("version", [{}, V2])
def test_peoples_low_grades_cannot_be_deleted_or_raised(tmp_path, version):
    people = [1] * 30 + [5] * 70
    archive = Archive(tmp_path, edit(RATINGS, {E + "dataset.judge": "a made-up model"}), rows=audited(people))
    assert archive.add().verdict == "fail"
    assert archive.eased(version, rows=audited([""] * 30 + people[30:])) == ["smaller-audit", "fewer-audit-errors"]
    assert archive.eased(version, rows=audited([3] * 30 + people[30:])) == ["fewer-audit-errors"]
    assert archive.check(version, rows=audited(people + [5] * 300)).verdict == "pass"


def test_an_audit_may_be_added_and_an_uneven_one_drawn_again(tmp_path):
    def rows(drawn):
        return [["id", "stars", "audit"], *([n, 4 + n % 2, 4 + n % 2 if drawn(n) else ""] for n in range(600))]

    archive = Archive(tmp_path, edit(RATINGS, {E + "dataset.judge": "a made-up model"}))
    assert archive.add(rows=[row[:2] for row in rows(bool)]).verdict == "unproven"
    assert archive.add(rows=rows(lambda n: n % 2 == 0)).gates[0].reason == "audit-uneven"
    assert archive.check(rows=rows(lambda n: n % 5 == 0)).verdict == "pass"
