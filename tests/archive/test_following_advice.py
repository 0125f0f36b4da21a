"""Doing what an earlier verdict asked is never trying again, and easing a judge or a check is. All rows are made up."""

import csv

import pytest
from attempts import Archive, eased
from test_trying_again import COVERAGE, FIRST, LATENCY, RISK, table
from world import DROP, THRESHOLD, E, edit, run, save, scored_rows

from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.history import history_lines

JUDGED = edit(FIRST, {E + "dataset.judge": "a made-up model", E + "gates.0.at_most": "10%"})
AGENT = edit(
    JUDGED,
    {
        E + "checks": {"grounded": {"column": "faith", "at_least": 0.8, "judge": "another"}},
        E + "measures": {"latency": {"column": "ms", "range": [0, 9000]}},
        E + "gates": [RISK, COVERAGE, {"check": "grounded", "at_least": "95%"}, LATENCY],
    },
)


def reasons(assessment):
    return {reason for gate in assessment.gates for reason in gate.obstacles}


def test_labels_filled_in(tmp_path):
    gates = [RISK, COVERAGE, {"metric": "label_completion", "at_least": "90%"}]
    archive = Archive(tmp_path, edit(FIRST, {E + "gates": gates}))
    assert archive.add(rows=table(outcome=lambda i: "unlabelled" if i % 3 else "right")).verdict == "fail"
    assert archive.check(rows=table(wrong=[1])).verdict == "pass"


def test_an_audit_that_sample_draws_and_enlarges(tmp_path):
    archive = Archive(tmp_path, JUDGED, rows=table(2000, wrong=()))

    def checked(name, changes, *size):
        bundle, out = save(tmp_path, edit(JUDGED, changes), **archive.files), tmp_path / name
        assert run("sample", bundle, *size, "--out", out).code == 0
        with out.open(encoding="utf-8-sig") as file:
            drawn = [row | {"audit": "right"} for row in csv.DictReader(file)]
        save(tmp_path, JUDGED, **{name: [list(drawn[0]), *(list(row.values()) for row in drawn)]})
        return {E + "rows.join": name}

    assert Reason.JUDGE_UNCHECKED in reasons(archive.add())
    few = checked("few.csv", {}, "--size", 10)
    second = archive.add(few)
    assert (second.verdict, eased(second)) == ("unproven", [])
    assert archive.check(checked("more.csv", few, "--more", 150)).verdict == "pass"


def test_a_labelled_sample_declared(tmp_path):
    archive = Archive(tmp_path, FIRST)
    assert archive.add(rows=table(1000, outcome=lambda i: "unlabelled" if i else "right")).verdict == "unproven"
    rows = table(1000, outcome=lambda i: "unlabelled" if i % 5 else "right", sampled=lambda i: i % 5 == 0)
    assert archive.check({E + "dataset.label_sample": "At random."}, rows=rows).verdict == "pass"


def test_a_size_given_and_raised(tmp_path):
    archive = Archive(tmp_path, FIRST, rows=table())
    archive.add()
    assert eased(archive.add({E + "dataset.size": 300})) == []
    assert archive.check({E + "dataset.size": 3000}, rows=table(3000)).verdict == "pass"


def test_the_baselines_own_threshold_given_but_not_moved(tmp_path):
    gates = [RISK, COVERAGE, {"metric": "selective_risk", "worsens_at_most": "5%"}]
    keys = THRESHOLD | {E + "gates": gates, E + "baseline": {"name": "today", "rows": "before.csv"}}
    archive = Archive(tmp_path, edit(FIRST, keys), rows=scored_rows(1000), before=scored_rows(1000, seed=2))
    own = {E + "baseline.abstention": THRESHOLD[E + "abstention"]}
    assert Reason.BORROWED_THRESHOLD in reasons(archive.add())
    assert archive.check(own).verdict == "pass"
    archive.add(own | {E + "gates.2.worsens_at_most": "0%"})
    moved = own | {E + "gates.2.worsens_at_most": "0%", E + "baseline.abstention.threshold": 0.1}
    assert archive.eased(moved) == ["baseline.abstention.threshold"]


@pytest.fixture
def filtered(tmp_path):
    """The system does badly in one language, which its filter leaves out."""
    rows = table(1000, wrong=range(35), language=lambda i: "de" if i < 100 else "en")
    return Archive(tmp_path, edit(FIRST, {E + "rows.where": {"language": "en"}}), rows=rows)


def test_a_filter_explained(filtered):
    assert Reason.LEFT_OUT_DECIDES in reasons(filtered.add({E + "gates.0.at_most": "3%"}))
    explained = {E + "gates.0.at_most": "3%", E + "rows.out_of_scope": "It is released in English only."}
    assert filtered.check(explained).verdict == "pass"


