"""The trust file's standards, from the typed file to the clearance."""

import json
import re
from pathlib import Path

import pytest
import yaml
from world import ANSWERS, CLASSES, RATINGS, ROWS, E, assessed, edit, refused, run, save

import releaserecord
from releaserecord.bundle.keys.standards import as_typed, to_stored
from releaserecord.bundle.keys.trust_file import TrustFile
from releaserecord.bundle.parsing.load import load
from releaserecord.record.standards import Lack, shortfalls
from releaserecord.report.words.standards import whose_limits

RISK = {"metric": "selective_risk", "at_most": "2.5%"}
COVERAGE = {"metric": "coverage", "at_least": "35%"}
RECALL = {"metric": "recall", "at_least": "60%"}
ORDERS = {"where": {"Topic": "ORDERS"}}
EACH = edit(ANSWERS, {E + "gates": [RISK | {"each": "topic"}, COVERAGE, RISK | {"at_most": "9%"}]})
OTHER_CLASS = edit(CLASSES, {E + "gates": [RECALL | {"class": "b"}, RECALL | {"at_least": "50%"}, COVERAGE]})
SWAPPED = edit(CLASSES, {E + "positive_class": "b"})


def standards_of(typed):
    return to_stored(load({"issuers": ["ci.crt"], "standards": typed}, TrustFile).standards)


def required(*listed):
    return standards_of({"Assistant": {"E": list(listed)}})


def trust_file(folder, office, *listed):
    keys = {"issuers": [str(office.issuers)], "approvers": {"safety": [str(office.folder / "safety.crt")]}}
    if listed:
        keys["standards"] = {"assistant": {"e": list(listed)}}
    (path := folder / f"trust-{len(listed)}.yaml").write_text(yaml.safe_dump(keys))
    return path


@pytest.mark.parametrize(
    ("bundle", "standard", "lacks"),
    [
        (ANSWERS, RISK, []),
        (ANSWERS, RISK | {"at_most": "4%"}, []),
        (ANSWERS, RISK | {"at_most": "2.4%"}, [Lack.LOOSER_LIMIT]),
        (ANSWERS, COVERAGE | {"at_least": "36%"}, [Lack.LOOSER_LIMIT]),
        (ANSWERS, {"metric": "selective_risk", "worsens_at_most": "9%"}, [Lack.NO_GATE]),
        (ANSWERS, {"check": "polite", "at_least": "9%"}, [Lack.NO_GATE]),
        (ANSWERS, RISK | ORDERS, [Lack.NO_GATE]),
        (ANSWERS, {"metric": "wrong", "at_most": 0, "split": "regression"}, [Lack.OTHER_SPLIT]),
        (EACH, RISK | ORDERS, []),
        (EACH, RISK | {"each": "topic"}, []),
        (EACH, RISK | {"where": {"topic": "refunds"}}, [Lack.NO_GATE]),
        (EACH, RISK, [Lack.LOOSER_LIMIT]),
        (CLASSES, RECALL, []),
        (CLASSES, RECALL | {"class": "A"}, []),
        (CLASSES, RECALL | {"class": ["a", "b"]}, [Lack.NO_GATE]),
        (SWAPPED, RECALL | {"class": "a"}, [Lack.NO_GATE]),
        (OTHER_CLASS, RECALL, [Lack.LOOSER_LIMIT]),
    ],
)
def test_what_meets_a_standard(tmp_path, bundle, standard, lacks):
    standards = required(standard)
    assert [found.lack for found in shortfalls(assessed(tmp_path, bundle).bundle, standards)] == lacks
    assert standards_of(as_typed(standards)) == standards


def test_a_suite_meets_only_a_standard_for_one(tmp_path):
    none_wrong = {"metric": "wrong", "at_most": 0}
    counted = assessed(tmp_path, edit(ANSWERS, {E + "gates": [RISK, COVERAGE, none_wrong]})).bundle
    test = counted.evaluations["e"]
    as_suite = counted.but(evaluations={"e": test.but(dataset=test.dataset.but(split="regression"))})
    assert shortfalls(counted, required(none_wrong)) == []
    assert [found.lack for found in shortfalls(as_suite, required(none_wrong))] == [Lack.OTHER_SPLIT]
    assert shortfalls(as_suite, required(none_wrong | {"split": "regression"})) == []


