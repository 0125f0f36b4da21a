"""What follows a draw: the slices that it missed, and the advice to check more, followed to the letter."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from world import CLASS_ROWS, DROP, ROWS, UNSLICED, E, assessed, counts, edit, refused, run, save, sliced

import releaserecord

GATES = [{"metric": "selective_risk", "at_most": "7%"}, {"metric": "coverage", "at_least": "35%"}]
JUDGE = {E + "dataset.judge": "a made-up model", E + "gates": GATES}
JUDGED = edit(ROWS, JUDGE)
IDS = [f"{n:04}" for n in range(1500)]
VERDICTS = {name: "wrong" if int(name) % 30 == 0 else "right" for name in IDS}
AUDITED = IDS[::30][:20] + IDS[1::30][:40]
PEOPLE = {name: VERDICTS[name] if name in AUDITED else "" for name in IDS}
ANSWERS = [["id", "outcome"], *map(list, VERDICTS.items())]


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def draw_and_label(bundle, options, labels=VERDICTS):
    """Runs `sample`, fills in the empty cells, and sets the keys that it prints. Returns the file as it was drawn."""
    ran = run("sample", bundle, *options)
    assert ran.code == 0, ran.err
    notes, keys = ran.out.split("\n    rows:")
    path = Path(re.search(r"into\s+(\S+\.csv)", notes)[1])
    column = re.search(r"fill\s+in\s+`(\w+)`", notes)[1]
    drawn = read(path)
    header = list(drawn[0])
    filled = [row | {column: row[column] or labels[row["id"].strip()]} for row in drawn]
    settings = yaml.safe_load("    rows:" + keys)
    changes = {f"{E}{block}.{key}": value for block in settings for key, value in settings[block].items()}
    files = {path.name: [header, *(list(row.values()) for row in filled)]}
    save(bundle.parent, edit(json.loads(bundle.read_text()), changes), **files)
    return {row["id"].strip(): row[column] for row in drawn}


def advice(bundle):
    """How many answers `check` asks for, and the options of the command that it gives."""
    said = " ".join(run("check", bundle).out.split())
    needed, options = re.search(r"check (\d+) (?:more )?answers.*?`releaserecord sample BUNDLE (.*?)`", said).groups()
    return int(needed), shlex.split(options)


def checked(assessment):
    audit = assessment.bundle.evaluations["e"].counts.audit
    return audit.flagged.answers + audit.passed.answers


def drawn_by_sample(folder):
    bundle = save(folder, JUDGED, rows=ANSWERS)
    return bundle, {name: VERDICTS[name] for name in draw_and_label(bundle, ["--size", 40])}


def in_the_rows(folder):
    rows = [["id", "outcome", "audit"], *([name, VERDICTS[name], PEOPLE[name]] for name in IDS)]
    return save(folder, JUDGED, rows=rows), {name: PEOPLE[name] for name in AUDITED}


def joined(folder, rows, audit):
    """Saves an audit of one's own, and adds the column that its refusal asks for."""
    bundle = edit(JUDGED, {E + "rows.join": "checked.csv"})
    (problem,) = refused(folder, bundle, rows=rows, checked=audit)
    assert "no `rows_sha256`" in problem.message
    digest = re.search("[0-9a-f]{64}", run("check", save(folder, bundle)).err)[0]
    return save(folder, bundle, checked=[[*audit[0], "rows_sha256"], *([*row, digest] for row in audit[1:])])


def in_a_file_of_its_own(folder):
    audit = [["id", "audit"], *([name, PEOPLE[name]] for name in AUDITED)]
    return joined(folder, ANSWERS, audit), dict(audit[1:])


def joined_with_the_judges_verdicts(folder):
    grades = [["id", "outcome", "audit"], *([name, VERDICTS[name], PEOPLE[name]] for name in IDS)]
    rows = [["id", "topic"], *([name, "any"] for name in IDS)]
    return joined(folder, rows, grades), {name: PEOPLE[name] for name in AUDITED}


@pytest.mark.parametrize("start", [drawn_by_sample, in_the_rows, in_a_file_of_its_own, joined_with_the_judges_verdicts])
def test_the_advice_draws_that_many_more_keeps_the_labels_and_settles_the_gate(tmp_path, start):
    bundle, given = start(tmp_path)
    needed, options = advice(bundle)
    drawn = draw_and_label(bundle, options)
    assert {name: label for name, label in drawn.items() if label} == given
    assert list(drawn.values())[len(given) :] == [""] * needed
    assessment = releaserecord.check(bundle)
    assert (checked(assessment), assessment.verdict) == (len(given) + needed, "pass")


