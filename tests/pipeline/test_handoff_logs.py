"""Handoffs of made-up logs."""

import json
import re
from datetime import datetime, timedelta

import pytest
from tools import first_page, pdf_text
from world import ANSWERS, edit, logged, run, save

import releaserecord

AS_OF = "2026-03-20 12:00"


@pytest.fixture
def hand_off(tmp_path, office):
    def hand_off(record, log, *options, out="h"):
        signing = ["--trust", office.trust, "--key", office.key("ci"), "--out", tmp_path / out]
        return run("handoff", record, "--log", tmp_path / log, "--as-of", AS_OF, *options, *signing)

    return hand_off


def listed(folder):
    return json.loads((folder / "handoff.json").read_text())["log"]["open"]


def test_a_withheld_filter_is_asked_for_and_the_rest_is_kept(tmp_path, office, hand_off, blank_pdfs):
    rows = [["id", "arrived", "resolved", "agent", "team"]]
    for number, (agent, team) in enumerate([("a@example.org", "x"), ("b@example.org", "x"), ("a@example.org", "y")]):
        rows.append([f"R{number}", "2026-03-20 11:55", "", agent, team])
    bundle = edit(ANSWERS, logged(where={"agent": "a@example.org", "team": "x"}))
    record = tmp_path / "record"
    releaserecord.build(save(tmp_path, bundle, log=rows), office.key("ci"), record)
    assert "a@example.org" not in (record / "record.json").read_text()

    refused = hand_off(record, "log.csv")
    assert refused.code == 3
    assert '--where "agent=VALUE"' in str(refused)
    assert hand_off(record, "log.csv", "--where", "Agent=a@example.org").code == 0
    assert [request["id"] for request in listed(tmp_path / "h")] == ["R0"]
    assert "a@example.org" not in (tmp_path / "h" / "handoff.html").read_text()
    assert "filter on `agent` was not applied" in str(hand_off(record, "log.csv", "--where", "team=x", out="other"))


@pytest.mark.parametrize("columns", [["arrived=day+time"], ["arrived=day", "--column", "arrived=time"]])
def test_a_long_action_stays_whole_from_json_lines(tmp_path, office, hand_off, blank_pdfs, columns):
    action = "Refund the order. " * 500 + "Then close the account"
    row = {"id": "R1", "day": "2026-03-20", "time": "11:00", "resolved": None, "action": action}
    (tmp_path / "log.jsonl").write_text(json.dumps(row) + "\n")
    assert hand_off(office.folder / "plain", "log.jsonl", "--column", *columns).code == 0
    assert [(request["age"], request["action"]) for request in listed(tmp_path / "h")] == [(3600, action)]
    assert action in (tmp_path / "h" / "handoff.html").read_text()


def test_the_pdf_counts_the_attempted_actions_that_it_does_not_list(tmp_path, office, hand_off):
    rows = [["id", "arrived", "resolved", "action", "action_state"]]
    rows += [[f"R{n:05}", datetime(2026, 3, 1) + timedelta(minutes=n), "", "Refund", "attempted"] for n in range(10000)]
    save(tmp_path, {}, log=rows)
    assert hand_off(office.folder / "plain", "log.csv").code == 0
    pdf = tmp_path / "h" / "handoff.pdf"
    assert "9,900 more" in first_page(pdf)
    assert re.findall(r"R\d{5}", pdf_text(pdf)) == [f"R{n:05}" for n in range(100)]
    assert (tmp_path / "h" / "handoff.html").read_text().count("<bdi>R0") == 10000