@pytest.mark.parametrize(
    "standard",
    [
        "{metric: coverage}",
        "{metric: coverage, at_most: 4%}",
        "{metric: coverge, at_least: 4%}",
        "{at_least: 4%}",
        "{metric: coverage, at_least: lots}",
        "{metric: coverage, at_least: 4%, class: a}",
        "{measure: delay, percentile: 100, at_most: 4}",
        "coverage",
    ],
)
def test_a_malformed_standard_is_refused_at_its_line(tmp_path, standard):
    (path := tmp_path / "trust.yaml").write_text(f"issuers: [ci.crt]\nstandards:\n  s:\n    e:\n      - {standard}\n")
    with pytest.raises(releaserecord.Refusal) as caught:
        load(path, TrustFile)
    assert [(problem.file, problem.line) for problem in caught.value.problems] == [(str(path), 5)]


@pytest.mark.parametrize(
    ("bundle", "code", "words"),
    [
        (edit(ANSWERS, {E + "gates.1.at_least": "1%"}), "below-standards", "write `{metric: coverage, at_least: 35%}`"),
        (edit(ANSWERS, {"evaluations": {"f": ANSWERS["evaluations"]["e"]}}), "below-standards", "no such evaluation"),
        (edit(ANSWERS, {"release.system": "assistant-2"}), "no-standards", "leave out the system"),
    ],
)
@pytest.mark.parametrize("decision", ["approve", "accept-risk"])
def test_a_dodge_is_refused_and_never_cleared(tmp_path, office, blank_pdfs, bundle, code, words, decision):
    if decision == "accept-risk":
        bundle = edit(bundle, {"queue.capacity.reviewers": 5})
    path, record = save(tmp_path, bundle), tmp_path / "record"
    strict, lax = trust_file(tmp_path, office, COVERAGE), trust_file(tmp_path, office)
    build = ["build", path, "--key", office.key("ci"), "--out", record]
    for command in (["check", path], build):
        ran = run(*command, "--trust", strict)
        assert ran.code == 3
        assert f"error[{code}]" in ran.err
        assert words in " ".join(ran.err.split())
        assert re.search(r"bundle\.json:\d+", ran.err)
    assert not record.exists()

    run(*build)
    assert office.approve(record, "safety", decision, "Made up.", trust=lax).code == 0
    assert run("verify", record, "--trust", lax).code == 0
    assert run("verify", record, "--trust", strict).code == 4


def test_a_record_says_whose_limits_it_met(tmp_path, office, blank_pdfs):
    trust, record = trust_file(tmp_path, office, COVERAGE), tmp_path / "record"
    ran = run(
        "build", save(tmp_path, ANSWERS), "--key", office.key("ci"), "--out", record, "--trust", trust, "--verbose"
    )
    assert "standard sets the bar on" in ran.out
    assert "standard sets the bar on" in (record / "record.html").read_text()
    stored = json.loads((record / "record.json").read_text())
    assert stored.get("predicate", stored)["standards"] == {"e": [{"metric": "coverage", "at_least": 0.35}]}
    assert office.approve(record, "safety", trust=trust).code == 0
    assert run("verify", record, "--trust", trust).code == 0


def test_a_bundle_cannot_claim_standards(tmp_path):
    assert refused(tmp_path, ANSWERS | {"standards": {"e": [COVERAGE]}})[0].code == "unknown-key"
    assert "The releasing team set these limits" in run("check", save(tmp_path, ANSWERS), "--verbose").out


def test_a_class_that_the_team_chose_is_named(tmp_path):
    counted = assessed(tmp_path, SWAPPED).bundle.but(queue=None)
    assert whose_limits(counted, required(RECALL, COVERAGE)["Assistant"]) == (
        "These limits follow the organisation's standard. The team chose the class “b”."
    )


def test_the_documented_example(tmp_path, office):
    page = (Path(__file__).parents[2] / "docs" / "keys.md").read_text()
    _, trust, with_parts = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert standards_of(yaml.safe_load(with_parts)["standards"])["support-router"]["routing"].parts
    (tmp_path / "trust.yaml").write_text(trust)
    (tmp_path / "ci.crt").write_bytes(office.issuers.read_bytes())
    routing = ANSWERS["evaluations"]["e"] | {"gates": yaml.safe_load(trust)["standards"]["support-router"]["routing"]}
    bundle = edit(ANSWERS, {"release.system": "support-router", "evaluations": {"routing": routing}})
    assert run("check", save(tmp_path, bundle), "--trust", tmp_path / "trust.yaml").code == 0


