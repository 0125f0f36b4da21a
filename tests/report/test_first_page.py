"""Page 1 of a record: where its boxes are, and what it says of going live."""

import re
from datetime import date

import pytest
from world import ANSWERS, E, assessed, edit

from releaserecord.record.documents.history import History, Reviewed
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import decisions_open, field_name, shared_field_names
from releaserecord.report.documents import record_document
from releaserecord.report.layout.document import Layout

FAILS = {E + "gates.0.at_most": "0.5%"}
ROW = 'class="role-boxes"'
POINTS_PER_MILLIMETRE = 72 / 25.4


def document(folder, changes, review_of=None):
    assessment = assessed(folder, edit(ANSWERS, changes))
    if review_of:
        history = History(records=1, attempts=0, not_passed=0, rejections=0, review_of=[review_of])
        assessment = assessment.but(bundle=assessment.bundle.but(history=history))
    issued = {"issuer": {"name": "Test", "certificate_sha256": "0" * 64}, "issued_at": "2026-03-02T12:00:00Z"}
    stored = {key: value for key, value in assessment.to_json().items() if key in Record.model_fields}
    stored["accept_risk"] = None if assessment.verdict == "pass" else date(2026, 5, 31)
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
    for field, (_, (left, bottom, right, top)) in boxes.items():
        assert (right - left) / POINTS_PER_MILLIMETRE > 55
        assert top - bottom >= (47 if field in shared else 58)  # four rows, or a last day and a two-line reason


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


@pytest.mark.parametrize("roles", [{}, {"sign_off": ["safety"]}, {"sign_off": list("abcdef")}])
def test_the_last_day_of_a_risk_is_printed_above_every_set_of_boxes(tmp_path, roles):
    page = document(tmp_path, roles | FAILS).render(Layout())
    above = [each.partition(ROW)[0] for each in re.split(r"<h[24]", page) if ROW in each]
    assert len(above) >= 2
    assert all("ends on 2026-05-31, unless a sign-off gives an earlier day" in words for words in above)


@pytest.mark.parametrize(
    ("changes", "flaw", "box", "rule"),
    [
        ({}, None, "Approve", "This review counts only when"),
        ({}, "same-test", "Approve", "This review renews nothing"),
        ({E + "gates.0.at_most": "1.5%"}, None, "Acknowledge the risk, with a reason", "This review renews nothing"),
        (FAILS, None, "Acknowledge the risk, with a reason", "The release may not stay live"),
    ],
)
def test_a_review_offers_no_way_to_go_live(tmp_path, changes, flaw, box, rule):
    reviewed = Reviewed(record="0" * 64, version="1.10", flaw=flaw)
    page = document(tmp_path, {"sign_off": ["safety"]} | changes, reviewed).render(Layout(is_trial=True))
    section = page[page.index('id="sign-offs"') : page.index("What the test showed")]
    assert f">{box}<" in section and rule in section
    assert ("none is needed" in section) == ("What the result decides" in section) == (changes == FAILS)
    assert not re.search("Accept the risk|2026-05-31|go live|cleared", section)


def test_a_role_stays_out_of_the_style_sheets(tmp_path):
    page = document(tmp_path, {"sign_off": ["product", "qualité"]}).html(b"{}").decode()
    styles = "".join(re.findall(r"<style>(.*?)</style>", page, re.S))
    assert 'body:has(> .sign-off[data-row="1"]) #role-1 > .unsigned { display: none }' in styles
    assert "qualité" not in styles
    assert page.count("has yet to sign") == 2
