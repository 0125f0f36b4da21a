"""Real predictions and logs, when they are beside this checkout."""

import os
import sys
from pathlib import Path

from tools import first_page, tool
from world import ROWS, SHARED, E, edit, needs_shared

import releaserecord

pytestmark = needs_shared


def test_the_acceptance_cases():
    command = str(Path(sys.executable).with_name("releaserecord"))
    assert (
        "cases hold" in tool(sys.executable, SHARED / "cases/run", env=os.environ | {"RELEASERECORD": command}).stdout
    )


def test_real_predictions(tmp_path, office):
    built = releaserecord.build(SHARED / "cases/snacks.yaml", office.key("ci"), tmp_path / "r")
    assert releaserecord.verify(built.folder, office.issuers, evidence=SHARED / "cases/snacks.yaml").cleared


def test_a_real_model_that_got_more_accurate_by_answering_less(tmp_path, office):
    new, old = sorted((SHARED / "data/simpleqa").iterdir())
    rows = {"path": new, "columns": {"outcome": "grade"}, "values": {"right": "A", "wrong": "B", "escalated": "C"}}
    bundle = edit(ROWS, {E + "rows": rows, E + "baseline": {"name": "the baseline", "rows": old}})
    built = releaserecord.build(bundle, office.key("ci"), tmp_path / "r")
    assert releaserecord.verify(built.folder, office.issuers, evidence=bundle).verdict == "fail"
    page = first_page(built.folder / "record.pdf")
    assert all(words in page for words in ("rose from 31.7%", "to 34.5%", "1,225 of 4,326", "1,345 of 4,326"))