TIMED = edit(
    ROWS,
    {
        E + "measures": {"latency": {"column": "ms", "unit": "ms"}},
        E + "checks": {"polite": {"column": "tone", "at_least": 4}},
        E + "gates": [RISK, COVERAGE, {"measure": "latency", "percentile": 95, "at_most": 2000}],
    },
)
TIMED_ROWS = [
    ["id", "outcome", "ms", "tone", "lang", "asked", "note"],
    *([f"q{n}", 1, 26, 5, "en" if n % 2 else "de", int(n % 10 != 1), f"/srv/runs/{n % 2}"] for n in range(600)),
]
ENGLISH = {"where": {"lang": "en"}, "out_of_scope": "It is released in English only."}
BY_PATH = ENGLISH | {"where": {"note": "/srv/runs/1"}}
MARKED = {"columns": {"eligible": "asked"}}
OTHER, SCOPE = Lack.OTHER_VALUE, Lack.OWN_SCOPE


def with_parts(parts, gate=RISK):
    return standards_of({"assistant": {"e": {"gates": [gate], **parts}}})


def lacks_in(folder, bundle, standards, **files):
    found = shortfalls(assessed(folder, bundle, rows=TIMED_ROWS, **files).bundle, standards)
    return [(shortfall.lack, ".".join(shortfall.keys)) for shortfall in found]


@pytest.mark.parametrize(
    ("rows", "parts", "lacks"),
    [
        ({}, {"rows": {}, "measures": {"Latency": {"unit": "MS"}}, "dataset": {"sampling": "Random"}}, []),
        ({}, {"measures": {"latency": {"unit": "s"}}}, [(OTHER, "measures.latency.unit")]),
        ({}, {"measures": {"latency": {"range": [0, 9000]}}}, [(OTHER, "measures.latency.range")]),
        ({}, {"measures": {"latency": {"over": "requests"}}, "dataset": {"judge": "none"}}, []),
        ({}, {"checks": {"polite": {"at_least": 4}}}, []),
        ({}, {"checks": {"polite": {}}}, [(OTHER, "checks.polite.expect")]),
        ({}, {"costs": {"wrong_answer": 120}, "kind": "answers"}, []),
        ({}, {"costs": {"wrong_answer": 200}}, [(OTHER, "costs.wrong_answer")]),
        ({}, {"abstention": "never"}, [(OTHER, "abstention")]),
        ({}, {"baseline": {}}, [(OTHER, "baseline")]),
        ({}, {"rows": {"slices": ["lang"]}}, [(OTHER, "rows.slices")]),
        ({}, {"rows": {"where": {}, "columns": {"outcome": "outcome", "group": "none"}}}, []),
        ({"where": {"lang": "en"}}, {"rows": {"where": {}}}, [(OTHER, "rows.where")]),
        ({"where": {"lang": "en"}}, {}, []),
        (ENGLISH, {}, [(SCOPE, "rows.out_of_scope")]),
        (ENGLISH, {"rows": ENGLISH}, []),
        (ENGLISH, {"rows": {"where": {"lang": "en"}}}, [(SCOPE, "rows.out_of_scope")]),
        (ENGLISH, {"rows": {"out_of_scope": ENGLISH["out_of_scope"]}}, [(SCOPE, "rows.out_of_scope")]),
        (ENGLISH, {"rows": ENGLISH | {"where": {"lang": ["en", "de"]}}}, [(OTHER, "rows.where.lang")]),
        (ENGLISH | {"where": {"lang": "en", "asked": 1}}, {"rows": ENGLISH}, [(OTHER, "rows.where")]),
        (ENGLISH | MARKED, {"rows": ENGLISH}, [(SCOPE, "rows.out_of_scope")]),
        (ENGLISH | MARKED, {"rows": ENGLISH | MARKED}, []),
        (BY_PATH, {"rows": BY_PATH}, [(Lack.WITHHELD_VALUE, "rows.where.note")]),
        (BY_PATH | {"publish": "note"}, {"rows": BY_PATH}, []),
    ],
)
def test_the_record_must_have_each_part_that_the_standard_gives(tmp_path, rows, parts, lacks):
    standards = with_parts(parts)
    assert lacks_in(tmp_path, edit(TIMED, {E + "rows": {"path": "rows.csv"} | rows}), standards) == lacks
    assert standards_of(as_typed(standards)) == standards


