"""Trying again with a judge, an audit, checks and measures, on made-up rows."""

import pytest
from test_trying_again import Archive
from world import DROP, ROWS, E, edit

from releaserecord.record.documents.archive_entry import Attempt
from releaserecord.report.words.history import history_lines

AGENT = edit(
    ROWS,
    {
        E + "dataset.judge": "a made-up model",
        E + "checks": {"grounded": {"column": "faith", "at_least": 0.8, "judge": "another"}},
        E + "measures": {"latency": {"column": "ms", "range": [0, 9000]}},
        E + "gates": [
            *ROWS["evaluations"]["e"]["gates"],
            {"check": "grounded", "at_least": "95%"},
            {"measure": "latency", "percentile": 95, "at_most": 2000},
        ],
    },
)


def rows(drawn=20, **first):
    """Some answers, of which the judge calls the second wrong. `first` changes cells of the first."""
    table = [
        {"id": i, "outcome": int(i != 1), "faith": 0.9, "ms": 100, "sampled": i < drawn, "audit": ""} for i in range(50)
    ]
    for row in table[3:drawn]:
        row["audit"] = "right"
    table[0] |= {"faith": 0.1, "audit": "wrong"} | first
    kept = slice(None if drawn else -2)
    return [list(table[0])[kept], *(list(row.values())[kept] for row in table)]


ROUTES = {
    "split": ({E + "dataset.split": "production"}, rows(), ["split-changed"]),
    "check's judge": ({E + "checks.grounded.judge": DROP}, rows(), ["judge-gone"]),
    "judge": ({E + "dataset.judge": DROP}, rows(0), ["judge-gone", "smaller-audit", "fewer-audit-errors"]),
    "check": ({E + "checks.grounded.at_least": 0.7}, rows(), ["check-changed"]),
    "range": ({E + "measures.latency.range": [0, 200]}, rows(), ["measure-changed"]),
    "over": ({E + "measures.latency.over": "answers"}, rows(), ["measure-changed"]),
    "check's limit": ({E + "gates.2.at_least": "90%"}, rows(), ["limit-looser"]),
    "measure's limit": ({E + "gates.3.at_most": 3000}, rows(), ["limit-looser"]),
    "lower percentile": ({E + "gates.3.percentile": 90}, rows(), ["gate-gone"]),
    "mean for percentile": ({E + "gates.3.percentile": DROP}, rows(), ["gate-gone"]),
    "smaller audit": ({}, rows(10), ["smaller-audit"]),
    "audit's error": ({}, rows(audit="right"), ["fewer-audit-errors"]),
    "failed check": ({}, rows(faith=0.9), ["fewer-failed-checks"]),
    "blanked value": ({}, rows(ms=""), ["fewer-results"]),
    "higher percentile": ({E + "gates.3.percentile": 99}, rows(), []),
    "larger audit": ({}, rows(40), []),
    "another check": ({E + "checks.fast": {"column": "ms", "at_most": 500}}, rows(), []),
}


@pytest.mark.parametrize("route", ROUTES)
def test_routes(tmp_path, route):
    changes, now, expected = ROUTES[route]
    archive = Archive(tmp_path)
    archive.add(rows=rows(), bundle=AGENT)
    assert archive.changes(changes, now, AGENT) == expected


@pytest.mark.parametrize(("before", "now"), [(rows(0), rows()), (rows(audit=""), rows(audit="right"))])
def test_an_audit_or_its_missing_verdict_is_only_added(tmp_path, before, now):
    archive = Archive(tmp_path)
    archive.add(rows=before, bundle=AGENT, gates="unproven")
    assert archive.changes({}, now, AGENT) == []


def test_history_words_a_measures_gate(tmp_path):
    archive = Archive(tmp_path)
    archive.add(rows=rows(), bundle=AGENT)
    lines = history_lines(archive.history({E + "gates.3.at_most": 3000}, rows(), AGENT))
    [said] = [line for line in lines if "was loosened" in line]
    assert all(word in said for word in ("latency", "95", "2,000", "3,000")), said


def test_a_note_is_read_back_as_it_was_written(tmp_path):
    attempt = Archive(tmp_path).attempt({}, rows(), AGENT)
    assert Attempt.from_json(attempt.model_dump_json()) == attempt