def test_the_first_advice_works_beside_the_last_releases_audit(tmp_path):
    bundle = save(tmp_path, JUDGED, rows=ANSWERS, audit="id,audit\nold,right\n")
    needed, options = advice(bundle)
    assert len(draw_and_label(bundle, options)) == needed
    assert (tmp_path / "audit.csv").read_text() == "id,audit\nold,right\n"
    assert releaserecord.check(bundle).verdict == "pass"


def test_drawing_more_loses_no_error_that_people_found_and_ends_when_all_are_drawn(tmp_path):
    bundle = save(tmp_path, JUDGED, rows=ANSWERS[:61])
    draw_and_label(bundle, ["--size", 20], dict.fromkeys(IDS, "wrong"))
    draw_and_label(bundle, ["--more", 5], dict.fromkeys(IDS, ""))
    draw_and_label(bundle, ["--more", 500], dict.fromkeys(IDS, "right"))
    risk = releaserecord.check(bundle).gates[0].rate
    assert (risk.k, risk.n) == (20, 60)
    ran = run("sample", bundle, "--more", 1)
    assert (ran.code, "drawn already" in ran.err, (tmp_path / "audit-4.csv").exists()) == (3, True, False)


def test_a_labelled_sample_grows_too(tmp_path):
    bundle = save(tmp_path, CLASS_ROWS, rows=[["id", "prediction"], *([name, "a"] for name in IDS[:100])])
    first = draw_and_label(bundle, ["--size", 30], dict.fromkeys(IDS, "a"))
    second = draw_and_label(bundle, ["--more", 10], dict.fromkeys(IDS, "b"))
    assert {name for name, label in second.items() if label == "a"} == set(first)
    assert releaserecord.check(bundle).bundle.evaluations["e"].counts.sample.support == {"a": 30, "b": 10}


@pytest.mark.parametrize("options", [[], ["--size", 5, "--more", 5]])
def test_a_draw_is_either_new_or_added(tmp_path, options):
    assert run("sample", save(tmp_path, JUDGED, rows=ANSWERS), *options).code == 2


@pytest.mark.parametrize("bundle", [JUDGED, edit(UNSLICED, JUDGE)])
def test_no_command_is_given_where_there_are_no_ids_to_draw(tmp_path, bundle):
    note = " ".join(run("check", save(tmp_path, bundle, rows=[row[1:] for row in ANSWERS])).out.split())
    assert "Draw them at random" in note and "releaserecord sample" not in note


ON_EACH_LANGUAGE = {E + "gates": [{"metric": "selective_risk", "at_most": "30%", "each": "lang"}, GATES[1]]}


@pytest.mark.parametrize(
    ("declared", "column", "said"),
    [
        ({"judge": "a made-up model"}, "audit", "nobody has checked the answers here"),
        ({"label_sample": "At random."}, "sampled", "nothing answered in the labelled sample"),
    ],
)
@pytest.mark.usefixtures("blank_pdfs")
def test_a_slice_that_the_draw_missed_is_unproven(tmp_path, office, declared, column, said):
    rows = [["outcome", column, "lang"], *([1, "" if n % 5 else 1, "en"] for n in range(500)), [1, "", "nl"]]
    keys = {f"{E}dataset.{key}": value for key, value in declared.items()}
    bundle = edit(ROWS, sliced("lang") | ON_EACH_LANGUAGE | keys)
    assessment = assessed(tmp_path, bundle, rows=rows)
    assert [gate.status for gate in assessment.gates] == ["pass", "unproven", "pass"]
    releaserecord.build(tmp_path / "bundle.json", office.key("ci"), tmp_path / "record")
    assert said in (tmp_path / "record/record.html").read_text().lower()


def test_a_typed_slice_may_leave_out_an_audit_that_missed_it_but_not_one_that_reached_it(tmp_path):
    def audited(answers):
        return {"audit": {"flagged": {"answers": 0, "wrong": 0}, "passed": {"answers": answers, "wrong": 0}}}

    def typed(in_english):
        slices = {"lang": {"en": counts(500, 500, 0) | audited(in_english), "nl": counts(2, 2, 0)}}
        keys = {E + "counts": counts(502, 502, 0) | audited(100), E + "slices": slices, E + "dataset.judge": "a model"}
        return edit(UNSLICED, keys | ON_EACH_LANGUAGE | {E + "no_slices": DROP})

    assert [gate.status for gate in assessed(tmp_path, typed(100)).gates] == ["pass", "unproven", "pass"]
    assert {problem.code for problem in refused(tmp_path, typed(99))} == {"slices-disagree"}
