"""Which box of a PDF each sign-off fills, above all for a role that the record does not name, and what it shows."""

import io
import re
import shutil
from datetime import date
from pathlib import Path

import pytest
from blank import Blank
from other_programs import sign_with_pyhanko
from pki import issue
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.fields import enumerate_sig_fields
from tools import pdf_text
from world import ANSWERS, run, save

import releaserecord
from releaserecord.problems import NotAuthentic
from releaserecord.record.documents import sign_off as names
from releaserecord.record.documents.record import Record
from releaserecord.signing import html, pdf, pdf_check
from releaserecord.signing.fields import all_fields, fields_open_to
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.stamp import stamp_of
from releaserecord.workflows.steps.sealing import signer_for

ROLES = "{safety: [safety.crt], legal: [legal.crt, both.crt], privacy: [privacy.crt, both.crt], risk: [risk.crt]}"
ON_PAGE_ONE = "other role: reject 1"


class Desk:
    """A record that names only `safety`, under a trust file with three more roles."""

    def __init__(self, keys, folder):
        self.keys, self.trust = keys, keys / "trust.yaml"
        self.record = shutil.copytree(keys / "record", folder / "record")
        self.pdf = self.record / "record.pdf"

    def sign(self, role, decision, path=None):
        options = ["--role", role, "--key", self.keys / f"{role}.pem", "--decision", decision, "--comment", "A reason."]
        return run("approve", path or self.record, "--trust", self.trust, *options)

    def signed_elsewhere(self, field, name):
        copy = self.record.parent / f"{name}.pdf"
        copy.write_bytes(
            sign_with_pyhanko((self.keys / "record/record.pdf").read_bytes(), field, self.keys / f"{name}.pem")
        )
        return copy

    def collect(self, *copies):
        return run("collect", self.record, *copies, "--key", self.keys / "ci.pem", "--trust", self.trust)

    def standing(self, path=None):
        clearance = releaserecord.verify(path or self.record, self.trust).record.clearance
        return clearance.status, clearance.roles

    def filled(self, path=None):
        reader = PdfFileReader(io.BytesIO((path or self.pdf).read_bytes()))
        return [signature.field_name for signature in reader.embedded_signatures[1:]]