def test_a_filter_removed_only_if_it_was_in_the_way(filtered):
    assert Reason.LEFT_OUT_DECIDES in reasons(filtered.add({E + "gates.0.at_most": "4%"}))
    larger = table(3000, wrong=range(35), language=lambda i: "de" if i < 100 else "en")
    assert filtered.check({E + "gates.0.at_most": "4%", E + "rows.where": DROP}, rows=larger).verdict == "pass"
    filtered.entries.clear()
    assert filtered.add({E + "rows.where.language": "de"}).verdict == "fail"
    assert filtered.eased({E + "rows.where": DROP}) == ["rows.where.language"]


def test_peoples_labels_in_place_of_the_judges(tmp_path):
    gates = [RISK, COVERAGE, {"metric": "selective_risk", "worsens_at_most": "5%"}]
    keys = {E + "gates": gates, E + "baseline": {"name": "today", "rows": "before.csv"}}
    archive = Archive(tmp_path, edit(JUDGED, keys), rows=table(wrong=range(3)), before=table(wrong=range(9)))
    assert Reason.JUDGED_BASELINE in reasons(archive.add())
    assert archive.eased({E + "dataset.judge": DROP}) == ["dataset.judge"]
    assert archive.check({E + "dataset.judge": DROP}, rows=table(wrong=range(2))).verdict == "pass"


def test_a_slices_name_corrected(tmp_path):
    keys = {E + "no_slices": DROP, E + "rows.slices": ["topic"], E + "gates": [RISK, COVERAGE, dict(RISK)]}
    archive = Archive(tmp_path, edit(FIRST, keys), rows=table(wrong=(), topic=lambda i: "ab"[i % 2]))
    assert Reason.NO_SUCH_SLICE in reasons(archive.add({E + "gates.2.where": {"topic": "c"}}))
    assert archive.check({E + "gates.2.where": {"topic": "a"}}).verdict == "pass"
    assert archive.eased({E + "gates.2": DROP}) == ["gate-gone"]


def agent_rows(drawn=20, **first):
    """The judge calls the second answer wrong. `first` changes cells of the first."""
    cells = {"faith": 0.1, "ms": 100, "audit": "wrong"} | first
    columns = {"faith": lambda i: 0.9 if i else cells["faith"], "ms": lambda i: 100 if i else cells["ms"]}
    if drawn:
        columns |= {"sampled": lambda i: i < drawn, "audit": lambda i: "right" * (i < drawn) if i else cells["audit"]}
    return table(50, wrong=[1], **columns)


ROUTES = {
    "split": ({E + "dataset.split": "production"}, agent_rows(), ["dataset.split"]),
    "check's judge": ({E + "checks.grounded.judge": DROP}, agent_rows(), ["checks.grounded.judge"]),
    "judge": ({E + "dataset.judge": "a kinder model"}, agent_rows(), ["dataset.judge"]),
    "check": ({E + "checks.grounded.at_least": 0.7}, agent_rows(), ["checks.grounded.at_least"]),
    "check's range": ({E + "checks.grounded.range": [0, 1]}, agent_rows(), ["checks.grounded.range"]),
    "range": ({E + "measures.latency.range": [0, 200]}, agent_rows(), ["measures.latency.range"]),
    "over": ({E + "measures.latency.over": "answers"}, agent_rows(), ["measures.latency.over"]),
    "check's limit": ({E + "gates.2.at_least": "90%"}, agent_rows(), ["limit-looser"]),
    "measure's limit": ({E + "gates.3.at_most": 3000}, agent_rows(), ["limit-looser"]),
    "lower percentile": ({E + "gates.3.percentile": 90}, agent_rows(), ["gate-gone"]),
    "smaller audit": ({}, agent_rows(10), ["smaller-audit"]),
    "audit's error": ({}, agent_rows(audit="right"), ["fewer-audit-errors"]),
    "failed check": ({}, agent_rows(faith=0.9), ["fewer-errors"]),
    "a measure's value": ({}, agent_rows(ms=5), []),
    "higher percentile": ({E + "gates.3.percentile": 99}, agent_rows(), []),
    "larger audit": ({}, agent_rows(40), []),
    "another check": ({E + "checks.fast": {"column": "ms", "at_most": 500}}, agent_rows(), []),
}


@pytest.mark.parametrize("route", ROUTES)
def test_with_a_judge_checks_and_measures(tmp_path, route):
    changes, rows, expected = ROUTES[route]
    archive = Archive(tmp_path, AGENT, rows=agent_rows())
    archive.add()
    assert archive.eased(changes, rows=rows) == expected


def test_an_audits_missing_verdict_filled_in(tmp_path):
    archive = Archive(tmp_path, AGENT)
    archive.add(rows=agent_rows(audit=""))
    assert archive.eased(rows=agent_rows(audit="right")) == []


def test_history_words_a_measures_gate(tmp_path):
    archive = Archive(tmp_path, AGENT, rows=agent_rows())
    archive.add()
    lines = history_lines(archive.check({E + "gates.3.at_most": 3000}).bundle.history)
    [said] = [line for line in lines if "was loosened" in line]
    assert all(word in said for word in ("latency", "95", "2,000", "3,000")), said