@pytest.mark.parametrize(("over", "lacks"), [({}, [(OTHER, "measures.latency.over")]), ({"over": "answers"}, [])])
def test_a_standards_measure_is_over_all_requests_unless_it_says_otherwise(tmp_path, over, lacks):
    bundle = edit(TIMED, {E + "measures.latency.over": "answers"})
    assert lacks_in(tmp_path, bundle, with_parts({"measures": {"latency": {"unit": "ms"} | over}})) == lacks


def test_typed_counts_meet_no_standard_that_asks_for_rows(tmp_path):
    assert lacks_in(tmp_path, ANSWERS, with_parts({"rows": {}})) == [(OTHER, "rows")]


def test_a_baselines_scope_is_the_standards_too(tmp_path):
    compared = {"metric": "selective_risk", "worsens_at_most": "2%"}
    baseline = {"name": "old", "rows": "old.csv"} | ENGLISH
    bundle = edit(TIMED, {E + "baseline": baseline, E + "gates": [RISK, COVERAGE, compared]})
    old = [*TIMED_ROWS[:-1], ["q599", 0, *TIMED_ROWS[-1][2:]]]
    assert lacks_in(tmp_path, bundle, with_parts({}, compared), old=old) == [(SCOPE, "baseline.out_of_scope")]
    assert lacks_in(tmp_path, bundle, with_parts({"baseline": ENGLISH}, compared), old=old) == []


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("mesures: {}", "measures"),
        ("dataset: {sampling: randm}", "random"),
        ("rows: {path: rows.csv}", "cannot fix"),
        ("measures: {latency: {unti: ms}}", "unit"),
    ],
)
def test_a_malformed_part_is_refused(tmp_path, part, words):
    standard = f"    e:\n      gates: [{{metric: coverage, at_least: 4%}}]\n      {part}\n"
    (path := tmp_path / "trust.yaml").write_text(f"issuers: [ci.crt]\nstandards:\n  s:\n{standard}")
    with pytest.raises(releaserecord.Refusal) as caught:
        load(path, TrustFile)
    [problem] = caught.value.problems
    assert problem.place[:3] == ("standards", "s", "e")
    assert words in f"{problem.message} {problem.fix}"


@pytest.mark.parametrize(
    ("gate", "part"),
    [
        ({"measure": "latency", "percentile": 95, "at_most": 2000}, {"measures": {"latency": {"unit": "ms"}}}),
        ({"check": "polite", "at_least": "90%"}, {"checks": {"polite": {"at_least": 4}}}),
        ({"metric": "cost_per_request", "at_most": 50}, {"costs": {"unit": "minutes"}}),
    ],
)
def test_an_undefined_standard_stops_a_new_record_and_clears_what_it_did(tmp_path, office, blank_pdfs, gate, part):
    path, record = save(tmp_path, edit(TIMED, {E + "gates": [RISK, COVERAGE, gate]}), rows=TIMED_ROWS), tmp_path / "r"
    vague, defined = trust_file(tmp_path, office, gate), tmp_path / "defined.yaml"
    standards = {"standards": {"assistant": {"e": {"gates": [gate], **part}}}}
    defined.write_text(yaml.safe_dump(yaml.safe_load(vague.read_text()) | standards))
    build = ["build", path, "--key", office.key("ci"), "--out", record]
    for command in (["check", path], build):
        ran = run(*command, "--trust", vague)
        assert (ran.code, "error[no-standards]" in ran.err) == (3, True)

    assert run(*build, "--trust", defined).code == 0
    assert office.approve(record, "safety", trust=defined).code == 0
    assert [run("verify", record, "--trust", trust).code for trust in (vague, defined)] == [0, 0]
    stored = json.loads((record / "record.json").read_text())
    assert stored.get("predicate", stored)["standards"]["e"].keys() == {"gates", *part}


def test_a_standard_on_a_quality_says_how_to_name_it(tmp_path, blank_office):
    (quality,) = RATINGS["evaluations"]["e"]["measures"]
    standard = {"gates": RATINGS["evaluations"]["e"]["gates"], "measures": {quality: {"range": [1, 5]}}}

    def checked(standard):
        trust = {"issuers": [str(blank_office.issuers)], "standards": {"assistant": {"e": standard}}}
        (tmp_path / "trust.yaml").write_text(json.dumps(trust))
        return run(
            "check", save(tmp_path, RATINGS, rows=[["stars"], *[[5], [4]] * 200]), "--trust", tmp_path / "trust.yaml"
        )

    assert f"`quality: {quality}`" in " ".join(checked(standard).err.split())
    assert checked(standard | {"quality": quality}).code == 0