@pytest.fixture(scope="module", autouse=True)
def _few_shared_boxes():
    """So that they soon run out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
        patch.setattr(names, "_SHARED_BOXES", {"approve": 1, "accept-risk": 1, "reject": 1})
        yield


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    for name in ("ci", "safety", "legal", "privacy", "risk", "both", "stranger"):
        issue(name).save(folder / name)
    (folder / "trust.yaml").write_text(f"issuers: [ci.crt]\napprovers: {ROLES}\n")
    releaserecord.build(save(folder, ANSWERS | {"sign_off": ["safety"]}), folder / "ci.pem", folder / "record")
    return folder


@pytest.fixture
def desk(keys, tmp_path):
    return Desk(keys, tmp_path)


def content(folder):
    return Record.from_json((folder / "record.json").read_bytes())


def test_no_field_is_invisible(desk):
    found = list(enumerate_sig_fields(PdfFileReader(io.BytesIO(desk.pdf.read_bytes()))))
    assert len(found) == 5 and all(any(field.get_object()["/Rect"]) for _, _, field in found)


@pytest.mark.parametrize(
    ("role", "decision", "filled", "is_open"),
    [
        ("safety", "reject", ["safety: approve"], ["safety: reject"]),
        ("safety", "reject", ["safety: reject"], []),
        ("safety", "accept-risk", [], ["safety: approve"]),
        ("legal", "accept-risk", [], ["other role: approve 1"]),
        ("legal", "approve", ["other role: approve 1"], []),
        ("legal", "reject", ["other role: approve 1"], [ON_PAGE_ONE]),
        ("legal", "reject", [ON_PAGE_ONE], ["other role: approve 1"]),
    ],
)
def test_each_sign_off_has_one_place(keys, role, decision, filled, is_open):
    assert fields_open_to(role, decision, all_fields(content(keys / "record")), filled) == is_open


def test_an_approval_with_no_box_left_is_refused_and_a_rejection_still_has_one(desk):
    assert desk.sign("legal", "approve").code == 0
    assert "no box left for `privacy`" in desk.sign("privacy", "approve").err
    assert desk.sign("legal", "reject").code == 0
    assert desk.filled() == ["other role: approve 1", ON_PAGE_ONE]
    assert desk.standing() == ("rejected", ["legal"])


def test_a_lone_pdf_shows_the_rejection_of_a_role_that_it_does_not_name(desk, tmp_path):
    lone = Path(shutil.copy(desk.pdf, tmp_path / "lone.pdf"))
    assert desk.sign("legal", "reject", lone).code == 0
    assert desk.filled(lone) == [ON_PAGE_ONE]
    assert "Rejected for legal" in pdf_text(lone) and "may not go live" in pdf_text(lone)


@pytest.mark.parametrize(
    ("role", "decision", "field"),
    [
        ("legal", "reject", "other role: approve 1"),
        ("legal", "approve", ON_PAGE_ONE),
        ("legal", "approve", "safety: approve"),
        ("safety", "reject", ON_PAGE_ONE),
        ("safety", "approve", "other role: approve 1"),
    ],
)
def test_a_sign_off_in_a_box_where_it_does_not_belong(desk, monkeypatch, role, decision, field):
    signer = issue(role).signer
    monkeypatch.setattr(pdf, "fields_open_to", lambda *_: [field])
    signed = pdf.add_sign_off(desk.pdf.read_bytes(), signer, SignOff.make(signer, "0" * 64, role, decision, ""))
    with pytest.raises(NotAuthentic, match="does not match its sign-off"):
        pdf_check.read(signed)


def test_the_trust_file_gives_the_role_of_a_shared_box(desk):
    assert desk.collect(desk.signed_elsewhere("other role: approve 1", "legal")).code == 0
    for path in (desk.record, desk.pdf, desk.record / "record.html"):
        assert [each.role for each in releaserecord.verify(path, desk.trust).record.sign_offs] == ["legal"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("both", "for `legal`, `privacy`"), ("safety", "the box of `safety`"), ("stranger", "does not name for any role")],
)
def test_an_approval_in_a_shared_box_whose_role_cannot_be_told(desk, name, cause):
    ran = desk.collect(desk.signed_elsewhere("other role: approve 1", name))
    assert ran.code != 0 and cause in " ".join(ran.err.split())
    assert desk.filled() == []


def test_a_collector_cannot_give_a_shared_boxs_approval_to_a_named_role(desk):
    (found,) = pdf_check.read(desk.signed_elsewhere("other role: approve 1", "safety").read_bytes()).uncollected
    page, collector = desk.record / "record.html", signer_for(desk.keys / "ci.pem", None, None, None)
    page.write_bytes(html.add_sign_off(page.read_bytes(), collector, found.for_role("safety")))
    with pytest.raises(NotAuthentic, match="signed in a box for other roles"):
        releaserecord.verify(page, desk.trust)


@pytest.mark.parametrize(("name", "role"), [("both", "legal"), ("safety", "safety")])
def test_any_approvers_rejection_in_a_shared_box_stands(desk, name, role):
    copy = desk.signed_elsewhere(ON_PAGE_ONE, name)
    assert desk.standing(copy) == ("rejected", [role])
    desk.collect(copy)
    assert desk.standing() == ("rejected", [role])


def test_more_rejections_than_boxes_lose_none_that_fit(desk):
    ran = desk.collect(*(desk.signed_elsewhere(ON_PAGE_ONE, name) for name in ("legal", "privacy", "risk")))
    assert "already rejected" in " ".join(ran.err.split())
    assert desk.filled() == [ON_PAGE_ONE, "other role: approve 1"]
    assert desk.standing()[0] == "rejected"


def test_long_text_is_cut_and_never_shrunk(desk, tmp_path):
    def drawn(name, comment):
        signer = issue(name).signer
        sign_off = SignOff.make(signer, "0" * 64, "safety", "approve", comment, date(2031, 5, 1))
        (tmp_path / "signed.pdf").write_bytes(pdf.add_sign_off(desk.pdf.read_bytes(), signer, sign_off))
        field = PdfFileReader(io.BytesIO((tmp_path / "signed.pdf").read_bytes())).embedded_signatures[-1].sig_field
        return set(re.findall(rb"Tf ([\d.]+)", field["/AP"]["/N"].data)), pdf_text(tmp_path / "signed.pdf")

    (sizes, _), (sizes_of_long, text) = drawn("Short", ""), drawn("A long name " * 5, "A long reason. " * 30)
    assert sizes == sizes_of_long == {b"10.50", b"8.00"}
    assert "until 2031-05-01" in text and re.search(r"A long name.*\.\.\. .* UTC, A long.*\.\.\.", text)


def test_an_older_record_keeps_its_stamp(keys):
    record = content(keys / "record")
    sign_off = SignOff.make(issue("safety").signer, "0" * 64, "safety", "reject", "No.")
    old, new = (stamp_of(sign_off, record.but(format=format)) for format in (2, 3))
    assert (old.shrinks, old.effect, new.shrinks, new.effect) == (True, "", False, ": may not go live")


@pytest.mark.parametrize(
    ("records_day", "effect"),
    [
        (date(2031, 5, 2), ", ends early, on 2031-05-01"),
        (date(2031, 5, 1), ", until 2031-05-01"),
        ("forever", ", until 2031-05-01"),
    ],
)
def test_a_stamp_says_that_its_day_is_earlier_than_the_records(keys, records_day, effect):
    record = content(keys / "record").but(accept_risk=records_day)
    sign_off = SignOff.make(issue("safety").signer, "0" * 64, "safety", "accept-risk", "Why.", date(2031, 5, 1))
    assert stamp_of(sign_off, record).effect == effect
