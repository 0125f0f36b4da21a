"""Page 1 of a record: where its boxes are, and what it says of going live."""

import re

import pytest
from world import ANSWERS, E, assessed, edit

from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import decisions_open, field_name, shared_field_names
from releaserecord.report.documents import record_document
from releaserecord.report.layout.document import Layout

FAILS = {E + "gates.0.at_most": "0.5%"}
POINTS_PER_MILLIMETRE = 72 / 25.4


def document(folder, changes):
    assessment = assessed(folder, edit(ANSWERS, changes))
    issued = {"issuer": {"name": "Test", "certificate_sha256": "0" * 64}, "issued_at": "2026-03-02T12:00:00Z"}
    stored = {key: value for key, value in assessment.to_json().items() if key in Record.model_fields}
    return record_document(Record(**stored, evidence=[], tool="1", **issued), assessment, "0" * 64)


@pytest.mark.parametrize(("how_many", "on_page_one"), [(5, True), (6, False)])
def test_the_boxes_of_up_to_five_roles_and_one_shared_box_are_on_page_one(tmp_path, how_many, on_page_one):
    roles = [f"role {number}" for number in range(how_many)]
    fields = [field_name(role, decision) for role in roles for decision in decisions_open("pass")]
    first_rejection, *shared = [*shared_field_names("reject"), *shared_field_names("approve")]
    _, boxes = document(tmp_path, {"sign_off": roles}).pdf({}, ["issuer", *fields, first_rejection, *shared])
    assert len(set(boxes.values())) == len(boxes)
    assert {boxes[field].page == 0 for field in fields} == {on_page_one}
    assert boxes[first_rejection].page == 0
    assert {boxes[field].page for field in shared} == {max(box.page for box in boxes.values())}
    del boxes["issuer"]
    for _, (left, bottom, right, top) in boxes.values():
        assert (right - left) / POINTS_PER_MILLIMETRE > 55
        assert top - bottom >= 56  # five rows of a stamp


@pytest.mark.parametrize(
    ("changes", "boxes", "rule"),
    [
        ({"sign_off": ["safety"]}, ["Approve", "Reject", "Reject"], "every named role shows “Approved”"),
        (
            {"sign_off": ["safety"]} | FAILS,
            ["Accept the risk, with a reason", "Reject", "Reject"],
            "every named role shows “Risk accepted”",
        ),
        ({}, ["Reject"], "asks for no sign-off"),
        (FAILS, ["Reject"], "It may not go live"),
    ],
)
def test_only_the_open_decisions_have_a_box_and_the_rule_names_them(tmp_path, changes, boxes, rule):
    page = document(tmp_path, changes).render(Layout(is_trial=True))
    assert re.findall(r'<div class="box"[^>]*>([^<]*)<', page) == boxes
    assert rule in page


def test_a_role_stays_out_of_the_style_sheets(tmp_path):
    page = document(tmp_path, {"sign_off": ["product", "qualité"]}).html(b"{}").decode()
    styles = "".join(re.findall(r"<style>(.*?)</style>", page, re.S))
    assert 'body:has(> .sign-off[data-row="1"]) #role-1 > .unsigned { display: none }' in styles
    assert "qualité" not in styles
    assert page.count("has yet to sign") == 2
